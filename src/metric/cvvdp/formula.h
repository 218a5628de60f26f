/* ColorVideoVDP at one position, in float32, for every form. */
#pragma once

#include "picture/lighting_formula.h"

/* Sustained luminance, red against green, yellow against violet, and transient luminance. */
enum { CHANNELS = 4, CVVDP_BLUR = 6, CVVDP_LINES = 32, CVVDP_POWER_TERMS = 6 };

#define CVVDP_EPSILON 1e-5f
#define CVVDP_DARKEST 0.01f /* background, in cd/m² */
#define CVVDP_MOST_CONTRAST 1000.0f
#define CVVDP_UNIT 8192.0f /* of the sums. A term is below 2^18 */

typedef struct Quad {
    Real c[CHANNELS];
} Quad;

/* From one side's samples to R'G'B'. Its planes are Y', Cb, Cr, or else G', B', R'. */
typedef struct CvvdpCoding {
    float luma_scale, luma_bias;
    float chroma_low, chroma_high;   /* in code values */
    float chroma_scale, chroma_bias; /* give a quarter of the value, from four times a sample */
    float luma_share;                /* of red and blue */
    float red_cr, green_cb, green_cr, blue_cb;
    int chroma_width, chroma_height; /* 0: grey */
    int shift_x, shift_y;
} CvvdpCoding;

typedef enum CvvdpCurve { CVVDP_SRGB, CVVDP_PQ, CVVDP_HLG } CvvdpCurve;

typedef struct CvvdpDisplay {
    int curve;
    float peak;         /* for PQ, in units of 100 cd/m² */
    float hlg_exponent; /* the system gamma less 1 */
    float opponent[3][3];
    float bias[3]; /* from its black and the glare */
} CvvdpDisplay;

/* A power of x from 2^-23 up to 2^41: a polynomial of the mantissa, times a factor for each of the
 * exponent's two lowest octal digits. */
typedef struct CvvdpPower {
    float octaves[8], eights[8];
    float terms[CVVDP_POWER_TERMS];
} CvvdpPower;

typedef struct CvvdpMasking {
    CvvdpPower excitation;
    CvvdpPower inhibition[CHANNELS];
    float weight[CHANNELS][CHANNELS]; /* of the second index's mask on the first's channel */
    float unmasked[CHANNELS];
    float softness; /* 1 over the most that a difference can be */
} CvvdpMasking;

/* One level of the pyramid, and the band between it and the next. */
typedef struct CvvdpLevel {
    int width, height;
    float edge;                          /* -1, 0 or 1: see cvvdp_reduced_last */
    float across[1 + CVVDP_BLUR];        /* the blur's taps, from the middle on */
    float down[1 + CVVDP_BLUR];          /* the same, times the mask's gain */
    float position_scale, position_bias; /* from log2 of the background to a line */
    float offset[CHANNELS][CVVDP_LINES]; /* lines for log2 of the sensitivity, */
    float slope[CHANNELS][CVVDP_LINES];  /* with all gains in them */
} CvvdpLevel;

/* ---- Powers, for arguments that need no guard. The logarithm and the exponential are within
 * 3e-6, which is what rounding the exponent between them to float32 costs anyway. ---- */

/* Adding this rounds to a whole number, which the low bits then hold. */
#define CVVDP_ROUNDER 12582912.0f

// clang-format off
#if LANES_ARE_VECTORS
LANE_OP(Real, cvvdp_one_of_4, (float a, float b, float c, float d, Whole index), v_lookup_4(a, b, c, d, index))
LANE_OP(Real, cvvdp_one_of_8, (const float *table, Whole index), v_lookup_8(table, index))
LANE_OP(Real, cvvdp_one_of_32, (const float *table, Whole index), v_lookup_32(table, index))
LANE_OP(Real, cvvdp_scaled, (Real a, Whole octaves), real_bits(a) + (octaves << 23))
#else
LANE_OP(Real, cvvdp_one_of_4, (float a, float b, float c, float d, Whole index), index & 2 ? (index & 1 ? d : c) : (index & 1 ? b : a))
LANE_OP(Real, cvvdp_one_of_8, (const float *table, Whole index), table[index & 7])
LANE_OP(Real, cvvdp_one_of_32, (const float *table, Whole index), table[index & 31])
LANE_OP(Real, cvvdp_scaled, (Real a, Whole octaves), gpu_bits_float(gpu_float_bits(a) + ((uint32_t)octaves << 23)))
#endif
// clang-format on

/* Each step for all values in turn, since a processor looks too short a way ahead to overlap whole
 * chains of them. */
VX_INLINE void cvvdp_polynomials(Real *sums, const Real *x, int values, const float *terms,
                                 int count)
{
    VX_UNROLL
    for (int n = 0; n < values; n++)
        sums[n] = real_line(x[n], terms[count - 1], terms[count - 2]);
    VX_UNROLL
    for (int i = count - 3; i >= 0; i--) {
        VX_UNROLL
        for (int n = 0; n < values; n++)
            sums[n] = real_fma(sums[n], x[n], real(terms[i]));
    }
}

VX_INLINE void cvvdp_log2s(Real *x, int values)
{
    const float terms[] = {1.44255316f,   -0.718281865f, 0.45827052f,
                           -0.279537499f, 0.123450845f,  -0.0264572091f};
    Real rest[CHANNELS], sums[CHANNELS];
    VX_UNROLL
    for (int n = 0; n < values; n++) {
        rest[n] = mantissa_of(x[n]) - 1.0f;
        x[n] = real_from_whole((real_bits(x[n]) >> 23) - 127);
    }
    cvvdp_polynomials(sums, rest, values, terms, 6);
    VX_UNROLL
    for (int n = 0; n < values; n++)
        x[n] = real_fma(sums[n], rest[n], x[n]);
}

VX_INLINE Quad cvvdp_exp2s(Quad x)
{
    const float terms[] = {1, 0.693124175f, 0.240240991f, 0.0559064373f, 0.00958285574f};
    Quad rounded, powers;
    VX_UNROLL
    for (int c = 0; c < CHANNELS; c++)
        rounded.c[c] = x.c[c] + CVVDP_ROUNDER;
    VX_UNROLL
    for (int c = 0; c < CHANNELS; c++)
        x.c[c] = x.c[c] - (rounded.c[c] - CVVDP_ROUNDER);
    cvvdp_polynomials(powers.c, x.c, CHANNELS, terms, 5);
    VX_UNROLL
    for (int c = 0; c < CHANNELS; c++)
        powers.c[c] = cvvdp_scaled(powers.c[c], real_bits(rounded.c[c]));
    return powers;
}

VX_INLINE void cvvdp_powers(const CvvdpPower *power, Real *x, int values)
{
    Real mantissas[CHANNELS], sums[CHANNELS];
    VX_UNROLL
    for (int n = 0; n < values; n++)
        mantissas[n] = mantissa_of(x[n]);
    cvvdp_polynomials(sums, mantissas, values, power->terms, CVVDP_POWER_TERMS);
    VX_UNROLL
    for (int n = 0; n < values; n++)
        x[n] = sums[n] * (cvvdp_one_of_8(power->octaves, real_bits(x[n]) >> 23) *
                          cvvdp_one_of_8(power->eights, real_bits(x[n]) >> 26));
}

/* ---- Samples to opponent colours ---- */

VX_INLINE Real cvvdp_clipped(Real x, float low, float high)
{
    return real_min(real_max(x, real(low)), real(high));
}

/* Four times the value a quarter of the way from `close` to `distant`. */
VX_INLINE Real cvvdp_between(Real close, Real distant)
{
    return real_scale_add(close, 3, distant);
}

/* The chroma sample that an output interpolates towards. */
VX_INLINE int cvvdp_distant_sample(int at, int shift, int count)
{
    const int sample = (at >> shift) + (at & 1 ? shift : -shift);
    return VX_CLAMP(sample, 0, count - 1);
}

/* From samples of two rows; cvvdp_between then gives the chroma of a pixel. */
VX_INLINE Real cvvdp_chroma_column(const CvvdpCoding *coding, Real close, Real distant)
{
    const Real sum = cvvdp_between(cvvdp_clipped(close, coding->chroma_low, coding->chroma_high),
                                   cvvdp_clipped(distant, coding->chroma_low, coding->chroma_high));
    return real_line(sum, coding->chroma_scale, coding->chroma_bias);
}

VX_INLINE Triple cvvdp_signal(const CvvdpCoding *coding, Real sample, Real cb, Real cr)
{
    const Real luma = cvvdp_clipped(real_line(sample, coding->luma_scale, coding->luma_bias), 0, 1);
    const Real shared = luma * coding->luma_share;
    const Real green =
        real_scale_add(cr, coding->green_cr, real_scale_add(cb, coding->green_cb, luma));
    const Triple signal = {{cvvdp_clipped(real_scale_add(cr, coding->red_cr, shared), 0, 1),
                            cvvdp_clipped(green, 0, 1),
                            cvvdp_clipped(real_scale_add(cb, coding->blue_cb, shared), 0, 1)}};
    return signal;
}

/* srgb_light up to 1, within 3e-7. One and a half times the base spans four octaves, so its power
 * is that of the mantissa times one of four factors. */
VX_INLINE Triple cvvdp_srgb_light(Triple v)
{
    const float terms[] = {2.64617753f,  4.23389053f,    1.97584629f,
                           0.175520673f, -0.0179587621f, 0.00419512764f};
    Real base[3], rest[3], powers[3];
    VX_UNROLL
    for (int i = 0; i < 3; i++) {
        base[i] = real_line(v.c[i], 1.42180095f, 0.0781990521f);
        rest[i] = mantissa_of(base[i]) - 1.5f;
    }
    cvvdp_polynomials(powers, rest, 3, terms, 6);
    VX_UNROLL
    for (int i = 0; i < 3; i++) {
        const Real factor = cvvdp_one_of_4(0.0025701887f, 0.0135655373f, 0.071599335f, 0.377903556f,
                                           real_bits(base[i]) >> 23);
        v.c[i] = real_select(real_greater(v.c[i], real(0.04045f)), powers[i] * factor,
                             v.c[i] * 0.0773993808f);
    }
    return v;
}

VX_INLINE Triple cvvdp_light(const CvvdpDisplay *display, const Lighting *pq, int curve, Triple x)
{
    if (curve == CVVDP_SRGB)
        return cvvdp_srgb_light(x);
    VX_UNROLL
    for (int i = 0; i < 3; i++)
        x.c[i] = curve == CVVDP_PQ ? pq_base(pq, x.c[i]) : hlg_scene(x.c[i]);
    if (curve == CVVDP_HLG)
        return hlg_gamma(x, display->hlg_exponent, 1);
    VX_UNROLL
    for (int i = 0; i < 3; i++)
        x.c[i] = cvvdp_clipped(pq_power(pq, x.c[i]), 0.00005f, display->peak);
    return x;
}

VX_INLINE Triple cvvdp_opponent(const CvvdpDisplay *display, const Lighting *pq, int curve,
                                Triple x)
{
    x = cvvdp_light(display, pq, curve, x);
    Triple opponent;
    VX_UNROLL
    for (int i = 0; i < 3; i++) {
        const float *row = display->opponent[i];
        const Real red = real_line(x.c[0], row[0], display->bias[i]);
        opponent.c[i] = real_scale_add(x.c[2], row[2], real_scale_add(x.c[1], row[1], red));
    }
    return opponent;
}

/* ---- Time. The filters are symmetric: the middle frame comes first, and then the sum of each
 * pair of frames, outwards. ---- */

VX_INLINE Quad cvvdp_filtered(Quad sum, const float *taps, Triple frames)
{
    VX_UNROLL
    for (int c = 0; c < CHANNELS; c++)
        sum.c[c] = real_scale_add(frames.c[c % 3], taps[c], sum.c[c]);
    return sum;
}

VX_INLINE Triple cvvdp_pair(Triple a, Triple b)
{
    const Triple sum = {{a.c[0] + b.c[0], a.c[1] + b.c[1], a.c[2] + b.c[2]}};
    return sum;
}

/* ---- The pyramid. Columns are filtered first, then rows. ---- */

VX_INLINE Real cvvdp_reduced(Real a, Real b, Real middle, Real d, Real e)
{
    return real_scale_add(a + e, 0.05f, real_scale_add(b + d, 0.25f, middle * 0.4f));
}

/* Where a level's width and height differ in parity, the reference program is off in the last
 * column. Published scores have that, so it is kept. */
VX_INLINE float cvvdp_reduced_last(float reduced, float edge, float before_last, float last)
{
    return gpu_fma(gpu_fma(before_last, 0.05f, last * 0.2f), edge, reduced);
}

VX_INLINE Real cvvdp_expanded_even(Real before, Real own, Real after)
{
    return real_scale_add(before + after, 0.1f, own * 0.8f);
}

VX_INLINE Real cvvdp_expanded_odd(Real own, Real after)
{
    return (own + after) * 0.5f;
}

/* ---- Contrast and masking ---- */

VX_INLINE Real cvvdp_background(Quad expanded)
{
    return real_max(expanded.c[0], real(CVVDP_DARKEST));
}

VX_INLINE Quad cvvdp_contrast(Quad fine, Quad expanded)
{
    const Real scale = real_divide(real(1), cvvdp_background(expanded));
    VX_UNROLL
    for (int c = 0; c < CHANNELS; c++)
        fine.c[c] = real_min((fine.c[c] - expanded.c[c]) * scale, real(CVVDP_MOST_CONTRAST));
    return fine;
}

/* Where backgrounds lie among the lines: half a line early, so that rounding finds theirs. */
VX_INLINE void cvvdp_positions(const CvvdpLevel *level, Real *x, int values)
{
    cvvdp_log2s(x, values);
    VX_UNROLL
    for (int n = 0; n < values; n++)
        x[n] = real_min(real_line(x[n], level->position_scale, level->position_bias),
                        real(CVVDP_LINES - 1.5f));
}

VX_INLINE Quad cvvdp_sensitivity(const CvvdpLevel *level, Real position)
{
    const Whole line = real_bits(position + CVVDP_ROUNDER);
    Quad octaves;
    VX_UNROLL
    for (int c = 0; c < CHANNELS; c++)
        octaves.c[c] = real_fma(cvvdp_one_of_32(level->slope[c], line), position,
                                cvvdp_one_of_32(level->offset[c], line));
    return cvvdp_exp2s(octaves);
}

VX_INLINE Real cvvdp_mutual(Real one, Real two, Real sensitivity)
{
    return real_min(real_abs(one), real_abs(two)) * sensitivity;
}

/* With the epsilon that the power of it needs. */
VX_INLINE Real cvvdp_difference(Real one, Real two, Real sensitivity)
{
    return real_fma(real_abs(one - two), sensitivity, real(CVVDP_EPSILON));
}

/* The blur's first step; real_scale_add then adds each pair, outwards. Down the columns, it starts
 * with the epsilon. */
VX_INLINE Real cvvdp_blur_middle(Real middle, const float *taps, bool down)
{
    return down ? real_line(middle, taps[0], CVVDP_EPSILON) : middle * taps[0];
}

/* The terms of the sums before rounding, from the powers of the blurred masks. What the power of a
 * difference keeps of its epsilon is 5e-12, far below the least difference that rounds to more than
 * 0. */
VX_INLINE Quad cvvdp_terms(const CvvdpMasking *masking, Quad masks, Quad differences)
{
    Quad excitation = differences;
    cvvdp_powers(&masking->excitation, excitation.c, CHANNELS);
    Quad inhibition;
    VX_UNROLL
    for (int c = 0; c < CHANNELS; c++)
        inhibition.c[c] = real_line(excitation.c[c], masking->softness, masking->unmasked[c]);
    VX_UNROLL
    for (int k = 0; k < CHANNELS; k++) {
        VX_UNROLL
        for (int c = 0; c < CHANNELS; c++)
            inhibition.c[c] = real_scale_add(masks.c[k], masking->weight[c][k], inhibition.c[c]);
    }
    Quad terms;
    VX_UNROLL
    for (int c = 0; c < CHANNELS; c++) {
        const Real visible = real_divide(excitation.c[c], inhibition.c[c]);
        terms.c[c] = visible * real_line(visible, CVVDP_UNIT, 2 * CVVDP_EPSILON * CVVDP_UNIT);
    }
    return terms;
}
