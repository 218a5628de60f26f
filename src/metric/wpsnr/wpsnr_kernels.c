#include "metric/wpsnr/wpsnr_gpu.h"

#include "metric/wpsnr/formula.h"

#define WPSNR_RUN 4

/* A run of samples from a column that is a multiple of it. */
VX_INLINE void wpsnr_load(const uint8_t *row, int x, bool deep, int *to)
{
    const uint32_t first = gpu_load32(row + (x << deep));
    const uint32_t second = deep ? gpu_load32(row + 2 * x + 4) : 0;
    GPU_UNROLL
    for (int i = 0; i < WPSNR_RUN; i++)
        to[i] =
            (int)(deep ? (i < 2 ? first : second) >> 16 * (i % 2) & 0xFFFF : first >> 8 * i & 0xFF);
}

/* Of the run at x in a plane with 2^shift luma columns to each of its own; 0 past its width. */
VX_INLINE void wpsnr_weights(const uint8_t *luma, int x, int shift, int width, int depth,
                             uint32_t *weights)
{
    int samples[2 * WPSNR_RUN];
    wpsnr_load(luma, x << shift, depth > 8, samples);
    if (shift)
        wpsnr_load(luma, 2 * x + WPSNR_RUN, depth > 8, samples + WPSNR_RUN);
    GPU_UNROLL
    for (int i = 0; i < WPSNR_RUN; i++)
        weights[i] = x + i < width ? wpsnr_weight(shift ? samples[2 * i] : samples[i], depth) : 0;
}

/* Row y of `count` planes from `first` on, which share their weights. */
VX_INLINE void wpsnr_rows(GpuThread t, const WpsnrArguments *args, int first, int count, int y)
{
    const int depth = args->format.depth;
    const int width = args->format.width[first];
    const int shift_x = first && args->format.chroma != VMAFX_CHROMA_444;
    const int shift_y = first && args->format.chroma == VMAFX_CHROMA_420;
    const uint8_t *luma = gpu_row(args->reference[0], 0, y << shift_y);
    uint64_t sums[2] = {0, 0};
    for (int x = t.index * WPSNR_RUN; x < width; x += t.size * WPSNR_RUN) {
        uint32_t weights[WPSNR_RUN];
        wpsnr_weights(luma, x, shift_x, width, depth, weights);
        GPU_UNROLL
        for (int k = 0; k < count; k++) {
            int theirs[WPSNR_RUN];
            int ours[WPSNR_RUN];
            wpsnr_load(gpu_row(args->reference[first + k], 0, y), x, depth > 8, theirs);
            wpsnr_load(gpu_row(args->distorted[first + k], t.group_x, y), x, depth > 8, ours);
            GPU_UNROLL
            for (int i = 0; i < WPSNR_RUN; i++) {
                const uint32_t change = (uint32_t)(theirs[i] - ours[i]);
                sums[k] += (uint64_t)(change * change) * weights[i];
            }
        }
    }
    GPU_UNROLL
    for (int k = 0; k < count; k++) {
        const uint64_t error = gpu_group_sum64(t, sums[k]);
        if (t.index < 2)
            gpu_atomic_add64(args->sums + t.group_x * WPSNR_WORDS_PER_INPUT + 2 * (first + k) +
                                 t.index,
                             t.index ? error >> 32 : error & 0xFFFFFFFFu);
    }
}

/* A group takes a row of one input: of luma, or further down the grid of both chroma planes. */
GPU_KERNEL(wpsnr, WpsnrArguments, GpuNoLocal, WPSNR_THREADS)
{
    if (t.group_y < args->format.height[0])
        wpsnr_rows(t, args, 0, 1, t.group_y);
    else
        wpsnr_rows(t, args, 1, 2, t.group_y - args->format.height[0]);
}
