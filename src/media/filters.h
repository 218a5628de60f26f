/* The module vmafx_filters.so, which alone is linked to libavfilter. */
#pragma once

#include "media/ffmpeg.h"

/* What all the runs of one input's graph share. The first frame that comes out fills in the rest of
 * it, and describes `media`. */
typedef struct Chain {
    Media *media;
    const Media *source;
    char *(*complaints)(void); /* the FFmpeg module's */

    bool described;
    bool retimes;         /* a filter may drop single frames, or move them in time */
    unsigned frames_kept; /* in the graph; an estimate */
    int graph_format;     /* FFmpeg's pixel formats: as the graph gives frames... */
    int given_format;     /* ...and as readers do */
} Chain;

typedef struct Filtering Filtering; /* one run of the graph, for one thread at a time */

typedef struct Filters {
    const char *version; /* of vmafx; the rest of the table is valid only for the same one */

    Filtering *(*create)(Chain *chain, unsigned threads); /* NULL if memory is short */
    void (*destroy)(Filtering *filtering);                /* accepts NULL */

    /* A frame that was read `as_decoded`, or NULL at the end. Only when `pull` gave nothing. */
    VmafxStatus (*push)(Filtering *filtering, const Frame *frame, VmafxError *error);

    /* Gives the frame its `owner`, and as its time stamp the nanoseconds after the first. It gets
     * none if the graph has `ended`, or needs another frame. */
    VmafxStatus (*pull)(Filtering *filtering, Frame *frame, bool *ended, VmafxError *error);

    /* Gives a frame that was pulled its samples, as `media` describes them. */
    VmafxStatus (*shape)(Filtering *filtering, Frame *frame, bool packs_floats, VmafxError *error);
    void (*drop)(void *owner);
} Filters;
