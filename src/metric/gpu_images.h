/* The reference and every distorted input at one size, as floats for GPU kernels. Side 0 is the
 * reference, and side 1 + i is input i. */
#pragma once

#include "gpu/kernel.h"

typedef struct GpuImages {
    GpuPlane reference;
    GpuPlane distorted;
    int width;
    int height;
    int sample_bytes; /* 4: floats; 1 or 2: integers, which stand for (sample - zero) * scale */
    float zero;
    float scale;
} GpuImages;

struct Pass;
struct GpuProgram;

/* For planners: the frame's luma planes, and new float planes. */
GpuImages vx_gpu_luma_images(const struct Pass *pass, const struct GpuProgram *program, float zero,
                             float scale);
GpuImages vx_gpu_float_images(const struct Pass *pass, struct GpuProgram *program, int width,
                              int height);

VX_INLINE const uint8_t *gpu_image_row(const GpuImages *images, int side, int y)
{
    return side ? gpu_row(images->distorted, side - 1, y) : gpu_row(images->reference, 0, y);
}

VX_INLINE void gpu_image_put(const GpuImages *images, int side, int x, int y, float value)
{
    ((float *)gpu_image_row(images, side, y))[x] = value;
}

VX_INLINE void gpu_image_block_as(const GpuImages *images, int side, const int *columns, int width,
                                  const int *rows, int height, float *to, int sample_bytes)
{
    GPU_UNROLL
    for (int y = 0; y < height; y++) {
        const uint8_t *row = gpu_image_row(images, side, rows[y]);
        GPU_UNROLL
        for (int x = 0; x < width; x++) {
            to[x * height + y] =
                sample_bytes == 4
                    ? ((const float *)row)[columns[x]]
                    : ((float)gpu_sample(row, columns[x], sample_bytes == 2) - images->zero) *
                          images->scale;
        }
    }
}

/* The values at the listed columns and rows, column by column. It branches once, so that all the
 * loads can be in flight together. */
VX_INLINE void gpu_image_block(const GpuImages *images, int side, const int *columns, int width,
                               const int *rows, int height, float *to)
{
    if (images->sample_bytes == 4)
        gpu_image_block_as(images, side, columns, width, rows, height, to, 4);
    else if (images->sample_bytes == 2)
        gpu_image_block_as(images, side, columns, width, rows, height, to, 2);
    else
        gpu_image_block_as(images, side, columns, width, rows, height, to, 1);
}
