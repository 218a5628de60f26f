/* Linear light in a GPU kernel, with the bits of the CPU's rows. */
#pragma once

#include "gpu/kernel.h"

#include "picture/lighting_formula.h"
#include "picture/recolour_formula.h"

/* Side 0 is the reference, and side 1 + i is input i. */
typedef struct GpuLight {
    GpuPlane reference[3];
    GpuPlane distorted[3];
    const Lighting *sides;
} GpuLight;

#define LIGHT_LONGEST_RUN 8

VX_INLINE GpuPlane light_plane(const GpuLight *light, int side, int p)
{
    GpuPlane plane = light->reference[p];
    if (side)
        plane.data = gpu_row(light->distorted[p], side - 1, 0);
    return plane;
}

/* `count` samples, 2, 4 or 8, from an even column on. */
VX_INLINE void light_load(const uint8_t *row, int x, int count, bool deep, int *to)
{
    GPU_UNROLL
    for (int i = 0; i < count; i += 2) {
        const uint32_t pair =
            deep ? gpu_load32(row + 2 * (x + i)) : (uint32_t)gpu_sample(row, (x + i) / 2, true);
        to[i] = (int)(pair & (deep ? 0xFFFF : 0xFF));
        to[i + 1] = (int)(pair >> (deep ? 16 : 8));
    }
}

/* Chroma at row y, less its zero, from the halved column `first` on. The CPU's float sums are
 * exact, so integers give the same. */
VX_INLINE void light_chroma_line(const Lighting *how, GpuPlane plane, int first, int y, int count,
                                 bool deep, float *line)
{
    int columns[LIGHT_LONGEST_RUN / 2 + 3];
    int sums[LIGHT_LONGEST_RUN / 2 + 3];
    GPU_UNROLL
    for (int i = 0; i < count; i++) {
        columns[i] = line_index(first + i, how->chroma_width);
        sums[i] = -128 * how->chroma_zero;
    }
    GPU_UNROLL
    for (int tap = 0; tap < 4; tap++) {
        if (tap && !how->shift_y)
            break;
        const int at = how->shift_y ? line_index((y + 1) / 2 - 2 + tap, how->chroma_height) : y;
        const int weight = how->shift_y ? chroma_weight_down(y, tap) : 128;
        const uint8_t *row = gpu_row(plane, 0, at);
        GPU_UNROLL
        for (int i = 0; i < count; i++)
            sums[i] += weight * gpu_sample(row, columns[i], deep);
    }
    GPU_UNROLL
    for (int i = 0; i < count; i++)
        line[i] = (float)sums[i] * (1.0f / 128);
}

VX_INLINE void light_halved_chroma(const Lighting *how, GpuPlane plane, int p, int x, int y,
                                   int count, bool deep, Triple *to)
{
    float line[LIGHT_LONGEST_RUN / 2 + 3];
    light_chroma_line(how, plane, x / 2 - 1, y, (count + 1) / 2 + 3, deep, line);
    GPU_UNROLL
    for (int i = 0; i < count; i++) {
        const float *around = line + i / 2;
        const bool odd = i & 1;
        to[i].c[p] = odd ? chroma_across(around[0], around[1], around[2], around[3]) : around[1];
    }
}

VX_INLINE void light_samples(const GpuLight *light, int side, int x, int y, int count, bool deep,
                             Triple *to)
{
    const Lighting *how = light->sides + side;
    GPU_UNROLL
    for (int p = 0; p < 3; p++) {
        const GpuPlane plane = light_plane(light, side, p);
        if (p && how->chroma_width && how->shift_x) {
            light_halved_chroma(how, plane, p, x, y, count, deep, to);
            continue;
        }
        int samples[LIGHT_LONGEST_RUN];
        const bool exists = !p || how->chroma_width;
        if (exists)
            light_load(gpu_row(plane, 0, y), x, count, deep, samples);
        GPU_UNROLL
        for (int i = 0; i < count; i++)
            to[i].c[p] = exists ? (float)(samples[i] - (p ? how->chroma_zero : 0)) : 0.0f;
    }
}

VX_INLINE void light_curves(const Lighting *how, CurveKind curve, int count, Triple *pixels)
{
    GPU_UNROLL
    for (int i = 0; i < count; i++)
        pixels[i] = lighting_curves(how, curve, pixels[i]);
}

/* `count` pixels, a constant 2, 4 or 8, from the even column x on. The first lies in the frame, and
 * those past its width get finite values. Call it in every thread of a group: where a whole wave
 * skips it, Intel's compiler for CPUs still reads the Lighting, through a stray pointer. */
VX_INLINE void light_run(const GpuLight *light, int side, int x, int y, int count, Triple *to)
{
    const Lighting *how = light->sides + side;
    if (how->deep)
        light_samples(light, side, x, y, count, true, to);
    else
        light_samples(light, side, x, y, count, false, to);
    GPU_UNROLL
    for (int i = 0; i < count; i++)
        to[i] = lighting_signal(how, to[i]);
    if (how->curve == CURVE_POWER)
        light_curves(how, CURVE_POWER, count, to);
    else if (how->curve == CURVE_PQ)
        light_curves(how, CURVE_PQ, count, to);
    else
        light_curves(how, how->curve, count, to);
    GPU_UNROLL
    for (int i = 0; i < count; i++)
        to[i] = lighting_mixed(how, to[i]);
}
