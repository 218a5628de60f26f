/* Runs a metric's GPU kernels on a scene, on the emulator or a real device, and times them. */
#include "device.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "emulator.h"
#include "gpu/backends.h"
#include "gpu/steps.h"

/* As many frames as the timing keeps in flight. */
enum { LANES = 4 };

typedef struct Run {
    Gpu gpu;
    GpuLayout layout;
    GpuProgram programs[LANES];
    void *streams[LANES];
} Run;

/* The padding is noise, which must not reach the sums. */
static VmafxStatus upload(Run *run, const Frames *frames, int age, VmafxError *error)
{
    const GpuLayout *layout = &run->layout;
    const GpuProgram *program = &run->programs[0];
    uint8_t *block = (uint8_t *)program->pictures + gpu_ring_offset(program->ring, age);
    uint8_t *staging = malloc(layout->bytes);
    if (!staging)
        return vx_out_of_memory(error);
    for (size_t i = 0; i < layout->bytes; i++)
        staging[i] = (uint8_t)((i + age) * 2654435761u >> 13);
    for (int n = 0; n < 3 * (1 + layout->inputs); n++) {
        const int picture = n / 3, p = n % 3;
        if (!(layout->planes[picture > 0] >> p & 1))
            continue;
        const Picture *from =
            picture ? &frames->distorted[age][picture - 1] : frames->reference[age];
        for (int y = 0; y < layout->format.height[p]; y++) {
            memcpy(staging + vx_gpu_plane_offset(layout, picture, p) + y * layout->stride[p],
                   vx_row(from->plane[p], y), vx_row_bytes(&layout->format, p));
        }
    }
    const VmafxStatus status =
        vx_gpu_copy_now(&run->gpu, GPU_TO_DEVICE, block, staging, layout->bytes, error);
    free(staging);
    return status;
}

static VmafxStatus plan_lane(Run *run, const Trial *trial, int lane, VmafxError *error)
{
    const Pass *pass = &trial->pass;
    GpuProgram *program = &run->programs[lane];
    program->gpu = &run->gpu;
    program->layout = &run->layout;
    if (lane > 0) {
        program->twin = &run->programs[0];
        program->pictures = program->twin->pictures;
        program->ring = program->twin->ring;
    }
    VX_TRY(vx_gpu_create(&run->gpu, GPU_STREAM, 0, &run->streams[lane], error));
    program->reach = vx_gpu_table(program, trial->frames.reach, sizeof trial->frames.reach);
    program->sums = vx_gpu_buffer(program, pass->sums_size);
    vx_gpu_clear(program, program->sums, pass->sums_size);
    if (pass->measure)
        VX_TRY(pass->metric->plan_gpu(pass, program, error));
    return vx_gpu_program_check(program, error);
}

static VmafxStatus start(Run *run, const Trial *trial, const char *backend, unsigned number,
                         VmafxError *error)
{
    if (strcmp(backend, "emulator") == 0) {
        const GpuRequest request = {.index = number % EMULATOR_DEVICES};
        VX_TRY(vx_gpu_open(&run->gpu, &emulator_driver, request, error));
    } else {
        /* One stays open, since starting a real device for every trial would take long. */
        static Gpu kept;
        if (!kept.driver)
            VX_TRY(vx_gpu_start(&kept, backend, (GpuRequest){0}, error));
        VX_TRY(vx_gpu_open(&run->gpu, kept.driver, (GpuRequest){0}, error));
    }
    const Pass *pass = &trial->pass;
    run->layout =
        vx_gpu_layout(&pass->format, pass->inputs, pass->reference_planes, pass->distorted_planes);
    const int count = 1 + VX_MAX(pass->reference_history, pass->distorted_history);
    GpuProgram *program = &run->programs[0];
    program->ring = (GpuRing){run->layout.bytes, count, (int)number % count};
    VX_TRY(
        vx_gpu_create(&run->gpu, GPU_MEMORY, count * run->layout.bytes, &program->pictures, error));
    for (int age = 0; age < count; age++)
        VX_TRY(upload(run, &trial->frames, age, error));
    return plan_lane(run, trial, 0, error);
}

static void finish(Run *run)
{
    vx_gpu_close(&run->gpu);
    for (int lane = 0; lane < LANES; lane++)
        vx_gpu_program_free(&run->programs[lane]);
}

static VmafxStatus measure(Run *run, Trial *trial, int times, VmafxError *error)
{
    for (int i = 0; i < times; i++)
        VX_TRY(vx_gpu_program_run(&run->programs[0], run->gpu.stream, error));
    return vx_gpu_copy_now(&run->gpu, GPU_TO_HOST, trial->sums, run->programs[0].sums,
                           trial->pass.sums_size, error);
}

VmafxStatus device_measure(Trial *trial, const char *backend, unsigned number, VmafxError *error)
{
    Run run = {0};
    VmafxStatus status = start(&run, trial, backend, number, error);
    /* A second run meets what the first left in its buffers. */
    if (status == VMAFX_OK)
        status = measure(&run, trial, number % 4 == 1 ? 2 : 1, error);
    finish(&run);
    return status;
}

static double microseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec * 1e-3;
}

/* The time of one frame's first `steps` steps, with `lanes` frames in flight. */
static VmafxStatus time_steps(Run *run, size_t steps, int lanes, double *best, VmafxError *error)
{
    const int frames = run->gpu.facts.is_cpu ? 1 : 100, rounds = run->gpu.facts.is_cpu ? 1 : 4;
    GpuProgram heads[LANES];
    for (int lane = 0; lane < lanes; lane++) {
        heads[lane] = run->programs[lane];
        heads[lane].step_count = steps;
        if (!run->gpu.facts.lacks_graphs)
            VX_TRY(vx_gpu_program_record(&heads[lane], run->streams[lane], error));
    }
    *best = INFINITY;
    for (int round = 0; round < rounds; round++) {
        const double begun = microseconds();
        for (int i = 0; i < frames; i++)
            VX_TRY(vx_gpu_program_run(&heads[i % lanes], run->streams[i % lanes], error));
        for (int lane = 0; lane < lanes; lane++)
            VX_TRY(vx_gpu_drain(&run->gpu, run->streams[lane], error));
        *best = fmin(*best, (microseconds() - begun) / frames);
    }
    return VMAFX_OK;
}

/* Steps depend on their predecessors, so each one's time is what it adds to theirs. */
static VmafxStatus print_times(Run *run, const Trial *trial, VmafxError *error)
{
    const Pass *pass = &trial->pass;
    for (int lane = 1; lane < LANES; lane++)
        VX_TRY(plan_lane(run, trial, lane, error));
    printf("%s on %s, microseconds: one frame at a time; %d in flight\n", pass->metric->name,
           run->gpu.facts.name, LANES);
    double alone = 0, together = 0;
    for (size_t i = 0; i < run->programs[0].step_count; i++) {
        const GpuStep *step = &run->programs[0].steps[i];
        const double alone_before = alone, together_before = together;
        VX_TRY(time_steps(run, i + 1, 1, &alone, error));
        VX_TRY(time_steps(run, i + 1, LANES, &together, error));
        printf("  %-28s %8.1f %8.1f", step->kernel ? step->kernel->name : "(clear)",
               alone - alone_before, together - together_before);
        if (step->kernel)
            printf("   %d x %d x %d groups", step->grid.x, step->grid.y, step->grid.z);
        printf("\n");
    }
    printf("  %-28s %8.1f %8.1f\n", "total", alone, together);
    return VMAFX_OK;
}

VmafxStatus device_time(Trial *trial, const char *backend, VmafxError *error)
{
    Run run = {0};
    VmafxStatus status = start(&run, trial, backend, 0, error);
    if (status == VMAFX_OK && strcmp(backend, "emulator") != 0)
        status = print_times(&run, trial, error);
    if (status == VMAFX_OK)
        status = measure(&run, trial, 1, error);
    finish(&run);
    return status;
}
