/* An input's segments, with their pooled scores. The table is locked. */
#pragma once

#include "engine/context.h"

VmafxSegment vx_segment_at(const Chronicle *chronicle, size_t position);

/* NaN if the segment has no value of that series. */
double vx_segment_pool(const Table *table, const Column *column, const VmafxSegment *segment,
                       const char *method);

/* The list that JSON logs hold; NULL if out of memory. */
json_t *vx_segments_json(const Table *table);
