/*
 * A run of a filter's outputs, along a line of vectors. Each output adds its products in the taps'
 * order, so the taps cannot be folded. But they are symmetric, so one product serves two outputs.
 */
#pragma once

#include "metric/filter/tables.h"
#include "simd/pin.h"
#include "simd/simd.h"

/* The default filters, whose runs are unrolled. Others take ANY_TAPS. */
enum { ANY_TAPS = 0, MOST_UNROLLED_TAPS = 17 };

#define WITH_CONSTANT_TAPS(count, function, ...)                                                   \
    ((count) == 17  ? function(17, __VA_ARGS__)                                                    \
     : (count) == 9 ? function(9, __VA_ARGS__)                                                     \
     : (count) == 5 ? function(5, __VA_ARGS__)                                                     \
     : (count) == 3 ? function(3, __VA_ARGS__)                                                     \
                    : function(ANY_TAPS, __VA_ARGS__))

/* The first half of an unrolled filter's taps, each in every lane. */
typedef struct Filter {
    const Gaussian *gaussian;
    vf32 taps[MOST_UNROLLED_TAPS / 2 + 1];
} Filter;

VX_INLINE Filter filter_of(const Gaussian *gaussian)
{
    Filter filter = {.gaussian = gaussian};
    for (size_t k = 0; k < VX_COUNT(filter.taps); k++)
        filter.taps[k] = v_set_f32(gaussian->taps[k]);
    return filter;
}

typedef enum LineKind { LINE_IN_ORDER, LINE_DOWN, LINE_DOWN_PRODUCTS } LineKind;

typedef struct Line {
    LineKind kind;
    const vf32 *vectors;
    const float *const *rows;
    const float *const *factors; /* rows to multiply those by */
    ptrdiff_t x;
} Line;

VX_INLINE vf32 line_at(Line line, int i)
{
    if (line.kind == LINE_IN_ORDER)
        return line.vectors[i];
    const vf32 value = v_load_f32(line.rows[i] + line.x);
    return line.kind == LINE_DOWN ? value : value * v_load_f32(line.factors[i] + line.x);
}

enum { LONGEST_RUN = 32 };

/* Gives the line's value `at` to every output whose filter covers it. */
VX_INLINE void spread_value(int taps, const Filter *filter, Line line, int at, int step, int count,
                            vf32 *sums)
{
    const vf32 value = line_at(line, at);
    SETTLE(value);
    VX_UNROLL
    for (int k = 0; k <= taps / 2; k++) {
        const vf32 product = filter->taps[k] * value;
        VX_UNROLL
        for (int mirrored = 0; mirrored <= (k < taps / 2); mirrored++) {
            const int start = at - (mirrored ? taps - 1 - k : k), i = start / step;
            if (start < 0 || start % step || i >= count)
                continue;
            sums[i] = start == at ? product : sums[i] + product;
            SETTLE(sums[i]);
        }
    }
}

VX_INLINE void run_unrolled(int taps, const Filter *filter, Line line, int step, int count,
                            vf32 *out)
{
    vf32 sums[LONGEST_RUN] = {0};
    VX_UNROLL
    for (int at = 0; at < taps - 1; at++)
        spread_value(taps, filter, line, at, step, count, sums);
    VX_UNROLL
    for (int start = 0; start <= (count - 1) * step; start++) {
        spread_value(taps, filter, line, start + taps - 1, step, count, sums);
        if (start % step == 0)
            out[start / step] = sums[start / step];
    }
}

VX_INLINE void run_any(const Gaussian *filter, Line line, int step, int count, vf32 *out)
{
    enum { CHAINS = 8 };
    const int chains = VX_MIN(count, CHAINS);
    for (int first = 0; first < count; first += chains) {
        vf32 sums[CHAINS] = {0};
        for (int k = 0; k < filter->count; k++) {
            VX_UNROLL
            for (int i = 0; i < chains; i++)
                sums[i] += filter->taps[k] * line_at(line, (first + i) * step + k);
        }
        VX_UNROLL
        for (int i = 0; i < chains; i++)
            out[first + i] = sums[i];
    }
}

/* out[i] is the filter over the line from i * step on, for a count that is a power of two. `out`
 * may be the line's own vectors. */
VX_INLINE void filter_run(int taps, const Filter *filter, Line line, int step, int count, vf32 *out)
{
    if (taps == ANY_TAPS)
        run_any(filter->gaussian, line, step, count, out);
    else
        run_unrolled(taps, filter, line, step, count, out);
}
