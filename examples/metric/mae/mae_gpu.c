/* Lists the GPU's steps for one frame. */
#include "metric/mae/mae_gpu.h"

#include "gpu/program.h"
#include "metric/mae/mae.h"

VmafxStatus vx_mae_plan_gpu(const Pass *pass, GpuProgram *program, VmafxError *error)
{
    (void)error;
    const MaeArguments args = {.reference = vx_gpu_reference(program, 0, 0),
                               .distorted = vx_gpu_distorted(program, 0, 0),
                               .width = pass->format.width[0],
                               .deep = pass->format.depth > 8,
                               .sums = vx_gpu_sums(program)};
    VX_GPU_LAUNCH(program, "mae", args, pass->format.height[0], pass->inputs, 1);
    return VMAFX_OK;
}
