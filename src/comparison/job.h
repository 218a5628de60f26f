/* The inputs of one call to vmafx_score_files. */
#pragma once

#include "comparison/convert.h"
#include "comparison/matcher.h"
#include "engine/context.h"
#include "media/prefetch.h"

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
    uint64_t first_damaged; /* frame numbers plus 1; 0: none */
    uint64_t first_reshaped;

    Segment *path; /* how its frames pair with the reference's; NULL: in order */
    size_t path_length;
    size_t segment;
} Track;

typedef enum AlignMode { ALIGN_CHECK, ALIGN_AUTO, ALIGN_OFF } AlignMode;
typedef struct Alignment Alignment;

typedef struct Job {
    VmafxContext *context;
    VmafxFiles files;
    ScaleMethod scale;
    AlignMode align;
    Alignment *alignment;
    bool uneven; /* an input ended before another */
    Streams streams;
    Track tracks[VX_MAX_STREAMS]; /* the reference first, if there is one */
    Track *reference;             /* or NULL */
    Track *distorted;             /* the first of them */
    Track *end;
    size_t track_count;
    VmafxFormat format;
    VmafxNeeds needs;
    Recycler loans;
    uint64_t done;
    uint64_t total;
} Job;

/* Opens the reference and the inputs whose bit is set, and chooses the format. The job is for
 * vx_job_close even after a failure. */
VmafxStatus vx_job_open(Job **opened, VmafxContext *context, const VmafxFiles *files,
                        uint32_t inputs, VmafxError *error);
void vx_job_close(Job *job);

/* The format in which a distorted track would be scored alone. */
VmafxFormat vx_format_alone(const Job *job, const Track *track);

/* Sets up the conversions and the reading threads, for the planes in `needs`. */
VmafxStatus vx_job_prepare(Job *job, const VmafxNeeds *needs, VmafxError *error);

/* Back to the first frames, as after vx_job_open. Only with ALIGN_AUTO, which spools pipes. */
VmafxStatus vx_job_rewind(Job *job, VmafxError *error);

extern const char *const vx_scale_names[];
extern const char *const vx_align_names[];

/* Frame `index` of a track, which stays the track's; NULL past the end. Indices never fall. */
VmafxStatus vx_track_frame(Track *track, uint64_t index, Frame **frame, VmafxError *error);

/* Warns of whatever in the inputs' descriptions would make the score mislead. */
void vx_job_check(const Job *job);

/* The same for what showed only while reading. */
void vx_job_check_frames(const Job *job);

/* Puts the inputs' formats and conversions in the provenance. */
VmafxStatus vx_job_record(const Job *job, VmafxError *error);
