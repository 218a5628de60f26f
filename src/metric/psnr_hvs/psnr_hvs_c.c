/* PSNR-HVS in plain C. */
#include "metric/psnr_hvs/psnr_hvs.h"

/* Reads and analyses the block at (x, y), counted in blocks. */
static float analyse(const Pass *pass, const Picture *picture, int plane, int x, int y,
                     int32_t *block)
{
    const int depth = pass->format.depth;
    for (int u = 0; u < HVS_SIDE; u++) {
        const uint8_t *row = vx_row(picture->plane[plane], y * HVS_STEP + u);
        for (int v = 0; v < HVS_SIDE; v++) {
            const int sample = vx_sample(row, x * HVS_STEP + v, depth > 8);
            block[u * HVS_SIDE + v] = VX_MIN(sample, (1 << depth) - 1);
        }
    }
    return hvs_analyse(&((const HvsPlan *)pass->plan)->weights[plane], block);
}

static void add_block(const Pass *pass, const Frames *frames, int plane, int x, int y,
                      uint64_t *sums)
{
    const HvsWeights *weights = &((const HvsPlan *)pass->plan)->weights[plane];
    int32_t reference[HVS_TERMS];
    int32_t distorted[HVS_TERMS];
    const float reference_masking = analyse(pass, frames->reference[0], plane, x, y, reference);
    for (int input = 0; input < pass->inputs; input++) {
        const float masking = analyse(pass, &frames->distorted[0][input], plane, x, y, distorted);
        float sum = gpu_bits_float((uint32_t)sums[3 * input + plane]);
        for (int i = 0; i < HVS_TERMS; i++)
            sum += hvs_term(weights, i, reference[i] - distorted[i],
                            VX_MAX(reference_masking, masking));
        sums[3 * input + plane] = gpu_float_bits(sum);
    }
}

void vx_psnr_hvs_measure_c(const Pass *pass, const Frames *frames, int part, void *scratch,
                           void *sums)
{
    (void)scratch;
    const HvsPlan *plan = pass->plan;
    for (int y = 0; y < plan->down[part]; y++) {
        for (int x = 0; x < plan->across[part]; x++)
            add_block(pass, frames, part, x, y, sums);
    }
}
