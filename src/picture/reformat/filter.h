/* zimg's weights for one axis of a plane. */
#pragma once

#include "base/memory.h"
#include "picture/reformat/stages.h"
#include "picture/taps.h"

/* A plane's samples along one axis. */
typedef struct Line {
    int samples;
    double extent; /* that they cover: half a sample more in chroma, if luma's length is odd */
    double offset; /* 1/4 for chroma that is sited left */
} Line;

/* False if out of memory. */
bool vx_filter_make(Filter *filter, Line from, Line to, ScaleMethod method, bool floats,
                    Arena *arena);
