/* The part of OpenCL 2.0 that the back end uses, so that building needs no headers. Every handle
 * is a `void *`, every bit field a uint64_t, and every callback NULL. */
#pragma once

#include "base/common.h"

enum {
    CL_SUCCESS = 0,
    CL_MEM_OBJECT_ALLOCATION_FAILURE = -4,
    CL_OUT_OF_HOST_MEMORY = -6,
    CL_BUILD_PROGRAM_FAILURE = -11,

    CL_DEVICE_TYPE_CPU = 2,
    CL_DEVICE_TYPE_GPU = 4,
    CL_DEVICE_SVM_COARSE_GRAIN_BUFFER = 1,
    CL_MEM_READ_WRITE = 1,
    CL_MEM_ALLOC_HOST_PTR = 16,
    CL_MAP_READ = 1,
    CL_MAP_WRITE = 2,

    CL_DEVICE_TYPE = 0x1000,
    CL_DEVICE_VENDOR_ID = 0x1001,
    CL_DEVICE_MAX_WORK_GROUP_SIZE = 0x1004,
    CL_DEVICE_GLOBAL_MEM_SIZE = 0x101F,
    CL_DEVICE_LOCAL_MEM_SIZE = 0x1023,
    CL_DEVICE_NAME = 0x102B,
    CL_DRIVER_VERSION = 0x102D,
    CL_DEVICE_VERSION = 0x102F,
    CL_DEVICE_EXTENSIONS = 0x1030,
    CL_DEVICE_HOST_UNIFIED_MEMORY = 0x1035,
    CL_DEVICE_SVM_CAPABILITIES = 0x1053,
    CL_DEVICE_MAX_NUM_SUB_GROUPS = 0x105C,
    CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV = 0x4000,
    CL_DEVICE_BOARD_NAME_AMD = 0x4038,
    CL_DEVICE_SUB_GROUP_SIZES_INTEL = 0x4108,
    CL_CONTEXT_PLATFORM = 0x1084,
    CL_PROGRAM_BINARY_SIZES = 0x1165,
    CL_PROGRAM_BINARIES = 0x1166,
    CL_PROGRAM_BUILD_LOG = 0x1183,
    CL_KERNEL_EXEC_INFO_SVM_PTRS = 0x11B6,
};

#define CL_QUERY uint32_t name, size_t size, void *value, size_t *needed
#define CL_EVENTS uint32_t awaited_count, void *const *awaited, void **event

// clang-format off
#define OPENCL_FUNCTIONS(X) \
    X(int32_t, clGetPlatformIDs, uint32_t room, void **platforms, uint32_t *count) \
    X(int32_t, clGetDeviceIDs, void *platform, uint64_t types, uint32_t room, void **devices, uint32_t *count) \
    X(int32_t, clGetDeviceInfo, void *device, CL_QUERY) \
    X(void *, clCreateContext, const intptr_t *properties, uint32_t count, void *const *devices, void *callback, void *user, int32_t *result) \
    X(void *, clCreateCommandQueueWithProperties, void *context, void *device, const uint64_t *properties, int32_t *result) \
    X(int32_t, clReleaseCommandQueue, void *queue) \
    X(int32_t, clFlush, void *queue) \
    X(int32_t, clFinish, void *queue) \
    X(void *, clSVMAlloc, void *context, uint64_t flags, size_t bytes, uint32_t alignment) \
    X(void, clSVMFree, void *context, void *memory) \
    X(void *, clCreateBuffer, void *context, uint64_t flags, size_t bytes, void *host, int32_t *result) \
    X(int32_t, clReleaseMemObject, void *buffer) \
    X(void *, clEnqueueMapBuffer, void *queue, void *buffer, uint32_t blocks, uint64_t flags, size_t offset, size_t bytes, CL_EVENTS, int32_t *result) \
    X(int32_t, clEnqueueUnmapMemObject, void *queue, void *buffer, void *mapped, CL_EVENTS) \
    X(void *, clCreateProgramWithSource, void *context, uint32_t count, const char **texts, const size_t *lengths, int32_t *result) \
    X(void *, clCreateProgramWithBinary, void *context, uint32_t count, void *const *devices, const size_t *lengths, const uint8_t **binaries, int32_t *results, int32_t *result) \
    X(int32_t, clBuildProgram, void *program, uint32_t count, void *const *devices, const char *options, void *callback, void *user) \
    X(int32_t, clGetProgramInfo, void *program, CL_QUERY) \
    X(int32_t, clGetProgramBuildInfo, void *program, void *device, CL_QUERY) \
    X(int32_t, clReleaseProgram, void *program) \
    X(void *, clCreateKernel, void *program, const char *name, int32_t *result) \
    X(int32_t, clSetKernelArgSVMPointer, void *kernel, uint32_t position, const void *value) \
    X(int32_t, clSetKernelExecInfo, void *kernel, uint32_t name, size_t size, const void *value) \
    X(int32_t, clEnqueueNDRangeKernel, void *queue, void *kernel, uint32_t dimensions, const size_t *offset, const size_t *all, const size_t *group, CL_EVENTS) \
    X(int32_t, clEnqueueSVMMemcpy, void *queue, uint32_t blocks, void *to, const void *from, size_t bytes, CL_EVENTS) \
    X(int32_t, clEnqueueSVMMemFill, void *queue, void *memory, const void *pattern, size_t pattern_bytes, size_t bytes, CL_EVENTS) \
    X(int32_t, clEnqueueMarkerWithWaitList, void *queue, CL_EVENTS) \
    X(int32_t, clEnqueueBarrierWithWaitList, void *queue, CL_EVENTS) \
    X(int32_t, clWaitForEvents, uint32_t count, void *const *events) \
    X(int32_t, clReleaseEvent, void *event)
// clang-format on

typedef struct OpenclApi {
#define OPENCL_POINTER(Result, function, ...) Result (*function)(__VA_ARGS__);
    OPENCL_FUNCTIONS(OPENCL_POINTER)
} OpenclApi;
