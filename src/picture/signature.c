#include "picture/signature.h"

#include <math.h>

#include "picture/patches.h"

_Static_assert((PATCH_COLUMNS * PATCH_BANDS) == SIGNATURE_CELLS, "one cell for each patch");

bool vx_has_signature(const Format *format)
{
    return format->width[0] >= PATCH_WIDTH && format->height[0] >= PATCH_HEIGHT;
}

/* A loop that compilers turn into one vector's work on any processor. */
VX_INLINE int patch_sum(const uint8_t *corner, ptrdiff_t stride, bool deep)
{
    int sum = 0;
    _Pragma("GCC unroll 1") for (int x = 0; x < PATCH_WIDTH; x++)
    {
        const int upper = vx_sample(corner, x, deep) + vx_sample(corner + stride, x, deep);
        sum += upper + vx_sample(corner + 2 * stride, x, deep) +
               vx_sample(corner + 3 * stride, x, deep);
    }
    return sum;
}

VX_INLINE void sum_patches(int32_t *sums, Plane luma, const Format *format, bool deep)
{
    for (int band = 0; band < PATCH_BANDS; band++) {
        const uint8_t *row = vx_row(luma, patch_top(band, format->height[0]));
        for (int column = 0; column < PATCH_COLUMNS; column++) {
            const int x = patch_left(band, column, format->width[0]);
            *sums++ = patch_sum(row + (x << deep), luma.stride, deep);
        }
    }
}

void vx_sum_patches(Patches *patches, Plane luma, const Format *format)
{
    if (format->depth > 8)
        sum_patches(patches->sum, luma, format, true);
    else
        sum_patches(patches->sum, luma, format, false);
}

void vx_sign(Signature *signature, const Patches *patches, int depth)
{
    const int32_t *sums = patches->sum;
    int32_t total = 0;
    for (int i = 0; i < SIGNATURE_CELLS; i++)
        total += sums[i];
    const int32_t mean = total / SIGNATURE_CELLS;
    int64_t squares = 0;
    for (int i = 0; i < SIGNATURE_CELLS; i++)
        squares += (int64_t)(sums[i] - mean) * (sums[i] - mean);
    const float step = (float)(PATCH_WIDTH * PATCH_HEIGHT << (depth - 8));
    const float gain = SIGNATURE_CONTRAST / fmaxf(sqrtf((float)squares / SIGNATURE_CELLS),
                                                  SIGNATURE_LEAST_CONTRAST * step);
    for (int i = 0; i < SIGNATURE_CELLS; i++)
        signature->cell[i] = (int16_t)((float)(sums[i] - mean) * gain);
    signature->level = gain * step;
}
