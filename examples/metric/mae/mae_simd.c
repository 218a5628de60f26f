/* The vector form, compiled once for each instruction set. */
#include "metric/mae/mae.h"
#include "simd/simd.h"

_Static_assert(VMAFX_MAX_SIDE <= 1 << 16, "a 32-bit lane adds up a row's errors");

VX_INLINE uint64_t row_error(const uint8_t *reference, const uint8_t *distorted, int width,
                             bool deep)
{
    vi32 sum = {0};
    int x = 0;
    for (; x + LANES32 <= width; x += LANES32)
        sum += v_abs_i32(v_load_samples(reference, x, deep) - v_load_samples(distorted, x, deep));
    /* Nothing past a row's end may be read, so plain C takes the rest. */
    return v_sum_u32((vu32)sum) +
           vx_mae_row_c(reference + (x << deep), distorted + (x << deep), width - x, deep);
}

uint64_t SIMD_NAME(vx_mae_row)(const uint8_t *reference, const uint8_t *distorted, int width,
                               bool deep)
{
    return deep ? row_error(reference, distorted, width, true)
                : row_error(reference, distorted, width, false);
}
