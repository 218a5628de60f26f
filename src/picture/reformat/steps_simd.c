#include "picture/reformat/blocks.h"
#include "simd/blocks.h"

static void rescale(const Stage *stage, const uint8_t *from, uint8_t *to)
{
    const Stage own = *stage;
    if (own.width < BLOCK || own.depth == 8) {
        vx_reformat_steps_c.rescale(stage, from, to);
        return;
    }
    FOR_BLOCKS(x, 0, own.width)
    {
        const Real a = rescaled(own.rescale, load_any(from, x, own.from_depth));
        const Real b = rescaled(own.rescale, load_any(from, x + LANES, own.from_depth));
        store_block(to, x, own.depth, a, b);
    }
}

/* ---- Down ---- */

VX_INLINE vi16 load_biased(const uint8_t *from)
{
    return (vi16)(v_load_u16(from) ^ FILTER_BIAS);
}

/* Samples `begin` to `end` - 1 with the weights of one output, each tap from a row of its own. */
VX_INLINE void sum_whole_rows(const Stage *stage, const uint8_t *const *from, int output,
                              uint8_t *to, int count, int words)
{
    const uint32_t *weights = stage->filter.weights + output;
    const ptrdiff_t pitch = stage->filter.outputs;
    const vu16 highest = v_set_u16((uint16_t)((1ULL << stage->depth) - 1));
    /* When halving, the next output reads two rows more. */
    const uint8_t *last = from[2 * words - 1];
    const ptrdiff_t stride = last - from[2 * words - 2];
    FOR_BLOCKS(x, 0, count)
    {
        v_prefetch(last + stride + 2 * x, 1);
        v_prefetch(last + 2 * stride + 2 * x, 1);
        vi32 low = v_set_i32(FILTER_START);
        vi32 high = low;
        for (int k = 0; k < words; k++) {
            const vi16 pair = (vi16)v_set_u32(weights[k * pitch]);
            const vi16 a = load_biased(from[2 * k] + 2 * x);
            const vi16 b = load_biased(from[2 * k + 1] + 2 * x);
            low = v_dot2_add(low, v_zip_low_16(a, b), pair);
            high = v_dot2_add(high, v_zip_high_16(a, b), pair);
        }
        v_store_u16(to + 2 * x,
                    v_min_u16(v_pack_u16(low >> FILTER_BITS, high >> FILTER_BITS), highest));
    }
}

VX_INLINE void sum_float_rows(const Filter *filter, const uint8_t *const *from, int y, float *to,
                              int width, int count)
{
    FOR_BLOCKS(x, 0, width)
    {
        Real sums[2][2] = {0};
        for (int k = 0; k < count; k += 2) {
            VX_UNROLL
            for (int i = 0; i < 4; i++)
                sums[i / 2][i % 2] =
                    real_scale_add(real_load((const float *)from[k + i % 2] + x + i / 2 * LANES),
                                   float_weight(filter, k + i % 2, y), sums[i / 2][i % 2]);
        }
        real_store(to + x, sums[0][0] + sums[0][1]);
        real_store(to + x + LANES, sums[1][0] + sums[1][1]);
    }
}

static void sum_four_rows(const Filter *filter, const uint8_t *const *from, int y, float *to,
                          int width)
{
    const float *rows[4];
    float weight[4];
    for (int k = 0; k < 4; k++) {
        rows[k] = (const float *)from[k];
        weight[k] = float_weight(filter, k, y);
    }
    FOR_BLOCKS(x, 0, width)
    {
        VX_UNROLL
        for (ptrdiff_t at = x; at < x + BLOCK; at += LANES)
            real_store(to + at, four_taps(weight, real_load(rows[0] + at), real_load(rows[1] + at),
                                          real_load(rows[2] + at), real_load(rows[3] + at)));
    }
}

static void down(const Stage *stage, const uint8_t *const *from, int y, uint8_t *to)
{
    const Filter filter = stage->filter;
    if (stage->width < BLOCK || filter.count % 2)
        vx_reformat_steps_c.down(stage, from, y, to);
    else if (stage->depth != FLOAT_DEPTH)
        sum_whole_rows(stage, from, y, to, stage->width, filter.words);
    else if (filter.count == 4)
        sum_four_rows(&filter, from, y, (float *)to, stage->width);
    else
        sum_float_rows(&filter, from, y, (float *)to, stage->width, filter.count);
}

/* ---- Across. Each way makes a run of outputs; the edges are made one by one. ---- */

typedef struct Run {
    int begin;
    int end;
} Run;

/* Four words from the first tap of each of LANES outputs on, as one vector for each word. */
VX_INLINE void load_windows(const uint8_t *row, const int32_t *first, int bytes, vi32 *words)
{
    vi32 windows[4];
    VX_UNROLL
    for (int i = 0; i < 4; i++) {
        ptrdiff_t at[LANES / 4];
        VX_UNROLL
        for (int block = 0; block < LANES / 4; block++)
            at[block] = (ptrdiff_t)first[4 * block + i] * bytes;
        windows[i] = (vi32)v_load_blocks(row, at);
    }
    const vi64 low[] = {(vi64)v_zip_low_32(windows[0], windows[1]),
                        (vi64)v_zip_low_32(windows[2], windows[3])};
    const vi64 high[] = {(vi64)v_zip_high_32(windows[0], windows[1]),
                         (vi64)v_zip_high_32(windows[2], windows[3])};
    words[0] = (vi32)v_zip_low_64(low[0], low[1]);
    words[1] = (vi32)v_zip_high_64(low[0], low[1]);
    words[2] = (vi32)v_zip_low_64(high[0], high[1]);
    words[3] = (vi32)v_zip_high_64(high[0], high[1]);
}

VX_INLINE vi32 sum_windows(const Filter *filter, const uint8_t *row, ptrdiff_t x, bool floats)
{
    vi32 whole = v_set_i32(FILTER_START);
    Real sums[2] = {0};
    for (int k = 0; k < filter->words; k += 4) {
        vi32 words[4];
        load_windows(row + 4 * k, filter->first + x, floats ? 4 : 2, words);
        VX_UNROLL
        for (int i = 0; i < 4; i++) {
            if (k + i >= filter->words)
                break;
            const vi32 weights = v_load_i32(filter->weights + (k + i) * filter->outputs + x);
            if (floats)
                sums[i % 2] = real_fma((Real)weights, (Real)words[i], sums[i % 2]);
            else
                whole = v_dot2_add(whole, (vi16)((vu16)words[i] ^ FILTER_BIAS), (vi16)weights);
        }
    }
    return floats ? (vi32)(sums[0] + sums[1]) : whole >> FILTER_BITS;
}

static Run across_by_windows(const Filter *given, const uint8_t *from, uint8_t *to, int depth)
{
    const Filter filter = *given;
    const int reach = VX_ROUND_UP(filter.words, 4) * (depth == FLOAT_DEPTH ? 1 : 2);
    int end = filter.outputs;
    while (end && filter.first[end - 1] + reach > filter.inputs)
        end--;
    FOR_BLOCKS(x, 0, end)
    {
        if (depth == FLOAT_DEPTH) {
            v_store_i32(to + 4 * x, sum_windows(&filter, from, x, true));
            v_store_i32(to + 4 * (x + LANES), sum_windows(&filter, from, x + LANES, true));
        } else {
            v_store_u16(to + 2 * x, narrowed(sum_windows(&filter, from, x, false),
                                             sum_windows(&filter, from, x + LANES, false), depth));
        }
    }
    return (Run){0, end < BLOCK ? 0 : end};
}

/* Plain loads already hold each output's pair of taps in its lane. */
static void halve_whole(const Filter *given, const uint8_t *taps, Run run, uint8_t *to, int depth)
{
    const Filter filter = *given;
    FOR_BLOCKS(x, 0, run.end - run.begin)
    {
        vi32 a = v_set_i32(FILTER_START);
        vi32 b = a;
        for (int k = 0; k < filter.words; k++) {
            const vi16 pair = (vi16)v_set_u32(filter.weights[k * filter.outputs + run.begin]);
            a = v_dot2_add(a, load_biased(taps + 4 * (x + k)), pair);
            b = v_dot2_add(b, load_biased(taps + 4 * (x + k + LANES)), pair);
        }
        v_store_u16(to + 2 * x, narrowed(a >> FILTER_BITS, b >> FILTER_BITS, depth));
    }
}

static void halve_floats(const Filter *filter, const float *taps, Run run, float *to)
{
    float weight[4];
    for (int k = 0; k < 4; k++)
        weight[k] = float_weight(filter, k, run.begin);
    FOR_BLOCKS(x, 0, run.end - run.begin)
    {
        VX_UNROLL
        for (ptrdiff_t at = x; at < x + BLOCK; at += LANES) {
            const float *near = taps + 2 * at;
            const Real a[] = {real_load(near), real_load(near + LANES)};
            const Real b[] = {real_load(near + 2), real_load(near + 2 + LANES)};
            real_store(to + at, four_taps(weight, real_evens(a[0], a[1]), real_odds(a[0], a[1]),
                                          real_evens(b[0], b[1]), real_odds(b[0], b[1])));
        }
    }
}

static Run double_floats(const Filter *filter, const float *from, float *to)
{
    const int pairs = filter->inputs - 1;
    FOR_BLOCKS(x, 0, pairs)
    {
        VX_UNROLL
        for (ptrdiff_t at = x; at < x + BLOCK; at += LANES) {
            const Real own = real_load(from + at);
            real_store_woven(to + 2 * at, own,
                             real_scale_add(real_load(from + at + 1), 0.5F, own * 0.5F));
        }
    }
    return (Run){0, pairs < BLOCK ? 0 : 2 * pairs};
}

static Run across_inside(const Stage *stage, const uint8_t *from, uint8_t *to)
{
    const Filter *filter = &stage->filter;
    const Run run = {filter->inner_begin, filter->inner_end};
    const int bytes = sample_bytes(stage->depth);
    if (run.end - run.begin < BLOCK)
        return (Run){0};
    const uint8_t *taps = from + filter->first[run.begin] * bytes;
    uint8_t *inner = to + run.begin * bytes;
    if (filter->gait == GAIT_DOUBLING)
        return double_floats(filter, (const float *)from, (float *)to);
    if (filter->gait == GAIT_SAME && filter->count == 2)
        sum_whole_rows(stage, (const uint8_t *[]){taps, taps + 2}, run.begin, inner,
                       run.end - run.begin, 1);
    else if (filter->gait == GAIT_HALVING && stage->depth != FLOAT_DEPTH)
        halve_whole(filter, taps, run, inner, stage->depth);
    else if (filter->gait == GAIT_HALVING && filter->count == 4)
        halve_floats(filter, (const float *)taps, run, (float *)inner);
    else
        return across_by_windows(filter, from, to, stage->depth);
    return run;
}

static void across(const Stage *stage, const uint8_t *from, uint8_t *to)
{
    const Run made = across_inside(stage, from, to);
    for (int x = made.begin ? 0 : made.end; x < stage->width;
         x = x + 1 == made.begin ? made.end : x + 1) {
        if (stage->depth == FLOAT_DEPTH)
            ((float *)to)[x] = float_across(&stage->filter, (const float *)from, x);
        else
            ((DeepSample *)to)[x] = (uint16_t)whole_across(&stage->filter, from, x, stage->depth);
    }
}

const ReformatSteps SIMD_NAME(vx_reformat_steps) = {rescale, across, down,
                                                    SIMD_NAME(vx_reformat_colours)};
