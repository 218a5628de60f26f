/* A model's `conversion_target`: what both inputs are converted to before it reads them. */
#pragma once

#include <jansson.h>

#include "model/model.h"

/* `block` may be NULL. */
VmafxStatus vx_model_target_read(ModelTarget *target, const json_t *block, VmafxError *error);
