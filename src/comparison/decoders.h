/* Which inputs a GPU decodes. */
#pragma once

#include "comparison/comparison.h"

/* A rough cost of a frame on one of a GPU's decoding engines. */
double vx_engine_seconds(const Input *input);

/* The seconds of one core that a GPU's decoder could save on each frame. */
double vx_hardware_saving(const Comparison *comparison);

/* Gives each input that a GPU will not decode its reason, once the devices are open. Fails if the
 * caller insists on hardware. */
VmafxStatus vx_choose_decoders(Comparison *comparison, VmafxError *error);

/* How the cores and the engines share the decoding. Bits count the inputs in their order, and
 * seconds are for one frame of each. */
typedef struct Division {
    uint64_t hardware_bits;
    double engine_seconds;
    double rate;         /* of all engines together, in frames a second */
    double longest;      /* of those inputs' seconds */
    double core_seconds; /* for the other inputs */
    int idle_cores;      /* even so */
} Division;

Division vx_divide_decoding(const Comparison *comparison);

/* Whether a decoder in use has failed the trial of its first frames. It waits for the verdicts. */
bool vx_has_hardware_fault(Comparison *comparison);

/* After the run: fails if frames from a faulty decoder were scored, or if the caller insists on
 * hardware and software took over. */
VmafxStatus vx_check_decoders(Comparison *comparison, VmafxError *error);
