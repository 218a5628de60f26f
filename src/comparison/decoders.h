/* Which inputs a GPU decodes. */
#pragma once

#include "comparison/comparison.h"

static inline bool vx_takes_hardware(const Input *input)
{
    return vx_is_coded(input) && !input->software_only;
}

/* The seconds of one core that a GPU's decoder could save on each frame. */
double vx_hardware_saving(const Comparison *comparison);

/* Gives each input that a GPU will not decode its reason, once the devices are open. Fails if the
 * caller insists on hardware. */
VmafxStatus vx_choose_decoders(Comparison *comparison, VmafxError *error);

/* Whether a decoder in use has failed the trial of its first frames. It waits for the verdicts. */
bool vx_has_hardware_fault(Comparison *comparison);

/* After the run: fails if frames from a faulty decoder were scored, or if the caller insists on
 * hardware and software took over. */
VmafxStatus vx_check_decoders(Comparison *comparison, VmafxError *error);
