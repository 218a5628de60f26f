/* Taps across, arranged for byte shuffles. Where four neighbouring outputs read samples that lie
 * close together, a 128-bit block loads them as one window and picks each pair of taps from it. */
#pragma once

#include "picture/taps.h"

enum { WINDOW_BYTES = 16, WINDOW_OUTPUTS = 4, MOST_WINDOW_PAIRS = 4 };

/* The tables go vector by vector, in the order of a line (simd_down.h). */
typedef struct Windows {
    int pairs;       /* of taps; 0 if the samples do not fit windows */
    int32_t *at;     /* by block: the window's first byte in the row */
    uint8_t *picks;  /* by pair and block: a shuffle that gives 16-bit samples */
    int16_t *weight; /* by pair and block */
} Windows;

/* For vectors of `blocks` blocks; plain C has 0. Returns false if out of memory. */
bool vx_plan_windows(Windows *windows, const ScaleTaps *taps, int depth, int blocks, int turns,
                     Arena *arena);
