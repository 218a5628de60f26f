/*
 * PSNR-HVS's vector form: a block in each lane, which keeps the order of every sum in a block.
 * A group is LANES16 blocks side by side; its floats take two vectors, its halves.
 */
#include <float.h>

#include "metric/psnr_hvs/psnr_hvs.h"
#include "simd/pin.h"
#include "simd/simd.h"

/* At 12 bits the transform comes too near the limit of 16-bit lanes. */
enum { MAX_NARROW_DEPTH = 11 };

/* Loads take 16 bytes for each row of a block. */
enum { GROUP_STEP = LANES16 * HVS_STEP, GROUP_REACH = GROUP_STEP + 16 };

typedef struct Analysis {
    vf32 coefficient[HVS_TERMS];
    vf32 masking;
} Analysis;

typedef struct Group {
    const HvsWeights *weights;
    int depth;
    int plane;
    int left;
    int top;
    int columns; /* from `left` to the plane's edge */
    int blocks;
    bool last_row;
} Group;

/* Transposes the 8x8 samples of each 128 bits. */
VX_INLINE void transpose(vi16 *to, const vi16 *from)
{
    vi32 pairs[8];
    vi64 fours[8];
    VX_UNROLL
    for (int i = 0; i < 4; i++) {
        pairs[i] = (vi32)v_zip_low_16(from[2 * i], from[2 * i + 1]);
        pairs[i + 4] = (vi32)v_zip_high_16(from[2 * i], from[2 * i + 1]);
    }
    VX_UNROLL
    for (int i = 0; i < 4; i++) {
        fours[i / 2 * 4 + i % 2] = (vi64)v_zip_low_32(pairs[2 * i], pairs[2 * i + 1]);
        fours[i / 2 * 4 + i % 2 + 2] = (vi64)v_zip_high_32(pairs[2 * i], pairs[2 * i + 1]);
    }
    VX_UNROLL
    for (int i = 0; i < 4; i++) {
        to[2 * i] = (vi16)v_zip_low_64(fours[2 * i], fours[2 * i + 1]);
        to[2 * i + 1] = (vi16)v_zip_high_64(fours[2 * i], fours[2 * i + 1]);
    }
}

VX_INLINE void load_samples(vi16 *samples, const Group *group, Plane plane, bool deep)
{
    const vu16 peak = v_set_u16((1 << group->depth) - 1);
    const uint8_t *row = vx_row(plane, group->top) + (group->left << deep);
    ptrdiff_t stride = plane.stride;
    ptrdiff_t ahead = group->last_row ? 0 : HVS_STEP * stride;
    uint8_t edge[HVS_SIDE][2 * GROUP_REACH];
    if (group->columns < GROUP_REACH) {
        memset(edge, 0, sizeof edge);
        for (int y = 0; y < HVS_SIDE; y++)
            memcpy(edge[y], row + y * stride, (size_t)group->columns << deep);
        row = (const uint8_t *)edge;
        stride = sizeof *edge;
        ahead = 0;
    }
    for (int y = 0; y < HVS_SIDE; y++, row += stride) {
        v_prefetch(row + ahead, GROUP_STEP << deep);
        vi16 blocks[8];
        VX_UNROLL
        for (int i = 0; i < 8; i++) {
            const vu8 bytes = v_load_spaced(row + (i * HVS_STEP << deep), 8 * HVS_STEP << deep);
            blocks[i] =
                deep ? (vi16)v_min_u16((vu16)bytes, peak) : (vi16)v_zip_low_8(bytes, v_set_u8(0));
        }
        transpose(samples + y * HVS_SIDE, blocks);
    }
}

#define HALF_16(a) (((a) - ((a) >> 15)) >> 1)
#define LIFT_16(a, m) v_mulround_i16(a, v_set_i16(m))
HVS_DEFINE_TRANSFORM(transform_16, vi16, HALF_16, LIFT_16)
HVS_DEFINE_TRANSFORM(transform_32, vi32, HVS_HALF, HVS_LIFT)

VX_INLINE vi32 widen_half(const vi16 *lanes, int half)
{
    return v_load_i16_as_32((const int16_t *)lanes + half * LANES32);
}

/* Sums of squared deviations from the means, for one half. */
typedef struct Deviations {
    vf32 whole;
    vf32 parts[4];
} Deviations;

/* Both halves at once, since each sum waits for its last addition. Unless `centred`, the parts
 * add the squares of the samples themselves. */
VX_INLINE void add_deviations(Deviations *halves, const vi16 *samples, vf32 means[2][4],
                              bool centred)
{
    vf32 block_means[2];
    VX_UNROLL
    for (int half = 0; half < 2; half++) {
        const vf32 *mean = means[half];
        block_means[half] = (mean[0] + mean[1] + mean[2] + mean[3]) / 4;
        halves[half] = (Deviations){0};
    }
    VX_UNROLL
    for (int lower = 0; lower < 2; lower++) {
        for (int y = 4 * lower; y < 4 * lower + 4; y++) {
            VX_UNROLL
            for (int i = 0; i < 2 * HVS_SIDE; i++) {
                const int half = i % 2, x = i / 2, k = HVS_QUADRANT(32 * lower + x);
                const vf32 sample = v_i32_to_f32(widen_half(samples + y * HVS_SIDE + x, half));
                const vf32 from_block = sample - block_means[half];
                const vf32 from_quadrant = sample - means[half][k];
                vf32 *part = &halves[half].parts[k];
                halves[half].whole += from_block * from_block;
                *part = centred ? *part + from_quadrant * from_quadrant
                                : v_fma_f32(sample, sample, *part);
                SETTLE(halves[half].whole);
            }
        }
    }
}

/* At 8 bits a quadrant's squared deviations are multiples of 2^-8, so while their sum is below 2^16
 * nothing in it is rounded. It is then the sum of the squares less 16 times the mean's, which is
 * exact too. Returns whether that held. */
VX_INLINE bool add_exact_deviations(Deviations *halves, const vi16 *samples, vf32 means[2][4])
{
    add_deviations(halves, samples, means, false);
    vf32 largest = v_set_f32(0);
    VX_UNROLL
    for (int i = 0; i < 2 * 4; i++) {
        const vf32 mean = means[i / 4][i % 4];
        vf32 *part = &halves[i / 4].parts[i % 4];
        *part = v_fma_f32(mean * -16, mean, *part);
        largest = v_max_f32(largest, *part);
    }
    return !v_any_32(v_at_least_f32(largest, v_set_f32(0x1p16F)));
}

/* hvs_variance_ratio in each lane of both halves. */
static void variance_ratios(vf32 *ratios, const vi16 *samples, const vu16 *quadrant_sums, int depth)
{
    vf32 means[2][4];
    VX_UNROLL
    for (int i = 0; i < 2 * 4; i++) {
        const uint16_t *sums = (const uint16_t *)&quadrant_sums[i % 4] + i / 4 * LANES32;
        means[i / 4][i % 4] = v_i32_to_f32(v_load_u16_as_32(sums)) / 16;
    }
    Deviations halves[2];
    if (depth > 8 || !add_exact_deviations(halves, samples, means))
        add_deviations(halves, samples, means, true);
    VX_UNROLL
    for (int half = 0; half < 2; half++) {
        vf32 within = halves[half].parts[0] * HVS_QUADRANT_GAIN;
        VX_UNROLL
        for (int k = 1; k < 4; k++)
            within += halves[half].parts[k] * HVS_QUADRANT_GAIN;
        /* Where the whole is 0, so are the parts. */
        ratios[half] = within / v_max_f32(halves[half].whole * HVS_BLOCK_GAIN, v_set_f32(FLT_MIN));
    }
}

/* Both halves at once, since each sum waits for its last addition. `wide` has them in turn. */
VX_INLINE void finish_analysis(Analysis *halves, const HvsWeights *weights, const vf32 *ratios,
                               const vi16 *narrow, const vi32 *wide)
{
    vf32 energies[2] = {0};
    for (int row = 0; row < HVS_TERMS; row += HVS_SIDE) {
        VX_UNROLL
        for (int at = 0; at < 2 * HVS_SIDE; at++) {
            const int half = at % 2, i = row + at / 2;
            const vf32 coefficient =
                v_i32_to_f32(wide ? wide[half * HVS_TERMS + i] : widen_half(narrow + i, half));
            halves[half].coefficient[i] = coefficient;
            if (i > 0)
                energies[half] += coefficient * coefficient * weights->masking[i];
            SETTLE(energies[half]);
        }
    }
    for (int half = 0; half < 2; half++)
        halves[half].masking = v_sqrt_f32(energies[half] * ratios[half]) / 32;
}

static void analyse_wide(Analysis *halves, const HvsWeights *weights, const vf32 *ratios,
                         const vi16 *samples)
{
    vi32 blocks[2 * HVS_TERMS];
    for (int half = 0; half < 2; half++) {
        vi32 *block = blocks + half * HVS_TERMS;
        for (int i = 0; i < HVS_TERMS; i++)
            block[i] = widen_half(samples + i, half);
        for (int x = 0; x < HVS_SIDE; x++)
            transform_32(block + x, HVS_SIDE);
        for (int y = 0; y < HVS_SIDE; y++)
            transform_32(block + y * HVS_SIDE, 1);
    }
    finish_analysis(halves, weights, ratios, NULL, blocks);
}

static void analyse(Analysis *halves, const Group *group, const Picture *picture)
{
    vi16 block[HVS_TERMS];
    if (group->depth > 8)
        load_samples(block, group, picture->plane[group->plane], true);
    else
        load_samples(block, group, picture->plane[group->plane], false);
    vu16 quadrant_sums[4] = {0};
    VX_UNROLL
    for (int i = 0; i < HVS_TERMS / 2; i++) {
        quadrant_sums[HVS_QUADRANT(i)] += (vu16)block[i];
        quadrant_sums[HVS_QUADRANT(i) + 1] += (vu16)block[i + HVS_TERMS / 2];
    }

    vf32 ratios[2];
    variance_ratios(ratios, block, quadrant_sums, group->depth);
    if (group->depth > MAX_NARROW_DEPTH) {
        analyse_wide(halves, group->weights, ratios, block);
        return;
    }
    for (int x = 0; x < HVS_SIDE; x++)
        transform_16(block + x, HVS_SIDE);
    for (int y = 0; y < HVS_SIDE; y++)
        transform_16(block + y * HVS_SIDE, 1);
    finish_analysis(halves, group->weights, ratios, block, NULL);
}

static uint32_t add_one_by_one(uint32_t sum, const vf32 *terms, int first_lane, int end_lane)
{
    float total = gpu_bits_float(sum);
    for (int lane = first_lane; lane < end_lane; lane++) {
        for (int i = 0; i < HVS_TERMS; i++)
            total += terms[i][lane];
    }
    return gpu_float_bits(total);
}

/* Adds the terms of the first `blocks` lanes to the running sum, given and returned as bits. */
static uint32_t add_terms(uint32_t sum, const HvsWeights *weights, const Analysis *reference,
                          const Analysis *distorted, int blocks)
{
    const vf32 masking = v_max_f32(reference->masking, distorted->masking);
    const vu32 binade = v_set_u32(hvs_binade_of(sum));
    vf32 terms[HVS_TERMS];
    const vf32 dc =
        (reference->coefficient[0] - distorted->coefficient[0]) * weights->sensitivity[0];
    terms[0] = dc * dc;
    vf32 from_even = (vf32)binade + terms[0];
    vf32 from_odd = (vf32)(binade + 1) + terms[0];
    vf32 hidden[HVS_SIDE][HVS_SIDE]; /* symmetric, as the weights are */
    VX_UNROLL
    for (int u = 0; u < HVS_SIDE; u++) {
        VX_UNROLL
        for (int v = 0; v < HVS_SIDE; v++) {
            const int i = u * HVS_SIDE + v;
            if (i == 0)
                continue;
            hidden[u][v] = v < u ? hidden[v][u] : masking / weights->masking[i];
            const vf32 error =
                v_abs_f32(reference->coefficient[i] - distorted->coefficient[i]) - hidden[u][v];
            const vf32 weighted = v_max_f32(error, v_set_f32(0)) * weights->sensitivity[i];
            terms[i] = weighted * weighted;
            from_even += terms[i];
            from_odd += terms[i];
            SETTLE(from_even);
            SETTLE(from_odd);
        }
    }

    const vu32 gains[2] = {(vu32)from_even - binade, (vu32)from_odd - binade - 1};
    for (int lane = 0; lane < blocks; lane++) {
        const uint32_t gain = gains[sum & 1][lane];
        if (VX_UNLIKELY(hvs_leaves_binade(sum, gain)))
            return add_one_by_one(sum, terms, lane, blocks);
        sum += gain;
    }
    return sum;
}

static void add_group(const Pass *pass, const Frames *frames, const Group *group, uint64_t *sums)
{
    Analysis reference[2];
    Analysis distorted[2];
    analyse(reference, group, frames->reference[0]);
    for (int input = 0; input < pass->inputs; input++) {
        analyse(distorted, group, &frames->distorted[0][input]);
        uint64_t *sum = &sums[3 * input + group->plane];
        for (int half = 0; half * LANES32 < group->blocks; half++)
            *sum = add_terms((uint32_t)*sum, group->weights, &reference[half], &distorted[half],
                             VX_MIN(group->blocks - half * LANES32, LANES32));
    }
}

void SIMD_NAME(vx_psnr_hvs_measure)(const Pass *pass, const Frames *frames, int part, void *scratch,
                                    void *sums)
{
    (void)scratch;
    const HvsPlan *plan = pass->plan;
    Group group = {.weights = &plan->weights[part], .depth = pass->format.depth, .plane = part};
    for (int y = 0; y < plan->down[part]; y++) {
        for (int x = 0; x < plan->across[part]; x += LANES16) {
            group.left = x * HVS_STEP;
            group.last_row = y + 1 == plan->down[part];
            group.top = y * HVS_STEP;
            group.columns = pass->format.width[part] - group.left;
            group.blocks = VX_MIN(plan->across[part] - x, LANES16);
            add_group(pass, frames, &group, sums);
        }
    }
}
