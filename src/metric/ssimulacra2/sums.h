/*
 * Sums of SSIMULACRA 2's maps that are the same in every form.
 *
 * Fourth powers span too much for one fixed point. So a map is added in float32, in one order,
 * within cells that lie alike for every form: the four pixels of a quad, then a band's rows from
 * the top, then the cell's quads. The cells' totals are added exactly.
 */
#pragma once

#include "metric/ssimulacra2/formula.h"

enum { S2_QUAD = 4, S2_BAND = 8, S2_CELL_QUADS = 30, S2_CELL_WIDTH = S2_QUAD * S2_CELL_QUADS };

/* Word k counts in units of 2^(16 k - 150), and takes the floats of sixteen exponents. The largest
 * frame has fewer than 2^19 cells, and each adds less than 2^39. */
enum { S2_WORDS = 16 };

/* Where a sum's words start. */
VX_INLINE int s2_sum_at(int input, int scale, int channel, int sum)
{
    return (((input * S2_SCALES + scale) * S2_CHANNELS + channel) * S2_SUMS + sum) * S2_WORDS;
}

/* The loss is left negative. */
VX_INLINE Real s2_quad_sum(const S2Errors *quad, int sum)
{
    Real total = real(0);
    VX_UNROLL
    for (int i = 0; i < S2_QUAD; i++) {
        const Real value = sum % S2_MAPS == S2_SSIM   ? quad[i].ssim
                           : sum % S2_MAPS == S2_RING ? real_max(quad[i].edge, real(0))
                                                      : real_min(quad[i].edge, real(0));
        const Real square = value * value;
        if (sum < S2_MAPS)
            total = i ? total + value : value;
        else
            total = i ? real_fma(square, square, total) : square * square;
    }
    return total;
}

typedef struct S2Addend {
    int word;
    uint64_t value;
} S2Addend;

/* The magnitude of a cell's total, from the sums down its S2_CELL_QUADS columns of quads. */
VX_INLINE S2Addend s2_cell_addend(const float *columns)
{
    float thirds[3] = {columns[0], columns[1], columns[2]};
    VX_UNROLL
    for (int i = 3; i < S2_CELL_QUADS; i++)
        thirds[i % 3] += columns[i];
    const uint32_t bits = gpu_float_bits(thirds[0] + thirds[1] + thirds[2]) & 0x7FFFFFFFu;
    const uint32_t exponent = VX_MAX(bits >> 23, 1u);
    const uint64_t mantissa = bits - ((exponent - 1) << 23);
    const S2Addend addend = {(int)(exponent / 16), mantissa << exponent % 16};
    return addend;
}
