/*
 * The dialect in which GPU kernels are written once, for nvcc, hipcc, icpx, OpenCL and the
 * emulator. docs/gpu-kernels.md explains it. Include it first: it makes VX_INLINE functions device
 * code.
 *
 * Host code may include it too, to share arguments and arithmetic with its kernels.
 */
#pragma once

#include "base/common.h"
#include "os/section.h"

#ifndef GPU_MAX_THREADS
#define GPU_MAX_THREADS 512 /* 256 in OpenCL, so only kernels may depend on it */
#endif
#define GPU_MAX_LOCAL_BYTES 45056
#define GPU_MAX_ARGUMENT_BYTES 1024
#define GPU_MAX_GROUP_SUMS 16

/* A plane's rows start at multiples of GPU_ROW_ALIGNMENT. Everything from GPU_PLANE_MARGIN bytes
 * before its first row to as many after its last row's stride can be read, but holds anything. */
#define GPU_ROW_ALIGNMENT 64
#define GPU_PLANE_MARGIN 256

typedef struct GpuPlane {
    const uint8_t *data;
    size_t input_step; /* bytes from one distorted input's plane to the next one's */
    int stride;        /* in bytes */
} GpuPlane;

typedef struct GpuThread {
    int index; /* in the group */
    int size;  /* threads in the group; a constant to the compiler */
    int group_x, group_y, group_z;
    int lane;  /* index % lanes */
    int lanes; /* threads in a wave: 16, 32 or 64 */

    uint64_t *scratch; /* the dialect's own */
    void *native;
} GpuThread;

/* For a kernel that needs no local memory. */
typedef struct GpuNoLocal {
    char unused;
} GpuNoLocal;

typedef struct __attribute__((aligned(8), may_alias)) GpuWords2 {
    uint32_t word[2];
} GpuWords2;

typedef struct __attribute__((aligned(16), may_alias)) GpuWords4 {
    uint32_t word[4];
} GpuWords4;

/* For members of local memory that wide loads and stores touch. */
#define GPU_ALIGNED __attribute__((aligned(16)))

#if defined(__cplusplus) || defined(VX_OPENCL)
#define GPU_ON_DEVICE
#endif

#ifndef VX_OPENCL
/* A compiled kernel, as a back end knows it. */
typedef struct GpuKernel {
    const char *name;
    int threads;
    size_t argument_size;
    size_t local_size;
    void (*code)(void); /* its real type is the back end's */
} GpuKernel;
#endif

/* The linker gathers each binary's kernels in one section, so that there is no list to keep. */
#define GPU_REGISTER(name, Arguments, Local, threads, code)                                        \
    static const GpuKernel name##_kernel = {#name, threads, sizeof(Arguments), sizeof(Local),      \
                                            (void (*)(void))(code)};                               \
    __attribute__((used, VX_SECTION(vx_kernels))) static const GpuKernel *name##_entry =           \
        &name##_kernel;

#if defined(__CUDACC__) || defined(__HIPCC__)
#include "gpu/dialect/cuda_hip.h"
#elif defined(SYCL_LANGUAGE_VERSION)
#include "gpu/dialect/sycl.h"
#elif defined(VX_OPENCL)
#include "gpu/dialect/opencl.h"
#else
#include "gpu/dialect/host.h"
#endif

/*
 * GPU_KERNEL(name, Arguments, Local, threads) { body } defines a kernel. The body sees
 * `GpuThread t`, `const Arguments *args` and `Local *local`; `threads` is a multiple of 64.
 * GPU_KERNEL_RESIDENT also asks that `groups` of them fit a multiprocessor's registers.
 */
#define GPU_KERNEL(name, Arguments, Local, threads)                                                \
    GPU_KERNEL_RESIDENT(name, Arguments, Local, threads, 0)
#define GPU_KERNEL_RESIDENT(name, Arguments, Local, threads, groups)                               \
    GPU_DEFINE_KERNEL(name, Arguments, Local, threads, groups)

#define GPU_DEFINE_KERNEL(name, Arguments, Local, threads, groups)                                 \
    static_assert((threads) % 64 == 0 && (threads) <= GPU_MAX_THREADS, "group size");              \
    static_assert(sizeof(Local) <= GPU_MAX_LOCAL_BYTES, "too much local memory");                  \
    static_assert(sizeof(Arguments) <= GPU_MAX_ARGUMENT_BYTES, "too many arguments");              \
    VX_INLINE void name##_body(GpuThread t, const Arguments *args, Local *local);                  \
    GPU_ENTRY(name, Arguments, Local, threads, groups)                                             \
    VX_INLINE void name##_body(GpuThread t, const Arguments *args,                                 \
                               __attribute__((unused)) Local *local)

#include "base/picture.h"
#include "gpu/dialect/arithmetic.h"
#include "gpu/dialect/group.h"
#include "gpu/dialect/matrix.h"

/* Row y of a plane; `input` is 0 for the reference. */
VX_INLINE const uint8_t *gpu_row(GpuPlane plane, int input, int y)
{
    return plane.data + input * plane.input_step + y * plane.stride;
}

/* One sample, with a single aligned load. */
VX_INLINE int gpu_sample(const uint8_t *row, int x, bool deep)
{
    return deep ? ((const uint16_t *)row)[x] : row[x];
}

/* Wide accesses to device or local memory. The address is a multiple of the size. */
#define GPU_WIDE_ACCESS(bits, Type)                                                                \
    VX_INLINE Type gpu_load##bits(const void *address)                                             \
    {                                                                                              \
        GPU_CHECK_ALIGNMENT(address, sizeof(Type));                                                \
        return *(const Type *)address;                                                             \
    }                                                                                              \
    VX_INLINE void gpu_store##bits(void *address, Type value)                                      \
    {                                                                                              \
        GPU_CHECK_ALIGNMENT(address, sizeof(Type));                                                \
        *(Type *)address = value;                                                                  \
    }
GPU_WIDE_ACCESS(32, uint32_t)
GPU_WIDE_ACCESS(64, GpuWords2)
GPU_WIDE_ACCESS(128, GpuWords4)
