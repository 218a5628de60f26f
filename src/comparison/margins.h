/* Finds, to the pixel, what one side of a pair shows and the other does not. */
#pragma once

#include "comparison/sides.h"

typedef enum Margins {
    MARGINS_NONE,    /* both show the same area */
    MARGINS_UNKNOWN, /* the pictures are too plain or too unlike to tell */
    MARGINS_UNSURE,  /* there are some, of no certain width */
    MARGINS_FOUND,
} Margins;

/* Whether the first frames that show something rule margins out, which is quick. If they do not,
 * `meeting` gets frames to go by. */
VmafxStatus vx_margins_rule_out(Sides *sides, bool *ruled_out, Meeting *meeting, VmafxError *error);

/* `areas` are what both show, in each side's picture as it is shown. */
VmafxStatus vx_margins_measure(Sides *sides, const Meeting *meeting, Margins *margins,
                               VmafxArea areas[2], VmafxError *error);
