/* The dialect's primitives for nvcc and hipcc. HIP on NVIDIA's platform is compiled by nvcc. */
#pragma once

#ifdef __CUDACC__
#define GPU_NVIDIA
#define GPU_LANES 32
#define GPU_BOUNDS(threads, groups) __launch_bounds__(threads, groups)
#define GPU_BY_VALUE const __grid_constant__
#define GPU_UNROLL _Pragma("unroll")
#else
#include <hip/hip_runtime.h>
#define GPU_AMD
#if defined(__GFX9__) || (defined(__AMDGCN_WAVEFRONT_SIZE) && __AMDGCN_WAVEFRONT_SIZE == 64)
#define GPU_LANES 64
#else
#define GPU_LANES 32
#endif
#if defined(__gfx908__) || defined(__gfx90a__) || defined(__gfx942__) || defined(__gfx950__) ||    \
    defined(__gfx1030__) || defined(__gfx1031__) || defined(__gfx1032__)
#define GPU_AMD_DOTS
#endif
#define GPU_BOUNDS(threads, groups) __launch_bounds__(threads)
#define GPU_BY_VALUE const
/* Plain "unroll" would act on a helper before inlining has made its bounds constant. */
#define GPU_UNROLL _Pragma("clang loop unroll(full)")
#endif

#undef VX_INLINE
#undef VX_UNROLL
#define VX_INLINE static __device__ __forceinline__
#define VX_UNROLL GPU_UNROLL
#define GPU_CONSTANT static __device__ const
#define GPU_NO_UNROLL _Pragma("unroll 1")
#define GPU_COLD static __device__ __attribute__((noinline))
#define GPU_CHECK_ALIGNMENT(address, size)

#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
#define GPU_HOST_ONLY(...)
#else
#define GPU_HOST_ONLY(...) __VA_ARGS__
#endif

#define GPU_ENTRY(name, Arguments, Local, threads, groups)                                         \
    extern "C" __global__ void GPU_BOUNDS(threads, groups) name(GPU_BY_VALUE Arguments args)       \
    {                                                                                              \
        __shared__ GPU_ALIGNED Local local;                                                        \
        __shared__ uint64_t scratch[(threads) / GPU_LANES * GPU_MAX_GROUP_SUMS];                   \
        const int index = threadIdx.x;                                                             \
        __builtin_assume(index >= 0 && index < (threads));                                         \
        const int layer = blockIdx.z;                                                              \
        __builtin_assume(layer >= 0 && layer < 65536);                                             \
        const GpuThread t = {index,           threads, (int)blockIdx.x,                            \
                             (int)blockIdx.y, layer,   index % GPU_LANES,                          \
                             GPU_LANES,       scratch, nullptr};                                   \
        name##_body(t, &args, &local);                                                             \
    }                                                                                              \
    GPU_HOST_ONLY(GPU_REGISTER(name, Arguments, Local, threads, (void (*)(Arguments))name))

VX_INLINE void gpu_barrier(GpuThread)
{
    __syncthreads();
}

VX_INLINE uint32_t gpu_wave_read(GpuThread, uint32_t value, int lane)
{
#ifdef GPU_NVIDIA
    return __shfl_sync(~0u, value, lane);
#else
    return __shfl(value, lane & (GPU_LANES - 1));
#endif
}

VX_INLINE uint64_t gpu_wave_ballot(GpuThread, bool vote)
{
#ifdef GPU_NVIDIA
    return __ballot_sync(~0u, vote);
#else
    return __ballot(vote);
#endif
}

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800

VX_INLINE uint32_t gpu_wave_sum32(GpuThread, uint32_t value)
{
    return __reduce_add_sync(~0u, value);
}

#include "gpu/dialect/limbs.h"

#else

VX_INLINE uint32_t gpu_wave_sum32(GpuThread t, uint32_t value)
{
    GPU_UNROLL
    for (int distance = GPU_LANES / 2; distance > 0; distance /= 2)
        value += gpu_wave_read(t, value, t.lane ^ distance);
    return value;
}

VX_INLINE uint64_t gpu_wave_sum64(GpuThread t, uint64_t value)
{
    GPU_UNROLL
    for (int distance = GPU_LANES / 2; distance > 0; distance /= 2) {
        const uint64_t low = gpu_wave_read(t, (uint32_t)value, t.lane ^ distance);
        const uint64_t high = gpu_wave_read(t, (uint32_t)(value >> 32), t.lane ^ distance);
        value += high << 32 | low;
    }
    return value;
}

#endif

#define GPU_ATOMIC(name, Type, Native, function)                                                   \
    VX_INLINE Type gpu_atomic_##name(Type *target, Type value)                                     \
    {                                                                                              \
        return function((Native *)target, (Native)value);                                          \
    }
GPU_ATOMIC(add32, uint32_t, unsigned, atomicAdd)
GPU_ATOMIC(add64, uint64_t, unsigned long long, atomicAdd)
GPU_ATOMIC(or32, uint32_t, unsigned, atomicOr)
GPU_ATOMIC(max32, uint32_t, unsigned, atomicMax)

/* Both compilers are told to round division and square roots correctly. */
#define gpu_divide(a, b) ((float)(a) / (float)(b))
#define gpu_fma(a, b, c) fmaf(a, b, c)
#define gpu_rint(x) rintf(x)
#define gpu_sqrt(x) sqrtf(x)

VX_INLINE float gpu_reciprocal_estimate(float x)
{
#ifdef GPU_NVIDIA
    float estimate;
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(estimate) : "f"(x));
    return estimate;
#else
    return __builtin_amdgcn_rcpf(x);
#endif
}
