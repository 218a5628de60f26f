/* OpenCL's devices. Programs belong to a context and are slow to load, so each device keeps its one
 * context for as long as the process lives, as the other run times do. */
#pragma once

#include "gpu/device.h"

#include "gpu/opencl/api.h"
#include "os/thread.h"

typedef struct GpuDevice {
    const OpenclApi *api;
    void *platform;
    void *id;
    GpuFacts facts;
    unsigned vendor_bit; /* 1 << its GpuVendor, or 0 */
    unsigned nvidia;     /* under NVIDIA's own driver, the major compute capability; else 0 */
    bool is_integrated;
    bool has_8_lanes;         /* Intel's before Xe2 */
    bool has_large_registers; /* Intel's with matrix units */
    const char *lack;         /* why no kernel can run on it; or NULL */
    size_t most_threads;
    uint64_t local_bytes;
    char compiler[768]; /* names the device and its driver */
    char options[512];

    Mutex building; /* for these three */
    void *context;
    void *queue; /* for mapping */
    struct BuiltKernel *built;

    Mutex lock; /* for the blocks */
    struct Block *blocks;
    size_t block_count, block_capacity;
} Card;

VmafxStatus vx_opencl_open(Card **card, GpuRequest request, GpuFacts *facts, VmafxError *error);

VmafxStatus vx_opencl_status(int32_t result, const char *call, VmafxError *error);

/* It takes `card` and `error` from the function that uses it. */
#define CL_CALL(function, ...) vx_opencl_status(card->api->function(__VA_ARGS__), #function, error)
