/* The colours of a pair: what is stated of them, and how they are matched. */
#pragma once

#include "comparison/comparison.h"

/* Puts what the options say of a side's colours in place of its tags. */
VmafxStatus vx_state_colours(const Comparison *comparison, const Input *side, VmafxVideo *video,
                             VmafxError *error);

/* Completes the pair's target, and notes what will be converted. */
VmafxStatus vx_choose_colours(const Comparison *comparison, const Input *input, VmafxError *error);

typedef struct ColourStep {
    const char *kind;
    const char *from;
    const char *to;
} ColourStep;

enum { MOST_COLOUR_STEPS = 1 + PROPERTY_COUNT };

/* What is converted, but for RGB's way to Y'CbCr. Returns the number of steps. */
int vx_colour_steps(const VmafxVideo *video, const Target *target, ColourStep *steps);

/* The values that were stated, or assumed for a conversion, by the names of their options. */
json_t *vx_describe_colours(const VmafxVideo *video, const Target *target);

/* By its transfer, or else by its depth. */
bool vx_is_sdr(const VmafxVideo *video);
bool vx_mixes_sdr_and_hdr(const VmafxVideo *a, const VmafxVideo *b);

/* "SDR", "PQ" or "HLG"; NULL if the video does not say. */
const char *vx_transfer_family(const VmafxVideo *video);

/* "limited" or "full", which RGB takes from the other side of the pair; NULL if unknown. */
const char *vx_range_in_pair(const Input *side, const Input *distorted);
