#include "metric/speed/speed_gpu.h"

#include "gpu/program.h"
#include "metric/speed/forms.h"

static GpuSource source_of(const Pass *pass, const GpuProgram *program, bool distorted, int pair)
{
    GpuPlane (*const own)(const GpuProgram *, int, int) =
        distorted ? vx_gpu_distorted : vx_gpu_reference;
    if (!((const SpeedPlan *)pass->plan)->temporal)
        return vx_gpu_source(own(program, 1 + pair, 0), NULL, pass->format.depth);
    GpuPlane now = own(program, 0, 0);
    if (((const SpeedOptions *)pass->options[0])->against_reference) {
        now = vx_gpu_reference(program, 0, 0);
        now.input_step = 0;
    }
    return vx_gpu_source(own(program, 0, 1), &now, pass->format.depth);
}

VmafxStatus vx_speed_plan_gpu(const Pass *pass, GpuProgram *program, VmafxError *error)
{
    (void)error;
    const SpeedPlan *plan = pass->plan;
    SpeedArguments args = {.resampler = vx_gpu_resampler(program, &plan->resampler),
                           .anti_alias = plan->anti_alias,
                           .scaled = plan->scaled,
                           .small = plan->small,
                           .shrink = SPEED_SHRINK,
                           .small_pitch = plan->small_pitch,
                           .pairs = plan->pairs,
                           .planes = vx_gpu_sums(program)};
    for (int pair = 0; pair < plan->pairs; pair++) {
        args.source[0][pair] = source_of(pass, program, false, pair);
        args.source[1][pair] = source_of(pass, program, true, pair);
    }
    const int taps = plan->anti_alias.count;
    const bool usual = taps == SPEED_USUAL_TAPS && plan->resampler.taps == 0;
    VX_GPU_LAUNCH(program, usual ? "speed_usual" : "speed_general", args,
                  VX_CEIL_DIV(plan->small.width, (SPEED_THREADS / taps)), plan->small.height,
                  plan->pairs * (1 + pass->inputs));
    return VMAFX_OK;
}
