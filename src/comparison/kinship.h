/* Whether an input shows the reference's pictures at all, and if so, beyond the matcher's reach. */
#pragma once

#include "comparison/trail.h"

enum { LANDMARKS = 6 };

/* An early frame of one side, which is looked for in all that follows on the other. */
typedef struct Landmark {
    Signature signature;
    int64_t frame;
    float nearby;   /* a distorted frame's distance from the nearest frame within reach */
    float distance; /* of its best find, which is clearly better than anything within reach */
    int64_t offset; /* of that; 0: none */
} Landmark;

typedef struct Landmarks {
    Landmark list[LANDMARKS];
    int count;
} Landmarks;

/* Starts as {0}. It counts frames whether they were signed or not. */
typedef struct Kinship {
    int64_t judged;    /* frames in which either side shows something */
    int64_t strangers; /* those that are like no reference frame */
    int64_t run;       /* of strangers, until now */
    int64_t opening;   /* the end of those with which it begins; or 0 */
    bool opened;       /* a frame was none */
    int64_t longest_run;
    int64_t longest_from;

    Signature earlier[2]; /* a pair of some frames ago: the reference first */
    int64_t earlier_frame;
    int64_t moves;          /* the times that both sides had changed since, */
    int64_t moves_apart;    /* in different ways, */
    int64_t moves_together; /* and in the very same way */

    Landmarks landmarks[2];
} Kinship;

/* A signed frame that was matched. */
typedef struct Sighting {
    int64_t frame;
    int64_t step; /* frames since the one before */
    const Signature *distorted;
    const Signature *shown; /* the reference's frame at its offset; NULL beyond the ends */
    float nearest;          /* its distance from the nearest frame within reach */
} Sighting;

void vx_kinship_step(Kinship *kinship, const Sighting *sighting, const Trail *reference);

/* An offset beyond the matcher's reach that fits much better than any within it; or 0. */
int64_t vx_kinship_far_offset(const Kinship *kinship, int64_t step);

/* Whether most frames are like no reference frame. `inserted` of them are accounted for. */
bool vx_kinship_is_lacking(const Kinship *kinship, int64_t inserted);

/* The length of the longest stretch of such frames, if it is worth a warning; or 0. */
int64_t vx_kinship_gap(const Kinship *kinship, int64_t inserted);
