/* A wave's 64-bit sum from its 32-bit one. */
#pragma once

/* Three limbs, each with room for the carries of 32 lanes. */
VX_INLINE uint64_t gpu_wave_sum64(GpuThread t, uint64_t value)
{
    const uint64_t low = gpu_wave_sum32(t, (uint32_t)value & 0xffffff);
    const uint64_t middle = gpu_wave_sum32(t, (uint32_t)(value >> 24) & 0xffffff);
    const uint64_t high = gpu_wave_sum32(t, (uint32_t)(value >> 48));
    return low + (middle << 24) + (high << 48);
}
