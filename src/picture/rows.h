/* The steps on a few rows, which each instruction set has in its own form. */
#pragma once

#include "base/cpu.h"
#include "picture/formula.h"
#include "picture/taps.h"

/* A band is as many rows as the widest vector has 32-bit lanes. */
enum { BAND_ROWS = 16 };

typedef struct Scaler {
    Taps across;
    Taps down;
} Scaler;

/* Up to BAND_ROWS rows. */
typedef struct Band {
    Plane samples;
    int width;
    int height;
    int depth;
} Band;

/* A row of the result. It starts at a multiple of 16 bytes, and may be written up to the next. */
typedef struct OutputRow {
    uint8_t *data;
    int width;
    int depth; /* before the shift */
    int shift;
} OutputRow;

/* All `to` and `scratch` here are aligned, and have room for BAND_ROWS whole rows of a padded
 * width. */
typedef struct RowSteps {
    /* `from` has the size of `to`, and steps by `step` bytes along its rows. */
    void (*turn)(const Band *from, ptrdiff_t step, uint8_t *to, ptrdiff_t stride);
    void (*mix)(const ColourMix *mix, const Band from[3], uint8_t *to, ptrdiff_t stride);
    /* Makes int16_t, or at 16 bits int32_t. `scratch` has vx_across_scratch_size bytes. */
    void (*across)(const Taps *taps, const Band *from, uint8_t *to, ptrdiff_t stride,
                   void *scratch);
    void (*down)(const int16_t *weight, const uint8_t *const *rows, int count, OutputRow to);
    void (*copy)(const uint8_t *from, OutputRow to);
} RowSteps;

VX_DECLARE_FORMS(const RowSteps, vx_row_steps);

static inline size_t vx_across_scratch_size(const Taps *taps)
{
    return (size_t)(taps->inputs + taps->count + 64) * BAND_ROWS * sizeof(int16_t);
}
