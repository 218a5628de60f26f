#include "metric/statistics/statistics_gpu.h"

#include "gpu/program.h"
#include "metric/statistics/statistics.h"

static VmafxStatus launch(const Pass *pass, GpuProgram *program, const char *kernel)
{
    const StatisticsArguments args = {vx_gpu_luma_images(pass, program, 0, 1), pass->format.depth,
                                      vx_gpu_sums(program)};
    VX_GPU_LAUNCH(program, kernel, args, VX_CEIL_DIV(args.images.width, STATISTICS_THREADS),
                  VX_CEIL_DIV(args.images.height, STATISTICS_ROWS), 1 + pass->inputs);
    return VMAFX_OK;
}

VmafxStatus vx_moment_plan_gpu(const Pass *pass, GpuProgram *program, VmafxError *error)
{
    (void)error;
    return launch(pass, program, "float_moment");
}

VmafxStatus vx_ansnr_plan_gpu(const Pass *pass, GpuProgram *program, VmafxError *error)
{
    (void)error;
    return launch(pass, program, "float_ansnr");
}
