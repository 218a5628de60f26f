/* --align: checks how the frames pair while they are scored, or finds it out beforehand. */
#pragma once

#include "comparison/job.h"

typedef struct Mark Mark;

/* For "check". Frames are marked as the engine reads them, and compared some frames later. */
VmafxStatus vx_align_begin(Job *job, uint64_t first_frame, VmafxError *error);

/* Where the signature of a track's frame goes; NULL if none is wanted. */
Mark *vx_align_mark(Job *job, const Track *track, uint64_t index);
void vx_mark_take(Mark *mark, Plane luma, const Format *format); /* from any thread */

/* After frame `index` was submitted. */
VmafxStatus vx_align_advance(Job *job, uint64_t index, VmafxError *error);

/* Once the engine has released every frame. Warns of what it found. */
VmafxStatus vx_align_end(Job *job, VmafxError *error);

/* For "auto": reads all inputs through, and gives each track its path. Warns as well. */
VmafxStatus vx_align_ahead(Job *job, VmafxError *error);

void vx_align_free(Job *job);

/* The frame of a distorted track that shows reference frame `index`; false if none does.
 * Indices never fall. */
bool vx_aligned_index(Track *track, uint64_t index, uint64_t *own_index);
