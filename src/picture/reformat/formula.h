/* The arithmetic of one sample of a reformatting, for every form. The order of the operations, and
 * what is fused, are zimg's with AVX2. */
#pragma once

#include "picture/light.h"
#include "picture/reformat/stages.h"

VX_INLINE int sample_bytes(int depth)
{
    return depth == FLOAT_DEPTH ? 4 : 1 + (depth > 8);
}

VX_INLINE Real rescaled(Rescale rescale, Real x)
{
    return real_line(x, rescale.scale, rescale.offset);
}

/* ---- Filters. Floats sum their even and their odd taps apart. ---- */

/* Integers are taken less this, so that 16 bits fit a signed pair and the sum fits 32 bits. */
enum { FILTER_BIAS = 0x8000 };
enum { FILTER_START = (FILTER_BIAS << FILTER_BITS) + (1 << (FILTER_BITS - 1)) };

VX_INLINE int add_taps(int sum, uint32_t weights, int a, int b)
{
    return sum + (int16_t)weights * (a - FILTER_BIAS) +
           ((int32_t)weights >> 16) * (b - FILTER_BIAS);
}

VX_INLINE int end_taps(int sum, int depth)
{
    return VX_CLAMP(sum >> FILTER_BITS, 0, (1 << depth) - 1);
}

VX_INLINE int whole_across(const Filter *filter, const uint8_t *row, int x, int depth)
{
    const int first = filter->first[x];
    int sum = FILTER_START;
    for (int k = 0; k < filter->words; k++)
        sum = add_taps(sum, filter->weights[k * filter->outputs + x],
                       vx_sample(row, first + 2 * k, true),
                       vx_sample(row, first + VX_MIN(2 * k + 1, filter->count - 1), true));
    return end_taps(sum, depth);
}

VX_INLINE float float_weight(const Filter *filter, int tap, int output)
{
    return gpu_bits_float(filter->weights[tap * filter->outputs + output]);
}

VX_INLINE float float_across(const Filter *filter, const float *row, int x)
{
    const float *taps = row + filter->first[x];
    float even = 0;
    float odd = 0;
    for (int k = 0; k < filter->count; k += 2) {
        even = gpu_fma(float_weight(filter, k, x), taps[k], even);
        if (k + 1 < filter->count)
            odd = gpu_fma(float_weight(filter, k + 1, x), taps[k + 1], odd);
    }
    return even + odd;
}

/* Four taps of that sum. */
VX_INLINE Real four_taps(const float *weight, Real a, Real b, Real c, Real d)
{
    return real_scale_add(c, weight[2], a * weight[0]) +
           real_scale_add(d, weight[3], b * weight[1]);
}

/* ---- Colours ---- */

VX_INLINE Triple mixed(const float (*matrix)[3], Triple x)
{
    Triple product;
    VX_UNROLL
    for (int i = 0; i < 3; i++)
        product.c[i] = x.c[0] * matrix[i][0] + x.c[1] * matrix[i][1] + x.c[2] * matrix[i][2];
    return product;
}

/* Where a signal lies on a grid that starts at -1/2. The sum's rounding moves some ties. */
VX_INLINE Real grid_place(Real signal)
{
    return real_line(signal, (float)GRID_STEPS, 0.5f * (float)GRID_STEPS);
}

/* For the transfers that libvmaf lacks. sRGB and HLG end at 1. */
VX_INLINE Triple computed_light(Curve curve, Triple x)
{
    const bool ends = curve.kind == CURVE_SRGB || curve.kind == CURVE_HLG;
    VX_UNROLL
    for (int c = 0; c < 3; c++)
        x.c[c] = component_light(curve, ends ? real_min(x.c[c], real(1)) : x.c[c]);
    return displayed(curve, x);
}

#if !LANES_ARE_VECTORS

VX_INLINE int rounded(float x, int depth)
{
    return real_round(real_min(real_max(x, 0), (float)((1 << depth) - 1)));
}

VX_INLINE int light_index(float signal)
{
    const int place = real_round(grid_place(signal)) - GRID_STEPS / 2;
    return VX_CLAMP(place, 0, LIGHT_ENTRIES - 1);
}

/* The bits of the nearest binary16, and 0 below 0. A sum with a large power of two rounds. */
VX_INLINE int signal_index(float light)
{
    const float x = real_min(real_max(light, 0), 65536);
    const int power = real_bits(real_max(x, 0x1p-14f)) & 0x7F800000;
    const int large = power + (13 << 23);
    return real_bits(x + real_from_bits(large)) - large + (power >> 13) - (113 << 10);
}

/* `usual` promises light from a table and one mixture, so that a kernel can leave out the rest. */
VX_INLINE Triple new_light(const ColourPath *path, Triple x, bool usual)
{
    x = mixed(path->to_signal, x);
    if (usual || path->light_table) {
        VX_UNROLL
        for (int c = 0; c < 3; c++)
            x.c[c] = path->light_table[light_index(x.c[c])];
    } else if (path->through_light) {
        x = computed_light(path->curve, x);
    }
    if (usual || path->mix_count > 0)
        x = mixed(path->mix[0], x);
    return !usual && path->mix_count > 1 ? mixed(path->mix[1], x) : x;
}

VX_INLINE Triple reformatted_pixel(const ColourPath *path, Triple x, bool usual)
{
    x = new_light(path, x, usual);
    if (usual || path->through_light) {
        VX_UNROLL
        for (int c = 0; c < 3; c++)
            x.c[c] = path->signal_table[signal_index(x.c[c])];
    }
    return mixed(path->to_planes, x);
}

#endif
