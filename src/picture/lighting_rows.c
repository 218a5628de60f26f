/* Linear light on the CPU, in every form: each step runs over a short span of a row. */
#include <string.h>

#include "base/memory.h"
#include "picture/lighting_bytes.h"

/* The four chroma rows around a luma row, and their weights. Each sum of them is exact. */
typedef struct ChromaRows {
    const uint8_t *row[4];
    float weight[4];
    float start;
} ChromaRows;

static ChromaRows chroma_rows(const Lighting *how, Plane plane, int y)
{
    ChromaRows rows = {.start = (float)-how->chroma_zero};
    for (int tap = 0; tap < 4; tap++) {
        rows.row[tap] = chroma_tap_row(how, plane, y, tap);
        rows.weight[tap] = (float)chroma_row_weight(how, y, tap) * (1.0F / 128);
    }
    return rows;
}

VX_INLINE float chroma_column_sum(const ChromaRows *rows, int taps, int column, bool deep)
{
    float sum = rows->start;
    for (int tap = 0; tap < taps; tap++)
        sum += (float)vx_sample(rows->row[tap], column, deep) * rows->weight[tap];
    return sum;
}

/* Columns `first` to `first` + `count` - 1, of which the outer ones may lie outside the plane. */
VX_INLINE void chroma_line(const ChromaRows *rows, int taps, bool deep, int width, int first,
                           int count, float *restrict to)
{
    const int start = first < 0;
    const int inside = VX_MIN(count, width - first);
    const int end = inside - start >= LANES ? inside : start;
    for (ptrdiff_t next = start; next < end; next += LANES) {
        const ptrdiff_t i = VX_MIN(next, end - LANES);
        Real sum = real(rows->start);
        VX_UNROLL
        for (int tap = 0; tap < taps; tap++)
            sum = real_scale_add(real_load_samples(rows->row[tap], first + i, deep),
                                 rows->weight[tap], sum);
        real_store(to + i, sum);
    }
    if (start)
        to[0] = chroma_column_sum(rows, taps, 0, deep);
    for (int i = end; i < count; i++)
        to[i] = chroma_column_sum(rows, taps, line_index(first + i, width), deep);
}

static void load_halved_chroma(const Lighting *how, Plane plane, int x, int y, int count, float *to)
{
    const ChromaRows rows = chroma_rows(how, plane, y);
    const int pairs = VX_CEIL_DIV(count, 2);
    const int first = x / 2 - 1;
    const int columns = pairs + CHROMA_MARGIN;
    float line[LIGHT_SPAN / 2 + CHROMA_MARGIN + LANES];
    real_store(line + columns, real(0));
    if (!how->shift_y)
        chroma_line(&rows, 1, how->deep, how->chroma_width, first, columns, line);
    else if (how->deep)
        chroma_line(&rows, 4, true, how->chroma_width, first, columns, line);
    else
        chroma_line(&rows, 4, false, how->chroma_width, first, columns, line);
    for (ptrdiff_t i = 0; i < pairs; i += LANES) {
        const Real even = real_load(line + i + 1);
        real_store_woven(to + 2 * i, even,
                         chroma_across(real_load(line + i), even, real_load(line + i + 2),
                                       real_load(line + i + 3)));
    }
}

static void load_span(const Lighting *how, const Picture *picture, int x, int y, int count,
                      float (*samples)[LIGHT_SPAN])
{
    for (int p = 0; p < 3; p++) {
        memset(samples[p] + VX_ROUND_UP(count, LIGHT_GROUP) - LIGHT_GROUP, 0,
               LIGHT_GROUP * sizeof(float));
        if (p && !how->chroma_width)
            memset(samples[p], 0, (size_t)count * sizeof(float));
        else if (p && how->shift_x)
            load_halved_chroma(how, picture->plane[p], x, y, count, samples[p]);
        else
            convert_samples(samples[p], vx_row(picture->plane[p], y), x, count, how->deep,
                            p ? (float)how->chroma_zero : 0, 1);
    }
}

/* The samples that the span below will be the first to read. Waiting for them would take as long as
 * the curves, so they are fetched while those are computed. */
typedef struct NextPlane {
    const uint8_t *samples;
    int shift; /* from half the column to bytes */
} NextPlane;

static NextPlane next_plane(const Lighting *how, const Picture *picture, int p, int x, int y)
{
    const bool chroma = p && how->chroma_width;
    const int row = chroma && how->shift_y ? VX_MIN(y / 2 + 3, how->chroma_height - 1)
                                           : VX_MIN(y + 1, how->height - 1);
    const int shift = how->deep + !(chroma && how->shift_x);
    return (NextPlane){vx_row(picture->plane[chroma ? p : 0], row) + (x / 2 << shift), shift};
}

/* A loop for each curve and component: its constants stay in registers, and its steps overlap. */
VX_INLINE void apply_curve(const Lighting *restrict how, CurveKind curve, float *values, int count,
                           NextPlane next)
{
    for (ptrdiff_t i = 0; i < count; i += LANES) {
        if (LANES > 1)
            __builtin_prefetch(next.samples + (i / 2 << next.shift), 0, 2);
        const Real v = real_load(values + i);
        real_store(values + i, curve == CURVE_PQ ? pq_base(how, v) : lighting_curve(how, curve, v));
    }
    for (ptrdiff_t i = 0; curve == CURVE_PQ && i < count; i += LANES)
        real_store(values + i, pq_power(how, real_load(values + i)));
}

VX_INLINE void split_phases(float *group)
{
    Real evens[2], odds[2];
    VX_UNROLL
    for (ptrdiff_t i = 0; i < 2; i++) {
        const Real a = real_load(group + 2 * i * LANES), b = real_load(group + (2 * i + 1) * LANES);
        evens[i] = real_evens(a, b);
        odds[i] = real_odds(a, b);
    }
    const Real phases[LIGHT_PHASES] = {real_evens(evens[0], evens[1]), real_evens(odds[0], odds[1]),
                                       real_odds(evens[0], evens[1]), real_odds(odds[0], odds[1])};
    VX_UNROLL
    for (ptrdiff_t i = 0; i < LIGHT_PHASES; i++)
        real_store(group + i * LANES, phases[i]);
}

static void load_signal(const Lighting *restrict how, const Picture *picture, int x, int y,
                        int count, bool in_phases, float (*samples)[LIGHT_SPAN])
{
#if LANES_ARE_VECTORS
    if (!how->deep && !how->rgb && how->chroma_width && how->shift_x) {
        if (in_phases)
            signal_of_bytes(how, picture, x, y, count, true, samples);
        else
            signal_of_bytes(how, picture, x, y, count, false, samples);
        return;
    }
#endif
    float *const own[3] = {samples[0], samples[1], samples[2]};
    load_span(how, picture, x, y, count, samples);
    for (ptrdiff_t i = 0; i < count; i += LANES)
        store_triple(own, i, lighting_signal(how, TRIPLE_AT(samples, i)));
    for (ptrdiff_t i = 0; LANES > 1 && in_phases && i < count; i += LIGHT_GROUP) {
        VX_UNROLL
        for (int c = 0; c < 3; c++)
            split_phases(samples[c] + i);
    }
}

static void light_row(const Lighting *restrict how, const Picture *picture, int x, int y, int count,
                      bool in_phases, float *const to[3])
{
    _Alignas(VX_ALIGNMENT) float samples[3][LIGHT_SPAN];
    float *const own[3] = {samples[0], samples[1], samples[2]};
    for (int done = 0; done < count; done += LIGHT_SPAN) {
        const int pixels = VX_MIN(LIGHT_SPAN, count - done);
        const int span = in_phases ? VX_ROUND_UP(pixels, LIGHT_GROUP) : pixels;
        float *const rows[3] = {to[0] + done, to[1] + done, to[2] + done};
        load_signal(how, picture, x + done, y, pixels, in_phases, samples);
        for (int c = 0; c < 3; c++) {
            const NextPlane next = next_plane(how, picture, c, x + done, y);
            if (how->curve == CURVE_POWER)
                apply_curve(how, CURVE_POWER, samples[c], span, next);
            else if (how->curve == CURVE_SRGB)
                apply_curve(how, CURVE_SRGB, samples[c], span, next);
            else if (how->curve == CURVE_PQ)
                apply_curve(how, CURVE_PQ, samples[c], span, next);
            else
                apply_curve(how, how->curve, samples[c], span, next);
        }
        for (ptrdiff_t i = 0; how->curve == CURVE_HLG && i < span; i += LANES)
            store_triple(own, i, hlg_gamma(TRIPLE_AT(samples, i), 0.2F, 10));
        for (ptrdiff_t i = 0; i < span; i += LANES)
            store_triple(rows, i, lighting_mixed(how, TRIPLE_AT(samples, i)));
    }
}

void LANE_FORM(vx_lighting_row)(const Lighting *how, const Picture *picture, int x, int y,
                                int count, float *const to[3])
{
    light_row(how, picture, x, y, count, false, to);
}

void LANE_FORM(vx_lighting_phases)(const Lighting *how, const Picture *picture, int x, int y,
                                   int count, float *const to[3])
{
    light_row(how, picture, x, y, count, true, to);
}
