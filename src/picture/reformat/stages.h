/* The stages of a reformatting, as plain numbers that a kernel can take. */
#pragma once

#include "picture/recolouring.h"

/* Samples are integers of 8 to 16 bits, or float32. */
enum { FLOAT_DEPTH = 32 };

/* To another number format: x * scale + offset, which for integers is rounded and clamped. */
typedef struct Rescale {
    float scale;
    float offset;
} Rescale;

/* An integer output's weights add up to 2 to the power of this. */
enum { FILTER_BITS = 14 };

/* How the inner outputs of a filter follow each other. */
typedef enum Gait { GAIT_ANY, GAIT_SAME, GAIT_HALVING, GAIT_DOUBLING } Gait;

/* One axis. Word k of output i is at k * outputs + i: a float's bits, or two int16 weights. */
typedef struct Filter {
    const int32_t *first; /* each output's first input; it never falls */
    const uint32_t *weights;
    int inputs;
    int outputs;
    int count; /* of taps, all inside the line */
    int words;
    Gait gait;
    int inner_begin; /* the outputs whose taps meet no edge */
    int inner_end;
} Filter;

typedef enum StageKind { STAGE_RESCALE, STAGE_ACROSS, STAGE_DOWN } StageKind;

typedef struct Stage {
    StageKind kind;
    int from_depth;
    int depth; /* these three are of its result */
    int width;
    int height;
    Rescale rescale;
    Filter filter;
} Stage;

/* The grid from which light is looked up runs from 0 to 1.5. Signals are looked up by binary16's
 * bits, up to its infinity. */
enum { GRID_STEPS = 32768, LIGHT_ENTRIES = GRID_STEPS * 3 / 2 + 1, SIGNAL_ENTRIES = 0x7C00 + 1 };

/* From one pixel's three planes to those of another colour space, in float32. */
typedef struct ColourPath {
    float to_signal[3][3];
    bool through_light;       /* else the signal goes straight to the new planes */
    const float *light_table; /* NULL: light comes from `curve` */
    Curve curve;
    int mix_count;
    float mix[2][3][3];
    const float *signal_table; /* on the host it goes on with zeros, for all 16 bits */
    float to_planes[3][3];
} ColourPath;
