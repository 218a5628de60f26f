/* NVIDIA's OpenCL has no sub-groups and no atomics on plain pointers, but it takes PTX.
 * GPU_NVIDIA is the compute capability, such as 90. */
#pragma once

VX_INLINE uint32_t gpu_wave_read(GpuThread t, uint32_t value, int lane)
{
    __asm__ volatile("shfl.sync.idx.b32 %0, %0, %1, 31, 0xffffffff;" : "+r"(value) : "r"(lane));
    return value;
}

VX_INLINE uint64_t gpu_wave_ballot(GpuThread t, bool vote)
{
    uint32_t votes;
    __asm__ volatile("{ .reg .pred vote; setp.ne.u32 vote, %1, 0;"
                     "vote.sync.ballot.b32 %0, vote, 0xffffffff; }"
                     : "=r"(votes)
                     : "r"((uint32_t)vote));
    return votes;
}

VX_INLINE uint32_t gpu_wave_sum32(GpuThread t, uint32_t value)
{
#if GPU_NVIDIA >= 80
    __asm__ volatile("redux.sync.add.u32 %0, %0, 0xffffffff;" : "+r"(value));
#else
    GPU_UNROLL
    for (int lanes_apart = GPU_LANES / 2; lanes_apart > 0; lanes_apart /= 2)
        value += gpu_wave_read(t, value, t.lane ^ lanes_apart);
#endif
    return value;
}

#include "gpu/dialect/limbs.h"

#define GPU_ATOMIC(name, Type, operation, size)                                                    \
    VX_INLINE Type gpu_atomic_##name(Type *target, Type value)                                     \
    {                                                                                              \
        Type old;                                                                                  \
        __asm__ volatile("atom." operation " %0, [%1], %2;"                                        \
                         : "=" size(old)                                                           \
                         : "l"(target), size(value)                                                \
                         : "memory");                                                              \
        return old;                                                                                \
    }
GPU_ATOMIC(add32, uint32_t, "add.u32", "r")
GPU_ATOMIC(add64, uint64_t, "add.u64", "l")
GPU_ATOMIC(or32, uint32_t, "or.b32", "r")
GPU_ATOMIC(max32, uint32_t, "max.u32", "r")

VX_INLINE float gpu_reciprocal_estimate(float x)
{
    __asm__("rcp.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
}

/* CUDA's intrinsics that arithmetic.h calls. */
#define GPU_INSTRUCTION(name, instruction)                                                         \
    VX_INLINE uint32_t name(uint32_t a, uint32_t b, uint32_t c)                                    \
    {                                                                                              \
        __asm__(instruction " %0, %0, %1, %2;" : "+r"(a) : "r"(b), "r"(c));                        \
        return a;                                                                                  \
    }
GPU_INSTRUCTION(gpu_prmt, "prmt.b32")
GPU_INSTRUCTION(gpu_shf, "shf.r.wrap.b32")
GPU_INSTRUCTION(gpu_vabsdiff4, "vabsdiff4.u32.u32.u32")

#define asm __asm__
#define __byte_perm gpu_prmt
#define __funnelshift_r gpu_shf
#define __vabsdiffu4(a, b) gpu_vabsdiff4(a, b, 0)
#define __vminu2(a, b) as_uint(min(as_ushort2(a), as_ushort2(b)))
#define __vmaxu2(a, b) as_uint(max(as_ushort2(a), as_ushort2(b)))
#define __umulhi mul_hi
#define __mulhi mul_hi
#define __clz clz
#define __clzll clz
#define __ffs(x) (32 - clz((x) & -(x)))
#define __popc popcount
#define __float_as_uint as_uint
#define __uint_as_float as_float
#define __uint2float_rz convert_float_rtz
#define fabsf fabs
