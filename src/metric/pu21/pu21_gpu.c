#include "metric/pu21/pu21_gpu.h"

#include "gpu/program.h"
#include "metric/pu21/pu21.h"

VmafxStatus vx_pu21_plan_gpu(const Pass *pass, GpuProgram *program, VmafxError *error)
{
    (void)error;
    const PuPlan *plan = pass->plan;
    PuArguments args = {.light = vx_light_on_gpu(&plan->light, pass, program),
                        .curve = plan->curve,
                        .width = pass->format.width[0],
                        .height = pass->format.height[0],
                        .pitch = VX_ROUND_UP(pass->format.width[0], PU_RUN)};
    const size_t bytes = (size_t)args.pitch * args.height * sizeof(float);
    args.reference = vx_gpu_buffer(program, bytes);
    args.distorted = vx_gpu_buffer(program, bytes);
    for (PuSums *sums = vx_gpu_sums(program); args.side <= pass->inputs; args.side++) {
        args.sums = (uint64_t *)(sums + VX_MAX(args.side - 1, 0));
        VX_GPU_LAUNCH(program, "pu21_values", args, VX_CEIL_DIV(args.width, PU_TILE_WIDTH),
                      VX_CEIL_DIV(args.height, PU_TILE_HEIGHT), 1);
        if (args.side)
            VX_GPU_LAUNCH(program, "pu21_similarity", args,
                          VX_CEIL_DIV(args.width - PU_MARGIN, PU_TILE_WINDOWS),
                          VX_CEIL_DIV(args.height - PU_MARGIN, PU_TILE_HEIGHT), 1);
    }
    return VMAFX_OK;
}
