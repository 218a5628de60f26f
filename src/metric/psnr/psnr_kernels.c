#include "metric/psnr/psnr_gpu.h"

/* Of the first `bytes` bytes of two words. */
VX_INLINE uint64_t squared_error(uint32_t a, uint32_t b, int bytes, bool deep)
{
    const uint32_t inside = bytes >= 4 ? ~0u : (1u << 8 * VX_MAX(bytes, 0)) - 1;
    if (!deep) {
        const uint32_t distances = gpu_distance_x4(a, b) & inside;
        return gpu_dot4_uu(distances, distances, 0);
    }
    const uint32_t distances = (gpu_max_x2(a, b) - gpu_min_x2(a, b)) & inside;
    const uint64_t low = distances & 0xffff, high = distances >> 16;
    return low * low + high * high;
}

VX_INLINE void measure_rows(GpuThread t, const PsnrArguments *args, bool deep)
{
    enum { ROW_THREADS = PSNR_THREADS / PSNR_ROWS };
    const int plane = t.group_y, input = t.group_z;
    if (t.group_x * PSNR_ROWS >= args->height[plane])
        return;
    const int y = t.group_x * PSNR_ROWS + t.index / ROW_THREADS;
    const int bytes = y < args->height[plane] ? args->row_bytes[plane] : 0;

    uint64_t sum = 0;
    for (int x = t.index % ROW_THREADS * 16; x < bytes; x += ROW_THREADS * 16) {
        const GpuWords4 a = gpu_load128(gpu_row(args->reference[plane], 0, y) + x);
        const GpuWords4 b = gpu_load128(gpu_row(args->distorted[plane], input, y) + x);
        GPU_UNROLL
        for (int i = 0; i < 4; i++)
            sum += squared_error(a.word[i], b.word[i], bytes - x - 4 * i, deep);
    }
    gpu_group_add(t, args->sums + 3 * input + plane, &sum, 1);
}

GPU_KERNEL(psnr_8, PsnrArguments, GpuNoLocal, PSNR_THREADS)
{
    measure_rows(t, args, false);
}

GPU_KERNEL(psnr_deep, PsnrArguments, GpuNoLocal, PSNR_THREADS)
{
    measure_rows(t, args, true);
}
