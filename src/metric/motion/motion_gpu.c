#include "metric/motion/motion_gpu.h"

#include "gpu/program.h"
#include "metric/motion/motion.h"

VmafxStatus vx_motion_plan_gpu(const Pass *pass, GpuProgram *program, VmafxError *error)
{
    (void)error;
    const MotionArguments args = {.earlier = vx_gpu_reference(program, 0, pass->reference_history),
                                  .later = vx_gpu_reference(program, 0, 0),
                                  .width = pass->format.width[0],
                                  .height = pass->format.height[0],
                                  .depth = pass->format.depth,
                                  .sum = vx_gpu_sums(program)};
    VX_GPU_LAUNCH(program, args.depth > 8 ? "motion_deep" : "motion_8", args,
                  VX_CEIL_DIV(args.width, MOTION_TILE_WIDTH),
                  VX_CEIL_DIV(args.height, MOTION_TILE_HEIGHT), 1);
    return VMAFX_OK;
}
