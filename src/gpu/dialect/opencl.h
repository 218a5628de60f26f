/*
 * The dialect's primitives in OpenCL C 2.0 and 3.0.
 *
 * It is read twice. The build preprocesses a kernel source and leaves these names alone; the driver
 * then gets kernel.h and its dialect as they stand, followed by that text (opencl/sources.py).
 */
#pragma once

#undef VX_INLINE
#undef VX_UNROLL

#ifndef __OPENCL_C_VERSION__
#define GPU_ENTRY(name, Arguments, Local, threads, groups)                                         \
    GPU_SHAPE(name, Arguments, Local, threads, groups);
#else

#define VX_INLINE static inline __attribute__((always_inline))
#define VX_UNROLL GPU_UNROLL
#define GPU_CONSTANT static __global const
#define GPU_UNROLL _Pragma("clang loop unroll(full)")
#define GPU_NO_UNROLL _Pragma("unroll 1")
#define GPU_COLD static __attribute__((noinline))
#define GPU_CHECK_ALIGNMENT(address, size)

/* `long long` would have 128 bits. */
#define __builtin_clzll __builtin_clzl

#if !defined(GPU_REQUIRED_LANES) && defined(cl_intel_required_subgroup_size)
#define GPU_REQUIRED_LANES 16 /* the one size that every Intel GPU has */
#endif

#if defined(GPU_REQUIRED_LANES) && GPU_REQUIRED_LANES < 16
#define GPU_LEAST_LANES GPU_REQUIRED_LANES
#else
#define GPU_LEAST_LANES 16
#endif

#if defined(GPU_NVIDIA)
#define GPU_LANES 32
#define GPU_WAVE_SIZE
#elif defined(GPU_REQUIRED_LANES)
#define GPU_LANES GPU_REQUIRED_LANES
#define GPU_WAVE_SIZE __attribute__((intel_reqd_sub_group_size(GPU_REQUIRED_LANES)))
#else
#define GPU_LANES (int)get_max_sub_group_size() /* the driver chooses */
#define GPU_WAVE_SIZE
#endif

/* A structure that holds pointers cannot be passed by value, so it lies in device memory. With
 * waves of a width that kernels do not expect, nothing runs, and the self-test fails. */
#define GPU_ENTRY(name, Arguments, Local, threads, argument_bytes)                                 \
    static_assert(sizeof(Arguments) == (argument_bytes), "the host's arguments differ in size");   \
    __kernel __attribute__((reqd_work_group_size(threads, 1, 1)))                                  \
    GPU_WAVE_SIZE void vx_##name(__global const Arguments *restrict args)                          \
    {                                                                                              \
        __local Local own GPU_ALIGNED;                                                             \
        __local uint64_t scratch[(threads) / GPU_LEAST_LANES * GPU_MAX_GROUP_SUMS];                \
        __local uint32_t offers[threads];                                                          \
        const int index = get_local_id(0), lanes = GPU_LANES;                                      \
        const GpuThread t = {index,           threads,         get_group_id(0),                    \
                             get_group_id(1), get_group_id(2), index & (lanes - 1),                \
                             lanes,           scratch,         offers};                            \
        if (lanes >= GPU_LEAST_LANES && lanes <= 64)                                               \
            name##_body(t, args, &own);                                                            \
    }

VX_INLINE void gpu_barrier(GpuThread t)
{
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
}

#define gpu_divide(a, b) ((float)(a) / (float)(b))
#define gpu_sqrt(x) sqrt((float)(x))
#define gpu_fma(a, b, c) fma((float)(a), (float)(b), (float)(c))
#define gpu_rint(x) rint((float)(x))

#ifdef GPU_NVIDIA
#include "gpu/dialect/opencl_nvidia.h"
#define gpu_hidden_zero() 0
#else

/* 0, which the compiler cannot know. */
#define gpu_hidden_zero() (int)get_global_offset(0)

VX_INLINE uint32_t gpu_wave_sum32(GpuThread t, uint32_t value)
{
    return sub_group_reduce_add(value);
}

VX_INLINE uint64_t gpu_wave_sum64(GpuThread t, uint64_t value)
{
    return sub_group_reduce_add(value);
}

VX_INLINE uint32_t gpu_wave_read(GpuThread t, uint32_t value, int lane)
{
    const uint32_t from = lane & (t.lanes - 1);
#if defined(cl_intel_subgroups) && !defined(GPU_NO_SHUFFLE)
    return intel_sub_group_shuffle(value, from);
#else
    uint32_t *offers = (uint32_t *)t.native + (t.index - t.lane);
    offers[t.lane] = value;
    sub_group_barrier(CLK_LOCAL_MEM_FENCE);
    value = offers[from];
    sub_group_barrier(CLK_LOCAL_MEM_FENCE);
    return value;
#endif
}

VX_INLINE uint64_t gpu_wave_ballot(GpuThread t, bool vote)
{
    return t.lanes > 32 ? gpu_wave_sum64(t, (uint64_t)vote << t.lane)
                        : gpu_wave_sum32(t, (uint32_t)vote << t.lane);
}

/* For 64 bits in local memory Arc A takes a lock, whose set-up keeps all arrays out of registers.
 */
#define GPU_ATOMIC(name, Type, Atomic, operation)                                                  \
    VX_INLINE Type gpu_atomic_##name(Type *target, Type value)                                     \
    {                                                                                              \
        return atomic_fetch_##operation##_explicit((volatile Atomic *)target, value,               \
                                                   memory_order_relaxed, memory_scope_device);     \
    }
GPU_ATOMIC(add32, uint32_t, atomic_uint, add)
GPU_ATOMIC(add64, uint64_t, __global atomic_ulong, add)
GPU_ATOMIC(or32, uint32_t, atomic_uint, or)
GPU_ATOMIC(max32, uint32_t, atomic_uint, max)

/* The native reciprocal promises no accuracy at all. */
#define gpu_reciprocal_estimate(x) gpu_divide(1.0f, x)

#endif
#endif
