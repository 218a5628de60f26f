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

/* The seconds of one core that a GPU's decoder could save on each frame. */
double vx_hardware_saving(const Comparison *comparison);

/* Gives each input that a GPU will not decode its reason, once the devices are open. Fails if the
 * caller insists on hardware. */
VmafxStatus vx_choose_decoders(Comparison *comparison, VmafxError *error);

/* For the frames from `first` to `end`; with `alone`, in a single lane. */
VmafxStatus vx_staff(Comparison *comparison, uint64_t first, uint64_t end, bool alone, Staff *staff,
                     VmafxError *error);

/* The lanes take turns on the devices. */
Post vx_post_of(const Comparison *comparison, const Staff *staff, int lane);
