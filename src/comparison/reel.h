/* Thumbnails of consecutive frames, and how well two such reels run together. */
#pragma once

#include "comparison/eye.h"
#include "comparison/overlay.h"
#include "comparison/trail.h"

/* Starts as {0}. */
typedef struct Reel {
    int64_t first;
    int count;
    int capacity;
    float *samples;
    Signature *sketches; /* of the part that the other side shows too */
} Reel;

/* The side that sets the pace, and the other's frames for each of its own. */
typedef struct Gearing {
    int leader;
    double ratio;
} Gearing;

/* Two reels, with the follower's frame `start` at the leader's frame 0. */
typedef struct Likeness {
    double start;
    int pairs;           /* in which either side shows something */
    int64_t first, last; /* the leader's frames among those */
    double misfit;       /* the mean distance of a pair */
    double variation;    /* the mean distance of the frames from their side's mean, for both */
    double mismatch;     /* of what varies: 0 if it is the same, and about 1 if it is unrelated */
} Likeness;

/* It gets fewer frames if the video ends. */
VmafxStatus vx_reel_load(Reel *reel, Eye *eye, int64_t first, int count, VmafxError *error);
void vx_reel_free(Reel *reel);

static inline Grey vx_reel_frame(const Reel *reel, int64_t frame)
{
    return vx_thumbnail(reel->samples + (frame - reel->first) * THUMBNAIL_SAMPLES);
}

void vx_reel_sketch(Reel *reel, const Overlay *overlay, int side);

/* As FFmpeg's `fps` filter picks it. */
int64_t vx_following_frame(const Gearing *gearing, double start, int64_t leading_frame);

/* Of sketched reels, the reference's first. */
Likeness vx_reels_compare(Reel *const reels[2], const Gearing *gearing, double start);
