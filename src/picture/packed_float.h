/* Linear light from 0 to 4096 in a sample of 16 bits: 5 of exponent and 11 of fraction. */
#pragma once

#include "picture/lanes.h"

/* The number is the light plus this floor, so that 0 needs no subnormal one. */
#define PACKED_FLOOR 0x1p-20f
#define PACKED_FLOOR_BITS ((127 - 20) << 23)
#define PACKED_STEP (1 << 12)

VX_INLINE uint32_t packed_float(float light)
{
    const uint32_t bits = gpu_float_bits((light > 0 ? light : 0) + PACKED_FLOOR);
    return VX_MIN((bits - PACKED_FLOOR_BITS + PACKED_STEP / 2) / PACKED_STEP, 65535u);
}

VX_INLINE Real unpacked_float(Whole sample)
{
    return real_from_bits(sample * PACKED_STEP + PACKED_FLOOR_BITS) - PACKED_FLOOR;
}
