/* A change of range, matrix, transfer or primaries, as plain numbers that a kernel can take. */
#pragma once

#include "base/picture.h"

/* How far towards light the samples have to go. */
typedef enum Reach { REACH_NONE, REACH_RANGE, REACH_MATRIX, REACH_LIGHT } Reach;

typedef enum CurveKind {
    CURVE_LINEAR,
    CURVE_POWER,
    CURVE_SRGB,
    CURVE_PQ,
    CURVE_HLG,
    CURVE_PACKED, /* only towards light */
} CurveKind;

typedef struct Curve {
    CurveKind kind;
    float exponent; /* of CURVE_POWER, in the direction in which it is used */
} Curve;

typedef struct Recolouring {
    Reach reach;
    float highest; /* sample */
    float zero[3]; /* of each stored plane: the steps take samples less this */

    /* These four are for REACH_LIGHT. */
    float to_signal[3][3]; /* R', G' and B' from the planes */
    Curve to_light;
    float gamut[3][3];
    Curve from_light;

    float weight[3][3]; /* each new plane from R', G' and B', or else from the planes */
    float offset[3];
} Recolouring;

/* A stored plane in the order in which it is shown. */
typedef struct ShownPlane {
    const uint8_t *data; /* NULL: the chroma of a grey video */
    ptrdiff_t stride;
    ptrdiff_t step; /* bytes to the next sample of a row */
    int width;
    int height;
} ShownPlane;

typedef struct ShownPicture {
    ShownPlane plane[3];
    int shift_x; /* of chroma */
    int shift_y;
    int depth;
} ShownPicture;
