#include "metric/float_vif/float_vif.h"
#include "simd/simd.h"

/* Vectors whose sums are in flight together. */
enum { GROUP = 4 };

/* With `y`, the three means that involve it; else the two of x alone. */
VX_INLINE void filter_vectors(const Gaussian *filter, const float *const *x, const float *const *y,
                              bool distorted, ptrdiff_t at, int vectors,
                              float *const means[MEAN_COUNT])
{
    vf32 sums[3][GROUP] = {0};
    for (int k = 0; k < filter->count; k++) {
        const float tap = filter->taps[k];
        VX_UNROLL
        for (int i = 0; i < vectors; i++) {
            const vf32 own = v_load_f32((distorted ? y : x)[k] + at + i * LANES32);
            sums[0][i] += tap * own;
            sums[1][i] += tap * (own * own);
            if (distorted)
                sums[2][i] += tap * (own * v_load_f32(x[k] + at + i * LANES32));
        }
    }
    VX_UNROLL
    for (int m = 0; m < 2 + distorted; m++) {
        VX_UNROLL
        for (int i = 0; i < vectors; i++)
            v_store_f32(means[(distorted ? MEAN_Y : MEAN_X) + m] + at + i * LANES32, sums[m][i]);
    }
}

VX_INLINE void filter_columns(const Gaussian *filter, const float *const *x, const float *const *y,
                              bool distorted, int width, float *const means[MEAN_COUNT])
{
    ptrdiff_t at = 0;
    for (; at + GROUP * LANES32 <= width; at += GROUP * LANES32)
        filter_vectors(filter, x, y, distorted, at, GROUP, means);
    for (; at < width; at += LANES32)
        filter_vectors(filter, x, y, distorted, at, 1, means);
}

static void reference_columns(const Gaussian *filter, const float *const *x, int width,
                              float *const means[MEAN_COUNT])
{
    filter_columns(filter, x, NULL, false, width, means);
}

static void distorted_columns(const Gaussian *filter, const float *const *x, const float *const *y,
                              int width, float *const means[MEAN_COUNT])
{
    filter_columns(filter, x, y, true, width, means);
}

/* Filtering the odd columns too costs less than separating them for each tap. */
static void decimate(const Gaussian *filter, const float *row, int width, float *out)
{
    row -= filter->count / 2;
    for (int i = 0; i < width; i += LANES32) {
        vf32 low = {0}, high = {0};
        for (int k = 0; k < filter->count; k++) {
            low += filter->taps[k] * v_load_f32(row + 2 * i + k);
            high += filter->taps[k] * v_load_f32(row + 2 * i + k + LANES32);
        }
        v_store_i32(out + i, v_even_32((vi32)low, (vi32)high));
    }
}

VX_INLINE int64_t sum_terms(FloatVifVariant variant, float *const means[MEAN_COUNT], int width,
                            bool numerator)
{
    _Static_assert(4 * VMAFX_MAX_SIDE / LANES32 <= 1 << 16, "a tally holds a prescaled row");
    const int count = numerator ? MEAN_COUNT : MEAN_Y;
    vtally tally = {0};
    for (int at = 0; at < width; at += LANES32) {
        vf32 mean[MEAN_COUNT] = {0};
        VX_UNROLL
        for (int m = 0; m < count; m++)
            mean[m] = v_load_f32(means[m] + at);
        vi32 fixed =
            numerator ? float_vif_numerator(variant, mean) : float_vif_denominator(variant, mean);
        if (VX_UNLIKELY(width - at < LANES32))
            fixed = v_first_lanes(fixed, width - at);
        v_tally_add(&tally, fixed);
    }
    return v_tally_total(tally);
}

static int64_t sum_denominators(FloatVifVariant variant, float *const means[MEAN_COUNT], int width)
{
    return sum_terms(variant, means, width, false);
}

static int64_t sum_numerators(FloatVifVariant variant, float *const means[MEAN_COUNT], int width)
{
    return sum_terms(variant, means, width, true);
}

const FloatVifForm SIMD_NAME(vx_float_vif_form) = {reference_columns, distorted_columns, decimate,
                                                   sum_denominators, sum_numerators};
