/* The JSON file beside a network, which says what to feed it. */
#pragma once

#include "model/model.h"

typedef struct Sidecar {
    const char *name;
    enum { LEARNED_ON_FEATURES, LEARNED_FULL_REFERENCE, LEARNED_NO_REFERENCE } kind;
    size_t feature_count;
    const char *features[VX_MAX_MODEL_FEATURES];

    /* The network gets (value - mean) / deviation: for each feature, or in element 0 for luma. */
    double mean[VX_MAX_MODEL_FEATURES];
    double deviation[VX_MAX_MODEL_FEATURES];
} Sidecar;

VmafxStatus vx_sidecar_parse(Sidecar *sidecar, const char *text, size_t size, Arena *arena,
                             VmafxError *error);
