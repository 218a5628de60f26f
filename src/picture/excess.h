/* Samples that exceed their depth, as when a file's depth or byte order is misstated. */
#pragma once

#include "base/picture.h"

/* Whether rows `first` to `end` - 1 of a plane have one. */
bool vx_rows_exceed(Plane plane, int first, int end, int width, int depth);
