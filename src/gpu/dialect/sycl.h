/* The dialect's primitives for icpx. */
#pragma once

/* The whole of sycl.hpp would double each source's compile time. */
#include <sycl/detail/core.hpp>

#include <sycl/atomic_ref.hpp>
#include <sycl/builtins.hpp>
#include <sycl/ext/oneapi/free_function_queries.hpp>
#include <sycl/ext/oneapi/group_local_memory.hpp>
#include <sycl/group_algorithm.hpp>
#include <sycl/group_barrier.hpp>

/* The one sub-group size that every Intel GPU has. */
#define GPU_LANES 16

#undef VX_UNROLL
#define VX_UNROLL _Pragma("unroll")
#define GPU_CONSTANT static const
#define GPU_UNROLL _Pragma("unroll")
#define GPU_NO_UNROLL _Pragma("unroll 1")
#define GPU_COLD static __attribute__((noinline))
#define GPU_CHECK_ALIGNMENT(address, size)

typedef void SyclKernel(sycl::queue &queue, sycl::range<3> groups, const void *arguments);

template <typename Local, int threads> struct alignas(16) SyclLocal {
    Local own;
    uint64_t scratch[threads / GPU_LANES * GPU_MAX_GROUP_SUMS];
};

#define GPU_ENTRY(name, Arguments, Local, threads, resident)                                       \
    static void name##_launch(sycl::queue &queue, sycl::range<3> groups, const void *arguments)    \
    {                                                                                              \
        const Arguments args = *(const Arguments *)arguments;                                      \
        const sycl::range<3> size(1, 1, threads);                                                  \
        queue.parallel_for<class name##_sycl>(                                                     \
            sycl::nd_range<3>(groups * size, size),                                                \
            [=](sycl::nd_item<3> item) [[sycl::reqd_sub_group_size(GPU_LANES)]] {                  \
                auto &local = *sycl::ext::oneapi::group_local_memory_for_overwrite<                \
                    SyclLocal<Local, threads>>(item.get_group());                                  \
                const int index = (int)item.get_local_id(2);                                       \
                const GpuThread t = {index,                                                        \
                                     threads,                                                      \
                                     (int)item.get_group(2),                                       \
                                     (int)item.get_group(1),                                       \
                                     (int)item.get_group(0),                                       \
                                     index % GPU_LANES,                                            \
                                     GPU_LANES,                                                    \
                                     local.scratch,                                                \
                                     nullptr};                                                     \
                name##_body(t, &args, &local.own);                                                 \
            });                                                                                    \
    }                                                                                              \
    GPU_REGISTER(name, Arguments, Local, threads, name##_launch)

#define GPU_WAVE sycl::ext::oneapi::this_work_item::get_sub_group()

VX_INLINE void gpu_barrier(GpuThread)
{
    sycl::group_barrier(sycl::ext::oneapi::this_work_item::get_work_group<3>());
}

VX_INLINE uint32_t gpu_wave_sum32(GpuThread, uint32_t value)
{
    return sycl::reduce_over_group(GPU_WAVE, value, sycl::plus<uint32_t>());
}

VX_INLINE uint64_t gpu_wave_sum64(GpuThread, uint64_t value)
{
    return sycl::reduce_over_group(GPU_WAVE, value, sycl::plus<uint64_t>());
}

VX_INLINE uint32_t gpu_wave_read(GpuThread, uint32_t value, int lane)
{
    return sycl::select_from_group(GPU_WAVE, value, lane & (GPU_LANES - 1));
}

VX_INLINE uint64_t gpu_wave_ballot(GpuThread t, bool vote)
{
    return gpu_wave_sum32(t, (uint32_t)vote << t.lane);
}

#define GPU_ATOMIC(name, Type, operation)                                                          \
    VX_INLINE Type gpu_atomic_##name(Type *target, Type value)                                     \
    {                                                                                              \
        using Atomic =                                                                             \
            sycl::atomic_ref<Type, sycl::memory_order::relaxed, sycl::memory_scope::device>;       \
        return Atomic(*target).operation(value);                                                   \
    }
GPU_ATOMIC(add32, uint32_t, fetch_add)
GPU_ATOMIC(add64, uint64_t, fetch_add)
GPU_ATOMIC(or32, uint32_t, fetch_or)
GPU_ATOMIC(max32, uint32_t, fetch_max)

/* The compiler is told to round division and square roots correctly. */
#define gpu_divide(a, b) ((float)(a) / (float)(b))
#define gpu_sqrt(x) sycl::sqrt((float)(x))
#define gpu_fma(a, b, c) sycl::fma((float)(a), (float)(b), (float)(c))
#define gpu_rint(x) sycl::rint((float)(x))

/* The native reciprocal promises no accuracy at all. */
#define gpu_reciprocal_estimate(x) gpu_divide(1.0f, x)
