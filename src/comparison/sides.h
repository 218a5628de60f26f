/* A pair while its pictures are looked at. */
#pragma once

#include "comparison/reel.h"

typedef struct Sides {
    Eye eyes[2]; /* the reference's first */
    Gearing gearing;
    double shape; /* the distorted side's displayed proportions over the reference's */
} Sides;

/* Where in time the sides meet. */
typedef struct Meeting {
    double start;        /* the follower's frame at the leader's frame 0; it may be negative */
    int64_t first, last; /* some of the leader's frames that both have */
    Overlay overlay;     /* roughly */
} Meeting;
