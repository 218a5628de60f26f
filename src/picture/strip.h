/* Converts rows of one plane on the host. They stream through the steps in bands. */
#pragma once

#include "picture/conversion.h"

size_t vx_strip_scratch_size(const Conversion *conversion, int plane);

/* Makes rows `top` to `bottom` - 1, at least one. */
void vx_convert_strip(const Conversion *conversion, const Picture *stored, int plane, Plane to,
                      int top, int bottom, void *scratch);
