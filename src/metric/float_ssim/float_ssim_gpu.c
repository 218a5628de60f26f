#include "metric/float_ssim/float_ssim_gpu.h"

#include "gpu/program.h"
#include "metric/float_ssim/float_ssim.h"

/* Makes level n from `from`: the pictures for level 0, else the level before. */
static GpuImages shrink(const Pass *pass, GpuProgram *program, GpuImages from, int n)
{
    const SsimPlan *plan = pass->plan;
    const int width = plan->levels[n].width;
    const int height = plan->levels[n].height;
    const SsimShrinkArguments args = {from, vx_gpu_float_images(pass, program, width, height),
                                      plan->factor};
    VX_GPU_LAUNCH(program, n ? "float_ssim_halve" : "float_ssim_average", args,
                  VX_CEIL_DIV(width, n ? SSIM_HALVE_TILE_WIDTH : SSIM_COLUMNS),
                  VX_CEIL_DIV(height, SSIM_LINES), 1 + pass->inputs);
    return args.to;
}

VmafxStatus vx_float_ssim_plan_gpu(const Pass *pass, GpuProgram *program, VmafxError *error)
{
    (void)error;
    const SsimPlan *plan = pass->plan;
    uint64_t *sums = vx_gpu_sums(program);
    GpuImages images = vx_gpu_luma_images(pass, program, 0, plan->weight);
    for (int n = 0; n < plan->level_count; n++) {
        if (n || plan->factor > 1)
            images = shrink(pass, program, images, n);
        const FloatSsimArguments args = {images, pass->inputs, plan->levels[n].wanted,
                                         sums + n * TERM_COUNT};
        VX_GPU_LAUNCH(program, "float_ssim_window", args,
                      VX_CEIL_DIV(images.width - SSIM_WINDOW + 1, FLOAT_SSIM_TILE_WIDTH),
                      VX_CEIL_DIV(images.height - SSIM_WINDOW + 1, SSIM_TILE_HEIGHT), 1);
    }
    return VMAFX_OK;
}
