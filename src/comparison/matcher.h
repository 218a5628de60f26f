/* Finds which reference frame each distorted frame shows. */
#pragma once

#include "comparison/path.h"
#include "comparison/trail.h"

enum {
    MATCH_REACH = 64, /* offsets from -MATCH_REACH to MATCH_REACH - 1 around the centre */
    MATCH_STATES = 2 * MATCH_REACH,
};

typedef struct Matcher {
    int64_t first_frame;
    bool retimed;
    int64_t centre;
    int best;
    float cost[MATCH_STATES];
    Segment last[MATCH_STATES]; /* of the cheapest way to each offset */
    Segment *closed;
    size_t closed_count;
    size_t closed_capacity;
    float usual_distance;
    int64_t latest;         /* the latest frame that was compared, */
    int64_t nearest;        /* and the reference frame that fitted it best */
    float nearest_distance; /* of the latest step, whether it told anything or not */
} Matcher;

static inline int64_t vx_matcher_offset(const Matcher *matcher)
{
    return matcher->last[matcher->best].offset;
}

/* `retimed`: the frame rate is known to have been converted, so drops or repeats are the rule. */
void vx_matcher_init(Matcher *matcher, int64_t first_frame, bool retimed);
void vx_matcher_free(Matcher *matcher);

/* `candidates` are the reference frames from frame + centre - MATCH_REACH on: NULL where unknown,
 * and the first or last one beyond the ends. False if out of memory. */
bool vx_matcher_step(Matcher *matcher, int64_t frame, const Signature *distorted,
                     const Signature *const candidates[MATCH_STATES], int64_t reference_end);

/* Moves the centre to the likeliest offset, so that drops and repeats can add up without limit. */
void vx_matcher_follow(Matcher *matcher);

/* The likeliest segments in order, at least one, for vx_free. NULL if out of memory. */
Segment *vx_matcher_path(const Matcher *matcher, size_t *count);
