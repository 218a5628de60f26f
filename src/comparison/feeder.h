/* One lane with a track on each input: it takes a span from the files to the ledger. */
#pragma once

#include "comparison/staff.h"
#include "comparison/track.h"

/* How one input looks at the frame that two spans share. */
typedef struct Fingerprint {
    bool present;
    int64_t time_stamp;
    uint64_t hash; /* 0: unknown */
} Fingerprint;

/* A span, in the reference's frames, and what became of it. */
typedef struct Assignment {
    Purpose purpose;
    uint64_t decode_from;
    uint64_t prime_from; /* the frames from here to `first` are the span before's too */
    uint64_t first;
    uint64_t end;
    bool followed; /* by another span, unless the inputs end */
    Span span;

    Fingerprint head[VX_MAX_SOURCES]; /* of the frame before `first`, in the inputs' order */
    Fingerprint tail[VX_MAX_SOURCES]; /* of the frame before `end` */
    bool primed;                      /* `head` is there */
    atomic_bool
        under_way; /* past its primers, and past the frames by which a GPU's decoder is tried */
    Findings findings[VX_MAX_SOURCES];
    uint64_t done;    /* its part of the comparison's count */
    double rate;      /* in frames a second, once it was under way */
    bool ran_out;     /* the inputs ended */
    bool lane_failed; /* and not the reading */
    VmafxError outcome;
} Assignment;

typedef struct Feeder {
    Comparison *comparison;
    Post post;
    Lane *lane;
    Gpu decoding; /* owns the streams of the hardware decoders */
    Track tracks[VX_MAX_SOURCES];
    const atomic_bool *stop;
} Feeder;

/* Opens the lane, then the readers. Close it even if either fails. */
VmafxStatus vx_feeder_open(Feeder *feeder, Comparison *comparison, const Post *post,
                           const atomic_bool *stop, VmafxError *error);
VmafxStatus vx_feeder_open_tracks(Feeder *feeder, VmafxError *error);
void vx_feeder_close(Feeder *feeder);

/* Returns once the rows are in the span, or early, with success, if `stop` is set. */
void vx_feed(Feeder *feeder, Assignment *assignment);

/* Whether two neighbouring spans saw the same frames where they overlap. */
bool vx_spans_join(const Assignment *before, const Assignment *after);
