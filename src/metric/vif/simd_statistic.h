/* VIF's per-pixel statistic on vectors, over lists that hold only the textured pixels. */
#pragma once

#include "metric/vif/formula.h"
#include "simd/compress.h"

/* Lists are padded to whole batches: enough independent work to hide the latencies. */
enum { CHAINS = 4, BATCH = CHAINS * LANES32 };

/* A float whose exponent and leading 16 bits are those of z: nothing is rounded into them. */
VX_INLINE vu32 leading_bits(vi32 z)
{
#if defined(SIMD_AVX512)
    return (vu32)_mm512_cvt_roundepi32_ps((VI)z, _MM_FROUND_TO_ZERO | _MM_FROUND_NO_EXC);
#else
    return (vu32)v_i32_to_f32(z & ~(z >> 16));
#endif
}

/*
 * Running sums of logarithms. The fractions accumulate on top of VIF_LOG_MAGIC, where float32 holds
 * only integers, so the last step of each polynomial both rounds it and adds it.
 */
typedef struct Logarithms {
    vu32 exponents[2];
    vf32 fractions[CHAINS];
} Logarithms;

VX_INLINE Logarithms no_logarithms(void)
{
    Logarithms sums = {0};
    VX_UNROLL
    for (int j = 0; j < CHAINS; j++)
        sums.fractions[j] = v_set_f32(VIF_LOG_MAGIC);
    return sums;
}

/* The even and the odd z, each at least VIF_NOISE, have a sum of their own. */
VX_INLINE void add_logarithms(Logarithms *sums, const vi32 z[CHAINS])
{
    vf32 t[CHAINS];
    vf32 p[CHAINS];
    VX_UNROLL
    for (int j = 0; j < CHAINS; j++) {
        const vu32 bits = leading_bits(z[j]);
        sums->exponents[j % 2] += bits >> 23;
        t[j] = (vf32)((bits & 0x007FFF00) | 0x3F800000) - VIF_LOG_CENTRE;
        p[j] = v_set_f32(VIF_LOG_COEFFICIENT(0));
    }
    VX_UNROLL
    for (int k = 1; k < VIF_LOG_TERMS - 1; k++) {
        VX_UNROLL
        for (int j = 0; j < CHAINS; j++)
            p[j] = v_fma_f32(p[j], t[j], v_set_f32(VIF_LOG_COEFFICIENT(k)));
    }
    VX_UNROLL
    for (int j = 0; j < CHAINS; j++)
        sums->fractions[j] = v_fma_f32(p[j], t[j], sums->fractions[j]);
}

/* The sum of L(z) - L(VIF_NOISE) over the `count` even, or odd, z. */
VX_INLINE int total_logarithms(const Logarithms *sums, int odd, int count)
{
    vu32 total = sums->exponents[odd] * VIF_LOG_ONE;
    VX_UNROLL
    for (int j = odd; j < CHAINS; j += 2)
        total += (vu32)sums->fractions[j] - VIF_LOG_MAGIC_BITS;
    const int at_centre = (int)(VIF_LOG_COEFFICIENT(VIF_LOG_TERMS - 1) - VIF_LOG_MAGIC);
    return (int)v_sum_u32(total) + count * (at_centre - 127 * VIF_LOG_ONE - VIF_LOG_NOISE);
}

/* For a padded list of the reference's variances. */
static int denominator_of(const int32_t *variances, int count)
{
    count = VX_ROUND_UP(count, BATCH);
    Logarithms sums = no_logarithms();
    for (int i = 0; i < count; i += BATCH) {
        vi32 z[CHAINS];
        VX_UNROLL
        for (int j = 0; j < CHAINS; j++)
            z[j] = v_load_i32(variances + i + j * LANES32) + VIF_NOISE;
        add_logarithms(&sums, z);
    }
    return total_logarithms(&sums, 0, count / 2) + total_logarithms(&sums, 1, count / 2);
}

/* The variances and covariances of the textured pixels, and room for what follows from them. */
typedef struct Lists {
    int32_t *reference;
    int32_t *distorted;  /* not negative */
    int32_t *covariance; /* not negative, and 0 where the distorted variance is */
    int32_t *noise;      /* with VIF_NOISE added; this and the next may overwrite those two */
    int32_t *signal;
} Lists;

VX_INLINE void pad_list(int32_t *list, int count)
{
    VX_UNROLL
    for (int j = 0; j < CHAINS; j++)
        v_store_i32(list + count + j * LANES32, (vi32){0});
}

VX_INLINE vf64 load_as_f64(const int32_t *from)
{
#if defined(SIMD_NEON)
    return (vf64)vcvtq_f64_s64(vmovl_s32(vld1_s32(from)));
#else
    return (vf64)MM(cvtepi32_pd)(X86_LOAD_HALF(from));
#endif
}

/* z[0] is VIF_NOISE plus the residue, truncated and at least 0; z[1] adds the truncated signal. */
VX_INLINE void truncate_both(vi32 z[2], const vf64 residue[2], const vf64 signal[2])
{
#if defined(SIMD_AVX512)
    /* On top of 2^52 only integers exist, and a sum's low word is the one wanted. */
    enum { DOWN = _MM_FROUND_TO_ZERO | _MM_FROUND_NO_EXC };
    vf64 noise[2];
    vf64 received[2];
    VX_UNROLL
    for (int half = 0; half < 2; half++) {
        const vf64 positive = _mm512_max_pd(residue[half], (vf64){0});
        noise[half] = _mm512_add_round_pd(positive, v_set_f64(0x1p52 + VIF_NOISE), DOWN);
        received[half] = _mm512_add_round_pd(signal[half], noise[half], DOWN);
    }
    z[0] = v_even_32((vi32)noise[0], (vi32)noise[1]);
    z[1] = v_even_32((vi32)received[0], (vi32)received[1]);
#else
    z[0] = v_max_i32(v_truncate_f64(residue[0], residue[1]), (vi32){0}) + VIF_NOISE;
    z[1] = z[0] + v_truncate_f64(signal[0], signal[1]);
#endif
}

/* The noise and, with the signal added, the received information, from item i of the lists on. */
VX_INLINE void split_variance(vi32 z[2], const Lists lists, int i, double limit, bool keep)
{
    vf64 residue[2];
    vf64 signal[2];
    VX_UNROLL
    for (int half = 0; half < 2; half++) {
        const int at = i + half * LANES64;
        const vf64 a = load_as_f64(lists.reference + at);
        const vf64 c = load_as_f64(lists.covariance + at);
        const vf64 gain = c / (a + VIF_EPSILON);
        residue[half] = load_as_f64(lists.distorted + at) - gain * c;
        const vf64 limited = v_min_f64(gain, v_set_f64(limit));
        signal[half] = limited * limited * a;
    }
    truncate_both(z, residue, signal);
    if (keep) {
        v_store_i32(lists.noise + i, z[0]);
        v_store_i32(lists.signal + i, z[1] - z[0]);
    }
}

/* The received information under a lower limit. The signal grows with the gain, roundings
 * included, so it is the lesser of the one kept and the one at the limit. */
VX_INLINE vi32 limit_again(const Lists lists, int i, double limit, bool one)
{
    vi32 most = v_load_i32(lists.reference + i);
    if (!one) {
        const vf64 largest = v_set_f64(INT32_MAX);
        const vf64 left = load_as_f64(lists.reference + i) * (limit * limit);
        const vf64 right = load_as_f64(lists.reference + i + LANES64) * (limit * limit);
        most = v_truncate_f64(v_min_f64(left, largest), v_min_f64(right, largest));
    }
    return v_load_i32(lists.noise + i) + v_min_i32(v_load_i32(lists.signal + i), most);
}

/* Even sums get the noise, odd ones the received information. Divisions are slow but run apart,
 * so those of one step overlap the logarithms of the step before. */
VX_INLINE Logarithms split_variances(const Lists lists, int count, double limit, bool keep)
{
    Logarithms sums = no_logarithms();
    vi32 last[CHAINS];
    VX_UNROLL
    for (int j = 0; j < CHAINS; j += 2)
        split_variance(last + j, lists, j / 2 * LANES32, limit, keep);
    for (int i = BATCH / 2; i < count; i += BATCH / 2) {
        vi32 z[CHAINS];
        VX_UNROLL
        for (int j = 0; j < CHAINS; j += 2)
            split_variance(z + j, lists, i + j / 2 * LANES32, limit, keep);
        add_logarithms(&sums, last);
        VX_UNROLL
        for (int j = 0; j < CHAINS; j++)
            last[j] = z[j];
    }
    add_logarithms(&sums, last);
    return sums;
}

VX_INLINE int received_under(const Lists lists, int count, double limit, bool one)
{
    Logarithms sums = no_logarithms();
    for (int i = 0; i < count; i += BATCH) {
        vi32 z[CHAINS];
        VX_UNROLL
        for (int j = 0; j < CHAINS; j++)
            z[j] = limit_again(lists, i + j * LANES32, limit, one);
        add_logarithms(&sums, z);
    }
    return total_logarithms(&sums, 0, count / 2) + total_logarithms(&sums, 1, count / 2);
}

/* Adds to each variant's numerator. The three given lists are padded with zeros. */
static void add_numerators(const Lists *lists, int count, const double *limits, int variants,
                           int64_t *numerators)
{
    if (count == 0)
        return;
    count = VX_ROUND_UP(count, BATCH);
    double highest = limits[0];
    for (int variant = 1; variant < variants; variant++)
        highest = VX_MAX(highest, limits[variant]);
    const Logarithms sums = variants == 1 ? split_variances(*lists, count, highest, false)
                                          : split_variances(*lists, count, highest, true);
    const int noise = total_logarithms(&sums, 0, count);
    for (int variant = 0; variant < variants; variant++) {
        const double limit = limits[variant];
        const int received = limit == highest ? total_logarithms(&sums, 1, count)
                             : limit == 1     ? received_under(*lists, count, 1, true)
                                              : received_under(*lists, count, limit, false);
        numerators[variant] += received - noise;
    }
}
