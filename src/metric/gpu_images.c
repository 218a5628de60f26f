#include "metric/gpu_images.h"

#include "gpu/program.h"
#include "metric/metric.h"

GpuImages vx_gpu_luma_images(const Pass *pass, const GpuProgram *program, float zero, float scale)
{
    return (GpuImages){.reference = vx_gpu_reference(program, 0, 0),
                       .distorted = vx_gpu_distorted(program, 0, 0),
                       .width = pass->format.width[0],
                       .height = pass->format.height[0],
                       .sample_bytes = pass->format.depth > 8 ? 2 : 1,
                       .zero = zero,
                       .scale = scale};
}

GpuImages vx_gpu_float_images(const Pass *pass, GpuProgram *program, int width, int height)
{
    const int stride = VX_ROUND_UP(width * (int)sizeof(float), GPU_ROW_ALIGNMENT);
    const size_t bytes = (size_t)stride * height;
    return (GpuImages){.reference = {vx_gpu_buffer(program, bytes), 0, stride},
                       .distorted = {vx_gpu_buffer(program, bytes * pass->inputs), bytes, stride},
                       .width = width,
                       .height = height,
                       .sample_bytes = sizeof(float)};
}
