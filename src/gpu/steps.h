/* A program as the one who runs it sees it. */
#pragma once

#include "gpu/gpu.h"
#include "gpu/layout.h"
#include "gpu/program.h"

#include "base/memory.h"

typedef struct GpuStep {
    const GpuKernel *kernel; /* NULL: clears `bytes` of device memory at `data` */
    GpuGrid grid;
    void *data; /* the arguments */
    size_t bytes;
} GpuStep;

/* The names of kernels, each once. Starts as {0}. */
typedef struct GpuSurvey {
    char names[256][48];
    int count;
} GpuSurvey;

void vx_gpu_survey_add(GpuSurvey *survey, const char *name);

/* Stands for all device memory in a survey. */
#define GPU_NOWHERE ((void *)(uintptr_t)4096)

struct GpuProgram {
    /* Given before plan_gpu. */
    Gpu *gpu;
    const GpuLayout *layout;
    const uint8_t *pictures; /* the first of the ring's blocks, each in that layout */
    GpuRing ring;
    const int32_t *reach;
    void *sums;
    const GpuProgram *twin; /* the same pass for another frame, whose tables serve here; or NULL */
    bool shares_buffers;    /* the twin's buffers serve too, since the two run on one stream */
    GpuSurvey *survey; /* or NULL. With one, launches only go there, and the device is left alone */

    bool reads_reach; /* so it has to be kept up to date */
    GpuStep *steps;
    size_t step_count, step_capacity;
    void **blocks; /* its buffers and tables, in the order of asking */
    size_t block_count, block_capacity;
    Arena arena;
    VmafxError failure;
    void *graph;
};

/* Reports what went wrong during plan_gpu, if anything did. */
VmafxStatus vx_gpu_program_check(const GpuProgram *program, VmafxError *error);

/* Captures the steps in a graph, which vx_gpu_program_run then replays. */
VmafxStatus vx_gpu_program_record(GpuProgram *program, void *stream, VmafxError *error);
VmafxStatus vx_gpu_program_run(const GpuProgram *program, void *stream, VmafxError *error);

/* Its device memory stays with the device. */
void vx_gpu_program_free(GpuProgram *program);
