#include "metric/float_vif/float_vif_gpu.h"

#include <string.h>

#include "gpu/program.h"
#include "metric/float_vif/float_vif.h"

_Static_assert(FLOAT_VIF_VARIANTS == VX_MAX_VARIANTS, "the arguments hold every variant");

static void launch_load(const Pass *pass, GpuProgram *program, FloatVifImages images)
{
    const FloatVifLoadArguments args = {
        {vx_gpu_source(vx_gpu_reference(program, 0, 0), NULL, pass->format.depth),
         vx_gpu_source(vx_gpu_distorted(program, 0, 0), NULL, pass->format.depth)},
        vx_gpu_resampler(program, &((const FloatVifPlan *)pass->plan)->resampler),
        images,
    };
    VX_GPU_LAUNCH(program, "float_vif_load", args,
                  VX_CEIL_DIV(images.size.width, FLOAT_VIF_THREADS),
                  VX_CEIL_DIV(images.size.height, FLOAT_VIF_RUN), 1 + pass->inputs);
}

/* The default filters have kernels of their own. */
static const char *measuring_kernel(int taps)
{
    return taps == 17  ? "float_vif_measure_17"
           : taps == 9 ? "float_vif_measure_9"
           : taps == 5 ? "float_vif_measure_5"
           : taps == 3 ? "float_vif_measure_3"
                       : "float_vif_measure";
}

VmafxStatus vx_float_vif_plan_gpu(const Pass *pass, GpuProgram *program, VmafxError *error)
{
    (void)error;
    const FloatVifPlan *plan = pass->plan;
    const int sides = 1 + pass->inputs;
    FloatVifArguments args = {
        .inputs = pass->inputs, .variant_count = pass->variant_count, .sums = vx_gpu_sums(program)};
    memcpy(args.variants, plan->variants, sizeof args.variants);
    for (int s = 0; s < FLOAT_VIF_SCALES; s++) {
        const Extent size = plan->size[s];
        args.scale = s;
        args.filter = plan->filter[s];
        args.finer = args.images;
        args.images = (FloatVifImages){
            vx_gpu_buffer(program, sizeof(float) * size.width * size.height * sides), size};

        const int tile_width = float_vif_tile_width(args.filter.count);
        const int tile_rows = VX_CEIL_DIV(size.height, FLOAT_VIF_RUN);
        if (s == 0)
            launch_load(pass, program, args.images);
        else
            VX_GPU_LAUNCH(program, "float_vif_decimate", args,
                          VX_CEIL_DIV(2 * size.width, tile_width), tile_rows, sides);
        if (s >= plan->first_scale)
            VX_GPU_LAUNCH(program, measuring_kernel(args.filter.count), args,
                          VX_CEIL_DIV(size.width, tile_width), tile_rows, 1);
    }
    return VMAFX_OK;
}
