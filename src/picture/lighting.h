/* From a picture's samples to linear light, for the metrics that read it. */
#pragma once

#include "base/cpu.h"
#include "picture/description.h"
#include "picture/lighting_formula.h"

/* The range of a plane whose samples were shifted up from `own_depth` to `depth`. */
SampleRange vx_sample_range(const Colours *colours, int plane, int own_depth, int depth);

/* What becomes of light in `primaries`, where SDR's white is 1: matrix * light + bias. */
typedef struct LightMix {
    unsigned primaries;
    const double (*matrix)[3]; /* or NULL */
    const double *bias;
} LightMix;

/* All four colours are known and supported. */
Lighting vx_lighting(const Colours *colours, const Format *format, int own_depth, LightMix mix);

enum {
    LIGHT_ROW_STEP = 16,
    LIGHT_PHASES = 4,
    LIGHT_SPAN = 640, /* pixels that go through each step together */
};

/* `count` pixels of row y from the even column x on. The three rows may be written up to the next
 * multiple of LIGHT_ROW_STEP, with finite values. */
typedef void LightRow(const Lighting *how, const Picture *picture, int x, int y, int count,
                      float *const to[3]);
VX_DECLARE_FORMS(LightRow, vx_lighting_row);

/* The same in whole groups of LIGHT_PHASES vectors, whose first has pixels 0, 4, 8, ..., the second
 * 1, 5, 9, ... and so on. Each form is for callers of its own vector length. */
VX_DECLARE_FORMS(LightRow, vx_lighting_phases);
