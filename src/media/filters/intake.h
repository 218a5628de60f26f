/* From a reader's frames to those that the ffmpeg program would give its filters. */
#pragma once

#include "media/filters/graph.h"

/* It begins as zeros, but for the source. */
typedef struct Intake {
    const Media *source;
    AVBufferPool *pool;
    bool begun;
    int64_t stamp; /* the file's, of the last frame */
    int64_t time;  /* of that frame, after the first */
} Intake;

/* An unknown rate is taken for 25, as by ffmpeg. */
Clock vx_intake_clock(const Media *source);

/* The caller frees `picture` even if this fails. */
VmafxStatus vx_intake_take(Intake *intake, const Frame *frame, AVFrame **picture,
                           VmafxError *error);

int64_t vx_intake_end_time(const Intake *intake);
void vx_intake_free(Intake *intake);
