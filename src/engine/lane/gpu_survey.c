#include "engine/lane/gpu_survey.h"

#include "picture/signature.h"

void vx_survey_measurement(const Measurement *measurement, Gpu *gpu, GpuSurvey *kernels)
{
    const View *view = measurement->view;
    const Pass *pass = &measurement->pass;
    const GpuLayout layout =
        vx_gpu_layout(&view->format, view->inputs, view->planes[0], view->planes[1]);
    GpuProgram program = {.gpu = gpu, .layout = &layout, .sums = GPU_NOWHERE, .survey = kernels};
    program.pictures = GPU_NOWHERE;
    program.ring = (GpuRing){layout.bytes, 1 + VX_MAX_HISTORY, 0};
    program.reach = GPU_NOWHERE;
    /* The real planning reports a failure. */
    if (pass->measure && pass->metric->plan_gpu)
        (void)pass->metric->plan_gpu(pass, &program, &program.failure);
    vx_gpu_program_free(&program);
}

void vx_survey_pictures(const Plan *plan, Gpu *gpu, GpuSurvey *kernels)
{
    const Plane plane = {GPU_NOWHERE, GPU_ROW_ALIGNMENT};
    const Picture picture = {{plane, plane, plane}};
    GpuProgram program = {.gpu = gpu, .survey = kernels};
    vx_gpu_survey_add(kernels, "ingest");
    for (int i = 0; i < plan->rendition_count; i++) {
        const Rendition *rendition = &plan->renditions[i];
        if (rendition->planes && !rendition->conversion.in_place)
            vx_convert_on_gpu(&rendition->conversion, &picture, &picture, &program);
        if (rendition->view->signs)
            vx_sum_patches_on_gpu(GPU_NOWHERE, plane, 0, 1, &rendition->view->format, &program);
    }
    vx_gpu_program_free(&program);
}

int vx_survey_count(const GpuSurvey *kernels, int first, Gpu *gpu, GpuPrice price)
{
    const GpuPrice usual = gpu->facts.compiles_at_start ? PRICE_COMPILE : PRICE_READY;
    int count = 0;
    for (int i = first; i < kernels->count; i++)
        count += (gpu->driver->price ? GPU_CALL(gpu, price, kernels->names[i]) : usual) == price;
    return count;
}
