/* A libavfilter graph: the container's crop and turn, the user's filters, and the deinterlacer. */
#pragma once

#include <libavfilter/avfilter.h>

#include "media/filters.h"

/* It begins as zeros. */
typedef struct Graph {
    AVFilterGraph *filters;
    AVFilterContext *source;
    AVFilterContext *sink;
} Graph;

typedef struct Clock {
    AVRational time_base;
    AVRational rate;
} Clock;

/* For frames like `first`. Free it even if this fails. */
VmafxStatus vx_graph_build(Graph *graph, const Chain *chain, const AVFrame *first, Clock clock,
                           unsigned threads, VmafxError *error);
void vx_graph_free(Graph *graph);

/* Fills in the chain's `retimes` and `frames_kept`. */
void vx_graph_assess(const Graph *graph, Chain *chain);

/* From now on, FFmpeg's complaints on this thread are kept for vx_graph_refuse. */
void vx_graph_listen(const Chain *chain);
VmafxStatus vx_graph_refuse(const Chain *chain, int code, VmafxError *error);
