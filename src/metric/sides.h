/* What a pass knows of each of its pictures: side 0 is the reference, and side 1 + i is input i. */
#pragma once

#include "base/error.h"
#include "picture/description.h"

typedef struct Pass Pass;
typedef struct SampleRange SampleRange;

typedef struct Side {
    const char *name;   /* for messages: a file's in quotes, or "the reference" */
    Colours stated;     /* by flags and tags */
    Colours used;       /* after vx_settle_colours */
    VmafxChroma chroma; /* of its planes in this pass */
    int depth;          /* these two: as it is stored */
    int height;
    VmafxRatio frame_rate; /* at which it is scored */
    bool image;            /* it comes from image files, which are sRGB unless they say otherwise */
    bool still;            /* from a single one */
    bool floating;         /* its file holds floating-point samples */
} Side;

/* Where a metric departs from the usual way of settling colours. Each 0 keeps to that way. */
typedef struct ColourHabit {
    Colours forced;    /* over flags and tags */
    unsigned matrix;   /* in place of the default that follows the height */
    unsigned transfer; /* the default of Y'CbCr video; taking it draws a note or a warning */
    bool coding_only;  /* transfer and primaries get no default, and may have any value */
} ColourHabit;

/* Fills in each side's `used`, which the receipt then states. For a metric that `reads_light`. */
VmafxStatus vx_settle_colours(Pass *pass, const ColourHabit *habit, VmafxError *error);

/* The sizes of a side's planes, which under `reads_light` may be smaller than the pass's. */
Format vx_side_format(const Pass *pass, int side);

/* After vx_settle_colours: what the samples of a side's plane stand for. */
SampleRange vx_side_range(const Pass *pass, int side, int plane);

/* The reference's frames per second. Without any, it refuses, and offers the metric's option `fps`
 * if there is one. */
VmafxStatus vx_frame_rate(const Pass *pass, double *rate, VmafxError *error);

/* The `input` of vx_warn and vx_note for what concerns this side. */
int vx_side_audience(const Pass *pass, int side);
