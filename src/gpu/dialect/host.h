/* The dialect's primitives in plain C: for the emulator, and for arithmetic shared with hosts. */
#pragma once

#include <assert.h>
#include <math.h>

#define GPU_CONSTANT static const __attribute__((unused))
#define GPU_UNROLL
#define GPU_NO_UNROLL
#define GPU_COLD static __attribute__((noinline, unused))
#define GPU_CHECK_ALIGNMENT(address, size)                                                         \
    ((uintptr_t)(address) % (size) ? __builtin_trap() : (void)0)

typedef void EmulatedKernel(const GpuThread *t, const void *args, void *local);

#ifndef GPU_ENTRY
#define GPU_ENTRY(name, Arguments, Local, threads, groups)                                         \
    static void name##_emulated(const GpuThread *t, const void *args, void *local)                 \
    {                                                                                              \
        name##_body(*t, args, local);                                                              \
    }                                                                                              \
    GPU_REGISTER(name, Arguments, Local, threads, name##_emulated)
#endif

/* What the lanes of a wave offered each other. */
typedef struct EmulatedExchange {
    uint64_t value[64];
    uint64_t total;
} EmulatedExchange;

void vx_emulator_barrier(void *fibre);
const EmulatedExchange *vx_emulator_exchange(void *fibre, uint64_t value);

VX_INLINE void gpu_barrier(GpuThread t)
{
    vx_emulator_barrier(t.native);
}

VX_INLINE uint64_t gpu_wave_sum64(GpuThread t, uint64_t value)
{
    return vx_emulator_exchange(t.native, value)->total;
}

VX_INLINE uint32_t gpu_wave_sum32(GpuThread t, uint32_t value)
{
    return (uint32_t)gpu_wave_sum64(t, value);
}

VX_INLINE uint32_t gpu_wave_read(GpuThread t, uint32_t value, int lane)
{
    return (uint32_t)vx_emulator_exchange(t.native, value)->value[lane & (t.lanes - 1)];
}

VX_INLINE uint64_t gpu_wave_ballot(GpuThread t, bool vote)
{
    return gpu_wave_sum64(t, (uint64_t)vote << t.lane);
}

/* The emulator runs one thread at a time. */
#define GPU_ATOMIC(name, Type, result)                                                             \
    VX_INLINE Type gpu_atomic_##name(Type *target, Type value)                                     \
    {                                                                                              \
        const Type old = *target;                                                                  \
        *target = result;                                                                          \
        return old;                                                                                \
    }
GPU_ATOMIC(add32, uint32_t, old + value)
GPU_ATOMIC(add64, uint64_t, old + value)
GPU_ATOMIC(or32, uint32_t, old | value)
GPU_ATOMIC(max32, uint32_t, VX_MAX(old, value))

#define gpu_divide(a, b) ((float)(a) / (float)(b))
#define gpu_sqrt(x) sqrtf(x)
#define gpu_fma(a, b, c) fmaf(a, b, c)
#define gpu_rint(x) rintf(x)

/* Off by a bit on purpose, so that tests catch a kernel that trusts the estimate. */
VX_INLINE float gpu_reciprocal_estimate(float x)
{
    union {
        float value;
        uint32_t bits;
    } estimate = {1.0f / x};
    estimate.bits ^= isnormal(estimate.value) ? 1 : 0;
    return estimate.value;
}
