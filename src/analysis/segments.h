/* An input's segments, with their pooled scores. The table is locked. */
#pragma once

#include "engine/context.h"

VmafxSegment vx_segment_at(const Chronicle *chronicle, size_t position);

/* NaN if the segment has no value of that series. */
double vx_segment_pool(const Table *table, const Column *column, const VmafxSegment *segment,
                       const char *method);

/* One of them as JSON logs hold it, and the list of all; NULL if out of memory. */
json_t *vx_segment_json(const Table *table, size_t position);
json_t *vx_segments_json(const Table *table);
