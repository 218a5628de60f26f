/* Operations of a whole group, built on waves of any width. Every thread must reach each call,
 * and each one is also a barrier. */
#pragma once

/* Adds every thread's values[i] to target[i], for a constant count <= GPU_MAX_GROUP_SUMS, with one
 * atomic addition for each. Signed values work too, since the sums wrap. */
VX_INLINE void gpu_group_add(GpuThread t, uint64_t *target, const uint64_t *values, int count)
{
    GPU_UNROLL
    for (int i = 0; i < count; i++) {
        const uint64_t sum = gpu_wave_sum64(t, values[i]);
        if (t.lane == 0)
            t.scratch[t.index / t.lanes * count + i] = sum;
    }
    gpu_barrier(t);
    if (t.index < count) {
        uint64_t total = 0;
        for (int wave = 0; wave < t.size / t.lanes; wave++)
            total += t.scratch[wave * count + t.index];
        if (total != 0)
            gpu_atomic_add64(target + t.index, total);
    }
    gpu_barrier(t);
}

/* Shows the value of each wave's last lane in t.scratch, until the caller's next barrier. */
VX_INLINE void gpu_publish_waves(GpuThread t, uint64_t value)
{
    if (t.lane == t.lanes - 1)
        t.scratch[t.index / t.lanes] = value;
    gpu_barrier(t);
}

/* Gives every thread the sum of the waves' values, each taken from its last lane. */
VX_INLINE uint64_t gpu_sum_of_waves(GpuThread t, uint64_t value)
{
    gpu_publish_waves(t, value);
    uint64_t total = 0;
    for (int wave = 0; wave < t.size / t.lanes; wave++)
        total += t.scratch[wave];
    gpu_barrier(t);
    return total;
}

VX_INLINE uint64_t gpu_group_sum64(GpuThread t, uint64_t value)
{
    return gpu_sum_of_waves(t, gpu_wave_sum64(t, value));
}

VX_INLINE uint32_t gpu_group_sum32(GpuThread t, uint32_t value)
{
    return (uint32_t)gpu_sum_of_waves(t, gpu_wave_sum32(t, value));
}

VX_INLINE bool gpu_group_any(GpuThread t, bool vote)
{
    return gpu_sum_of_waves(t, gpu_wave_ballot(t, vote) != 0) != 0;
}

VX_INLINE uint32_t gpu_group_max32(GpuThread t, uint32_t value)
{
    for (int distance = t.lanes / 2; distance > 0; distance /= 2) {
        const uint32_t other = gpu_wave_read(t, value, t.lane ^ distance);
        value = VX_MAX(value, other);
    }
    gpu_publish_waves(t, value);
    for (int wave = 0; wave < t.size / t.lanes; wave++)
        value = VX_MAX(value, (uint32_t)t.scratch[wave]);
    gpu_barrier(t);
    return value;
}

VX_INLINE uint32_t gpu_group_min32(GpuThread t, uint32_t value)
{
    return ~gpu_group_max32(t, ~value);
}

/* The sum of the values of the threads before this one; `total` gets that of all. */
VX_INLINE uint32_t gpu_group_scan32(GpuThread t, uint32_t value, uint32_t *total)
{
    uint32_t through = value;
    for (int distance = 1; distance < t.lanes; distance *= 2) {
        const uint32_t earlier = gpu_wave_read(t, through, t.lane - distance);
        through += t.lane >= distance ? earlier : 0;
    }
    gpu_publish_waves(t, through);
    uint32_t before = through - value;
    *total = 0;
    for (int wave = 0; wave < t.size / t.lanes; wave++) {
        before += wave < t.index / t.lanes ? (uint32_t)t.scratch[wave] : 0;
        *total += (uint32_t)t.scratch[wave];
    }
    gpu_barrier(t);
    return before;
}
