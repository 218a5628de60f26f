/* The weights with which one axis of a plane is resampled. */
#pragma once

#include "base/memory.h"

typedef enum ScaleMethod { SCALE_BICUBIC, SCALE_BILINEAR, SCALE_LANCZOS, SCALE_NONE } ScaleMethod;

typedef enum Axis { AXIS_ACROSS, AXIS_DOWN } Axis;

/* An output's weights add up to 2 to the power of these. */
enum { ACROSS_WEIGHT_BITS = 14, DOWN_WEIGHT_BITS = 12 };

/* The tables go on, with weights of 0, to a multiple of this many outputs. */
enum { TAPS_PADDING = 16 };

/* Taps come in pairs, as instructions multiply them: `count` and `first` are even.
 * A tap past the last input has the weight 0. */
typedef struct ScaleTaps {
    int inputs;
    int outputs;
    int count;
    const int32_t *first;  /* each output's first input; it never falls */
    const int16_t *weight; /* `count` for each output */
} ScaleTaps;

/* libswscale's, in its exact mode. Both return false if out of memory. */
bool vx_scaling_taps(ScaleTaps *taps, Axis axis, int inputs, int outputs, ScaleMethod method,
                     Arena *arena);

/* libvmaf's, from 4:1:1 across to 4:2:2. */
bool vx_widening_taps(ScaleTaps *taps, int inputs, int outputs, Arena *arena);

typedef struct Tap {
    int input;
    int16_t weight;
} Tap;

/* Counts from the output's first tap that has a weight. Past the tables the weight is 0. */
Tap vx_tap_of(const ScaleTaps *taps, int output, int tap);
