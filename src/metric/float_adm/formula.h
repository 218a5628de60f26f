/* The arithmetic of float_adm at one position, and its sums, for every form. */
#pragma once

#include "picture/lanes.h"

#include "metric/adm/geometry.h"

/* What the pixel work needs of one variant's options. */
typedef struct FloatAdmVariant {
    float weight[ADM_LEVELS][ADM_BANDS];
    float gain;
    float norm;
    bool masked;
    int first_level;
    int bins;  /* words in each of its sums */
    int first; /* the word at which they start */
} FloatAdmVariant;

/* The parts of a distorted coefficient. Each is pooled where the other does not mask it. */
enum { PART_RESTORED, PART_ADDED, PARTS };

/*
 * The wavelet along one axis, over four values. It keeps libvmaf's roundings, as does the test for
 * alignment: that test is a step, and one position on its other side can show in a small frame.
 */
VX_INLINE Real float_adm_low(const Real *v)
{
    return v[0] * 0.482962913144690f + v[1] * 0.836516303737469f + v[2] * 0.224143868041857f +
           v[3] * -0.129409522550921f;
}

VX_INLINE Real float_adm_high(const Real *v)
{
    return v[0] * -0.129409522550921f + v[1] * -0.224143868041857f + v[2] * 0.836516303737469f +
           v[3] * -0.482962913144690f;
}

/* From four columns that are filtered vertically. */
VX_INLINE void float_adm_details(const Real *low, const Real *high, Real *details)
{
    details[BAND_H] = float_adm_low(high);
    details[BAND_V] = float_adm_high(low);
    details[BAND_D] = float_adm_high(high);
}

/* Whether the two details point the same way, within one degree. */
VX_INLINE Mask float_adm_aligned(const Real *o, const Real *t)
{
    const Real dot = o[BAND_H] * t[BAND_H] + o[BAND_V] * t[BAND_V];
    const Real o_squared = o[BAND_H] * o[BAND_H] + o[BAND_V] * o[BAND_V];
    const Real t_squared = t[BAND_H] * t[BAND_H] + t[BAND_V] * t[BAND_V];
    return real_at_least(dot, real(0)) &
           real_at_least(dot * dot, o_squared * 0.99969541350954794f * t_squared);
}

/* The weighted sizes of both parts of t, and each part's total over the bands. The restored part is
 * the median of 0, t and o, where aligned detail may be `gain` times stronger. */
VX_INLINE void float_adm_split(const Real *o, const Real *t, const float *weight, float gain,
                               Real sizes[PARTS][ADM_BANDS], Real *totals)
{
    const Real allowed = real_select(float_adm_aligned(o, t), real(gain), real(1));
    VX_UNROLL
    for (int band = 0; band < ADM_BANDS; band++) {
        const Real most = o[band] * allowed;
        const Real restored =
            real_max(real_min(t[band], most), real_min(real_max(t[band], most), real(0)));
        sizes[PART_RESTORED][band] = real_abs(restored * weight[band]);
        sizes[PART_ADDED][band] = real_abs((t[band] - restored) * weight[band]);
    }
    VX_UNROLL
    for (int part = 0; part < PARTS; part++)
        totals[part] = sizes[part][BAND_H] + sizes[part][BAND_V] + sizes[part][BAND_D];
}

VX_INLINE Real float_adm_column(Real above, Real middle, Real below)
{
    return (above + below) + middle;
}

/* From three of those columns of totals, and the total at the centre, which counts twice. */
VX_INLINE Real float_adm_threshold(Real left, Real middle, Real right, Real centre)
{
    return ((left + right) + (middle + centre)) * (float)(1.0 / 30);
}

VX_INLINE Real float_adm_visible(Real size, Real threshold)
{
    return real_max(size - threshold, real(0));
}

/*
 * Powers span too many magnitudes for one fixed-point word. A sum is therefore an array of bins:
 * bin i takes the terms whose exponent lies in its FLOAT_ADM_BIN_BITS, exactly. The bins cover the
 * powers of all values from 2^-40 to 2^32.
 */
enum { FLOAT_ADM_BIN_BITS = 12, FLOAT_ADM_BINS_PER_POWER = 6 };

VX_INLINE int float_adm_least_exponent(int bins)
{
    return bins / FLOAT_ADM_BINS_PER_POWER * -40;
}

/* A variant's sums: the reference's, then each input's two parts'. */
VX_INLINE int float_adm_word(const FloatAdmVariant *variant, int pool, int level, int band)
{
    return variant->first + ((pool * ADM_LEVELS + level) * ADM_BANDS + band) * variant->bins;
}

enum { POOL_REFERENCE };

VX_INLINE int float_adm_pool(int input, int part)
{
    return 1 + input * PARTS + part;
}

typedef struct Deposit {
    int bin;
    uint64_t amount; /* in units of 2^-23 of the bin's least power of two */
} Deposit;

/* For the term value * 2^exponent. */
VX_INLINE Deposit float_adm_deposit(float value, int exponent, int bins)
{
    const uint32_t bits = gpu_float_bits(value);
    const int place = (int)(bits >> 23) - 127 + exponent - float_adm_least_exponent(bins);
    Deposit deposit = {0, 0};
    if (bits >> 23 && place >= 0) {
        deposit.bin = VX_MIN(place / FLOAT_ADM_BIN_BITS, bins - 1);
        deposit.amount = (uint64_t)((bits & 0x7FFFFF) | 0x800000) << place % FLOAT_ADM_BIN_BITS;
    }
    return deposit;
}

/*
 * Cubes, the usual powers, are first added in float32, in an order that suits every form. A pooled
 * row is cut into cells. In a cell, each of FLOAT_ADM_CLASSES sums takes every such column from
 * left to right, and then the sums are folded in halves.
 */
enum { FLOAT_ADM_CLASSES = 16, FLOAT_ADM_CELL = 15 * FLOAT_ADM_CLASSES };

VX_INLINE Real float_adm_add_cube(Real sum, Real value)
{
    return real_fma(value * value, value, sum);
}

VX_INLINE Deposit float_adm_cell_deposit(const float *classes, int bins)
{
    float quarter[4];
    VX_UNROLL
    for (int i = 0; i < 4; i++)
        quarter[i] = (classes[i] + classes[i + 8]) + (classes[i + 4] + classes[i + 12]);
    return float_adm_deposit((quarter[0] + quarter[2]) + (quarter[1] + quarter[3]), 0, bins);
}

/* Any other power, as the result times 2^exponent, for an integer that float32 could not hold. */
VX_INLINE Real float_adm_power(Real value, float norm, Real *exponent)
{
    const float logarithm[] = {2.88539008f, 0.961796694f, 0.577078016f, 0.412198583f, 0.320598898f};
    const float exponential[] = {1,
                                 0.693147181f,
                                 0.240226507f,
                                 0.0555041087f,
                                 9.61812911e-3f,
                                 1.33335581e-3f,
                                 1.54035304e-4f,
                                 1.52527338e-5f};
    const Whole root_half = real_bits(real(0.70710678f));
    const Whole above = real_bits(value) - root_half;
    const Real octave = real_from_whole(above >> 23);
    const Real mantissa = real_from_bits((above & 0x7FFFFF) + root_half);
    const Real s = real_divide(mantissa - 1.0f, mantissa + 1.0f);
    const Real fraction = s * real_polynomial(s * s, logarithm, 5);
    *exponent = real_from_whole(real_round((octave + fraction) * norm));
    const Real rest = real_scale_add(fraction, norm, real_scale_add(octave, norm, -*exponent));
    return real_keep(real_greater(value, real(0)), real_polynomial(rest, exponential, 8));
}
