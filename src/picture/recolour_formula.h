/*
 * The recolouring of one sample, for every form.
 *
 * A new luma sample comes from its own and from chroma that is interpolated to its place. A new
 * chroma sample comes from the two at its place and from the luma around it, so chroma is not
 * blurred by a way up and down. Chroma lies on the even columns, and midway between two rows.
 */
#pragma once

#include "picture/light.h"

/* Sample i of a line, which is mirrored outside it. */
VX_INLINE int line_index(int i, int length)
{
    const int reflected = vx_reflect(i, length);
    return VX_CLAMP(reflected, 0, length - 1);
}

/* The same for a chroma line of half the luma's length. 4:1:1 has each of its samples twice. */
VX_INLINE int halved_index(int i, int luma_length, int shift, int stored_length)
{
    const int index = line_index(i, VX_MAX(luma_length / 2, 1)) >> (shift - 1);
    return VX_MIN(index, stored_length - 1);
}

VX_INLINE int chroma_column(const ShownPicture *from, int i)
{
    return halved_index(i, from->plane[0].width, from->shift_x, from->plane[1].width);
}

/* One of the four chroma rows around luma row y. */
VX_INLINE int chroma_row(const ShownPicture *from, int y, int tap)
{
    return halved_index((y + 1) / 2 - 2 + tap, from->plane[0].height, from->shift_y,
                        from->plane[1].height);
}

/* Catmull-Rom's weights for those four rows, times 128. */
VX_INLINE int chroma_weight_down(int y, int tap)
{
    const int from_far = y & 1 ? 3 - tap : tap;
    return from_far == 0 ? -3 : from_far == 1 ? 29 : from_far == 2 ? 111 : -9;
}

/* Catmull-Rom, on those four rows and midway between the two inner ones of four columns. */
VX_INLINE Real chroma_down(int y, Real a, Real b, Real c, Real d)
{
    Real sum = a * ((float)chroma_weight_down(y, 0) * (1.0f / 128));
    sum = real_scale_add(b, (float)chroma_weight_down(y, 1) * (1.0f / 128), sum);
    sum = real_scale_add(c, (float)chroma_weight_down(y, 2) * (1.0f / 128), sum);
    return real_scale_add(d, (float)chroma_weight_down(y, 3) * (1.0f / 128), sum);
}

VX_INLINE Real chroma_across(Real a, Real b, Real c, Real d)
{
    return real_scale_add(b + c, 9.0f / 16, (a + d) * (-1.0f / 16));
}

/* The upper or lower luma row at chroma row y. */
VX_INLINE int luma_row(const ShownPicture *from, int y, int lower)
{
    return line_index((y << from->shift_y) + (lower && from->shift_y), from->plane[0].height);
}

/* From the sums of those two rows in three columns. It is exact. */
VX_INLINE float luma_at_chroma(float left, float middle, float right)
{
    return (left + right + 2 * middle) * 0.125f;
}

/* A stored sample as the steps take it. */
VX_INLINE float centred_sample(const Recolouring *how, const ShownPicture *from, int plane, int x,
                               int y)
{
    const ShownPlane *own = &from->plane[plane];
    const float sample =
        (float)vx_sample(own->data + y * own->stride + x * own->step, 0, from->depth > 8);
    return VX_MIN(sample, how->highest) - how->zero[plane];
}

/* The new sample, before it is rounded: under REACH_RANGE from its own, else from a triple. */
VX_INLINE Real new_range(const Recolouring *how, int plane, Real sample)
{
    return real_line(sample, how->weight[plane][plane], how->offset[plane]);
}

VX_INLINE Real new_mixture(const Recolouring *how, int plane, Triple x)
{
    return weighted_sum(how->weight[plane], x) + how->offset[plane];
}

VX_INLINE Whole rounded_sample(const Recolouring *how, Real sample)
{
    return real_round(real_min(real_max(sample, real(0)), real(how->highest)));
}
