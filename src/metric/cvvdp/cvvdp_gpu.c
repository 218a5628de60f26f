/*
 * A device has arithmetic to spare, so each frame converts its whole window again from the samples.
 * Frames then depend on no other's work, and the window takes a quarter of the memory or less.
 */
#include "metric/cvvdp/cvvdp_gpu.h"

#include "gpu/program.h"
#include "metric/cvvdp/cvvdp.h"

static_assert((int)CVVDP_GPU_LEVELS > (int)CVVDP_MOST_BANDS, "the arguments list every level");

/* Of the levels before `band`. */
static size_t pyramid_bytes(const CvvdpPlan *plan, int band)
{
    size_t bytes = 0;
    for (int i = 0; i < band; i++)
        bytes += vx_cvvdp_level_bytes(&plan->levels[i]);
    return bytes;
}

size_t vx_cvvdp_device_bytes(const CvvdpPlan *plan)
{
    return 4 * pyramid_bytes(plan, plan->bands);
}

static float *level_of(const CvvdpPlan *plan, const CvvdpBandsArguments *bands, int side, int band)
{
    return (float *)(band == plan->bands
                         ? bands->bases[side]
                         : bands->pyramids[side] + (size_t)bands->first_pixel[band] * CHANNELS);
}

typedef struct Tables {
    const float *taps;
    const Lighting *pq;
} Tables;

static void launch_channels(const Pass *pass, GpuProgram *program, const CvvdpBandsArguments *bands,
                            Tables tables)
{
    const CvvdpPlan *plan = pass->plan;
    const int input = bands->turn.input;
    CvvdpChannelsArguments args = {
        .ring = vx_gpu_ring(program),
        .turn = bands->turn,
        .codings = {plan->codings[0], plan->codings[1 + input]},
        .display = plan->display,
        .pq = tables.pq,
        .taps = tables.taps,
        .width = pass->format.width[0],
        .height = pass->format.height[0],
        .to = {level_of(plan, bands, 0, 0), level_of(plan, bands, 1, 0)}};
    for (int p = 0; p < 3; p++) {
        args.planes[0][p] = vx_gpu_reference(program, p, 0);
        args.planes[1][p] = vx_gpu_distorted(program, p, 0);
    }
    VX_GPU_LAUNCH(program, pass->format.depth > 8 ? "cvvdp_channels_16" : "cvvdp_channels_8", args,
                  VX_CEIL_DIV(args.width, CVVDP_COLUMNS * CVVDP_RUN),
                  VX_CEIL_DIV(args.height, CVVDP_ROWS), 2);
}

static void launch_reduce(const CvvdpPlan *plan, GpuProgram *program,
                          const CvvdpBandsArguments *bands, int band)
{
    const CvvdpLevel *fine = &plan->levels[band], *coarse = fine + 1;
    CvvdpReduceArguments args = {bands->turn, fine->width, fine->height, fine->edge,
                                 .is_last = band + 1 == plan->bands};
    for (int side = 0; side < 2; side++) {
        args.from[side] = level_of(plan, bands, side, band);
        args.to[side] = level_of(plan, bands, side, band + 1);
    }
    VX_GPU_LAUNCH(program, "cvvdp_reduce", args, VX_CEIL_DIV(coarse->width, CVVDP_COLUMNS),
                  VX_CEIL_DIV(coarse->height, CVVDP_ROWS), 2);
}

static void launch_bands(const CvvdpPlan *plan, GpuProgram *program, CvvdpBandsArguments args,
                         const char *kernel, int tile_width, int tile_height)
{
    for (int band = 0; band < plan->bands; band++) {
        const CvvdpLevel *level = &plan->levels[band];
        args.first_group[band + 1] =
            args.first_group[band] +
            VX_CEIL_DIV(level->width, tile_width) * VX_CEIL_DIV(level->height, tile_height);
    }
    VX_GPU_LAUNCH(program, kernel, args, args.first_group[plan->bands], 1, 1);
}

VmafxStatus vx_cvvdp_plan_gpu(const Pass *pass, GpuProgram *program, VmafxError *error)
{
    (void)error;
    const CvvdpPlan *plan = pass->plan;
    const size_t bytes = pyramid_bytes(plan, plan->bands);
    Tables tables;
    tables.taps = vx_gpu_table(program, plan->taps, sizeof plan->taps);
    tables.pq = vx_gpu_table(program, &plan->pq, sizeof plan->pq);
    CvvdpBandsArguments args = {.turn = {vx_gpu_reach(program), 0, pass->reference_history},
                                .bands = plan->bands};
    args.masking = vx_gpu_table(program, &plan->masking, sizeof plan->masking);
    args.levels = vx_gpu_table(program, plan->levels, sizeof plan->levels);
    for (int side = 0; side < 2; side++)
        args.pyramids[side] = vx_gpu_buffer(program, bytes);
    args.mutual = vx_gpu_buffer(program, bytes);
    args.differences = vx_gpu_buffer(program, bytes);
    for (int band = 0; band < plan->bands; band++)
        args.first_pixel[band] = (uint32_t)(pyramid_bytes(plan, band) / (CHANNELS * sizeof(float)));

    for (; args.turn.input < pass->inputs; args.turn.input++) {
        uint8_t *sums = (uint8_t *)vx_gpu_sums(program) + vx_cvvdp_sums_at(plan, args.turn.input);
        args.sums = (uint64_t *)sums;
        for (int side = 0; side < 2; side++)
            args.bases[side] = (const float *)(sums + vx_cvvdp_base_at(plan, side));
        launch_channels(pass, program, &args, tables);
        for (int band = 0; band < plan->bands; band++)
            launch_reduce(plan, program, &args, band);
        launch_bands(plan, program, args, "cvvdp_compare", 2 * CVVDP_COLUMNS, CVVDP_ROWS);
        launch_bands(plan, program, args, "cvvdp_mask", CVVDP_COLUMNS, CVVDP_MASK_HEIGHT);
    }
    return VMAFX_OK;
}
