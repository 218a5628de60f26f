/* The models that the build embeds. */
#pragma once

#include "base/error.h"

#define VX_DEFAULT_MODEL "vmaf_v0.6.1"
#define VX_V1_MODELS "vmaf_v1.0.16_"
#define VX_HDR_MODELS "hdr_vmaf_v1.1.8_"

typedef struct EmbeddedModel {
    const char *name;
    const char *sha256;
    const char *text; /* NULL if no source supplied it */
    size_t size;
} EmbeddedModel;

/* Written by scripts/embed_models.py: one for each line of models/SHA256SUMS, then {0}. */
extern const EmbeddedModel vx_embedded_models[];

/* Fails for an unknown name and for a missing model. */
VmafxStatus vx_built_in_find(const EmbeddedModel **found, const char *name, VmafxError *error);

/* The name of the built-in model that has this sum, and its display height; NULL if there is none.
 */
const char *vx_built_in_identify(const char *sha256, unsigned *display_height);
