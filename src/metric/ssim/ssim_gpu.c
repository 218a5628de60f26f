#include "metric/ssim/ssim_gpu.h"

#include "gpu/program.h"
#include "metric/ssim/float_ssim.h"
#include "metric/ssim/ssim.h"

static SsimImages luma_images(const Pass *pass, const GpuProgram *program, float weight)
{
    return (SsimImages){vx_gpu_reference(program, 0, 0), vx_gpu_distorted(program, 0, 0),
                        pass->format.width[0],           pass->format.height[0],
                        pass->format.depth > 8 ? 2 : 1,  weight};
}

VmafxStatus vx_ssim_plan_gpu(const Pass *pass, GpuProgram *program, VmafxError *error)
{
    (void)error;
    const SsimArguments args = {luma_images(pass, program, 1), *(const SsimConstants *)pass->plan,
                                vx_gpu_sums(program)};
    VX_GPU_LAUNCH(program, pass->format.depth > 8 ? "ssim_deep" : "ssim_8", args,
                  VX_CEIL_DIV(args.images.width, SSIM_TILE_WIDTH),
                  VX_CEIL_DIV(args.images.height, SSIM_TILE_HEIGHT), pass->inputs);
    return VMAFX_OK;
}

/* Makes level n from `from`: the pictures for level 0, else the level before. */
static SsimImages shrink(const Pass *pass, GpuProgram *program, SsimImages from, int n)
{
    const SsimPlan *plan = pass->plan;
    const int width = plan->levels[n].width;
    const int height = plan->levels[n].height;
    const int stride = width * (int)sizeof(float);
    const size_t bytes = (size_t)stride * height;
    uint8_t *planes = vx_gpu_buffer(program, bytes * (1 + pass->inputs));
    const SsimShrinkArguments args = {from, (float *)planes, width, height, plan->factor};
    VX_GPU_LAUNCH(program, n ? "float_ssim_halve" : "float_ssim_average", args,
                  VX_CEIL_DIV(width, n ? SSIM_HALVE_TILE_WIDTH : SSIM_COLUMNS),
                  VX_CEIL_DIV(height, SSIM_LINES), 1 + pass->inputs);
    const GpuPlane reference = {planes, 0, stride};
    const GpuPlane distorted = {planes ? planes + bytes : NULL, bytes, stride};
    return (SsimImages){reference, distorted, width, height, sizeof(float), 1};
}

VmafxStatus vx_float_ssim_plan_gpu(const Pass *pass, GpuProgram *program, VmafxError *error)
{
    (void)error;
    const SsimPlan *plan = pass->plan;
    uint64_t *sums = vx_gpu_sums(program);
    SsimImages images = luma_images(pass, program, plan->weight);
    for (int n = 0; n < plan->level_count; n++) {
        if (n || plan->factor > 1)
            images = shrink(pass, program, images, n);
        const FloatSsimArguments args = {images, plan->levels[n].wanted, sums + n * TERM_COUNT};
        VX_GPU_LAUNCH(program, "float_ssim_window", args,
                      VX_CEIL_DIV(images.width - SSIM_WINDOW + 1, FLOAT_SSIM_TILE_WIDTH),
                      VX_CEIL_DIV(images.height - SSIM_WINDOW + 1, SSIM_TILE_HEIGHT), pass->inputs);
    }
    return VMAFX_OK;
}
