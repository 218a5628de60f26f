/*
 * SpEED. The pixel stage shrinks each plane 16 times; those small planes are its sums. The host
 * then fits a Gaussian model to each and compares the fits.
 *
 * The order and precision of every operation are part of the definition: tidier arithmetic moves
 * the v1 models' scores by up to 20 points.
 */
#pragma once

#include "metric/filter/gaussian.h"
#include "metric/filter/rows.h"
#include "metric/metric.h"

enum {
    SPEED_SHRINK = 16,
    SPEED_BLOCK = 5,
    SPEED_ORDER = SPEED_BLOCK * SPEED_BLOCK, /* of the covariance matrix */
    SPEED_PITCH = 32,                        /* a matrix row, padded */
    SPEED_BATCH = 64,                        /* positions or blocks that are worked on together */
};
#define SPEED_EPSILON 1e-6

typedef struct SpeedOptions {
    double kernel_scale;
    double cap;
    double noise_floor;
    double prescale;
    const char *prescale_method;
    double neural_noise;
    bool against_reference;
    int weight_mode;
} SpeedOptions;

typedef struct SpeedForm SpeedForm;

typedef struct SpeedPlan {
    bool temporal;
    int pairs;       /* U and V, or the one difference */
    Extent source;   /* of each plane */
    Extent scaled;   /* after the prescale */
    Extent small;    /* after shrinking */
    Extent blocks;   /* how many */
    int small_pitch; /* even, so that no word of the sums has two rows */
    Gaussian anti_alias;
    Gaussian local_mean;
    Resampler resampler; /* makes only the columns that the anti-alias filter reads */
    bool halved;         /* the prescale is exactly the mean of 2x2 samples */
    int32_t *columns;    /* [tap][x]: the scaled column that a small one reads */
    const RowOperations *rows;
    const SpeedForm *form;
} SpeedPlan;

/* The sums are small planes: side 0 is the reference, and side 1 + i is input i. */
static inline size_t vx_speed_plane_at(const SpeedPlan *plan, int side, int pair)
{
    return (size_t)(side * plan->pairs + pair) * plan->small.height * plan->small_pitch;
}

/* The digest writes these after the planes, one for each input and variant. */
typedef struct SpeedResult {
    float score[2];
    uint32_t singular[2];
} SpeedResult;

static inline size_t vx_speed_result_at(const Pass *pass, int input, int variant)
{
    return sizeof(float) * vx_speed_plane_at(pass->plan, 1 + pass->inputs, 0) +
           sizeof(SpeedResult) * (input * pass->variant_count + variant);
}

typedef float SpeedMatrix[SPEED_ORDER][SPEED_PITCH];
