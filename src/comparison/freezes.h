/*
 * Finds where the encode stands still while the reference moves on. If it then goes on from where
 * it stopped, it has only repeated a frame. If not, the viewer has missed something: that is a
 * freeze.
 */
#pragma once

#include "comparison/path.h"
#include "comparison/trail.h"

/* In distorted frames. */
typedef struct Freeze {
    int64_t held; /* the frame that stays on screen, or one that looks the same before it */
    int64_t first;
    int64_t end; /* INT64_MAX: it lasts until the video ends */
} Freeze;

/* Starts as {.shortest}. */
typedef struct Freezes {
    int shortest; /* in frames */
    Freeze *list;
    size_t count;
    size_t capacity;

    bool anchored; /* on the first of the latest frames that all look alike */
    Signature anchor;
    int64_t anchor_frame;
    int64_t anchor_offset;
    float anchor_misfit; /* its distance from the reference, with the noise */
    bool standing;       /* and the reference has moved on, */
    int64_t since;       /* from this frame on */
    int64_t latest;
} Freezes;

typedef enum Standstill {
    STANDSTILL_NONE,   /* the frames up to this one can be matched */
    STANDSTILL_OPEN,   /* they have to wait */
    STANDSTILL_FROZEN, /* those that waited say nothing of the offset */
} Standstill;

enum { LONGEST_STANDSTILL = 4096 }; /* frames; a longer one is a freeze however it ends */

/* For each signed frame in order. False if out of memory. */
bool vx_freezes_step(Freezes *freezes, int64_t frame, const Signature *distorted,
                     const Trail *reference, Standstill *standstill);

/* After a frame was matched, with the offset that it got. */
void vx_freezes_anchor(Freezes *freezes, int64_t frame, const Signature *distorted,
                       const Trail *reference, int64_t offset);

/* Takes the freezes out of the matcher's path, which sees them as repeats and a drop, and adds
 * those that show only there. Every `step`th frame was signed. False if out of memory. */
bool vx_freezes_settle(Freezes *freezes, Path *path, int64_t step);
