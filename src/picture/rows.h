/* The steps on a few rows, which each instruction set has in its own form. */
#pragma once

#include "base/cpu.h"
#include "picture/formula.h"
#include "picture/windows.h"

/* A band is as many rows as the widest vector has 32-bit lanes. */
enum { BAND_ROWS = 16 };

typedef struct Scaler {
    ScaleTaps across;
    ScaleTaps down;
    int turns;       /* how many vectors of a line make one of the result: 4 for bytes, else 2 */
    Windows windows; /* of `across` */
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
    ptrdiff_t stride; /* to the next row */
    int width;
    int depth; /* before the shift */
    int shift;
} OutputRow;

/* Between the scaler's passes, a line holds two rows, in an order that is each form's own. Its
 * columns from a multiple of LINE_COLUMNS on are a line too. */
enum { LINE_COLUMNS = 64 };

static inline size_t vx_line_bytes(int columns, int depth)
{
    return (size_t)VX_ROUND_UP(columns, LINE_COLUMNS) * (depth == 16 ? 8 : 4);
}

/* Each `to` with a stride is aligned, and has room for a whole band. */
typedef struct RowSteps {
    /* `from` has the size of `to`, and steps by `step` bytes along its rows. */
    void (*turn)(const Band *from, ptrdiff_t step, uint8_t *to, ptrdiff_t stride);
    void (*mix)(const ColourMix *mix, const Band from[3], uint8_t *to, ptrdiff_t stride);
    /* Makes lines. `scratch` has vx_across_scratch_size bytes. */
    void (*across)(const Scaler *scaler, const Band *from, uint8_t *to, ptrdiff_t stride,
                   void *scratch);
    /* Reads `count` rows, from `offset` bytes into their lines. */
    void (*down)(const int16_t *weight, int count, const uint8_t *const *lines, ptrdiff_t offset,
                 const OutputRow *to);
    /* The same for a row above 8 bits and the next, which read the same lines. It may be NULL, and
     * returns false if it has no faster way for them. */
    bool (*down_twins)(const int16_t *weight, int count, const uint8_t *const *lines,
                       ptrdiff_t offset, const OutputRow *to);
    void (*copy)(const uint8_t *from, OutputRow to);
    int blocks; /* of 128 bits, in a vector */
} RowSteps;

VX_DECLARE_FORMS(const RowSteps, vx_row_steps);

static inline size_t vx_across_scratch_size(const ScaleTaps *taps)
{
    return (size_t)(taps->inputs + taps->count + 64) * BAND_ROWS * sizeof(int16_t);
}
