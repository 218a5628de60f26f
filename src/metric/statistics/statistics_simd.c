/* A row's last vector overlaps the one before it, so that nothing beyond the row is read. */
#include "metric/statistics/statistics.h"
#include "simd/simd.h"

typedef struct LongSums {
    vu64 wrapped;
    vu64 high;
} LongSums;

VX_INLINE void add_squares(LongSums *sums, vi32 values)
{
    const vi32 odd_values = v_odd_to_even(values);
    const vu64 even = (vu64)v_mul_even_i32(values, values);
    const vu64 odd = (vu64)v_mul_even_i32(odd_values, odd_values);
    sums->wrapped += even + odd;
    sums->high += (even >> 32) + (odd >> 32);
}

VX_INLINE void add_lanes(LongSum *sum, LongSums lanes)
{
    sum->wrapped += v_sum_u64(lanes.wrapped);
    sum->high += v_sum_u64(lanes.high);
}

static void add_moments(const uint8_t *row, int width, int depth, MomentSums *sums)
{
    vu64 first = {0};
    LongSums second = {0};
    for (int next = 0; next < width; next += LANES32) {
        const int x = VX_MIN(next, width - LANES32);
        vi32 samples = v_load_samples(row, x, depth > 8);
        if (x < next)
            samples -= v_first_lanes(samples, next - x);
        first += v_add_halves_u32((vu32)samples);
        add_squares(&second, samples);
    }
    sums->first += v_sum_u64(first);
    sums->second += v_sum_u64(second.wrapped);
}

static void add_signal(const uint8_t *const lines[ANSNR_TAPS], int width, int depth,
                       const AnsnrRows *rows, LongSum *sum)
{
    const bool deep = depth > 8;
    int32_t *column = rows->columns[0], *reference = rows->reference;
    for (int next = 0; next < width; next += LANES32) {
        const int x = VX_MIN(next, width - LANES32);
        v_store_i32(column + x, v_load_samples(lines[1], x, deep) +
                                    2 * v_load_samples(lines[2], x, deep) +
                                    v_load_samples(lines[3], x, deep));
    }
    VX_FILL_MARGINS(column, width, ANSNR_RADIUS, vx_mirror_unevenly);
    LongSums lanes = {0};
    for (int x = 0; x < width; x += LANES32) {
        const vi32 blurred =
            v_load_i32(column + x - 1) + 2 * v_load_i32(column + x) + v_load_i32(column + x + 1);
        v_store_i32(reference + x, blurred);
        add_squares(&lanes,
                    v_first_lanes(blurred - (ANSNR_REFERENCE_TOTAL << (depth - 1)), width - x));
    }
    add_lanes(sum, lanes);
}

static void add_noise(const uint8_t *const lines[ANSNR_TAPS], int width, int depth,
                      const AnsnrRows *rows, LongSum *sum)
{
    int32_t *centre = rows->columns[0], *near = rows->columns[1], *far = rows->columns[2];
    for (int next = 0; next < width; next += LANES32) {
        const int x = VX_MIN(next, width - LANES32);
        vi32 column[ANSNR_TAPS];
        VX_UNROLL
        for (int k = 0; k < ANSNR_TAPS; k++)
            column[k] = v_load_samples(lines[k], x, depth > 8);
        v_store_i32(centre + x, ANSNR_COLUMN_0(column));
        v_store_i32(near + x, ANSNR_COLUMN_1(column));
        v_store_i32(far + x, ANSNR_COLUMN_2(column));
    }
    VX_FILL_MARGINS(near, width, ANSNR_RADIUS, vx_mirror_unevenly);
    VX_FILL_MARGINS(far, width, ANSNR_RADIUS, vx_mirror_unevenly);
    LongSums lanes = {0};
    for (int x = 0; x < width; x += LANES32) {
        const vi32 blurred = v_load_i32(far + x - 2) + v_load_i32(near + x - 1) +
                             v_load_i32(centre + x) + v_load_i32(near + x + 1) +
                             v_load_i32(far + x + 2);
        add_squares(&lanes, v_first_lanes(ANSNR_NOISE(v_load_i32(rows->reference + x), blurred),
                                          width - x));
    }
    add_lanes(sum, lanes);
}

const StatisticsForm SIMD_NAME(vx_statistics_form) = {add_moments, add_signal, add_noise};
