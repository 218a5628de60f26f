/* A pair of pictures as two PNG images. */
#pragma once

#include "base/error.h"
#include "picture/description.h"

typedef struct Sitting {
    Picture pictures[2]; /* the reference, then the distorted frame */
    Format format;
    VmafxRange range;
    unsigned matrix;
    Colours hdr[2]; /* of a side that is PQ or HLG, in full; else unknown */
} Sitting;

/* Chooses the area, and fills in the still's results. */
VmafxStatus vx_paint(const Sitting *sitting, VmafxStill *still, VmafxError *error);
