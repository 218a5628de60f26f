#include "gpu/self_test.h"

typedef struct SelfTestLocal {
    uint32_t value[SELF_TEST_THREADS];
} SelfTestLocal;

GPU_KERNEL(self_test, SelfTestArguments, SelfTestLocal, SELF_TEST_THREADS)
{
    local->value[t.index] = self_test_value(args->seed, t.group_x, t.index);
    gpu_barrier(t);
    uint64_t terms[SELF_TEST_SUMS];
    const uint32_t own = local->value[t.index];
    self_test_terms(own, local->value[t.size - 1 - t.index], gpu_wave_read(t, own, t.lane ^ 1),
                    terms);
    gpu_group_add(t, args->sums, terms, SELF_TEST_SUMS);
}
