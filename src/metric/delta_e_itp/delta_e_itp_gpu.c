#include "metric/delta_e_itp/delta_e_itp_gpu.h"

#include "gpu/program.h"
#include "metric/delta_e_itp/delta_e_itp.h"

VmafxStatus vx_delta_e_itp_plan_gpu(const Pass *pass, GpuProgram *program, VmafxError *error)
{
    (void)error;
    const ItpPlan *plan = pass->plan;
    ItpArguments args = {.light = vx_light_on_gpu(&plan->cones, pass, program),
                         .sums = vx_gpu_sums(program),
                         .inputs = pass->inputs,
                         .width = pass->format.width[0],
                         .height = pass->format.height[0]};
    args.roots = vx_gpu_table(program, &plan->roots, sizeof plan->roots);
    VX_GPU_LAUNCH(program, "delta_e_itp", args, VX_CEIL_DIV(args.width, ITP_TILE_WIDTH),
                  VX_CEIL_DIV(args.height, ITP_TILE_HEIGHT), 1);
    return VMAFX_OK;
}
