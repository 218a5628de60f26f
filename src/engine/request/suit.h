/* The requests as they suit the videos of one run. */
#pragma once

#include "engine/request/plan.h"

/* Chooses each input's models where the choice was left open. With such a choice of a v1 model, or
 * with a screen, v1 models are scored at 4:2:0 and CAMBI is told each encode's own size and depth.
 * `suited` borrows from `asked`; free it even if this fails. */
VmafxStatus vx_requests_suit(Requests *suited, const Requests *asked, const PlanSetup *setup,
                             const Screen *screen, VmafxError *error);
