#include "metric/wpsnr/wpsnr_gpu.h"

#include "gpu/program.h"
#include "metric/wpsnr/wpsnr.h"

VmafxStatus vx_wpsnr_plan_gpu(const Pass *pass, GpuProgram *program, VmafxError *error)
{
    (void)error;
    const int planes = pass->reference_planes == PLANES_ALL ? 3 : 1;
    WpsnrArguments args = {.sums = vx_gpu_sums(program), .format = pass->format};
    for (int p = 0; p < planes; p++) {
        args.reference[p] = vx_gpu_reference(program, p, 0);
        args.distorted[p] = vx_gpu_distorted(program, p, 0);
    }
    const int rows = args.format.height[0] + (planes > 1 ? args.format.height[1] : 0);
    VX_GPU_LAUNCH(program, "wpsnr", args, pass->inputs, rows, 1);
    return VMAFX_OK;
}
