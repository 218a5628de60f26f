#include "metric/float_motion/float_motion_gpu.h"

#include <string.h>

#include "gpu/program.h"
#include "metric/float_motion/float_motion.h"

VmafxStatus vx_float_motion_plan_gpu(const Pass *pass, GpuProgram *program, VmafxError *error)
{
    (void)error;
    const FloatMotionPlan *plan = pass->plan;
    const Format *format = &pass->format;
    FloatMotionArguments args = {0};
    memcpy(args.taps + FLOAT_MOTION_RADIUS - plan->blur.count / 2, plan->blur.taps,
           sizeof(float) * plan->blur.count);
    if (plan->halving[0].taps > 0)
        args.blurred = vx_gpu_buffer(program, sizeof(float) * format->width[0] * format->height[0]);

    for (int p = 0; p < plan->planes; p++) {
        const GpuPlane earlier = vx_gpu_reference(program, p, 1);
        args.source = vx_gpu_source(vx_gpu_reference(program, p, 0), &earlier, format->depth);
        args.size = (Extent){format->width[p], format->height[p]};
        args.halving = vx_gpu_resampler(program, &plan->halving[p]);
        args.sizes = (uint64_t *)vx_gpu_sums(program) + 2 * p;
        VX_GPU_LAUNCH(program, "float_motion_blur", args,
                      VX_CEIL_DIV(args.size.width, FLOAT_MOTION_TILE_WIDTH),
                      VX_CEIL_DIV(args.size.height, FLOAT_MOTION_TILE_HEIGHT), 1);
        VX_GPU_LAUNCH(program, "float_motion_halve", args,
                      VX_CEIL_DIV(args.halving.x.count, FLOAT_MOTION_THREADS),
                      VX_CEIL_DIV(args.halving.y.count, FLOAT_MOTION_TILE_HEIGHT), 1);
    }
    return VMAFX_OK;
}
