/* One thread's share of a level of the wavelet: four outputs from ten columns of four rows. */
#pragma once

#include "metric/adm/adm_gpu.h"

enum { OUTPUTS = ADM_THREAD_COLUMNS, WINDOW = 2 * OUTPUTS + 2 };

/* What a level reads: a picture, or the approximation of level 0, or that of a later level. */
typedef enum LevelInput { FROM_BYTES, FROM_DEEP, FROM_FIRST, FROM_LATER } LevelInput;

typedef struct Details {
    int32_t band[ADM_BANDS][OUTPUTS];
} Details;

typedef struct Columns {
    int32_t low[WINDOW];
    int32_t high[WINDOW];
} Columns;

VX_INLINE bool is_picture(LevelInput source)
{
    return source == FROM_BYTES || source == FROM_DEEP;
}

/* filter_taps where the sums fit 32 bits. The low-pass sum loses `offset`. */
VX_INLINE void filter_short(const int32_t x[4], uint32_t offset, int shift, int32_t *low,
                            int32_t *high)
{
    const uint32_t a = (uint32_t)x[0], b = (uint32_t)x[1], c = (uint32_t)x[2], d = (uint32_t)x[3];
    const uint32_t half = 1U << shift >> 1;
    *low = (int32_t)(half - offset + TAP0 * a + TAP1 * b + TAP2 * c - -TAP3 * d) >> shift;
    *high = (int32_t)(half - -TAP3 * a - TAP2 * b + TAP1 * c - TAP0 * d) >> shift;
}

VX_INLINE int32_t byte_taps(int first, int second, uint32_t pairs, int pair, int32_t sum)
{
    const uint32_t taps = (uint32_t)(uint16_t)first | (uint32_t)(uint16_t)second << 16;
    return pair ? gpu_dot2_high_su(taps, pairs, sum) : gpu_dot2_low_su(taps, pairs, sum);
}

/* In a picture, the window begins at the second sample of `rows`. */
VX_INLINE void filter_byte_columns(const uint8_t *const rows[4], Columns *out)
{
    uint32_t words[4][3];
    GPU_UNROLL
    for (int k = 0; k < 4; k++) {
        const GpuWords2 first = gpu_load64(rows[k]);
        words[k][0] = first.word[0];
        words[k][1] = first.word[1];
        words[k][2] = gpu_load32(rows[k] + 8);
    }
    GPU_UNROLL
    for (int c = 0; c < WINDOW; c++) {
        const int word = (c + 1) / 4, pair = (c + 1) % 2;
        const uint32_t zip = (c + 1) & 2 ? 0x7362 : 0x5140;
        const uint32_t above = gpu_permute(words[0][word], words[1][word], zip);
        const uint32_t below = gpu_permute(words[2][word], words[3][word], zip);
        const int32_t low = byte_taps(TAP0, TAP1, above, pair, 128 - 128 * TAP_SUM);
        const int32_t high = byte_taps(TAP3, -TAP2, above, pair, 128);
        out->low[c] = byte_taps(TAP2, TAP3, below, pair, low) >> 8;
        out->high[c] = byte_taps(TAP1, -TAP0, below, pair, high) >> 8;
    }
}

VX_INLINE void load_window(const uint8_t *row, LevelInput source, int32_t values[WINDOW])
{
    uint32_t words[WINDOW];
    const int quads = source == FROM_LATER ? 2 : 1;
    GPU_UNROLL
    for (int i = 0; i < quads; i++) {
        const GpuWords4 quad = gpu_load128(row + 16 * i);
        GPU_UNROLL
        for (int k = 0; k < 4; k++)
            words[4 * i + k] = quad.word[k];
    }
    const GpuWords2 last = gpu_load64(row + 16 * quads);
    words[4 * quads] = last.word[0];
    words[4 * quads + 1] = last.word[1];
    GPU_UNROLL
    for (int c = 0; c < WINDOW; c++) {
        if (source == FROM_DEEP)
            values[c] = (uint16_t)(words[(c + 1) / 2] >> (c + 1) % 2 * 16);
        else if (source == FROM_FIRST)
            values[c] = (int16_t)(words[c / 2] >> c % 2 * 16);
        else
            values[c] = (int32_t)words[c];
    }
}

VX_INLINE void filter_columns(const uint8_t *const rows[4], LevelInput source, int depth,
                              Columns *out)
{
    if (source == FROM_BYTES) {
        filter_byte_columns(rows, out);
        return;
    }
    int32_t values[4][WINDOW];
    GPU_UNROLL
    for (int k = 0; k < 4; k++)
        load_window(rows[k], source, values[k]);
    GPU_UNROLL
    for (int c = 0; c < WINDOW; c++) {
        const int32_t column[4] = {values[0][c], values[1][c], values[2][c], values[3][c]};
        if (source == FROM_DEEP)
            filter_short(column, (uint32_t)TAP_SUM << (depth - 1), depth, &out->low[c],
                         &out->high[c]);
        else if (source == FROM_FIRST)
            filter_short(column, 0, 0, &out->low[c], &out->high[c]);
        else
            filter_taps(column, 16, &out->low[c], &out->high[c]);
    }
}

/* The window begins at column `first` of `width`. */
VX_INLINE void mirror_window(int32_t values[WINDOW], int first, int width)
{
    if (first < 0) /* by the placing of tiles, -7 */
        values[6] = values[8];
    GPU_UNROLL
    for (int c = 2; c < WINDOW; c++) {
        if (first + c == width)
            values[c] = values[c - 1];
        if (c > 2 && first + c == width + 1)
            values[c] = values[c - 3];
    }
}

VX_INLINE void store_approximation(const AdmLevelArguments *args, LevelInput source, int picture,
                                   int x, int y, const int32_t values[OUTPUTS])
{
    uint8_t *row = args->approximations + picture * args->plane_bytes + y * args->stride;
    const uint32_t a = (uint32_t)values[0], b = (uint32_t)values[1];
    const uint32_t c = (uint32_t)values[2], d = (uint32_t)values[3];
    if (is_picture(source)) {
        const GpuWords2 halves = {{gpu_permute(a, b, 0x5410), gpu_permute(c, d, 0x5410)}};
        gpu_store64(row + 2 * (x + ADM_PLANE_LEAD), halves);
    } else {
        const GpuWords4 words = {{a, b, c, d}};
        gpu_store128(row + 4 * (x + ADM_PLANE_LEAD), words);
    }
}

/* Outputs x to x + 3 of row y, of which at least one exists. Picture 0 is the reference. */
VX_INLINE void transform(const AdmLevelArguments *args, LevelInput source, int picture, int x,
                         int y, bool keep, Details *out)
{
    const int first = 2 * x - 1;
    const int offset = source == FROM_BYTES ? first - 1
                       : source == FROM_DEEP
                           ? 2 * (first - 1)
                           : (first + ADM_PLANE_LEAD) * (source == FROM_FIRST ? 2 : 4);
    const GpuPlane plane = args->source[picture > 0];
    const uint8_t *top = gpu_row(plane, VX_MAX(picture - 1, 0), 0) + offset;
    /* vx_mirror_unevenly, given that row 2y exists. */
    const int last = args->source_height - 1;
    const uint32_t stride = (uint32_t)plane.stride;
    const uint8_t *const rows[4] = {top + (size_t)(uint32_t)gpu_abs(2 * y - 1) * stride,
                                    top + (size_t)(uint32_t)(2 * y) * stride,
                                    top + (size_t)(uint32_t)VX_MIN(2 * y + 1, last) * stride,
                                    top + (size_t)(uint32_t)VX_MIN(2 * y + 2, 2 * (last - y) - 1) *
                                              stride};

    Columns columns;
    filter_columns(rows, source, args->depth, &columns);
    if (VX_UNLIKELY(first < 0 || first + WINDOW > args->source_width)) {
        mirror_window(columns.low, first, args->source_width);
        mirror_window(columns.high, first, args->source_width);
    }

    int32_t approximation[OUTPUTS];
    GPU_UNROLL
    for (int i = 0; i < OUTPUTS; i++) {
        int32_t *h = &out->band[BAND_H][i], *v = &out->band[BAND_V][i], *d = &out->band[BAND_D][i];
        if (is_picture(source)) {
            filter_short(columns.low + 2 * i, 0, 16, &approximation[i], v);
            filter_short(columns.high + 2 * i, 0, 16, h, d);
        } else {
            const int shift = source == FROM_LATER && args->level == 2 ? 16 : 15;
            filter_taps(columns.low + 2 * i, shift, &approximation[i], v);
            filter_taps(columns.high + 2 * i, shift, h, d);
        }
    }
    if (keep)
        store_approximation(args, source, picture, x, y, approximation);
}
