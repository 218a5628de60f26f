/* Linear light on the CPU, in every form: each step runs over a short span of a row. */
#include <string.h>

#include "base/memory.h"
#include "picture/lane_rows.h"
#include "picture/lighting.h"
#include "picture/recolour_formula.h"

/* Column 2k + 1 reads chroma from k - 1 to k + 2. */
enum { SPAN = 512, CHROMA_MARGIN = 3 };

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
        const int row = how->shift_y ? line_index((y + 1) / 2 - 2 + tap, how->chroma_height) : y;
        rows.row[tap] = vx_row(plane, row);
        rows.weight[tap] = (float)chroma_weight_down(y, tap) * (1.0F / 128);
    }
    if (!how->shift_y)
        rows.weight[0] = 1;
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
    float line[SPAN / 2 + CHROMA_MARGIN + LANES];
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
                      float (*samples)[SPAN])
{
    for (int p = 0; p < 3; p++) {
        real_store(samples[p] + VX_ROUND_UP(count, LANES) - LANES, real(0));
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

VX_INLINE Triple triple_at(float (*from)[SPAN], ptrdiff_t i)
{
    return (Triple){{real_load(from[0] + i), real_load(from[1] + i), real_load(from[2] + i)}};
}

VX_INLINE void store_triple(float *const *to, ptrdiff_t i, Triple x)
{
    VX_UNROLL
    for (int c = 0; c < 3; c++)
        real_store(to[c] + i, x.c[c]);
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

void LANE_FORM(vx_lighting_row)(const Lighting *restrict how, const Picture *picture, int x, int y,
                                int count, float *const to[3])
{
    _Alignas(VX_ALIGNMENT) float samples[3][SPAN];
    float *const own[3] = {samples[0], samples[1], samples[2]};
    for (int done = 0; done < count; done += SPAN) {
        const int span = VX_MIN(SPAN, count - done);
        float *const rows[3] = {to[0] + done, to[1] + done, to[2] + done};
        load_span(how, picture, x + done, y, span, samples);
        for (ptrdiff_t i = 0; i < span; i += LANES)
            store_triple(own, i, lighting_signal(how, triple_at(samples, i)));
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
            store_triple(own, i, hlg_gamma(triple_at(samples, i), 0.2F, 10));
        for (ptrdiff_t i = 0; i < span; i += LANES)
            store_triple(rows, i, lighting_mixed(how, triple_at(samples, i)));
    }
}
