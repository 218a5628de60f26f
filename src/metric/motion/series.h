/* What motion and float_motion share: their options, and the scores made from neighbours. */
#pragma once

#include "metric/metric.h"

typedef struct MotionOptions {
    double blend_factor;
    double blend_offset;
    double weight;
    double cap;
    bool force_zero;
    bool debug;
    bool five_frames; /* fixed point only */
    bool moving_average;
    bool add_half_size; /* floating point only */
    bool add_chroma;
    int filter_size;
} MotionOptions;

// clang-format off
#define MOTION_FIELD(name) offsetof(MotionOptions, name)
#define MOTION_BLEND_OPTIONS \
    {"motion_blend_factor", "mbf", "the share of motion above the offset that motion3 keeps", \
     OPTION_DOUBLE, MOTION_FIELD(blend_factor), .initial = 1, .max = 1}, \
    {"motion_blend_offset", "mbo", "where blending starts", \
     OPTION_DOUBLE, MOTION_FIELD(blend_offset), .initial = 40, .max = 1000}
#define MOTION_SCALE_OPTIONS \
    {"motion_force_zero", "force_0", "report 0 for every frame", \
     OPTION_BOOL, .offset = MOTION_FIELD(force_zero)}, \
    {"motion_fps_weight", "mfw", "multiplies motion, to correct for the frame rate", \
     OPTION_DOUBLE, MOTION_FIELD(weight), .initial = 1, .max = 5}, \
    {"motion_max_val", "mmxv", "the largest value reported", \
     OPTION_DOUBLE, MOTION_FIELD(cap), .initial = 10000, .max = 10000}
#define MOTION_DEBUG_OPTION(on) \
    {"debug", NULL, "also report each frame's own motion", \
     OPTION_BOOL, MOTION_FIELD(debug), .initial = on, .merge = MERGE_EITHER}
// clang-format on

/* How many frames apart the two that are compared are. */
static inline int vx_motion_lag(const MotionOptions *options)
{
    return options->five_frames ? 2 : 1;
}

bool vx_motion_wants_debug(const void *options, const Format *format);

/* Sets the pass's neighbours, and returns whether any variant's scores depend on the pixels. */
bool vx_motion_plan_series(Pass *pass);

/* From the series of weighted motion. False if a later frame is needed. */
bool vx_motion_settle(const MotionOptions *options, const Timeline *timeline, double *motion2,
                      double *motion3);
