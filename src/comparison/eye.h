/* Looks at chosen frames of one side of a pair, before a run is planned. It decodes in software, so
 * it sees the same on every back end. */
#pragma once

#include "comparison/comparison.h"
#include "comparison/grey.h"

/* A conversion to one size, with its buffers. */
typedef struct Lens {
    int size[2];
    Conversion conversion;
    Picture picture;
    void *scratch;
} Lens;

enum { MOST_LENSES = 8 };

/* Its frames are the file's, counted after the side's skip and whatever its pace. */
typedef struct Eye {
    Input *input;
    const Treatment *treatment;
    int size[2]; /* as shown */
    Reader *reader;
    int64_t next; /* the frame that the reader would give; -1: unknown */
    Picture stored;
    Lens lenses[MOST_LENSES];
    int lens_count;
    Arena arena;
} Eye;

/* Close it even if this fails. */
VmafxStatus vx_eye_open(Eye *eye, Input *input, const Treatment *treatment, unsigned threads,
                        VmafxError *error);
void vx_eye_close(Eye *eye);

/* An estimate; 0: unknown. */
int64_t vx_eye_frames(const Eye *eye);

/* The first frame from `frame` on at which decoding can start; -1 if there is none. */
int64_t vx_eye_entry_from(const Eye *eye, int64_t frame);

/* A fault of the file counts as its end: it is the run's to report, if the run gets there. */
VmafxStatus vx_eye_turn_to(Eye *eye, int64_t frame, bool *found, VmafxError *error);

/* Fills in the samples of the frame that it has turned to. */
VmafxStatus vx_eye_see(Eye *eye, const Grey *grey, VmafxError *error);
