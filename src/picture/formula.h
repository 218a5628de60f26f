/* The arithmetic of one sample, for plain C and for GPU kernels. */
#pragma once

#include "base/picture.h"

/* Scaling and colour take a sample above the depth as the highest one, so that no sum overflows. */
VX_INLINE int highest_sample(int depth)
{
    return (1 << depth) - 1;
}

/* Of a sample that is scaled across, but not yet down. */
VX_INLINE int midway_bits(int depth)
{
    return depth == 16 ? 19 : 15;
}

VX_INLINE int across_shift(int depth)
{
    return depth + 14 - midway_bits(depth);
}

VX_INLINE int down_shift(int depth)
{
    return midway_bits(depth) + 12 - depth;
}

VX_INLINE int end_across(int sum, int depth)
{
    return VX_MIN(sum >> across_shift(depth), highest_sample(midway_bits(depth)));
}

/* From full to limited range, for a sample of 8 bits between the passes. A gain of 0: none. */
typedef struct Squeeze {
    int32_t gain;
    int32_t offset;
} Squeeze;

VX_INLINE int squeezed(Squeeze squeeze, int midway)
{
    return (midway * squeeze.gain + squeeze.offset) >> 14;
}

/* A sum down starts half the range below 0, since at 16 bits it would not fit otherwise. Its terms
 * may wrap. */
VX_INLINE uint32_t begin_down(int depth)
{
    return (1U << (down_shift(depth) - 1)) - (1U << (down_shift(depth) + depth - 1));
}

VX_INLINE int end_down(uint32_t sum, int depth)
{
    const int sample = ((int32_t)sum >> down_shift(depth)) + (1 << (depth - 1));
    return VX_CLAMP(sample, 0, highest_sample(depth));
}

/* How one plane of Y'CbCr follows from G, B and R: in limited range with some extra bits, then
 * stretched to full range or left alone, then rounded. */
typedef struct ColourMix {
    int32_t weight[3];
    int32_t offset;
    int32_t shift;
    int32_t ceiling;
    uint32_t gain;
    uint32_t bias;
    int32_t last_shift;
} ColourMix;

VX_INLINE int mix_colour(const ColourMix *mix, int g, int b, int r, int depth)
{
    const int top = highest_sample(depth);
    const int sum = mix->weight[0] * VX_MIN(g, top) + mix->weight[1] * VX_MIN(b, top) +
                    mix->weight[2] * VX_MIN(r, top);
    const int limited = (sum + mix->offset) >> mix->shift;
    const int stretched =
        (int32_t)((uint32_t)VX_MIN(limited, mix->ceiling) * mix->gain + mix->bias);
    return VX_CLAMP(stretched >> mix->last_shift, 0, top);
}
