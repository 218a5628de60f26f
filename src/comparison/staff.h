/* How many lanes a run gets, and how each decodes, within the threads and the memory allowed. */
#pragma once

#include "comparison/comparison.h"

/* One lane's place in the run. */
typedef struct Post {
    LaneShape shape;
    int seats;                           /* of the crew's, for its decoding */
    ReaderSetup readers[VX_MAX_SOURCES]; /* in the inputs' order */
    double rate;                         /* a guess, in frames a second */
    bool is_spare; /* it is slow, and takes only spans that it can end in time */
} Post;

typedef struct Staff {
    int lanes;
    Post usual;
    bool on_hardware; /* a GPU decodes in the usual lanes */
    int spare_lanes;  /* the last of them, each of which is an otherwise idle core */
    Post spare;
} Staff;

/* For the frames from `first` to `end`; with `alone`, in a single lane. */
VmafxStatus vx_staff(Comparison *comparison, uint64_t first, uint64_t end, bool alone, Staff *staff,
                     VmafxError *error);

/* The lanes take turns on the devices. */
Post vx_post_of(const Comparison *comparison, const Staff *staff, int lane);
