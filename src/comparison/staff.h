/* How many lanes a run gets, and how each decodes, within the threads and the memory allowed. */
#pragma once

#include "comparison/comparison.h"

/* One lane's place in the run. */
typedef struct Post {
    LaneShape shape;
    int seats;                           /* of the crew's, for its decoding */
    ReaderSetup readers[VX_MAX_SOURCES]; /* in the inputs' order */
    double rate;                         /* a guess, in frames a second */
} Post;

typedef struct Staff {
    Post hardware; /* of the lanes in which a GPU decodes, which come first */
    Post software;
    int hardware_lanes;
    int software_lanes;
} Staff;

/* For the frames from `first` to `end`; with `alone`, in a single lane. */
VmafxStatus vx_staff(Comparison *comparison, uint64_t first, uint64_t end, bool alone, Staff *staff,
                     VmafxError *error);

/* The lanes take turns on the devices. */
Post vx_post_of(const Comparison *comparison, const Staff *staff, int lane);
