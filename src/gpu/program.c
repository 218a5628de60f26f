#include "gpu/steps.h"

#include <string.h>

#include "base/text.h"

static GpuPlane plane_of(const GpuProgram *program, int picture, int plane, int age)
{
    const GpuLayout *layout = program->layout;
    return (GpuPlane){program->pictures + vx_gpu_plane_offset(layout, picture, plane) +
                          gpu_ring_offset(program->ring, age),
                      picture > 0 ? layout->picture_bytes[1] : 0, layout->stride[plane]};
}

GpuPlane vx_gpu_reference(const GpuProgram *program, int plane, int age)
{
    return plane_of(program, 0, plane, age);
}

GpuPlane vx_gpu_distorted(const GpuProgram *program, int plane, int age)
{
    return plane_of(program, 1, plane, age);
}

GpuRing vx_gpu_ring(const GpuProgram *program)
{
    return program->ring;
}

const int32_t *vx_gpu_reach(GpuProgram *program)
{
    program->reads_reach = true;
    return program->reach;
}

bool vx_gpu_has_matrices(const GpuProgram *program)
{
    return program->gpu->facts.has_matrices;
}

void *vx_gpu_sums(const GpuProgram *program)
{
    return program->sums;
}

static bool failed(const GpuProgram *program)
{
    return program->failure.status != VMAFX_OK;
}

/* Whether planning goes on after an allocation on the host. */
static bool allocated(GpuProgram *program, bool success)
{
    if (!success && !failed(program))
        (void)vx_out_of_memory(&program->failure);
    return success && !failed(program);
}

/* The next buffer or table: a new one, or the one that the twin got at this point. */
static void *next_block(GpuProgram *program, bool shared, size_t bytes)
{
    if (program->survey)
        return GPU_NOWHERE;
    if (!allocated(program, vx_reserve(&program->blocks, &program->block_capacity,
                                       program->block_count, sizeof *program->blocks)))
        return NULL;
    const size_t position = program->block_count++;
    if (shared)
        program->blocks[position] = program->twin->blocks[position];
    else
        vx_gpu_create(program->gpu, GPU_MEMORY, bytes, &program->blocks[position],
                      &program->failure);
    return program->blocks[position];
}

void *vx_gpu_buffer(GpuProgram *program, size_t bytes)
{
    return next_block(program, program->shares_buffers, bytes);
}

const void *vx_gpu_table(GpuProgram *program, const void *data, size_t bytes)
{
    void *table = next_block(program, program->twin != NULL, bytes);
    if (!table || program->twin || program->survey || bytes == 0)
        return table;
    /* If the wait fails, the device may read its source until it is closed. */
    void *source = vx_arena_alloc(&program->arena, bytes);
    if (allocated(program, source != NULL))
        vx_gpu_copy_now(program->gpu, GPU_TO_DEVICE, table, memcpy(source, data, bytes), bytes,
                        &program->failure);
    return table;
}

static void append(GpuProgram *program, GpuStep step)
{
    if (allocated(program, vx_reserve(&program->steps, &program->step_capacity, program->step_count,
                                      sizeof step)))
        program->steps[program->step_count++] = step;
}

void vx_gpu_clear(GpuProgram *program, void *memory, size_t bytes)
{
    if (bytes > 0)
        append(program, (GpuStep){.data = memory, .bytes = bytes});
}

void vx_gpu_survey_add(GpuSurvey *survey, const char *name)
{
    for (int i = 0; i < survey->count; i++) {
        if (strcmp(survey->names[i], name) == 0)
            return;
    }
    if (survey->count < (int)VX_COUNT(survey->names))
        vx_format(survey->names[survey->count++], sizeof *survey->names, "%s", name);
}

void vx_gpu_launch(GpuProgram *program, const char *kernel, const void *arguments, size_t size,
                   int x, int y, int z)
{
    if (x <= 0 || y <= 0 || z <= 0)
        return;
    if (program->survey) {
        vx_gpu_survey_add(program->survey, kernel);
        return;
    }
    GpuStep step = {
        .grid = {x, y, z}, .data = vx_arena_alloc(&program->arena, size), .bytes = size};
    if (!allocated(program, step.data != NULL))
        return;
    memcpy(step.data, arguments, size);
    if (VX_MAX(y, z) > UINT16_MAX)
        vx_set_error(&program->failure, VMAFX_ERROR_BACKEND, "the grid of %s is too large", kernel);
    else if (vx_gpu_find(program->gpu, kernel, size, &step.kernel, &program->failure) == VMAFX_OK)
        append(program, step);
}

void vx_gpu_spare_cache(GpuProgram *program)
{
    if (program->survey || failed(program) || !program->gpu->driver->spare_cache)
        return;
    (void)GPU_CALL(program->gpu, spare_cache, program->steps[program->step_count - 1].kernel,
                   &program->failure);
}

VmafxStatus vx_gpu_program_check(const GpuProgram *program, VmafxError *error)
{
    if (failed(program) && error)
        *error = program->failure;
    return program->failure.status;
}

VmafxStatus vx_gpu_program_run(const GpuProgram *program, void *stream, VmafxError *error)
{
    const Gpu *gpu = program->gpu;
    if (program->graph)
        return GPU_CALL(gpu, replay, stream, program->graph, error);
    for (size_t i = 0; i < program->step_count; i++) {
        const GpuStep *step = &program->steps[i];
        if (step->kernel)
            VX_TRY(GPU_CALL(gpu, launch, stream, step->kernel, step->grid, step->data, error));
        else
            VX_TRY(GPU_CALL(gpu, clear, stream, step->data, step->bytes, error));
    }
    return VMAFX_OK;
}

VmafxStatus vx_gpu_program_record(GpuProgram *program, void *stream, VmafxError *error)
{
    if (program->step_count == 0)
        return VMAFX_OK;
    Gpu *gpu = program->gpu;
    VX_TRY(GPU_CALL(gpu, begin_recording, stream, error));
    const VmafxStatus queued = vx_gpu_program_run(program, stream, error);
    void *graph = NULL;
    const VmafxStatus ended = GPU_CALL(gpu, end_recording, stream, &graph, queued ? NULL : error);
    if (ended == VMAFX_OK)
        VX_TRY(vx_gpu_adopt(gpu, GPU_GRAPH, graph, error));
    VX_TRY(queued);
    program->graph = graph;
    return ended;
}

void vx_gpu_program_free(GpuProgram *program)
{
    vx_free(program->steps);
    vx_free(program->blocks);
    vx_arena_free(&program->arena);
}
