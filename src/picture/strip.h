/* Converts one plane on the host. Its rows stream through the steps in bands. */
#pragma once

#include "picture/conversion.h"

size_t vx_strip_scratch_size(const Conversion *conversion, int plane);

void vx_convert_plane(const Conversion *conversion, const Picture *stored, int plane, Plane to,
                      void *scratch);
