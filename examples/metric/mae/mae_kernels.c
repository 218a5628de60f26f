/* The GPU form, compiled for CUDA, HIP, SYCL and the emulator. */
#include "metric/mae/mae_gpu.h"

GPU_KERNEL(mae, MaeArguments, GpuNoLocal, MAE_THREADS)
{
    const int y = t.group_x, input = t.group_y;
    const uint8_t *reference = gpu_row(args->reference, 0, y);
    const uint8_t *distorted = gpu_row(args->distorted, input, y);
    uint64_t sum = 0;
    for (int x = t.index; x < args->width; x += MAE_THREADS)
        sum += gpu_abs(gpu_sample(reference, x, args->deep) - gpu_sample(distorted, x, args->deep));
    gpu_group_add(t, args->sums + input, &sum, 1);
}
