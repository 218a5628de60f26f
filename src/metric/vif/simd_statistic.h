/* VIF's per-pixel statistic on vectors, over lists that hold only the textured pixels. */
#pragma once

#include "metric/vif/formula.h"
#include "simd/simd.h"

/* Lists are padded to whole batches: enough independent work to hide the latencies. */
enum { CHAINS = 4, BATCH = CHAINS * LANES32 };

#if defined(SIMD_AVX512)

V_OP(vi32, keep_lanes, (vi32 a, unsigned lanes), _mm512_maskz_compress_epi32(lanes, (VI)a))

#else

/* Nibble k of an entry is the position of the k-th set bit of its index. */
// clang-format off
#define PLACE(m, i) (((m) >> (i) & 1U) * (i) << 4 * __builtin_popcount((m) & ((1U << (i)) - 1)))
#define ORDER(m) (PLACE(m, 1) | PLACE(m, 2) | PLACE(m, 3) | PLACE(m, 4) | PLACE(m, 5) | PLACE(m, 6) | PLACE(m, 7))
#define ORDERS_4(m) ORDER(m), ORDER((m) + 1), ORDER((m) + 2), ORDER((m) + 3)
#define ORDERS_16(m) ORDERS_4(m), ORDERS_4((m) + 4), ORDERS_4((m) + 8), ORDERS_4((m) + 12)
#define ORDERS_64(m) ORDERS_16(m), ORDERS_16((m) + 16), ORDERS_16((m) + 32), ORDERS_16((m) + 48)
static const uint32_t lane_orders[256] = {ORDERS_64(0), ORDERS_64(64), ORDERS_64(128), ORDERS_64(192)};
// clang-format on

/* Moves the lanes whose bit is set to the front. */
VX_INLINE vi32 keep_lanes(vi32 a, unsigned lanes)
{
    const vu32 order = v_set_u32(lane_orders[lanes]) >> (vu32)(4 * v_index_i32());
#if defined(SIMD_AVX2)
    return (vi32)_mm256_permutevar8x32_epi32((VI)a, (VI)order);
#else
    return (vi32)v_shuffle_bytes((vu8)a, (vu8)((order & 3) * 0x04040404 + 0x03020100));
#endif
}

#endif

/* A float whose exponent and leading 16 bits are those of z: nothing is rounded into them. */
VX_INLINE vu32 leading_bits(vi32 z)
{
#if defined(SIMD_AVX512)
    return (vu32)_mm512_cvt_roundepi32_ps((VI)z, _MM_FROUND_TO_ZERO | _MM_FROUND_NO_EXC);
#else
    return (vu32)v_i32_to_f32(z & ~(z >> 16));
#endif
}

/* The sum over a list of L(z + VIF_NOISE) - L(VIF_NOISE), which is 0 for z = 0. */
static int64_t sum_logarithms(const int32_t *list, int count)
{
    vu32 exponents = {0};
    vu32 fractions = {0};
    uint32_t terms = 0;
    for (int i = 0; i < count; i += BATCH, terms += CHAINS) {
        vf32 t[CHAINS];
        vf32 p[CHAINS];
        VX_UNROLL
        for (int j = 0; j < CHAINS; j++) {
            const vu32 bits = leading_bits(v_load_i32(list + i + j * LANES32) + VIF_NOISE);
            exponents += bits >> 23;
            t[j] = (vf32)((bits & 0x007FFF00) | 0x3F800000) - VIF_LOG_CENTRE;
            p[j] = v_set_f32(VIF_LOG_COEFFICIENT(0));
        }
        VX_UNROLL
        for (int k = 1; k < VIF_LOG_TERMS; k++) {
            VX_UNROLL
            for (int j = 0; j < CHAINS; j++)
                p[j] = v_fma_f32(p[j], t[j], v_set_f32(VIF_LOG_COEFFICIENT(k)));
        }
        VX_UNROLL
        for (int j = 0; j < CHAINS; j++)
            fractions += (vu32)p[j];
    }
    const uint32_t offset = VIF_LOG_MAGIC_BITS + 127 * VIF_LOG_ONE + VIF_LOG_NOISE;
    return (int64_t)v_sum_u32(exponents * VIF_LOG_ONE + fractions - terms * offset);
}

/* The variances and covariances of the textured pixels, and room for what follows from them. */
typedef struct Lists {
    int32_t *reference;
    int32_t *distorted;  /* not negative */
    int32_t *covariance; /* not negative, and 0 where the distorted variance is */
    int32_t *noise;
    int32_t *received; /* signal plus noise */
    double *gain;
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

VX_INLINE vf64 signal_of(vf64 gain, vf64 a, double limit)
{
    const vf64 limited = v_min_f64(gain, v_set_f64(limit));
    return limited * limited * a;
}

/* Fills the lists of noise and of received information; and of gains, if other limits follow. */
VX_INLINE void split_variance(const Lists lists, int count, double limit, bool keep_gain)
{
    for (int i = 0; i < count; i += LANES32) {
        vf64 residue[2];
        vf64 signal[2];
        VX_UNROLL
        for (int half = 0; half < 2; half++) {
            const int at = i + half * LANES64;
            const vf64 a = load_as_f64(lists.reference + at);
            const vf64 c = load_as_f64(lists.covariance + at);
            const vf64 gain = c / (a + VIF_EPSILON);
            residue[half] = load_as_f64(lists.distorted + at) - gain * c;
            signal[half] = signal_of(gain, a, limit);
            if (keep_gain)
                v_store_f64(lists.gain + at, gain);
        }
        const vi32 noise = v_max_i32(v_truncate_f64(residue[0], residue[1]), (vi32){0});
        v_store_i32(lists.noise + i, noise);
        v_store_i32(lists.received + i, noise + v_truncate_f64(signal[0], signal[1]));
    }
}

VX_INLINE void limit_again(const Lists lists, int count, double limit)
{
    for (int i = 0; i < count; i += LANES32) {
        vf64 signal[2];
        VX_UNROLL
        for (int half = 0; half < 2; half++) {
            const int at = i + half * LANES64;
            signal[half] =
                signal_of(v_load_f64(lists.gain + at), load_as_f64(lists.reference + at), limit);
        }
        v_store_i32(lists.received + i,
                    v_load_i32(lists.noise + i) + v_truncate_f64(signal[0], signal[1]));
    }
}

/* Adds to each variant's numerator. The three given lists are padded with zeros. */
static void add_numerators(const Lists *lists, int count, const double *limits, int variants,
                           int64_t *numerators)
{
    count = VX_ROUND_UP(count, BATCH);
    if (variants > 1)
        split_variance(*lists, count, limits[0], true);
    else
        split_variance(*lists, count, limits[0], false);
    const int64_t noise = sum_logarithms(lists->noise, count);
    for (int variant = 0; variant < variants; variant++) {
        if (variant > 0)
            limit_again(*lists, count, limits[variant]);
        numerators[variant] += sum_logarithms(lists->received, count) - noise;
    }
}

/* The sum of a padded list of variances, none of which is negative. */
static int64_t sum_list(const int32_t *list, int count)
{
    vu64 sum = {0};
    for (int i = 0; i < count; i += 2 * LANES32)
        sum += v_add_halves_u32(v_load_u32(list + i) + v_load_u32(list + i + LANES32));
    return (int64_t)v_sum_u64(sum);
}
