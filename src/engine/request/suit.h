/* The requests as they suit the videos of one run. */
#pragma once

#include "engine/request/plan.h"

/* `reference` may be NULL. */
Viewing vx_viewing_of(const Screen *screen, const VmafxVideo *reference,
                      const VmafxVideo *distorted, VmafxFormat scored);

/* The `display` of the conversion target that all models will have for such a pair; else 0. */
unsigned vx_common_target(const Requests *asked, const Viewing *viewing);

/* Chooses each input's models where the choice was left open. With such a choice of a v1 model, or
 * with a screen, v1 models are scored at 4:2:0 and CAMBI is told each encode's own size and depth.
 * `suited` borrows from `asked`; free it even if this fails. */
VmafxStatus vx_requests_suit(Requests *suited, const Requests *asked, const PlanSetup *setup,
                             const Screen *screen, VmafxError *error);
