#include "metric/filter/filter_gpu.h"

#include "gpu/program.h"
#include "metric/filter/rows.h"

GpuSource vx_gpu_source(GpuPlane plane, const GpuPlane *minus, int depth)
{
    return (GpuSource){plane, minus ? *minus : (GpuPlane){0}, 1 << (depth - 1),
                       vx_sample_step(depth), depth > 8};
}

static ResampleAxis copy_axis(GpuProgram *program, ResampleAxis axis, int taps)
{
    const size_t entries = (size_t)taps * axis.pitch;
    axis.index = (int32_t *)vx_gpu_table(program, axis.index, entries * sizeof *axis.index);
    axis.weight = (float *)vx_gpu_table(program, axis.weight, entries * sizeof *axis.weight);
    return axis;
}

Resampler vx_gpu_resampler(GpuProgram *program, const Resampler *resampler)
{
    Resampler copy = *resampler;
    if (copy.taps > 0) {
        copy.x = copy_axis(program, copy.x, copy.taps);
        copy.y = copy_axis(program, copy.y, copy.taps);
    }
    return copy;
}
