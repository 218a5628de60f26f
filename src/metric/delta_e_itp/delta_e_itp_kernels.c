#include "metric/delta_e_itp/delta_e_itp_gpu.h"

GPU_KERNEL(delta_e_itp, ItpArguments, GpuNoLocal, ITP_THREADS)
{
    const int x = t.group_x * ITP_TILE_WIDTH + t.index * ITP_RUN % ITP_TILE_WIDTH;
    const int y = t.group_y * ITP_TILE_HEIGHT + t.index * ITP_RUN / ITP_TILE_WIDTH;
    const bool inside = x < args->width && y < args->height;
    Triple reference[ITP_RUN];
    GPU_NO_UNROLL
    for (int side = 0; side <= args->inputs; side++) {
        Triple own[ITP_RUN];
        light_run(&args->light, side, inside ? x : 0, inside ? y : 0, ITP_RUN, own);
        uint64_t sum = 0;
        GPU_UNROLL
        for (int i = 0; i < ITP_RUN; i++) {
            GPU_UNROLL
            for (int c = 0; c < 3; c++)
                own[i].c[c] = itp_pq_signal(itp_pq_ratio(args->roots, own[i].c[c]));
            if (!side)
                reference[i] = own[i];
            else if (inside && x + i < args->width)
                sum += (uint32_t)itp_distance(reference[i], own[i]);
        }
        if (side)
            gpu_group_add(t, args->sums + side - 1, &sum, 1);
    }
}
