/* Where a run is cut into spans. */
#pragma once

#include "comparison/comparison.h"

#define VX_NO_CUT UINT64_MAX

/* The frames that two spans share: the history, and at least one to compare. */
static inline uint64_t vx_overlap(const Plan *plan)
{
    return (uint64_t)VX_MAX(plan->history, 1);
}

/* The seconds of decoding that starting at `cut` adds to the run. */
double vx_waste_at(Comparison *comparison, uint64_t cut);

/* A frame of the reference, at least `length` after `from` and before `end`, at which all inputs
 * can start without decoding much in vain; or VX_NO_CUT. */
uint64_t vx_next_cut(Comparison *comparison, uint64_t from, uint64_t length, uint64_t end);

/* About how many spans the frames from `first` to `end` can make, counted up to `most`. */
int vx_count_spans(Comparison *comparison, uint64_t first, uint64_t end, int most);
