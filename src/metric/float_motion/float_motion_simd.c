#include "metric/float_motion/float_motion.h"
#include "simd/simd.h"

VX_INLINE vi32 load_sizes(const float *at)
{
    return float_motion_size(v_load_f32(at));
}

uint64_t SIMD_NAME(vx_float_motion_sum)(const float *row, int count)
{
    enum { GROUP = 4 }; /* sizes that a 32-bit lane can add up */
    vu64 sum = {0};
    int x = 0;
    for (; x + GROUP * LANES32 <= count; x += GROUP * LANES32) {
        vi32 sizes = {0};
        VX_UNROLL
        for (int i = 0; i < GROUP; i++)
            sizes += load_sizes(row + x + i * LANES32);
        sum += v_add_halves_u32((vu32)sizes);
    }
    for (; x < count; x += LANES32)
        sum += v_add_halves_u32((vu32)v_first_lanes(load_sizes(row + x), count - x));
    return v_sum_u64(sum);
}
