#include "metric/float_motion/float_motion.h"
#include "simd/simd.h"

enum { TAPS = FLOAT_MOTION_TAPS, RADIUS = TAPS / 2, KEPT = TAPS - 1 };

typedef struct Taps {
    float at[TAPS];
} Taps;

/* A shorter blur gets zeros at its ends. Neither they nor a power of two change a rounding. */
VX_INLINE Taps scaled_taps(const Gaussian *blur, float power_of_two)
{
    Taps taps = {0};
    for (int k = 0; k < blur->count; k++)
        taps.at[RADIUS - blur->count / 2 + k] = blur->taps[k] * power_of_two;
    return taps;
}

/* With `across`, the row is in units, and is blurred first. */
VX_INLINE vi32 sizes_at(const float *at, const Taps *across)
{
    if (!across)
        return float_motion_size(v_load_f32(at));
    vf32 sum = across->at[0] * v_load_f32(at - RADIUS);
    VX_UNROLL
    for (int k = 1; k < TAPS; k++)
        sum += across->at[k] * v_load_f32(at - RADIUS + k);
    return float_motion_size_of_units(sum);
}

VX_INLINE uint64_t sum_sizes(const float *row, int count, const Taps *across)
{
    enum { GROUP = 4 }; /* sizes that a 32-bit lane can add up */
    vu64 sum = {0};
    ptrdiff_t x = 0;
    for (; x + GROUP * LANES32 <= count; x += GROUP * LANES32) {
        vi32 sizes = {0};
        VX_UNROLL
        for (int i = 0; i < GROUP; i++)
            sizes += sizes_at(row + x + i * LANES32, across);
        sum += v_add_halves_u32((vu32)sizes);
    }
    for (; x < count; x += LANES32)
        sum += v_add_halves_u32((vu32)v_first_lanes(sizes_at(row + x, across), count - (int)x));
    return v_sum_u64(sum);
}

static uint64_t sum_row(const float *row, int count)
{
    return sum_sizes(row, count, NULL);
}

/* The last rows of differences, oldest first, and the result of blurring them down. */
typedef struct Rows {
    float *kept[KEPT];
    float *columns;
} Rows;

/* The new differences take the place of the oldest. */
VX_INLINE void blur_down_at(Rows rows, Taps down, ptrdiff_t x, vi32 differences)
{
    const vf32 newest = v_i32_to_f32(differences);
    vf32 sum = down.at[0] * v_load_f32(rows.kept[0] + x);
    VX_UNROLL
    for (int k = 1; k < TAPS; k++)
        sum += down.at[k] * (k < KEPT ? v_load_f32(rows.kept[k] + x) : newest);
    v_store_f32(rows.kept[0] + x, newest);
    v_store_f32(rows.columns + x, sum);
}

VX_INLINE void blur_down(Rows rows, Taps down, FloatSource source, int y, bool deep)
{
    const uint8_t *row = vx_row(source.plane, y), *minus = vx_row(source.minus, y);
    ptrdiff_t x = 0;
    for (; x + LANES32 <= source.width; x += LANES32)
        blur_down_at(rows, down, x, v_load_samples(row, x, deep) - v_load_samples(minus, x, deep));
    if (x == source.width)
        return;
    vi32 rest = {0};
    for (int i = (int)x; i < source.width; i++)
        rest[i - x] = vx_sample(row, i, deep) - vx_sample(minus, i, deep);
    blur_down_at(rows, down, x, rest);
}

static uint64_t sum_blurred(const Gaussian *blur, const FloatMotionStrip *strip, void *scratch)
{
    const FloatSource source = strip->source;
    const Taps down = scaled_taps(blur, vx_sample_step(source.depth) * FLOAT_MOTION_UNITS);
    const Taps across = scaled_taps(blur, 1);
    Carver carver = {scratch, 0};
    Rows rows = {.columns = vx_carve_row(&carver, source.width)};
    for (int k = 0; k < KEPT; k++)
        rows.kept[k] = vx_carve_row(&carver, source.width);
    memset(scratch, 0, carver.used); /* stale bits could be slow denormals */

    uint64_t sum = 0;
    for (int y = strip->first - KEPT; y < strip->end; y++) {
        if (source.depth > 8)
            blur_down(rows, down, source, vx_mirror(y + RADIUS, strip->height), true);
        else
            blur_down(rows, down, source, vx_mirror(y + RADIUS, strip->height), false);
        rows = (Rows){{rows.kept[1], rows.kept[2], rows.kept[3], rows.kept[0]}, rows.columns};
        if (y < strip->first)
            continue;
        VX_FILL_MARGINS(rows.columns, source.width, RADIUS, vx_mirror);
        sum += sum_sizes(rows.columns, source.width, &across);
    }
    return sum;
}

const FloatMotionForm SIMD_NAME(vx_float_motion_form) = {sum_row, sum_blurred};
