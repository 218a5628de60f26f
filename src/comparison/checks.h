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
