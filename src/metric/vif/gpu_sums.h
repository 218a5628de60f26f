/* From the moments of a thread's pixels to VIF's sums. A whole wave must make each call. */
#pragma once

#include "metric/vif/vif_gpu.h"

enum { VIF_MOST_PIXELS = 16 };

/* A reference pixel's mark is its variance if it is textured, else one of these. The logarithm
 * cannot tell them from zero. */
enum { VIF_FLAT, VIF_OUTSIDE };

/* For one picture. */
typedef struct VifTotals {
    uint32_t denominator;
    uint32_t textured;
    uint64_t flat_variance;
    uint32_t numerator; /* lane v has the whole wave's, of variant v */
} VifTotals;

VX_INLINE const uint8_t *vif_picture(const VifArguments *args, int picture)
{
    return picture ? args->distorted + (picture - 1) * args->input_step : args->reference;
}

/* Those below zero become zero. */
VX_INLINE uint32_t vif_covariance(uint32_t mean_product, uint32_t mean_p, uint32_t mean_q)
{
    const uint32_t product = (uint32_t)(((uint64_t)mean_p * mean_q + 0x80000000u) >> 32);
    return (uint32_t)VX_MAX((int32_t)(mean_product - product), 0);
}

VX_INLINE uint32_t vif_mark(uint32_t variance, bool inside)
{
    return !inside ? (uint32_t)VIF_OUTSIDE : variance < VIF_NOISE ? (uint32_t)VIF_FLAT : variance;
}

/* Returns whether the wave has a textured pixel. */
VX_INLINE bool vif_add_reference(GpuThread t, VifTotals *totals, const uint32_t *marks, int count)
{
    uint32_t textured = 0;
    GPU_UNROLL
    for (int i = 0; i < count; i++)
        textured += marks[i] >= VIF_NOISE;
    if (!gpu_wave_ballot(t, textured != 0))
        return false;
    totals->textured += textured;
    GPU_UNROLL
    for (int i = 0; i < count; i++)
        totals->denominator += vif_logarithm(marks[i]) - (VIF_LOG_OFFSET + VIF_LOG_NOISE);
    return true;
}

VX_INLINE void vif_add_flat(VifTotals *totals, const uint32_t *marks, const uint32_t *variances,
                            int count)
{
    GPU_UNROLL
    for (int i = 0; i < count; i += 2) {
        totals->flat_variance += (marks[i] == VIF_FLAT ? variances[i] : 0) +
                                 (i + 1 < count && marks[i + 1] == VIF_FLAT ? variances[i + 1] : 0);
    }
}

/* The rare paths stand outside the loops, so that the pixels' work can be interleaved. */
VX_INLINE void vif_add_textured(GpuThread t, const VifArguments *args, VifTotals *totals,
                                const uint32_t *marks, const uint32_t *variances,
                                uint32_t *covariances, int count)
{
    uint32_t a[VIF_MOST_PIXELS];
    VifSplit splits[VIF_MOST_PIXELS];
    bool doubt = false;
    GPU_UNROLL
    for (int i = 0; i < count; i++) {
        a[i] = VX_MAX(marks[i], (uint32_t)VIF_NOISE);
        covariances[i] = marks[i] >= VIF_NOISE && variances[i] != 0 ? covariances[i] : 0;
        splits[i] = vif_split_quickly(a[i], variances[i], covariances[i], &doubt);
    }
    if (VX_UNLIKELY(doubt)) {
        GPU_UNROLL
        for (int i = 0; i < count; i++)
            splits[i] = vif_split(a[i], variances[i], covariances[i]);
    }
    uint32_t noise = 0;
    GPU_UNROLL
    for (int i = 0; i < count; i++)
        noise += vif_logarithm(splits[i].noise);

    GPU_NO_UNROLL
    for (int variant = 0; variant < args->variants; variant++) {
        const VifLimit limit = args->limits[variant];
        uint32_t most[VIF_MOST_PIXELS];
        GPU_UNROLL
        for (int i = 0; i < count; i++)
            most[i] = vif_most_signal(a[i], limit);
        if (VX_UNLIKELY(limit.whole == 0)) {
            GPU_UNROLL
            for (int i = 0; i < count; i++)
                most[i] = vif_most_signal_slowly(a[i], limit.exact.mantissa, limit.exact.exponent);
        }
        uint32_t received = 0;
        GPU_UNROLL
        for (int i = 0; i < count; i++)
            received += vif_logarithm(splits[i].noise + VX_MIN(splits[i].signal, most[i]));
        const uint32_t numerator = gpu_wave_sum32(t, received - noise);
        totals->numerator += t.lane == variant ? numerator : 0;
    }
}

VX_INLINE void vif_publish(GpuThread t, const VifArguments *args, VifTotals totals, int picture)
{
    if (picture == 0) {
        const uint32_t denominator = gpu_wave_sum32(t, totals.denominator);
        const uint32_t textured = gpu_wave_sum32(t, totals.textured);
        if (t.lane <= VIF_TEXTURED && textured != 0)
            gpu_atomic_add64(args->sums + t.lane, t.lane == VIF_TEXTURED ? textured : denominator);
        return;
    }
    const uint64_t flat_variance = gpu_wave_sum64(t, totals.flat_variance);
    const bool numerator = t.lane < args->variants;
    const uint64_t sum = numerator ? totals.numerator : flat_variance;
    const int word = numerator ? VIF_NUMERATOR(picture - 1, args->variants, t.lane)
                               : VIF_FLAT_VARIANCE(picture - 1, args->variants);
    if (t.lane <= args->variants && sum != 0)
        gpu_atomic_add64(args->sums + word, sum);
    /* A wave of 8 lanes may have none left for that. */
    if (t.lanes <= VIF_MOST_VARIANTS && args->variants == t.lanes && t.lane == 0)
        gpu_atomic_add64(args->sums + VIF_FLAT_VARIANCE(picture - 1, args->variants),
                         flat_variance);
}
