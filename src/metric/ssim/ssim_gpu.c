#include "metric/ssim/ssim_gpu.h"

#include "gpu/program.h"
#include "metric/ssim/ssim.h"

VmafxStatus vx_ssim_plan_gpu(const Pass *pass, GpuProgram *program, VmafxError *error)
{
    (void)error;
    const SsimArguments args = {vx_gpu_luma_images(pass, program, 0, 1), pass->inputs,
                                *(const SsimConstants *)pass->plan, vx_gpu_sums(program)};
    VX_GPU_LAUNCH(program, pass->format.depth > 8 ? "ssim_deep" : "ssim_8", args,
                  VX_CEIL_DIV(args.images.width, SSIM_TILE_WIDTH),
                  VX_CEIL_DIV(args.images.height, SSIM_TILE_HEIGHT), 1);
    return VMAFX_OK;
}
