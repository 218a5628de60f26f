/* What the layers above the engine may know of a context, beyond vmafx.h. */
#pragma once

#include <jansson.h>

#include "base/warnings.h"
#include "model/model.h"

/* As given to vmafx_create, with `inputs` and `subsample` at least 1. */
const VmafxConfig *vx_context_config(const VmafxContext *context);

Warnings *vx_context_warnings(VmafxContext *context);

/* The models in the order of adding; NULL past the last one. */
const VmafxModel *vx_context_model(const VmafxContext *context, size_t position);

/* Sets `key` in the provenance of one input, or of VX_WHOLE_RUN. Takes over the reference to
 * `value`; NULL, as from a failed json_pack, is reported as out of memory. */
VmafxStatus vx_context_record(VmafxContext *context, int input, const char *key, json_t *value,
                              VmafxError *error);

/* Marks the logs as those of a run that was cut short. */
void vx_context_mark_incomplete(VmafxContext *context);

/* The planes that the requests would read in `format`, without starting: for choosing a format. */
VmafxStatus vx_context_needs(VmafxContext *context, const VmafxFormat *format, VmafxNeeds *needs,
                             VmafxError *error);
