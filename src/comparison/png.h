/* PNG images. */
#pragma once

#include "base/common.h"
#include "base/error.h"

/* From rows of 8-bit R, G, B without padding, to memory for vx_free. */
VmafxStatus vx_png(const uint8_t *rgb, int width, int height, void **png, size_t *bytes,
                   VmafxError *error);
