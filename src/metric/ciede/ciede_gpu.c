#include "metric/ciede/ciede_gpu.h"

#include "gpu/program.h"
#include "metric/ciede/ciede.h"

VmafxStatus vx_ciede_plan_gpu(const Pass *pass, GpuProgram *program, VmafxError *error)
{
    (void)error;
    CiedeArguments args = {.inputs = pass->inputs,
                           .format = pass->format,
                           .plan = *(const CiedePlan *)pass->plan,
                           .sums = vx_gpu_sums(program)};
    for (int p = 0; p < 3; p++) {
        args.reference[p] = vx_gpu_reference(program, p, 0);
        args.distorted[p] = vx_gpu_distorted(program, p, 0);
    }
    VX_GPU_LAUNCH(program, "ciede", args, VX_CEIL_DIV(args.format.width[0], CIEDE_TILE_WIDTH),
                  VX_CEIL_DIV(args.format.height[0], CIEDE_TILE_HEIGHT), 1);
    return VMAFX_OK;
}
