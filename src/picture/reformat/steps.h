/* The stages of a reformatting on one row, which each instruction set has in its own form. No byte
 * outside a row's samples is read or written, and a result never lies where its source does. */
#pragma once

#include "base/cpu.h"
#include "picture/reformat/stages.h"

typedef struct ReformatSteps {
    void (*rescale)(const Stage *stage, const uint8_t *from, uint8_t *to);
    void (*across)(const Stage *stage, const uint8_t *from, uint8_t *to);
    /* Makes row y. `from` has a row for each tap, and for integers the last one again. */
    void (*down)(const Stage *stage, const uint8_t *const *from, int y, uint8_t *to);
    void (*colours)(const ColourPath *path, const float *const from[3], float *const to[3],
                    int width);
} ReformatSteps;

VX_DECLARE_FORMS(const ReformatSteps, vx_reformat_steps);
