/*
 * What a metric's plan_gpu writes: the steps that turn one frame's pictures into its sums.
 *
 * plan_gpu is called once for each frame that can be in flight, and must make the same calls each
 * time. The pointers here are the device's: pass them to kernels, never read them. A failure is
 * remembered and reported after plan_gpu returns, so none of these calls needs checking.
 */
#pragma once

#include "gpu/ring.h"

typedef struct GpuProgram GpuProgram;

/* A plane of the frame `age` earlier, within the planes and history that the pass asked for. */
GpuPlane vx_gpu_reference(const GpuProgram *program, int plane, int age);
GpuPlane vx_gpu_distorted(const GpuProgram *program, int plane, int age);

/* For a kernel that goes through a long history itself, with gpu_earlier. */
GpuRing vx_gpu_ring(const GpuProgram *program);

/* The frame's Frames.reach. */
const int32_t *vx_gpu_reach(GpuProgram *program);

/* Whether kernels that use gpu_matrix_add can run. */
bool vx_gpu_has_matrices(const GpuProgram *program);

/* pass->sums_size bytes: zero before the first step, and read back after the last. */
void *vx_gpu_sums(const GpuProgram *program);

/* Working memory, aligned to 256 bytes. It holds stale bytes at each frame's start. */
void *vx_gpu_buffer(GpuProgram *program, size_t bytes);

/* A constant copy of `data`, made now and aligned like a buffer. */
const void *vx_gpu_table(GpuProgram *program, const void *data, size_t bytes);

/* Steps run in order, and each sees all that the earlier ones wrote. */
void vx_gpu_clear(GpuProgram *program, void *memory, size_t bytes);

/* Runs x by y by z groups; y and z are below 65536, and an empty grid is left out. `arguments` is
 * a variable of the kernel's argument type, which is copied. */
#define VX_GPU_LAUNCH(program, kernel, arguments, x, y, z)                                         \
    vx_gpu_launch(program, kernel, &(arguments), sizeof(arguments), x, y, z)
void vx_gpu_launch(GpuProgram *program, const char *kernel, const void *arguments, size_t size,
                   int x, int y, int z);

/* For the kernel just launched, if it looks up large tables. Where local memory and the first cache
 * are one store, it then leaves nearly all to the cache, and shares no multiprocessor with kernels
 * that want the opposite. */
void vx_gpu_spare_cache(GpuProgram *program);
