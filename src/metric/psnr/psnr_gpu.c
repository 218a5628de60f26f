#include "metric/psnr/psnr_gpu.h"

#include "gpu/program.h"
#include "metric/psnr/psnr.h"

VmafxStatus vx_psnr_plan_gpu(const Pass *pass, GpuProgram *program, VmafxError *error)
{
    (void)error;
    const Format *format = &pass->format;
    PsnrArguments args = {.sums = vx_gpu_sums(program)};
    int planes = 0;
    for (int p = 0; p < 3; p++) {
        if (!(pass->distorted_planes >> p & 1))
            continue;
        args.reference[p] = vx_gpu_reference(program, p, 0);
        args.distorted[p] = vx_gpu_distorted(program, p, 0);
        args.row_bytes[p] = (int)vx_row_bytes(format, p);
        args.height[p] = format->height[p];
        planes = p + 1;
    }
    VX_GPU_LAUNCH(program, format->depth > 8 ? "psnr_deep" : "psnr_8", args,
                  VX_CEIL_DIV(format->height[0], PSNR_ROWS), planes, pass->inputs);
    return VMAFX_OK;
}
