#include "metric/cambi/cambi_gpu.h"

#include <string.h>

#include "gpu/program.h"
#include "metric/cambi/forms.h"

/* Pictures that are scored alike: the distorted inputs, or the reference. */
typedef struct Batch {
    const CambiPlan *plan;
    const CambiGeometry *geometry;
    GpuPlane luma;
    int pictures;
    const float *reciprocals;
    CambiSums *sums;
    float *heat;
} Batch;

static CambiPlane new_plane(GpuProgram *program, const Batch *batch, int scale)
{
    const CambiScale *size = &batch->geometry->scale[scale];
    const int stride = VX_ROUND_UP(size->width, CAMBI_CHUNK);
    const size_t bytes = sizeof(uint16_t) * stride * size->height * batch->pictures;
    return (CambiPlane){vx_gpu_buffer(program, bytes), size->width, size->height, stride};
}

static const int32_t *positions_table(GpuProgram *program, const int32_t *positions, int count)
{
    return positions ? vx_gpu_table(program, positions, count * sizeof *positions) : NULL;
}

static CambiPlane launch_mask(GpuProgram *program, const Batch *batch)
{
    const CambiGeometry *geometry = batch->geometry;
    CambiMaskArguments args = {.luma = batch->luma,
                               .width = geometry->width,
                               .height = geometry->height,
                               .depth = batch->plan->depth,
                               .flat_threshold = geometry->flat_threshold,
                               .smooth = batch->plan->smooth,
                               .halve = batch->plan->speedup,
                               .to = new_plane(program, batch, 0)};
    args.column_from = positions_table(program, geometry->column_from, args.width);
    args.row_from = positions_table(program, geometry->row_from, args.height);
    const char *kernel = geometry->row_from ? "cambi_mask_resampled"
                         : args.depth > 8   ? "cambi_mask_deep"
                                            : "cambi_mask_8";
    VX_GPU_LAUNCH(program, kernel, args, VX_CEIL_DIV(args.width, CAMBI_MASK_WIDTH),
                  VX_CEIL_DIV(args.height, CAMBI_MASK_HEIGHT), batch->pictures);
    return args.to;
}

static void launch_filters(GpuProgram *program, const Batch *batch, CambiPlane *planes)
{
    CambiPlane from = launch_mask(program, batch);
    for (int s = 0; s < CAMBI_SCALES; s++) {
        const CambiFilterArguments args = {from, new_plane(program, batch, s), s > 0};
        VX_GPU_LAUNCH(program, "cambi_filter", args, VX_CEIL_DIV(args.to.width, CAMBI_FILTER_WIDTH),
                      VX_CEIL_DIV(args.to.height, CAMBI_FILTER_HEIGHT), batch->pictures);
        from = planes[s] = args.to;
    }
}

static void launch_pooling(GpuProgram *program, const Batch *batch,
                           const CambiScoreArguments *score)
{
    enum { GROUP_SAMPLES = 1 << 16, MOST_GROUPS = 32 };
    const size_t groups = VX_CEIL_DIV(batch->geometry->samples, GROUP_SAMPLES);
    CambiPoolArguments args = {.groups = (int)VX_MIN(groups, MOST_GROUPS),
                               .pools = score->pools,
                               .values = score->values,
                               .picture_step = score->picture_step,
                               .sums = (uint64_t *)batch->sums};
    memcpy(args.scale, score->scale, sizeof args.scale);
    for (; args.round <= CAMBI_KEY_DIGITS; args.round++)
        VX_GPU_LAUNCH(program, "cambi_pool", args, args.groups, CAMBI_SCALES, batch->pictures);
}

static void launch_batch(GpuProgram *program, const Batch *batch)
{
    const CambiGeometry *geometry = batch->geometry;
    const size_t pool_bytes = sizeof(CambiPool) * CAMBI_SCALES * batch->pictures;
    CambiScoreArguments args = {.steps = batch->plan->steps,
                                .window = geometry->window,
                                .reciprocals = batch->reciprocals,
                                .pools = vx_gpu_buffer(program, pool_bytes),
                                .heat = batch->heat,
                                .picture_step = vx_cambi_map_bytes(geometry) / sizeof(float)};
    args.values = vx_gpu_buffer(program, vx_cambi_map_bytes(geometry) * batch->pictures);
    vx_gpu_clear(program, args.pools, pool_bytes);
    launch_filters(program, batch, args.plane);

    int tiles = 0;
    for (int s = CAMBI_SCALES - 1; s >= 0; s--) {
        const CambiScale *scale = &geometry->scale[s];
        args.scale[s] = *scale;
        args.first_tile[s] = tiles;
        tiles += VX_CEIL_DIV(scale->width, CAMBI_TILE) * VX_CEIL_DIV(scale->height, CAMBI_TILE);
    }
    const char *kernel = args.window < 33    ? "cambi_score_31"
                         : args.window == 33 ? "cambi_score_33"
                                             : "cambi_score_65";
    VX_GPU_LAUNCH(program, kernel, args, tiles, 1, batch->pictures);
    launch_pooling(program, batch, &args);
}

VmafxStatus vx_cambi_plan_gpu(const Pass *pass, GpuProgram *program, VmafxError *error)
{
    (void)error;
    const CambiPlan *plan = pass->plan;
    const float *reciprocals =
        vx_gpu_table(program, plan->reciprocals, CAMBI_RECIPROCALS * sizeof(float));
    CambiSums *sums = vx_gpu_sums(program);
    float *heat =
        plan->heatmaps.bytes ? (float *)((uint8_t *)sums + vx_cambi_heat_offset(pass, 0)) : NULL;
    launch_batch(program, &(Batch){plan, &plan->distorted, vx_gpu_distorted(program, 0, 0),
                                   pass->inputs, reciprocals, sums, heat});
    if (pass->reference_planes)
        launch_batch(program, &(Batch){plan, &plan->reference, vx_gpu_reference(program, 0, 0), 1,
                                       reciprocals, sums + pass->inputs, NULL});
    return VMAFX_OK;
}
