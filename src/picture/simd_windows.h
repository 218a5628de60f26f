/* The pass across where the taps fit windows (windows.h). A vector of outputs keeps its shuffles
 * and weights in registers while it goes down the band. */
#pragma once

#include "picture/simd_lines.h"
#include "simd/blocks.h"

typedef struct HeldWindows {
    ptrdiff_t at[BLOCKS];
    vu8 picks[MOST_WINDOW_PAIRS];
    vi16 weight[MOST_WINDOW_PAIRS];
    int pairs;
    int depth;
    bool deep;
} HeldWindows;

VX_INLINE void hold_windows(HeldWindows *held, const Windows *windows, ptrdiff_t vector)
{
    VX_UNROLL
    for (int i = 0; i < BLOCKS; i++)
        held->at[i] = windows->at[vector * BLOCKS + i];
    VX_UNROLL
    for (int j = 0; j < held->pairs; j++) {
        held->picks[j] = v_load_u8(windows->picks + (vector * held->pairs + j) * V_BYTES);
        held->weight[j] = v_load_i16(windows->weight + (vector * held->pairs + j) * LANES16);
    }
}

VX_INLINE vi32 sum_windows(const HeldWindows *held, const uint8_t *row)
{
    vu8 window = v_load_blocks(row, held->at);
    if (held->deep)
        window = (vu8)v_min_u16((vu16)window, v_set_u16((uint16_t)highest_sample(held->depth)));
    vi32 sum = {0};
    VX_UNROLL
    for (int j = 0; j < held->pairs; j++) {
        const vi16 samples = (vi16)v_shuffle_bytes(window, held->picks[j]);
        sum = v_dot2_add(sum, samples, held->weight[j]);
    }
    return v_shift_right_i32(sum, v_set_i32(across_shift(held->depth)));
}

VX_INLINE void filter_windows(const Scaler *scaler, const Band *from, uint8_t *to, ptrdiff_t stride,
                              HeldWindows held)
{
    const Windows windows = scaler->windows;
    const Band band = *from;
    const int vectors = VX_ROUND_UP(scaler->across.outputs, scaler->turns * LANES32) / LANES32;
    Lookahead ahead = lookahead_of(from, vectors);
    for (ptrdiff_t vector = 0; vector < vectors; vector++) {
        look_ahead(&ahead, true);
        hold_windows(&held, &windows, vector);
        const uint8_t *row = band.samples.data;
        uint8_t *line = to + vector * V_BYTES;
        VX_UNROLL
        for (int y = 0; y < BAND_ROWS / 2; y++) {
            const vi32 upper = sum_windows(&held, row);
            row += band.samples.stride;
            v_store_u8(line, join_rows(upper, sum_windows(&held, row)));
            row += band.samples.stride;
            line += stride;
        }
    }
}

VX_INLINE void windows_by_depth(const Scaler *scaler, const Band *from, uint8_t *to,
                                ptrdiff_t stride, int pairs)
{
    if (from->depth == 8)
        filter_windows(scaler, from, to, stride, (HeldWindows){.pairs = pairs, .depth = 8});
    else
        filter_windows(scaler, from, to, stride,
                       (HeldWindows){.pairs = pairs, .depth = from->depth, .deep = true});
}

/* A short band is copied to where a whole one can be read. */
static Band whole_band(const Band *band, uint8_t *scratch)
{
    if (band->height == BAND_ROWS)
        return *band;
    const ptrdiff_t row_bytes = (ptrdiff_t)band->width << (band->depth > 8);
    for (int y = 0; y < band->height; y++)
        memcpy(scratch + y * row_bytes, vx_row(band->samples, y), (size_t)row_bytes);
    return (Band){{scratch, row_bytes}, band->width, BAND_ROWS, band->depth};
}

static void across_windows(const Scaler *scaler, const Band *from, uint8_t *to, ptrdiff_t stride,
                           void *scratch)
{
    const Band band = whole_band(from, scratch);
    if (scaler->windows.pairs == 1)
        windows_by_depth(scaler, &band, to, stride, 1);
    else if (scaler->windows.pairs == 2)
        windows_by_depth(scaler, &band, to, stride, 2);
    else if (scaler->windows.pairs == 3)
        windows_by_depth(scaler, &band, to, stride, 3);
    else
        windows_by_depth(scaler, &band, to, stride, 4);
}
