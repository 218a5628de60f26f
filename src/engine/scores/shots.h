/* Finds the reference's cuts, from the sums that the alignment check takes anyway. */
#pragma once

#include "engine/scores/chronicle.h"
#include "picture/signature.h"

enum { LOOK_CELLS = SIGNATURE_CELLS / 4, SHOT_WINDOW = 10 };

/* A picture in a few cells, in 8-bit steps. */
typedef struct Look {
    float cell[LOOK_CELLS]; /* less the mean */
    float mean;
    float contrast; /* their RMS */
    float step;     /* the distance from the frame before */
} Look;

typedef struct Shots {
    uint64_t count; /* of frames so far; 0 starts anew */
    uint32_t first_frame;
    Look looks[SHOT_WINDOW]; /* the latest */
    Look clear;              /* the last that was not faint */

    /* These count from the first frame. */
    int64_t last_cut;
    int64_t last_clear;
    int64_t last_blank;
} Shots;

/* Takes consecutive frames, and marks cuts a few frames later. */
VmafxStatus vx_shots_add(Shots *shots, uint32_t frame, const Patches *patches, int depth,
                         Chronicle *chronicle, VmafxError *error);
VmafxStatus vx_shots_end(Shots *shots, Chronicle *chronicle, VmafxError *error);
