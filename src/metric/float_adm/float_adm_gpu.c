#include "metric/float_adm/float_adm_gpu.h"

#include "gpu/program.h"
#include "metric/float_adm/float_adm.h"

VmafxStatus vx_float_adm_plan_gpu(const Pass *pass, GpuProgram *program, VmafxError *error)
{
    (void)error;
    const FloatAdmPlan *plan = pass->plan;
    GpuImages images = vx_gpu_luma_images(pass, program, plan->range.zero, plan->range.scale);
    for (int level = 0; level < ADM_LEVELS; level++) {
        const AdmAxis columns = plan->columns[level];
        const AdmAxis rows = plan->rows[level];
        const bool last = level + 1 == ADM_LEVELS;
        const FloatAdmDetails details = {
            vx_gpu_buffer(program, sizeof(float) * ADM_BANDS * columns.length * rows.length),
            columns.length, rows.length};
        const FloatAdmBandArguments bands = {
            images,
            last ? (GpuImages){.width = 0}
                 : vx_gpu_float_images(pass, program, columns.length, rows.length),
            details, columns.computed, rows.computed};
        VX_GPU_LAUNCH(program, "float_adm_bands", bands,
                      VX_CEIL_DIV(vx_interval_length(bands.columns), FLOAT_ADM_THREADS),
                      VX_CEIL_DIV(vx_interval_length(bands.rows), FLOAT_ADM_ROWS),
                      last ? 1 : 1 + pass->inputs);
        for (int v = 0; v < pass->variant_count; v++) {
            const FloatAdmPoolArguments args = {
                images, details, columns, rows, plan->variants[v], level, vx_gpu_sums(program)};
            if (level < args.variant.first_level)
                continue;
            VX_GPU_LAUNCH(program, "float_adm_pool", args,
                          VX_CEIL_DIV(vx_interval_length(columns.pooled), FLOAT_ADM_CELL),
                          VX_CEIL_DIV(vx_interval_length(rows.pooled), FLOAT_ADM_ROWS),
                          pass->inputs);
        }
        images = bands.to;
    }
    return VMAFX_OK;
}
