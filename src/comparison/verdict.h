/* What the pictures showed of a pair's timing, and the words for it. */
#pragma once

#include "comparison/comparison.h"
#include "comparison/freezes.h"

/* Beside the input's path, and in its frames. */
typedef struct Verdict {
    int64_t step; /* only every so many frames were looked at */
    bool unrelated;
    int64_t far_offset; /* one that was not followed; or 0 */
    int64_t gap_first;  /* the longest stretch that is like nothing in the reference */
    int64_t gap_frames;
    const Freeze *freezes;
    size_t freeze_count;
} Verdict;

void vx_announce_verdict(const Comparison *comparison, Input *input, const Verdict *verdict);
