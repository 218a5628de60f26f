#include "metric/vif/vif_gpu.h"

#include <stdlib.h>

#include "gpu/program.h"
#include "metric/vif/vif.h"

static_assert(VIF_MOST_VARIANTS >= VX_MAX_VARIANTS, "a limit for each variant");

/* One byte of the coefficients of four samples, the first of which is `offset` from the centre. */
static uint32_t four_bytes(int scale, int offset, int byte)
{
    uint32_t word = 0;
    for (int i = 0; i < 4; i++) {
        const int distance = abs(offset + i);
        word |= ((uint32_t)VIF_TAP(scale, distance) >> 8 * byte & 0xFF) << 8 * i;
    }
    return word;
}

static const VifBands *make_bands(GpuProgram *program)
{
    VifBands bands[GPU_MATRIX_LANES];
    for (int lane = 0; lane < GPU_MATRIX_LANES; lane++) {
        for (int i = 0; i < 4; i++) {
            const int row = lane / 4, lower = i % 2;
            const int offset = i / 2 * 16 + lane % 4 * 4 - VIF_MARGIN;
            bands[lane].low.word[i] = four_bytes(0, offset - (row + 8 * lower), 0);
            bands[lane].high.word[i] = four_bytes(0, offset - (row + 8 * lower), 1);
            bands[lane].smaller.word[i] = four_bytes(1, offset - 2 * row, lower);
        }
    }
    return vx_gpu_table(program, bands, sizeof bands);
}

static void launch(GpuProgram *program, VifArguments args, int scale, bool bytes)
{
    static const char *const kernels[VIF_SCALES] = {"vif_0", "vif_1", "vif_2", "vif_3"};
    /* A matrix product costs the same for any filter, so it pays only for the longest. */
    if (scale == 0 && vx_gpu_has_matrices(program)) {
        args.bands = make_bands(program);
        VX_GPU_LAUNCH(program, bytes ? "vif_matrix_bytes" : "vif_matrix", args,
                      VX_CEIL_DIV(args.width, VIF_MATRIX_WIDTH),
                      VX_CEIL_DIV(args.height, VIF_MATRIX_HEIGHT), 1);
    } else {
        VX_GPU_LAUNCH(program, bytes ? "vif_0_bytes" : kernels[scale], args,
                      VX_CEIL_DIV(args.width, VIF_TILE_WIDTH),
                      VX_CEIL_DIV(args.height, VIF_TILE_HEIGHT), 1);
    }
}

VmafxStatus vx_vif_plan_gpu(const Pass *pass, GpuProgram *program, VmafxError *error)
{
    (void)error;
    const VifPlan *plan = pass->plan;
    const GpuPlane distorted = vx_gpu_distorted(program, 0, 0);
    VifArguments args = {.reference = vx_gpu_reference(program, 0, 0).data,
                         .distorted = distorted.data,
                         .input_step = distorted.input_step,
                         .stride = distorted.stride,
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
        args.smaller = scale + 1 < VIF_SCALES
                           ? vx_gpu_buffer(program, args.smaller_step * (1 + pass->inputs))
                           : NULL;
        launch(program, args, scale, scale == 0 && pass->format.depth == 8);
        if (!args.smaller)
            break;
        args.reference = args.smaller;
        args.distorted = args.smaller + args.smaller_step;
        args.input_step = args.smaller_step;
        args.stride = args.smaller_stride;
        args.shift = 0;
    }
    return VMAFX_OK;
}
