/* The colour difference of one pixel, by way of the PQ signals of the three cone responses. */
#pragma once

#include "picture/light.h"
#include "picture/octaves.h"

/* 2^(m1 e) for each exponent e of a float, as the product of two entries: those for the low and the
 * high four bits of its field. */
typedef struct ItpRoots {
    float low[OCTAVES];
    float high[OCTAVES];
} ItpRoots;

/* PQ's signal in two steps, from light in units of 10000 cd/m². The first gives the z for which
 * (1 + z) / (1 - z) is the base of the last power; it does not cancel, and is small. */
VX_INLINE Real itp_pq_ratio(const ItpRoots *roots, Real light)
{
    const float terms[] = {
        1.0f,           0.159298941f,  -0.066896759f,   0.0404957235f,
        -0.0264836866f, 0.0152784819f, -0.00612546783f, 0.00117928907f}; /* (1 + t)^m1 */
    light = real_max(light, real(0x1p-120f));
    const Real root = octave_entry(roots->low, light) *
                      octave_entry(roots->high, real_from_bits(real_bits(light) >> 4));
    const Real t = real_polynomial(mantissa_of(light) - 1.0f, terms, 8) * root;
    return real_divide(real_line(t, PQ_K, -PQ_K), real_line(t, 2 * PQ_C3 + PQ_K, 2 - PQ_K));
}

VX_INLINE Real itp_pq_signal(Real z)
{
    const float terms[] = {227.49498f, 75.8304749f,
                           45.8918533f}; /* 2 m2 atanh(z) / (z ln 2), of z² */
    return real_exp2(real_polynomial(z * z, terms, 3) * z);
}

/* Of a distance in ITP, which stays below 16. */
#define ITP_UNIT 0x1p27f

VX_INLINE Whole itp_distance(Triple reference, Triple distorted)
{
    const float to_itp[3][3] = {{0.5f, 0.5f, 0},
                                {6610.0f / 8192, -13613.0f / 8192, 7003.0f / 8192},
                                {17933.0f / 4096, -17390.0f / 4096, -543.0f / 4096}};
    const Triple change = {{reference.c[0] - distorted.c[0], reference.c[1] - distorted.c[1],
                            reference.c[2] - distorted.c[2]}};
    const Triple itp = transformed(to_itp, change);
    const Real square =
        real_fma(itp.c[2], itp.c[2], real_fma(itp.c[1], itp.c[1], itp.c[0] * itp.c[0]));
    return real_round(real_sqrt(square) * ITP_UNIT);
}
