/* The models that the build embeds. */
#pragma once

#include "base/error.h"

#define VX_DEFAULT_MODEL "vmaf_v0.6.1"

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

/* The display height of the built-in model that has this sum, or 0 if there is none. */
unsigned vx_built_in_display_height(const char *sha256);
