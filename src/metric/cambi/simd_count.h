/*
 * The vector form's counts and banding values.
 *
 * Few samples are flat, and they come in runs of one code, so all work here is by run. A run adds
 * a trapezoid to its code's row of counts. To score it, its counts are appended to a batch, whose
 * arithmetic then fills every lane.
 */
#pragma once

#include "metric/cambi/simd_mask.h"

/* Runs are short, and unaligned accesses of 512 bits would always touch two cache lines. */
enum { RUN_LANES = VX_MIN(LANES16, 16) };
typedef int32_t RunWords __attribute__((vector_size(2 * RUN_LANES), aligned(2), may_alias));
typedef uint16_t RunCounts __attribute__((vector_size(2 * RUN_LANES), aligned(2), may_alias));

VX_INLINE RunCounts *counts_at(const uint16_t *address)
{
    return (RunCounts *)address;
}

VX_INLINE RunCounts larger_counts(RunCounts a, RunCounts b)
{
#if defined(SIMD_AVX512)
    return (RunCounts)_mm256_max_epu16((__m256i)a, (__m256i)b);
#else
    return v_max_u16(a, b);
#endif
}

enum { BATCH = 512, BATCH_STRIDE = BATCH + RUN_LANES + LANES16 };

/* Equal samples within one aligned group of RUN_LANES. Levels run down from 1 at the last counted
 * code, so that 0 can stand for every sample that is not counted. */
typedef struct Run {
    uint16_t level;
    uint16_t x;
    uint16_t length;
} Run;

typedef struct Counter {
    const CambiPlan *plan;
    int window;
    int width;
    ptrdiff_t stride;
    uint16_t *counts; /* [level + steps - 1][x + radius] */
    Run *runs;        /* window + 1 rows */
    int run_count[CAMBI_MAX_WINDOW + 1];
    uint16_t *ramp;  /* [RUN_LANES + i]: i + 1, clamped to 0..window */
    uint16_t *batch; /* the counts of the samples' own code, then a row for each step */
    int batched;
    float *values; /* for selection; only as much is touched as there are flat samples */
    size_t value_count;
    size_t nonzero;
    uint64_t total;
} Counter;

static inline int count_levels(const CambiSteps *steps)
{
    return steps->last_counted - steps->first_counted + 1;
}

static inline ptrdiff_t count_stride(int width, int window)
{
    return vx_row_pitch(width + window + 2 * RUN_LANES, sizeof(uint16_t));
}

static inline size_t count_bytes(const CambiSteps *steps, int width, int window)
{
    return sizeof(uint16_t) * count_stride(width, window) *
           (count_levels(steps) + 2 * steps->count);
}

static inline Counter counter_lay_out(const CambiPlan *plan, const CambiGeometry *geometry,
                                      Carver *carver)
{
    const CambiScale *largest = &geometry->scale[0];
    const int window = geometry->window;
    Counter counter = {.plan = plan, .window = window, .width = largest->width};
    counter.ramp = vx_carve(carver, sizeof(uint16_t) * (3 * RUN_LANES + window));
    counter.batch = vx_carve(carver, sizeof(uint16_t) * BATCH_STRIDE * (1 + plan->steps.count));
    counter.counts = vx_carve(carver, count_bytes(&plan->steps, largest->width, window));
    counter.runs = vx_carve(carver, sizeof(Run) * (window + 1) * largest->width);
    counter.values =
        vx_carve(carver, sizeof(float) * ((size_t)largest->width * largest->height + LANES16));
    return counter;
}

/* Each scale takes out all that it put in, so the counts are cleared only once. */
static inline void counter_start(Counter *counter)
{
    memset(counter->counts, 0, count_bytes(&counter->plan->steps, counter->width, counter->window));
    for (int i = -RUN_LANES; i < 2 * RUN_LANES + counter->window; i++)
        counter->ramp[RUN_LANES + i] = VX_CLAMP(i + 1, 0, counter->window);
}

static inline void counter_start_scale(Counter *counter, int width)
{
    counter->width = width;
    counter->stride = count_stride(width, counter->window);
    counter->value_count = 0;
    counter->nonzero = 0;
    counter->total = 0;
}

typedef struct Runs {
    Run *first;
    Run *end;
} Runs;

static inline Runs runs_of(const Counter *counter, int y)
{
    const int slot = y % (counter->window + 1);
    Run *first = counter->runs + (size_t)slot * counter->width;
    return (Runs){first, first + counter->run_count[slot]};
}

/* A bit for each of 64 levels: is it 0, or with `changes`, does it equal the one before? */
VX_INLINE uint64_t zero_bits(const uint16_t *levels, bool changes)
{
    uint64_t bits = 0;
    VX_UNROLL
    for (int i = 0; i < 64; i += LANES8) {
        vi16 low = v_load_i16(levels + i);
        vi16 high = v_load_i16(levels + i + LANES16);
        if (changes) {
            low ^= v_load_i16(levels + i - 1);
            high ^= v_load_i16(levels + i + LANES16 - 1);
        }
        bits |= v_bits_8(v_equal_8(v_narrow_u8(low, high), v_set_u8(0))) << i;
    }
    return bits;
}

/* `levels` is 0 from the width to the next multiple of 64. */
static inline void find_runs(Counter *counter, int y, const uint16_t *levels)
{
    const uint64_t group_starts = UINT64_MAX / ((1ULL << RUN_LANES) - 1);
    Run *const first = runs_of(counter, y).first;
    Run *run = first;
    for (int x = 0; x < counter->width; x += 64) {
        const uint64_t counted = ~zero_bits(levels + x, false);
        const uint64_t continued = counted & zero_bits(levels + x, true) & ~group_starts;
        uint64_t ends = counted & ~(continued >> 1);
        for (uint64_t starts = counted & ~continued; starts; starts &= starts - 1) {
            const int start = __builtin_ctzll(starts);
            *run++ = (Run){levels[x + start], x + start, __builtin_ctzll(ends) + 1 - start};
            ends &= ends - 1;
        }
    }
    counter->run_count[y % (counter->window + 1)] = (int)(run - first);
}

VX_INLINE void count_runs_spanning(const Counter *counter, Runs runs, bool add, int vectors)
{
    const ptrdiff_t stride = counter->stride;
    uint16_t *const level_0 = counter->counts + (counter->plan->steps.count - 1) * stride;
    const uint16_t *const ramp = counter->ramp + RUN_LANES;
    for (const Run *run = runs.first; run < runs.end; run++) {
        uint16_t *counts = level_0 + run->level * stride + (run->x & -RUN_LANES);
        const uint16_t *rise = ramp - run->x % RUN_LANES;
        const uint16_t *fall = rise - run->length;
        for (int i = 0; i < vectors * RUN_LANES; i += RUN_LANES) {
            const RunCounts change = *counts_at(rise + i) - *counts_at(fall + i);
            *counts_at(counts + i) += add ? change : -change;
        }
    }
}

/* Puts row y into the windows, or takes it out. */
VX_INLINE void count_runs(const Counter *counter, int y, bool add)
{
    const int vectors = 1 + VX_CEIL_DIV(counter->window - 1, RUN_LANES);
    if (vectors == 2)
        count_runs_spanning(counter, runs_of(counter, y), add, 2);
    else if (vectors == 3)
        count_runs_spanning(counter, runs_of(counter, y), add, 3);
    else
        count_runs_spanning(counter, runs_of(counter, y), add, vectors);
}

static __attribute__((noinline)) vf32 try_every_step(const CambiPlan *plan, const uint16_t *batch)
{
    const int steps = plan->steps.count;
    const vi32 same = v_load_u16_as_32(batch);
    vf32 largest = v_set_f32(0);
    for (int step = 1; step <= steps; step++) {
        const vi32 other = v_load_u16_as_32(batch + step * BATCH_STRIDE);
        /* The counts' product is exact as a float, so this rounds once. */
        const vf32 product =
            v_i32_to_f32(v_dot2((vi16)same, (vi16)other)) * (float)plan->steps.weight[step - 1];
        largest = v_max_f32(largest, product * (vf32)v_gather_32(plan->reciprocals, same + other));
    }
    return largest;
}

/* Gathers are slow, so this finds the best step by comparing fractions and rounds only its value.
 * Where two steps come so close that rounding might decide, all are tried. The first weight is 1.
 */
VX_INLINE vf32 banding_values(const CambiPlan *plan, const float *weights, const uint16_t *batch,
                              int steps)
{
    const vf32 same = v_i32_to_f32(v_load_u16_as_32(batch));
    vf32 numerator = v_i32_to_f32(v_load_u16_as_32(batch + BATCH_STRIDE));
    vf32 denominator = same + numerator;
    vf32 doubt = v_set_f32(0);
    for (int step = 2; step <= steps; step++) {
        const vf32 other = v_i32_to_f32(v_load_u16_as_32(batch + step * BATCH_STRIDE));
        const vf32 weighted = other * weights[step - 1];
        const vf32 best = numerator * (same + other);
        const vf32 lead = weighted * denominator - best;
        doubt = v_max_f32(doubt, best * 0x1p-20F - v_abs_f32(lead));
        const vm32 better = v_greater_f32(lead, v_set_f32(0));
        numerator = v_select_f32(better, weighted, numerator);
        denominator = v_select_f32(better, same + other, denominator);
    }
    if (VX_UNLIKELY(v_any_32(v_greater_f32(doubt, v_set_f32(0)))))
        return try_every_step(plan, batch);
    return same * numerator * (vf32)v_gather_32(plan->reciprocals, v_truncate_f32(denominator));
}

VX_INLINE void score_batch_of(Counter *counter, int steps)
{
    const CambiPlan *plan = counter->plan;
    uint16_t *const batch = counter->batch;
    const int batched = counter->batched;
    float weights[CAMBI_MAX_STEPS];
    for (int i = 0; i < steps; i++)
        weights[i] = (float)plan->steps.weight[i];
    for (int row = 0; row <= steps; row++)
        v_store_u16(batch + row * BATCH_STRIDE + batched, v_set_u16(0));

    float *values = counter->values + counter->value_count;
    vf64 total = v_set_f64(0); /* exact, for so few values */
    vu32 nonzero = v_set_u32(0);
    for (int i = 0; i < batched; i += LANES32) {
        const vf32 banding = banding_values(plan, weights, batch + i, steps);
        v_store_f32(values + i, banding);
        total += v_low_f32_to_f64(banding) + v_high_f32_to_f64(banding);
        nonzero += v_min_u32((vu32)banding, v_set_u32(1));
    }
    double sum = 0;
    for (int lane = 0; lane < LANES64; lane++)
        sum += total[lane];
    counter->total += (uint64_t)(sum * CAMBI_UNIT);
    counter->nonzero += v_sum_u32(nonzero);
    counter->value_count += batched;
    counter->batched = 0;
}

enum { USUAL_STEPS = 4 };

static void score_batch(Counter *counter)
{
    if (counter->plan->steps.count == USUAL_STEPS)
        score_batch_of(counter, USUAL_STEPS);
    else
        score_batch_of(counter, counter->plan->steps.count);
}

VX_INLINE void batch_runs_of(Counter *counter, Runs runs, int steps)
{
    const CambiPlan *plan = counter->plan;
    const ptrdiff_t stride = counter->stride;
    const uint16_t *const level_0 = counter->counts + (steps - 1) * stride + counter->window / 2;
    const int32_t *const admitted_0 = plan->admitted + (plan->steps.last_counted + 1) * steps;
    uint16_t *const batch = counter->batch;
    int batched = counter->batched;
    for (const Run *at = runs.first; at < runs.end; at++) {
        const Run run = *at;
        const uint16_t *counts = level_0 + run.level * stride + run.x;
        const int32_t *admitted = admitted_0 - run.level * steps;
        const uint16_t *above = counts;
        const uint16_t *below = counts;
        *counts_at(batch + batched) = *counts_at(counts);
        for (int step = 1; step <= steps; step++) {
            below += stride;
            above -= stride;
            const RunWords other = (RunWords)larger_counts(*counts_at(above), *counts_at(below));
            *counts_at(batch + step * BATCH_STRIDE + batched) =
                (RunCounts)(other & admitted[step - 1]);
        }
        batched += run.length;
        if (batched > BATCH) {
            counter->batched = batched;
            score_batch(counter);
            batched = 0;
        }
    }
    counter->batched = batched;
}

/* Scores row y, whose windows are complete. Its values may wait in the batch. */
static inline void score_runs(Counter *counter, int y)
{
    if (counter->plan->steps.count == USUAL_STEPS)
        batch_runs_of(counter, runs_of(counter, y), USUAL_STEPS);
    else
        batch_runs_of(counter, runs_of(counter, y), counter->plan->steps.count);
}

/* The same with an empty batch, which it leaves empty; the values also go to a heat map's row. */
static inline void score_and_draw_runs(Counter *counter, int y, float *heat)
{
    const float *values = counter->values + counter->value_count;
    score_runs(counter, y);
    score_batch(counter);
    const Runs runs = runs_of(counter, y);
    for (const Run *run = runs.first; run < runs.end; run++) {
        for (int i = 0; i < run->length; i++)
            heat[run->x + i] = *values++;
    }
}

static inline uint64_t counter_pool(Counter *counter, size_t pooled)
{
    score_batch(counter);
    if (counter->nonzero <= pooled)
        return counter->total;
    return vx_cambi_sum_largest(counter->values, counter->value_count, pooled);
}
