#include "metric/statistics/statistics_gpu.h"

#include "gpu/program.h"
#include "metric/statistics/statistics.h"

static VmafxStatus launch(const Pass *pass, GpuProgram *program, const char *kernel, int layers)
{
    const StatisticsArguments args = {vx_gpu_luma_images(pass, program, 0, 1), pass->format.depth,
                                      pass->inputs, vx_gpu_sums(program)};
    VX_GPU_LAUNCH(program, kernel, args, VX_CEIL_DIV(args.images.width, STATISTICS_THREADS),
                  VX_CEIL_DIV(args.images.height, STATISTICS_ROWS), layers);
    return VMAFX_OK;
}

VmafxStatus vx_moment_plan_gpu(const Pass *pass, GpuProgram *program, VmafxError *error)
{
    (void)error;
    return launch(pass, program, "float_moment", 1 + pass->inputs);
}

VmafxStatus vx_ansnr_plan_gpu(const Pass *pass, GpuProgram *program, VmafxError *error)
{
    (void)error;
    return launch(pass, program, "float_ansnr", 1);
}
