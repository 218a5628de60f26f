/* The device's counterparts of rows.h, one sample at a time and with the same bits. */
#pragma once

#include "gpu/kernel.h"
#include "metric/filter/tables.h"

/* A plane in 8-bit steps, less 128 or, where `minus` has data, less that plane. */
typedef struct GpuSource {
    GpuPlane plane;
    GpuPlane minus;
    int middle;
    float step;
    bool deep;
} GpuSource;

/* vx_mirror for a tile that may overhang a line by more than its length. */
VX_INLINE int gpu_mirror(int i, int length)
{
    return VX_MAX(vx_mirror(i, length), 0);
}

VX_INLINE float gpu_source_sample(const GpuSource *source, int input, int x, int y)
{
    const int minus = source->minus.data
                          ? gpu_sample(gpu_row(source->minus, input, y), x, source->deep)
                          : source->middle;
    return (float)(gpu_sample(gpu_row(source->plane, input, y), x, source->deep) - minus) *
           source->step;
}

/* From `source`, or if that is NULL from `floats`, a plane whose rows have `pitch` samples. */
VX_INLINE float gpu_resample(const Resampler *resampler, const GpuSource *source, int input,
                             const float *floats, int pitch, int x, int y)
{
    const ResampleAxis across = resampler->x, down = resampler->y;
    float sum = 0, weights = 0;
    for (int l = 0; l < resampler->taps; l++) {
        const int row = down.index[l * down.pitch + y];
        for (int k = 0; k < resampler->taps; k++) {
            const int column = across.index[k * across.pitch + x];
            const float weight =
                across.weight[k * across.pitch + x] * down.weight[l * down.pitch + y];
            const float sample = source ? gpu_source_sample(source, input, column, row)
                                        : floats[(size_t)row * pitch + column];
            sum += sample * weight;
            weights += weight;
        }
    }
    return resampler->normalised ? gpu_divide(sum, weights) : sum;
}

/* For planners. */
typedef struct GpuProgram GpuProgram;
GpuSource vx_gpu_source(GpuPlane plane, const GpuPlane *minus, int depth);
Resampler vx_gpu_resampler(GpuProgram *program, const Resampler *resampler);
