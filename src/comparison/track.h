/* One reader's way through an input. */
#pragma once

#include "comparison/comparison.h"

typedef struct Track {
    Input *input;
    Reader *reader;
    Frame *frame;      /* the latest one read */
    size_t segment;    /* of the input's path */
    Coding coding;     /* of what was read for the latest index: 0 bytes if a frame is held */
    bool left;         /* it has no more part in the span */
    Findings findings; /* since the last seek */
} Track;

/* Close it even if this fails. */
VmafxStatus vx_track_open(Track *track, Input *input, const ReaderSetup *setup, VmafxError *error);
void vx_track_close(Track *track);

/* The file's number of the frame that an input shows for reference frame `index`. */
uint64_t vx_file_frame(const Input *input, uint64_t index);

/* For the reference's frames from `first` until before `end`, which may be UINT64_MAX. */
VmafxStatus vx_track_seek(Track *track, uint64_t first, uint64_t end, VmafxError *error);

/* The frame for reference frame `index`, which stays the track's; NULL before the input's start and
 * past its end. Between seeks, indices never fall. */
VmafxStatus vx_track_frame(Track *track, uint64_t index, Frame **frame, Partner *partner,
                           VmafxError *error);
