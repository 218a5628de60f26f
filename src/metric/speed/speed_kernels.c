#include "metric/speed/speed_gpu.h"

typedef struct SpeedColumns {
    float filtered[SPEED_THREADS];
} SpeedColumns;

/* A thread filters one of the columns that a small sample reads; then one adds those up. */
VX_INLINE void shrink(GpuThread t, const SpeedArguments *args, SpeedColumns *local, int taps,
                      bool resampled)
{
    const int side = t.group_z / args->pairs, input = VX_MAX(side - 1, 0);
    const GpuSource source = args->source[side > 0][t.group_z % args->pairs];
    const int samples = SPEED_THREADS / taps, first = t.group_x * samples;
    const int count = VX_MIN(samples, args->small.width - first);

    const int x = first + t.index / taps, tap = t.index % taps;
    if (t.index < count * taps) {
        const int column = resampled
                               ? tap * args->small.width + x
                               : vx_mirror(x * args->shrink + tap - taps / 2, args->scaled.width);
        float sum = 0;
        for (int k = 0; k < taps; k++) {
            const int y = vx_mirror(t.group_y * args->shrink + k - taps / 2, args->scaled.height);
            sum += args->anti_alias.taps[k] *
                   (resampled ? gpu_resample(&args->resampler, &source, input, NULL, 0, column, y)
                              : gpu_source_sample(&source, input, column, y));
        }
        local->filtered[t.index] = sum;
    }
    gpu_barrier(t);

    if (t.index < count) {
        float sum = 0;
        for (int k = 0; k < taps; k++)
            sum += args->anti_alias.taps[k] * local->filtered[t.index * taps + k];
        const size_t row = (size_t)t.group_z * args->small.height + t.group_y;
        args->planes[row * args->small_pitch + first + t.index] = sum;
    }
}

GPU_KERNEL(speed_usual, SpeedArguments, SpeedColumns, SPEED_THREADS)
{
    shrink(t, args, local, SPEED_USUAL_TAPS, false);
}

GPU_KERNEL(speed_general, SpeedArguments, SpeedColumns, SPEED_THREADS)
{
    shrink(t, args, local, args->anti_alias.count, args->resampler.taps > 0);
}
