/* Where the patches of a signature lie: in bands, each staggered against the last. */
#pragma once

#include "base/common.h"

enum { PATCH_COLUMNS = 24, PATCH_BANDS = 16, PATCH_WIDTH = 16, PATCH_HEIGHT = 4 };

VX_INLINE int patch_left(int band, int column, int width)
{
    return (4 * column + band % 4) * (width - PATCH_WIDTH) / (4 * PATCH_COLUMNS - 1);
}

VX_INLINE int patch_top(int band, int height)
{
    return (2 * band + 1) * (height - PATCH_HEIGHT) / (2 * PATCH_BANDS);
}
