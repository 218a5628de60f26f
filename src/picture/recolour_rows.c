/* Recolouring on the CPU, in every form: each step runs over a short span of a row. */
#include <string.h>

#include "picture/lane_rows.h"
#include "picture/recolour.h"
#include "picture/recolour_formula.h"

/* A store takes up to four vectors, so spans are worked on in whole blocks. */
enum { SPAN = 256, BLOCK = 4 * LANES, CHROMA_MARGIN = 3 };

typedef struct RowPiece {
    const Recolouring *how;
    const ShownPicture *from;
    int x;
    int y;
    int count;
} RowPiece;

/* Samples x to x + count - 1 of a row, which all exist. */
VX_INLINE void load_run(const RowPiece *span, int plane, int x, int y, int count, float *to)
{
    const ShownPlane *own = &span->from->plane[plane];
    const uint8_t *row = own->data + y * own->stride;
    const Real highest = real(span->how->highest);
    const float zero = span->how->zero[plane];
    const bool deep = span->from->depth > 8;
    const int whole = own->step == 1 + deep ? count & -LANES : 0;
    for (ptrdiff_t i = 0; !deep && i < whole; i += LANES)
        real_store(to + i, real_load_samples(row, x + i, false) - zero);
    for (ptrdiff_t i = 0; deep && i < whole; i += LANES)
        real_store(to + i, real_min(real_load_samples(row, x + i, true), highest) - zero);
    for (int i = whole; i < count; i++)
        to[i] = centred_sample(span->how, span->from, plane, x + i, y);
}

/* Lanes past the end get zeros, up to a whole block. */
static void load_line(const RowPiece *span, int plane, int x, int y, int count, float *to)
{
    const int exist = span->from->plane[plane].data ? count : 0;
    if (exist)
        load_run(span, plane, x, y, exist, to);
    memset(to + exist, 0, (size_t)(VX_ROUND_UP(count, BLOCK) - exist) * sizeof *to);
}

/* Columns `first` to `first` + `count` - 1 of halved chroma, some of which may lie outside it. */
static void load_halved(const RowPiece *span, int plane, int first, int y, int count, float *to)
{
    const ShownPicture *from = span->from;
    const int length =
        from->shift_x == 1 ? VX_MIN(from->plane[0].width / 2, from->plane[1].width) : 0;
    const int start = first < 0;
    const int end = VX_CLAMP(length - first, start, count);
    if (start)
        to[0] = centred_sample(span->how, from, plane, chroma_column(from, first), y);
    load_run(span, plane, first + start, y, end - start, to + start);
    for (int i = end; i < count; i++)
        to[i] = centred_sample(span->how, from, plane, chroma_column(from, first + i), y);
}

/* The span's chroma at the luma's row: its own columns, or the halved ones that it reads. */
static void load_chroma_row(const RowPiece *span, int plane, int y, int count, float *to)
{
    if (span->from->shift_x)
        load_halved(span, plane, span->x / 2 - 1, y, count, to);
    else
        load_line(span, plane, span->x, y, span->count, to);
}

static void load_chroma_at_luma(const RowPiece *span, int plane, float *to)
{
    const ShownPicture *from = span->from;
    const int whole = VX_ROUND_UP(span->count, BLOCK);
    const int count = from->shift_x ? VX_ROUND_UP(whole / 2 + CHROMA_MARGIN, LANES) : whole;
    _Alignas(VX_ALIGNMENT) float rows[4][SPAN];
    float *line = from->shift_x ? rows[0] : to;
    if (from->shift_y) {
        for (int tap = 0; tap < 4; tap++)
            load_chroma_row(span, plane, chroma_row(from, span->y, tap), count, rows[tap]);
        for (ptrdiff_t i = 0; i < count; i += LANES)
            real_store(line + i,
                       chroma_down(span->y, real_load(rows[0] + i), real_load(rows[1] + i),
                                   real_load(rows[2] + i), real_load(rows[3] + i)));
    } else {
        load_chroma_row(span, plane, span->y, count, line);
    }
    for (ptrdiff_t i = 0; from->shift_x && i < whole / 2; i += LANES) {
        const Real even = real_load(line + i + 1);
        real_store_woven(to + 2 * i, even,
                         chroma_across(real_load(line + i), even, real_load(line + i + 2),
                                       real_load(line + i + 3)));
    }
}

static void load_luma_at_chroma(const RowPiece *span, float *to)
{
    const ShownPicture *from = span->from;
    const int shift = from->shift_x;
    const int side = shift > 0;
    const int first = (span->x << shift) - side;
    const int count = ((span->count - 1) << shift) + 1 + 2 * side;
    const int width = from->plane[0].width;
    const int start = first < 0;
    const int end = VX_MIN(width - first, count);
    float rows[2][4 * SPAN];
    for (int lower = 0; lower < 2; lower++) {
        float *row = rows[lower];
        load_run(span, 0, first + start, luma_row(from, span->y, lower), end - start, row + start);
        // NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): a run is never empty
        row[0] = row[start];
        row[count - 1] = row[end - 1];
    }
    for (int i = 0; i < VX_ROUND_UP(span->count, BLOCK); i++) {
        const float *upper = rows[0] + (VX_MIN(i, span->count - 1) << shift);
        const float *lower = rows[1] + (upper - rows[0]);
        to[i] = luma_at_chroma(upper[0] + lower[0], upper[side] + lower[side],
                               upper[2 * side] + lower[2 * side]);
    }
}

/* All three planes at the places of one of them. */
static void load_planes(const RowPiece *span, int places, float (*samples)[SPAN])
{
    const bool subsampled = span->from->shift_x || span->from->shift_y;
    for (int plane = 0; plane < 3; plane++) {
        if (!subsampled || !plane == !places)
            load_line(span, plane, span->x, span->y, span->count, samples[plane]);
        else if (plane)
            load_chroma_at_luma(span, plane, samples[plane]);
        else
            load_luma_at_chroma(span, samples[plane]);
    }
}

VX_INLINE void run_curve(Curve curve, bool to_light, float (*values)[SPAN], int count)
{
    for (int c = 0; c < 3; c++) {
        for (ptrdiff_t i = 0; i < count; i += LANES) {
            const Real x = real_load(values[c] + i);
            real_store(values[c] + i,
                       to_light ? component_light(curve, x) : component_signal(curve, x));
        }
    }
}

/* The slow curves get loops of their own, whose constants stay in registers. */
VX_INLINE void apply_curve(Curve curve, bool to_light, float (*values)[SPAN], int count)
{
    if (curve.kind == CURVE_POWER)
        run_curve((Curve){CURVE_POWER, curve.exponent}, to_light, values, count);
    else if (curve.kind == CURVE_PQ)
        run_curve((Curve){.kind = CURVE_PQ}, to_light, values, count);
    else
        run_curve(curve, to_light, values, count);
}

/* Each step has a loop, since as one chain they are too long to overlap. */
static void light_of_span(const Recolouring *restrict how, float (*values)[SPAN], int count)
{
    float *const rows[3] = {values[0], values[1], values[2]};
    for (ptrdiff_t i = 0; i < count; i += LANES)
        store_triple(rows, i, transformed(how->to_signal, TRIPLE_AT(values, i)));
    apply_curve(how->to_light, true, values, count);
    for (ptrdiff_t i = 0; i < count; i += LANES)
        store_triple(rows, i, displayed(how->to_light, TRIPLE_AT(values, i)));
}

static void new_signal_of_span(const Recolouring *restrict how, float (*values)[SPAN], int count)
{
    float *const rows[3] = {values[0], values[1], values[2]};
    for (ptrdiff_t i = 0; i < count; i += LANES)
        store_triple(rows, i,
                     undisplayed(how->from_light, transformed(how->gamut, TRIPLE_AT(values, i))));
    apply_curve(how->from_light, false, values, count);
}

VX_INLINE void store_span(const Recolouring *restrict how, int plane, float (*values)[SPAN],
                          int count, bool mixes, bool deep, uint8_t *restrict to)
{
    const int vectors = deep ? 2 : 4;
    for (ptrdiff_t i = 0; i < count; i += vectors * LANES) {
        Whole samples[4];
        VX_UNROLL
        for (ptrdiff_t k = 0; k < vectors; k++) {
            const ptrdiff_t at = i + k * LANES;
            samples[k] =
                rounded_sample(how, mixes ? new_mixture(how, plane, TRIPLE_AT(values, at))
                                          : new_range(how, plane, real_load(values[0] + at)));
        }
        store_samples(to + (i << deep), samples, deep);
    }
}

static void recolour_row(const Recolouring *how, const ShownPicture *from, int plane, int y,
                         uint8_t *to)
{
    const int width = from->plane[plane].width;
    const bool deep = from->depth > 8;
    _Alignas(VX_ALIGNMENT) float values[3][SPAN];
    for (int x = 0; x < width; x += SPAN, to += SPAN << deep) {
        const RowPiece span = {how, from, x, y, VX_MIN(SPAN, width - x)};
        if (how->reach == REACH_RANGE) {
            load_line(&span, plane, x, y, span.count, values[0]);
            if (deep)
                store_span(how, plane, values, span.count, false, true, to);
            else
                store_span(how, plane, values, span.count, false, false, to);
            continue;
        }
        load_planes(&span, plane, values);
        if (how->reach == REACH_LIGHT) {
            light_of_span(how, values, span.count);
            new_signal_of_span(how, values, span.count);
        }
        if (deep)
            store_span(how, plane, values, span.count, true, true, to);
        else
            store_span(how, plane, values, span.count, true, false, to);
    }
}

static void squeeze_lines(Squeeze squeeze, uint8_t *lines, ptrdiff_t bytes)
{
#if LANES_ARE_VECTORS
    const vi16 low = v_set_pair(squeeze.gain, 0);
    const vi16 high = v_set_pair(0, squeeze.gain);
    const vi32 offset = v_set_i32(squeeze.offset);
    for (ptrdiff_t at = 0; at < bytes; at += V_BYTES) {
        const vi16 midway = v_load_i16(lines + at);
        v_store_i16(lines + at, v_blend_odd_16((vi16)(v_dot2_add(offset, midway, low) >> 14),
                                               (vi16)(v_dot2_add(offset, midway, high) << 2)));
    }
#else
    for (int16_t *midway = (int16_t *)lines; midway < (int16_t *)(lines + bytes); midway++)
        *midway = (int16_t)squeezed(squeeze, *midway);
#endif
}

const RecolourSteps LANE_FORM(vx_recolour_steps) = {recolour_row, squeeze_lines};
