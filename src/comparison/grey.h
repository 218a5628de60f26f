/* A picture's luma as plain numbers, at a size that suits the search. */
#pragma once

#include "base/common.h"

enum { THUMBNAIL_WIDTH = 64, THUMBNAIL_HEIGHT = 48 };
enum { THUMBNAIL_SAMPLES = THUMBNAIL_WIDTH * THUMBNAIL_HEIGHT };

typedef struct Grey {
    float *samples; /* in 8-bit steps, row after row */
    int size[2];    /* across and down, each at least 2 */
} Grey;

static inline Grey vx_thumbnail(float *samples)
{
    return (Grey){samples, {THUMBNAIL_WIDTH, THUMBNAIL_HEIGHT}};
}

/* Interpolates. Sample centres lie at whole numbers, and the edges are repeated. */
static inline float vx_grey_at(const Grey *grey, float x, float y)
{
    x = VX_CLAMP(x, 0.0F, (float)grey->size[0] - 1);
    y = VX_CLAMP(y, 0.0F, (float)grey->size[1] - 1);
    const int left = VX_MIN((int)x, grey->size[0] - 2);
    const int top = VX_MIN((int)y, grey->size[1] - 2);
    const float *upper = grey->samples + (ptrdiff_t)top * grey->size[0] + left;
    const float *lower = upper + grey->size[0];
    const float above = upper[0] + (x - (float)left) * (upper[1] - upper[0]);
    const float below = lower[0] + (x - (float)left) * (lower[1] - lower[0]);
    return above + (y - (float)top) * (below - above);
}
