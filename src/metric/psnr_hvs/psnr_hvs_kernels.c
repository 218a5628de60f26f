/* PSNR-HVS on a GPU: a thread for each block's terms, then a group for each plane's running sum. */
#include "metric/psnr_hvs/psnr_hvs_gpu.h"

enum { QUADS = HVS_TERMS / 4 };

VX_INLINE GpuWords4 *quad_of(const HvsArguments *args, int plane, int input, int block, int quad)
{
    return args->terms[plane] + ((size_t)input * QUADS + quad) * args->blocks[plane] + block;
}

VX_INLINE void read_block(const uint8_t *row, int stride, int left, int depth, int32_t *block)
{
    GPU_UNROLL
    for (int y = 0; y < HVS_SIDE; y++, row += stride) {
        GPU_UNROLL
        for (int x = 0; x < HVS_SIDE; x++)
            block[y * HVS_SIDE + x] =
                VX_MIN(gpu_sample(row, left + x, depth > 8), (1 << depth) - 1);
    }
}

GPU_KERNEL(psnr_hvs_terms, HvsArguments, GpuNoLocal, HVS_TERM_THREADS)
{
    const int plane = t.group_y, number = t.group_x * HVS_TERM_THREADS + t.index;
    if (number >= args->blocks[plane])
        return;
    const int left = number % args->across[plane] * HVS_STEP;
    const int top = number / args->across[plane] * HVS_STEP;
    const GpuPlane original = args->reference[plane], distorted = args->distorted[plane];

    /* One loop over the reference and the inputs halves the code. */
    int32_t reference[HVS_TERMS] = {0};
    float reference_masking = 0;
    GPU_NO_UNROLL
    for (int side = 0; side <= args->inputs; side++) {
        const HvsWeights *weights = &args->weights[plane] + gpu_unhoisted_zero(side);
        const GpuPlane picture = side ? distorted : original;
        int32_t block[HVS_TERMS];
        read_block(gpu_row(picture, VX_MAX(side - 1, 0), top), picture.stride, left, args->depth,
                   block);
        const float own_masking = hvs_analyse(weights, block);
        if (side == 0) {
            reference_masking = own_masking;
            GPU_UNROLL
            for (int i = 0; i < HVS_TERMS; i++)
                reference[i] = block[i];
            continue;
        }
        const float masking = VX_MAX(reference_masking, own_masking);
        GPU_UNROLL
        for (int quad = 0; quad < QUADS; quad++) {
            GpuWords4 terms;
            GPU_UNROLL
            for (int i = 4 * quad; i < 4 * quad + 4; i++)
                terms.word[i % 4] =
                    gpu_float_bits(hvs_term(weights, i, block[i] - reference[i], masking));
            gpu_store128(quad_of(args, plane, side - 1, number, quad), terms);
        }
    }
}

typedef struct SumLocal {
    uint8_t parity_at_tie[HVS_SUM_THREADS + 1];
    uint32_t sum;
} SumLocal;

VX_INLINE uint32_t add_block(uint32_t sum, const GpuWords4 *terms)
{
    float total = gpu_bits_float(sum);
    GPU_UNROLL
    for (int i = 0; i < HVS_TERMS; i++)
        total += gpu_bits_float(terms[i / 4].word[i % 4]);
    return gpu_float_bits(total);
}

/* What this thread's block adds to the sum's bits, if no block up to it leaves the binade. */
VX_INLINE uint32_t gain_of(GpuThread t, SumLocal *local, uint32_t sum, const GpuWords4 *terms,
                           bool waiting)
{
    const uint32_t binade = hvs_binade_of(sum);
    const uint32_t from_even = waiting ? add_block(binade, terms) - binade : 0;
    const uint32_t from_odd = waiting ? add_block(binade + 1, terms) - binade - 1 : 0;

    /* A tie rounds to even, so after a block with one the sum is as if it had begun even. */
    const bool tie = from_even != from_odd;
    uint32_t all;
    const uint32_t before = gpu_group_scan32(t, (uint32_t)tie << 16 | (from_even & 1), &all);
    const uint32_t ties_before = before >> 16;
    if (tie)
        local->parity_at_tie[ties_before + 1] = before & 1;
    gpu_barrier(t);
    const bool odd = (before ^ (ties_before ? local->parity_at_tie[ties_before] : sum)) & 1;
    return VX_MIN(odd ? from_odd : from_even, (uint32_t)HVS_BINADE);
}

/* Adds each thread's block in turn: all at once up to one that leaves the binade, and so on. */
VX_INLINE uint32_t add_blocks(GpuThread t, SumLocal *local, uint32_t sum, const GpuWords4 *terms)
{
    for (uint32_t next = 0; next < HVS_SUM_THREADS;) {
        const uint32_t gain = gain_of(t, local, sum, terms, (uint32_t)t.index >= next);
        uint32_t all;
        const uint32_t before = gpu_group_scan32(t, gain, &all);
        const uint32_t stop =
            gpu_group_min32(t, hvs_leaves_binade(sum, before + gain) ? t.index : HVS_SUM_THREADS);
        if (stop == HVS_SUM_THREADS)
            return sum + all;
        if ((uint32_t)t.index == stop)
            local->sum = add_block(sum + before, terms);
        gpu_barrier(t);
        sum = local->sum;
        next = stop + 1;
    }
    return sum;
}

GPU_KERNEL(psnr_hvs_sum, HvsArguments, SumLocal, HVS_SUM_THREADS)
{
    const int blocks = args->blocks[t.group_y];
    const GpuWords4 zeros = {{0, 0, 0, 0}};
    uint32_t sum = 0;
    for (int first = 0; first < blocks; first += HVS_SUM_THREADS) {
        GpuWords4 terms[QUADS];
        GPU_UNROLL
        for (int quad = 0; quad < QUADS; quad++)
            terms[quad] =
                first + t.index < blocks
                    ? gpu_load128(quad_of(args, t.group_y, t.group_z, first + t.index, quad))
                    : zeros;
        sum = add_blocks(t, local, sum, terms);
    }
    if (t.index == 0)
        args->sums[3 * t.group_z + t.group_y] = sum;
}
