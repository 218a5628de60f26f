/* The views of models that have a conversion target, and the colours by which they read a pair. */
#pragma once

#include "engine/request/plan.h"

/* By flags and tags. Unlike a codec, Y4M gives no meaning to a range that is not stated. */
Colours vx_stated_by(const PlanSetup *setup, int source);

/* For a pair that is otherwise scored as `usual`. `leader` is its reference, if it has one. */
Target vx_model_target(unsigned display, const Target *usual, const VmafxVideo *leader);

/* Refuses a pair that its models' targets cannot take, and says what is assumed. */
VmafxStatus vx_check_targets(const Requests *requests, const PlanSetup *setup, VmafxError *error);

/* A source's description, with the colours by which models with a target read it: its own, else
 * the reference's, else those that the models assume. There are no defaults. */
VmafxVideo vx_described_for_targets(const Requests *requests, const PlanSetup *setup, int source);
