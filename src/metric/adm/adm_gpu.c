#include "metric/adm/adm_gpu.h"

#include <assert.h>

#include "gpu/program.h"
#include "metric/adm/adm.h"

static_assert(ADM_MOST_MASKINGS >= VX_MAX_VARIANTS, "each variant may need a masking");

static void place_tiles(AdmLevelArguments *args)
{
    const AdmAxis *columns = &args->columns, *rows = &args->rows;
    args->first_x = ((VX_MIN(columns->computed.first, columns->pooled.first - 1) + 3) & ~3) - 3;
    args->first_y = VX_MIN(rows->computed.first, rows->pooled.first - 1);
    /* A tile pools from its second column on. */
    args->first_pooling_tile = (columns->pooled.first - args->first_x - 1) / ADM_STEP_X;
    args->out.tiles =
        (columns->pooled.end - args->first_x - 2) / ADM_STEP_X + 1 - args->first_pooling_tile;
    args->out.rows = vx_interval_length(rows->pooled);
}

static AdmLevelArguments level_arguments(const Pass *pass, int level, GpuProgram *program)
{
    const AdmPlan *plan = pass->plan;
    const AdmLevel *shape = &plan->level[level];
    AdmLevelArguments args = {.source_width = vx_adm_band_length(pass->format.width[0], level - 1),
                              .source_height =
                                  vx_adm_band_length(pass->format.height[0], level - 1),
                              .level = level,
                              .depth = pass->format.depth,
                              .columns = shape->columns,
                              .rows = shape->rows,
                              .reference_term_shift = shape->reference_term_shift,
                              .inputs = pass->inputs,
                              .masking_count = plan->masking_count};
    for (int band = 0; band < ADM_BANDS; band++)
        args.term_shift[band] = shape->term_shift[band];
    for (int i = 0; i < plan->masking_count; i++) {
        const AdmMasking *masking = &plan->masking[i];
        args.has_gain |= masking->gain != 1;
        args.masking[i] =
            (AdmGpuMasking){gain_in_integers(masking->gain), masking->weight[level][BAND_H],
                            masking->weight[level][BAND_D], level < masking->first_level};
    }
    place_tiles(&args);
    args.out.series = ADM_BANDS * vx_adm_numerator(plan, pass->inputs, 0, 0);
    args.out.parts = vx_gpu_buffer(program, sizeof(uint64_t) * (size_t)args.out.tiles *
                                                (size_t)args.out.series * (size_t)args.out.rows);
    if (level + 1 < ADM_LEVELS) {
        /* The last thread of the next level reads up to nine columns too far. */
        const int columns = VX_ROUND_UP(ADM_PLANE_LEAD + shape->columns.length + 9, 16);
        args.stride = columns * (level == 0 ? 2 : 4);
        args.plane_bytes = (size_t)args.stride * (size_t)shape->rows.length;
        args.approximations = vx_gpu_buffer(program, args.plane_bytes * (size_t)(1 + pass->inputs));
    }
    return args;
}

static uint32_t wanted_numerators(const AdmPlan *plan, int level)
{
    uint32_t wanted = 0;
    for (int i = 0; i < plan->masking_count; i++)
        if (level >= plan->masking[i].first_level)
            wanted |= ((1U << plan->masking[i].pools) - 1) << i * ADM_POOLS;
    return wanted;
}

VmafxStatus vx_adm_plan_gpu(const Pass *pass, GpuProgram *program, VmafxError *error)
{
    (void)error;
    const AdmPlan *plan = pass->plan;
    const char *const kernels[ADM_LEVELS] = {pass->format.depth > 8 ? "adm_first_deep"
                                                                    : "adm_first_8",
                                             "adm_second", "adm_later", "adm_later"};
    AdmFinishArguments finish = {.numerators = plan->masking_count * ADM_POOLS,
                                 .sums = vx_gpu_sums(program)};
    GpuPlane reference = vx_gpu_reference(program, 0, 0);
    GpuPlane distorted = vx_gpu_distorted(program, 0, 0);
    for (int level = 0; level < ADM_LEVELS; level++) {
        AdmLevelArguments args = level_arguments(pass, level, program);
        args.source[0] = reference;
        args.source[1] = distorted;
        VX_GPU_LAUNCH(program, kernels[level], args,
                      VX_CEIL_DIV(args.columns.computed.end - args.first_x, ADM_STEP_X),
                      VX_CEIL_DIV(args.rows.computed.end - args.first_y, ADM_STEP_Y), 1);
        if (args.approximations) {
            reference = (GpuPlane){args.approximations, 0, args.stride};
            distorted =
                (GpuPlane){args.approximations + args.plane_bytes, args.plane_bytes, args.stride};
        }
        finish.in[level] = args.out;
        finish.row_shift[level] = plan->level[level].row_shift;
        finish.reference_row_shift[level] = plan->level[level].reference_row_shift;
        finish.wanted[level] = wanted_numerators(plan, level);
    }
    VX_GPU_LAUNCH(program, "adm_finish", finish, VX_CEIL_DIV(finish.in[0].rows, ADM_FINISH_THREADS),
                  ADM_LEVELS, vx_adm_numerator(plan, pass->inputs, 0, 0));
    return VMAFX_OK;
}
