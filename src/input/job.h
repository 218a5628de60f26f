/* The inputs of one call to vmafx_score_files. */
#pragma once

#include "engine/context.h"
#include "input/convert.h"
#include "input/prefetch.h"

/* The reference or a distorted input. Its frames count from the first that is not skipped. */
typedef struct Track {
    int input; /* VX_WHOLE_RUN for the reference */
    uint32_t skip;
    Source source;
    Conversion conversion;
    Prefetch *prefetch;
    Frame *frame; /* the latest one read */
    bool ended;
    bool left; /* it has no more part in the run */
    uint64_t scored;
} Track;

typedef struct Job {
    VmafxContext *context;
    VmafxFiles files;
    Streams streams;
    Track tracks[VX_MAX_STREAMS]; /* the reference first */
    size_t track_count;
    VmafxFormat format;
    VmafxNeeds needs;
    Recycler loans;
    uint64_t done;
    uint64_t total;
} Job;

/* Opens the inputs and chooses the format. The job is for vx_job_close even after a failure. */
VmafxStatus vx_job_open(Job **job, VmafxContext *context, const VmafxFiles *files,
                        VmafxError *error);
void vx_job_close(Job *job);

/* Frame `index` of a track, which stays the track's; NULL past the end. Indices never fall. */
VmafxStatus vx_track_frame(Track *track, uint64_t index, Frame **frame, VmafxError *error);

/* Warns of whatever in the inputs' descriptions would make the score mislead. */
void vx_job_check(const Job *job);

/* Puts the inputs' formats and conversions in the provenance. */
VmafxStatus vx_job_record(const Job *job, VmafxError *error);
