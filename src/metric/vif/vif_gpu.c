#include "metric/vif/vif_gpu.h"

#include "gpu/program.h"
#include "metric/vif/vif.h"

static_assert(VIF_MOST_VARIANTS >= VX_MAX_VARIANTS, "a limit for each variant");

VmafxStatus vx_vif_plan_gpu(const Pass *pass, GpuProgram *program, VmafxError *error)
{
    (void)error;
    static const char *const kernels[VIF_SCALES] = {"vif_0", "vif_1", "vif_2", "vif_3"};
    const VifPlan *plan = pass->plan;
    VifArguments args = {.reference = vx_gpu_reference(program, 0, 0),
                         .distorted = vx_gpu_distorted(program, 0, 0),
                         .shift = 16 - pass->format.depth,
                         .inputs = pass->inputs,
                         .variants = pass->variant_count};
    for (int variant = 0; variant < pass->variant_count; variant++)
        args.limits[variant] = vif_limit_of(plan->gain_limit[variant]);

    for (int scale = 0; scale < VIF_SCALES; scale++) {
        args.width = vif_width(pass, scale);
        args.height = vif_height(pass, scale);
        args.measured = scale >= plan->first_scale;
        args.sums = (uint64_t *)vx_gpu_sums(program) + vif_block(pass, scale);
        args.smaller_stride = VX_ROUND_UP(args.width / 2 * 2, GPU_ROW_ALIGNMENT);
        args.smaller_step = (size_t)args.smaller_stride * (args.height / 2);
        if (scale + 1 < VIF_SCALES)
            args.smaller = vx_gpu_buffer(program, args.smaller_step * (1 + pass->inputs));
        VX_GPU_LAUNCH(
            program, scale == 0 && pass->format.depth == 8 ? "vif_0_bytes" : kernels[scale], args,
            VX_CEIL_DIV(args.width, VIF_TILE_WIDTH), VX_CEIL_DIV(args.height, VIF_TILE_HEIGHT), 1);

        args.reference = (GpuPlane){args.smaller, 0, args.smaller_stride};
        args.distorted =
            (GpuPlane){args.smaller + args.smaller_step, args.smaller_step, args.smaller_stride};
        args.shift = 0;
    }
    return VMAFX_OK;
}
