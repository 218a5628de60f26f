/* What is known of one input's frames beside their scores. Only files have any. */
#pragma once

#include "base/error.h"
#include "base/memory.h"

typedef struct Moment {
    double start;   /* in seconds, by the reference's clock; NaN if it has none */
    uint32_t bytes; /* of the distorted frame, as coded; 0: unknown */
    char type;      /* 'K' for a key frame, 'I', 'P' or 'B'; 0: unknown, or shown again */
    bool cut;       /* a shot of the reference begins */
} Moment;

typedef struct Chronicle {
    Moment *moments; /* from frame `base` on; one more than there are frames, for the last's end */
    size_t capacity;
    uint32_t base;

    /* These are set when the input has been scored. */
    uint32_t first_frame;
    uint64_t end_frame;
    uint64_t frames_selected; /* of the reference, by range, rate and subsampling; 0: unknown */
    uint32_t *segments;       /* their first frames */
    size_t segment_count;
    size_t segment_capacity;
} Chronicle;

/* For a frame from `base` on. NULL if out of memory. */
static inline Moment *vx_chronicle_reach(Chronicle *chronicle, uint64_t frame)
{
    const size_t place = (size_t)(frame - chronicle->base);
    return vx_reserve(&chronicle->moments, &chronicle->capacity, place + 1, sizeof(Moment))
               ? &chronicle->moments[place]
               : NULL;
}

/* For `first_frame` to `end_frame`, inclusive. */
static inline const Moment *vx_moment(const Chronicle *chronicle, uint64_t frame)
{
    return &chronicle->moments[frame - chronicle->base];
}

static inline bool vx_chronicle_add_segment(Chronicle *chronicle, uint32_t first_frame)
{
    if (!vx_reserve(&chronicle->segments, &chronicle->segment_capacity, chronicle->segment_count,
                    sizeof first_frame))
        return false;
    chronicle->segments[chronicle->segment_count++] = first_frame;
    return true;
}

static inline void vx_chronicle_clear(Chronicle *chronicle)
{
    vx_free(chronicle->moments);
    vx_free(chronicle->segments);
    *chronicle = (Chronicle){.base = chronicle->base};
}
