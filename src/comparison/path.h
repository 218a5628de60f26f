/* The map from the reference's frames to a distorted input's. */
#pragma once

#include "base/common.h"

/* From distorted frame `start` on, frame j shows reference frame j + offset. */
typedef struct Segment {
    int64_t start;
    int64_t offset;
    size_t previous; /* while matching: its place in Matcher.closed, plus 1; 0: none */
} Segment;

typedef struct Path {
    Segment *segments; /* NULL: frames pair in order */
    size_t length;
    bool followed; /* else it only says what a check found, and frames pair in order */
} Path;

/* The first reference frame that has a partner. */
static inline uint64_t vx_path_first(const Path *path)
{
    return path->followed ? (uint64_t)VX_MAX(path->segments->start + path->segments->offset, 0) : 0;
}

typedef enum Partner {
    PARTNER_NONE,     /* the input has not begun */
    PARTNER_STAND_IN, /* it dropped the frame, so the one before keeps the history unbroken */
    PARTNER_FOUND,
} Partner;

/* The input's frame for reference frame `index`. `segment` starts as 0, and saves time for as long
 * as indices do not fall. */
static inline Partner vx_path_partner(const Path *path, size_t *segment, uint64_t index,
                                      uint64_t *own_index)
{
    *own_index = index;
    if (!path->followed)
        return PARTNER_FOUND;
    const Segment *at = &path->segments[*segment];
    while (*segment + 1 < path->length && (int64_t)index - at->offset >= at[1].start)
        at = &path->segments[++*segment];
    const int64_t own = (int64_t)index - at->offset;
    if (own >= at->start) {
        *own_index = (uint64_t)own;
        return PARTNER_FOUND;
    }
    *own_index = (uint64_t)(*segment ? at->start - 1 : at->start);
    return *segment ? PARTNER_STAND_IN : PARTNER_NONE;
}
