/* Warnings about inputs that can be scored, but whose score would mislead. */
#pragma once

#include "comparison/comparison.h"

/* Of what the inputs' descriptions show. */
void vx_check_descriptions(const Comparison *comparison);

/* Of what showed only while they were read. */
void vx_check_findings(const Comparison *comparison);

/* A side's findings, as far as they concern one pair: the reference may have been read further for
 * the sake of others. */
Findings vx_findings_in_pair(const Comparison *comparison, const Input *side,
                             const Input *distorted);

/* "SDR", "PQ" or "HLG"; NULL if the video does not say. */
const char *vx_transfer_family(const VmafxVideo *video);

/* "limited" or "full", which RGB takes from the other side of the pair; NULL if unknown. */
const char *vx_range_in_pair(const Input *side, const Input *distorted);
