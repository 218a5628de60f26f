#include "metric/xpsnr/xpsnr_gpu.h"

#include "gpu/program.h"
#include "metric/xpsnr/xpsnr.h"

VmafxStatus vx_xpsnr_plan_gpu(const Pass *pass, GpuProgram *program, VmafxError *error)
{
    (void)error;
    static const char *const kernels[2][2] = {{"xpsnr_pixels_8", "xpsnr_pixels_deep"},
                                              {"xpsnr_squares_8", "xpsnr_squares_deep"}};
    const XpsnrPlan *plan = pass->plan;
    XpsnrArguments args = {.format = pass->format, .plan = *plan, .sums = vx_gpu_sums(program)};
    for (int age = 0; age <= plan->order; age++)
        args.luma[age] = vx_gpu_reference(program, 0, age);
    for (int p = 0; p < plan->planes; p++) {
        args.reference[p] = vx_gpu_reference(program, p, 0);
        args.distorted[p] = vx_gpu_distorted(program, p, 0);
    }
    VX_GPU_LAUNCH(program, kernels[plan->cell - 1][pass->format.depth > 8], args, plan->columns,
                  plan->rows, 1 + pass->inputs);
    return VMAFX_OK;
}
