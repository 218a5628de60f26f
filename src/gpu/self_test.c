#include "gpu/self_test.h"

#include "gpu/backends.h"
#include "gpu/diagnosis.h"
#include "gpu/steps.h"

enum { BYTES = SELF_TEST_SUMS * sizeof(uint64_t), SEED = 12345 };

/* The first sum that is wrong, counting from 1; or 0. */
static int first_wrong(const uint64_t *sums)
{
    uint64_t expected[SELF_TEST_SUMS] = {0};
    for (int n = 0; n < SELF_TEST_GROUPS * SELF_TEST_THREADS; n++) {
        const int group = n / SELF_TEST_THREADS, thread = n % SELF_TEST_THREADS;
        uint64_t terms[SELF_TEST_SUMS];
        self_test_terms(self_test_value(SEED, group, thread),
                        self_test_value(SEED, group, SELF_TEST_THREADS - 1 - thread),
                        self_test_value(SEED, group, thread ^ 1), terms);
        /* The caller's thread may flush subnormals, which says nothing about the device. */
        terms[4] = self_test_value(SEED, group, thread) >> 10 << 1;
        for (int i = 0; i < SELF_TEST_SUMS; i++)
            expected[i] += terms[i];
    }
    for (int i = 0; i < SELF_TEST_SUMS; i++) {
        if (sums[i] != expected[i])
            return i + 1;
    }
    return 0;
}

static VmafxStatus plan(GpuProgram *program, uint32_t seed, VmafxError *error)
{
    const SelfTestArguments arguments = {program->sums = vx_gpu_buffer(program, BYTES), seed};
    vx_gpu_clear(program, arguments.sums, BYTES);
    VX_GPU_LAUNCH(program, "self_test", arguments, SELF_TEST_GROUPS, 1, 1);
    return vx_gpu_program_check(program, error);
}

static VmafxStatus run(const GpuProgram *program, uint64_t *sums, VmafxError *error)
{
    Gpu *gpu = program->gpu;
    VX_TRY(GPU_CALL(gpu, clear, gpu->stream, program->sums, BYTES, error));
    VX_TRY(vx_gpu_program_run(program, gpu->stream, error));
    return vx_gpu_copy_now(gpu, GPU_TO_HOST, sums, program->sums, BYTES, error);
}

/* Some versions of ROCm give a kernel the arguments of its latest graph in all its graphs. */
static VmafxStatus record(GpuProgram *program, GpuProgram *decoy, VmafxError *error)
{
    VX_TRY(plan(decoy, SEED + 1, error));
    VX_TRY(vx_gpu_program_record(program, program->gpu->stream, error));
    return vx_gpu_program_record(decoy, program->gpu->stream, error);
}

static VmafxStatus test(Gpu *gpu, bool as_graph, int *wrong, VmafxError *error)
{
    uint64_t *sums;
    VX_TRY(vx_gpu_create(gpu, GPU_PINNED, BYTES, &sums, error));
    GpuProgram program = {.gpu = gpu}, decoy = {.gpu = gpu};
    VmafxStatus status = plan(&program, SEED, error);
    if (status == VMAFX_OK && as_graph)
        status = record(&program, &decoy, error);
    if (status == VMAFX_OK)
        status = run(&program, sums, error);
    *wrong = status == VMAFX_OK ? first_wrong(sums) : 0;
    vx_gpu_program_free(&program);
    vx_gpu_program_free(&decoy);
    return status;
}

VmafxStatus vx_gpu_test_graphs(Gpu *gpu, VmafxError *error)
{
    if (gpu->facts.lacks_graphs)
        return VMAFX_OK;
    int wrong = 0;
    const VmafxStatus status = test(gpu, true, &wrong, error);
    gpu->facts.lacks_graphs = status != VMAFX_OK || wrong;
    return gpu->facts.is_trusted ? status : VMAFX_OK;
}

VmafxStatus vx_gpu_self_test(Gpu *gpu, VmafxError *error)
{
    int wrong;
    VX_TRY(test(gpu, false, &wrong, error));
    if (wrong) {
        return vx_gpu_fail(error,
                           GPU_WRONG_ANSWER "%s failed part %d of the self-test, so its scores "
                                            "could not be trusted; update its driver",
                           gpu->facts.name, wrong);
    }
    return gpu->facts.avoids_graphs ? VMAFX_OK : vx_gpu_test_graphs(gpu, error);
}
