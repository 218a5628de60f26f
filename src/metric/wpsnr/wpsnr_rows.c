/* wPSNR on the CPU, in every form. A row's weights serve all inputs, and the chroma below it. */
#include <string.h>

#include "metric/wpsnr/wpsnr.h"
#include "picture/lane_rows.h"

#if LANES_ARE_VECTORS
/* Zeros stand past the row's end. */
VX_INLINE vi32 load_samples(const uint8_t *row, int x, int width, bool deep)
{
    if (x + LANES <= width)
        return v_load_samples(row, x, deep);
    uint8_t tail[2 * LANES] = {0};
    memcpy(tail, row + (x << deep), (size_t)(width - x) << deep);
    return v_load_samples(tail, 0, deep);
}

VX_INLINE void weigh_row(const uint8_t *luma, int width, int depth, bool deep, int32_t *weights)
{
    for (int x = 0; x < width; x += LANES)
        v_store_i32(weights + x, wpsnr_weight(load_samples(luma, x, width, deep), depth));
}

static void keep_even_weights(int32_t *weights, int count)
{
    for (ptrdiff_t x = 0; x < count; x += LANES)
        v_store_i32(weights + x,
                    v_even_32(v_load_i32(weights + 2 * x), v_load_i32(weights + 2 * x + LANES)));
}

VX_INLINE uint64_t row_error(const uint8_t *reference, const uint8_t *distorted,
                             const int32_t *weights, int width, bool deep)
{
    vu64 sum = {0};
    for (int x = 0; x < width; x += LANES) {
        const vi32 change =
            load_samples(reference, x, width, deep) - load_samples(distorted, x, width, deep);
        const vi32 square = change * change;
        const vi32 weight = v_load_i32(weights + x);
        sum += v_mul_even_u32((vu32)square, (vu32)weight) +
               v_mul_even_u32((vu32)v_odd_to_even(square), (vu32)v_odd_to_even(weight));
    }
    return v_sum_u64(sum);
}
#else
static void weigh_row(const uint8_t *luma, int width, int depth, bool deep, int32_t *weights)
{
    for (int x = 0; x < width; x++)
        weights[x] = wpsnr_weight(vx_sample(luma, x, deep), depth);
}

static void keep_even_weights(int32_t *weights, int count)
{
    for (ptrdiff_t x = 0; x < count; x++)
        weights[x] = weights[2 * x];
}

static uint64_t row_error(const uint8_t *reference, const uint8_t *distorted,
                          const int32_t *weights, int width, bool deep)
{
    uint64_t sum = 0;
    for (int x = 0; x < width; x++) {
        const int64_t change = vx_sample(reference, x, deep) - vx_sample(distorted, x, deep);
        sum += (uint64_t)(change * change * weights[x]);
    }
    return sum;
}
#endif

static void add_row(const Pass *pass, const Frames *frames, int plane, int y,
                    const int32_t *weights, uint64_t *sums)
{
    const uint8_t *reference = vx_row(frames->reference[0]->plane[plane], y);
    const int width = pass->format.width[plane];
    for (int input = 0; input < pass->inputs; input++) {
        const uint8_t *distorted = vx_row(frames->distorted[0][input].plane[plane], y);
        const uint64_t error = pass->format.depth > 8
                                   ? row_error(reference, distorted, weights, width, true)
                                   : row_error(reference, distorted, weights, width, false);
        uint64_t *halves = sums + input * WPSNR_WORDS_PER_INPUT + 2 * plane;
        halves[0] += error & UINT32_MAX;
        halves[1] += error >> 32;
    }
}

void LANE_FORM(vx_wpsnr_measure)(const Pass *pass, const Frames *frames, int part, void *scratch,
                                 void *sums)
{
    const Format *format = &pass->format;
    const int shift_y = format->chroma == VMAFX_CHROMA_420;
    const int chroma_end = pass->reference_planes == PLANES_ALL ? format->height[1] << shift_y : 0;
    const int end = vx_part_start(format->height[0], part + 1, pass->parts);
    int32_t *weights = scratch;
    for (int y = vx_part_start(format->height[0], part, pass->parts); y < end; y++) {
        const uint8_t *luma = vx_row(frames->reference[0]->plane[0], y);
        if (format->depth > 8)
            weigh_row(luma, format->width[0], format->depth, true, weights);
        else
            weigh_row(luma, format->width[0], 8, false, weights);
        add_row(pass, frames, 0, y, weights, sums);
        if (y >= chroma_end || y & shift_y)
            continue;
        if (format->chroma != VMAFX_CHROMA_444)
            keep_even_weights(weights, format->width[1]);
        add_row(pass, frames, 1, y >> shift_y, weights, sums);
        add_row(pass, frames, 2, y >> shift_y, weights, sums);
    }
}
