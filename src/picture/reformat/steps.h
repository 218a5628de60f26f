/* The stages of a reformatting on one row, which each instruction set has in its own form. No byte
 * outside a row's samples is read or written, and a result never lies where its source does. */
#pragma once

#include "base/cpu.h"
#include "picture/reformat/stages.h"

/* A row that the colours read or write, with the stage next to them. */
typedef struct RowPort {
    uint8_t *data;
    int depth;
    Rescale rescale;
    const float *second; /* not NULL: the row read is a sum of two rows of floats, by `weights` */
    float weights[2];

    /* What the plane's next row will touch, to be fetched meanwhile. Any address will do. */
    const uint8_t *coming;
    int coming_bytes;
} RowPort;

typedef void ColourRow(const ColourPath *path, const RowPort from[3], const RowPort to[3],
                       int width);
VX_DECLARE_FORMS(ColourRow, vx_reformat_colours);

typedef struct ReformatSteps {
    void (*rescale)(const Stage *stage, const uint8_t *from, uint8_t *to);
    void (*across)(const Stage *stage, const uint8_t *from, uint8_t *to);
    /* Makes row y. `from` has a row for each tap, and for integers the last one again. */
    void (*down)(const Stage *stage, const uint8_t *const *from, int y, uint8_t *to);
    ColourRow *colours;
} ReformatSteps;

VX_DECLARE_FORMS(const ReformatSteps, vx_reformat_steps);
