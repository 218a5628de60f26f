/*
 * For LD_PRELOAD: an OpenCL loader with one AMD card, which is the emulator. The machine also
 * seems to have that card's device file. Its variables all begin with MOCK_OPENCL_:
 *
 *     WRONG, WRONG_FROM   this kernel leaves out its last groups, from that launch of it on
 *     OVERFLOWS           scale_plane_deep gives a sample that is beyond its depth
 *     LOCAL_BYTES, INTEGRATED, DRIVER, NO_SVM   what the card says of itself
 *     LOG                 a file that gets the name of each kernel that is compiled
 *     REFUSED             this kernel does not compile
 */
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "emulator.h"
#include "gpu/opencl/api.h"
#include "picture/picture_gpu.h"

#define EXPORTED __attribute__((visibility("default")))
#define OPENCL_PROTOTYPE(Result, function, ...) EXPORTED Result function(__VA_ARGS__);
OPENCL_FUNCTIONS(OPENCL_PROTOTYPE)

enum { INVALID = -30 };

typedef struct Program {
    char name[64]; /* is also its binary */
    bool from_source;
} Program;

typedef struct Kernel {
    const GpuKernel *code;
    const void *arguments;
    void *reached[128];
    size_t reached_count;
    atomic_long launches;
} Kernel;

typedef struct Allocation {
    uint8_t *start;
    size_t bytes;
} Allocation;

static GpuDevice *card;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Allocation allocations[1 << 14];
static size_t allocation_count;

#define EMULATE(operation, ...) (emulator_driver.operation(card, __VA_ARGS__, NULL) ? INVALID : 0)

static const char *text(const char *variable, const char *otherwise)
{
    return getenv(variable) ? getenv(variable) : otherwise;
}

static uint64_t number(const char *variable, const char *otherwise)
{
    return strtoull(text(variable, otherwise), NULL, 10);
}

EXPORTED int access(const char *name, int type)
{
    return strcmp(name, "/dev/kfd") == 0 ? 0 : faccessat(AT_FDCWD, name, type, 0);
}

/* It cannot simply bear the loader's name: FFmpeg's libraries may be linked to the real one. */
EXPORTED void *dlopen(const char *file, int mode)
{
    void *(*real)(const char *, int) = (void *(*)(const char *, int))dlsym(RTLD_NEXT, "dlopen");
    return real(file && !strcmp(file, "libOpenCL.so.1") ? "libmock_opencl.so" : file, mode);
}

static int32_t answer(const void *data, size_t bytes, size_t size, void *value, size_t *needed)
{
    if (needed)
        *needed = bytes;
    if (value && size >= bytes)
        memcpy(value, data, bytes);
    return value && size < bytes ? INVALID : CL_SUCCESS;
}

#define NUMBER(Type, x) answer(&(Type){(Type)(x)}, sizeof(Type), size, value, needed)
#define TEXT(x) answer(x, strlen(x) + 1, size, value, needed)

// clang-format off
int32_t clGetDeviceInfo(void *device, CL_QUERY)
{
    switch (name) {
    case CL_DEVICE_TYPE: return NUMBER(uint64_t, CL_DEVICE_TYPE_GPU);
    case CL_DEVICE_VENDOR_ID: return NUMBER(uint32_t, 0x1002);
    case CL_DEVICE_MAX_WORK_GROUP_SIZE: return NUMBER(size_t, 256);
    case CL_DEVICE_GLOBAL_MEM_SIZE: return NUMBER(uint64_t, (uint64_t)8 << 30);
    case CL_DEVICE_LOCAL_MEM_SIZE: return NUMBER(uint64_t, number("MOCK_OPENCL_LOCAL_BYTES", "65536"));
    case CL_DEVICE_HOST_UNIFIED_MEMORY: return NUMBER(uint32_t, number("MOCK_OPENCL_INTEGRATED", "0"));
    case CL_DEVICE_SVM_CAPABILITIES: return NUMBER(uint64_t, !number("MOCK_OPENCL_NO_SVM", "0"));
    case CL_DEVICE_NAME: return TEXT("Mock card");
    case CL_DEVICE_VERSION: return TEXT("OpenCL 2.0");
    case CL_DRIVER_VERSION: return TEXT(text("MOCK_OPENCL_DRIVER", "1"));
    case CL_DEVICE_EXTENSIONS: return TEXT("cl_khr_int64_base_atomics cl_khr_subgroups");
    default: return INVALID;
    }
}
// clang-format on

static void *create(GpuObject kind, size_t bytes)
{
    void *object = NULL;
    emulator_driver.create(card, kind, bytes, &object, NULL);
    return object;
}

/* Aligned no better than OpenCL promises. */
void *clSVMAlloc(void *context, uint64_t flags, size_t bytes, uint32_t alignment)
{
    uint8_t *start = (uint8_t *)create(GPU_MEMORY, bytes + 128) + 128;
    pthread_mutex_lock(&lock);
    allocations[allocation_count++] = (Allocation){start, bytes};
    pthread_mutex_unlock(&lock);
    return start;
}

void clSVMFree(void *context, void *memory)
{
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < allocation_count; i++) {
        if (allocations[i].start == memory)
            allocations[i] = allocations[--allocation_count];
    }
    pthread_mutex_unlock(&lock);
    emulator_driver.destroy(card, GPU_MEMORY, (uint8_t *)memory - 128);
}

void *clCreateProgramWithSource(void *context, uint32_t count, const char **texts,
                                const size_t *lengths, int32_t *result)
{
    Program *program = calloc(1, sizeof *program);
    if (program)
        program->from_source =
            sscanf(strstr(*texts, "\nGPU_ENTRY("), " GPU_ENTRY(%63[^,]", program->name);
    return program;
}

void *clCreateProgramWithBinary(void *context, uint32_t count, void *const *devices,
                                const size_t *lengths, const uint8_t **binaries, int32_t *results,
                                int32_t *result)
{
    Program *program = calloc(1, sizeof *program);
    if (program)
        memcpy(program->name, *binaries, VX_MIN(*lengths, sizeof program->name - 1));
    return program;
}

int32_t clBuildProgram(void *program, uint32_t count, void *const *devices, const char *options,
                       void *callback, void *user)
{
    const Program *own = program;
    FILE *log = own->from_source ? fopen(text("MOCK_OPENCL_LOG", "/dev/null"), "a") : NULL;
    if (log) {
        fprintf(log, "%s\n", own->name);
        fclose(log);
    }
    return strcmp(own->name, text("MOCK_OPENCL_REFUSED", "")) ? 0 : CL_BUILD_PROGRAM_FAILURE;
}

int32_t clGetProgramInfo(void *program, CL_QUERY)
{
    const Program *own = program;
    if (name == CL_PROGRAM_BINARY_SIZES)
        return NUMBER(size_t, sizeof own->name);
    memcpy(*(void **)value, own->name, sizeof own->name);
    return CL_SUCCESS;
}

void *clCreateKernel(void *program, const char *name, int32_t *result)
{
    Kernel *kernel = calloc(1, sizeof *kernel);
    if (kernel)
        emulator_driver.find(card, ((Program *)program)->name, &kernel->code, NULL);
    *result = kernel && kernel->code && !strcmp(kernel->code->name, name + 3) ? 0 : INVALID;
    return kernel;
}

int32_t clSetKernelExecInfo(void *kernel, uint32_t name, size_t size, const void *value)
{
    Kernel *own = kernel;
    own->reached_count = size / sizeof(void *);
    return answer(value, size, sizeof own->reached, own->reached, NULL);
}

int32_t clFinish(void *queue)
{
    void *event = create(GPU_EVENT, 0);
    const int32_t result = EMULATE(signal, queue, event) || EMULATE(wait, event) ? INVALID : 0;
    emulator_driver.destroy(card, GPU_EVENT, event);
    return result;
}

/* A real card would fault on memory that it was not told of. */
static bool knows_its_memory(const Kernel *kernel)
{
    bool known = true;
    pthread_mutex_lock(&lock);
    for (size_t word = 0; word < kernel->code->argument_size / sizeof(uintptr_t); word++) {
        const uintptr_t address = ((const uintptr_t *)kernel->arguments)[word];
        for (const Allocation *each = allocations; each < allocations + allocation_count; each++) {
            bool listed = address - (uintptr_t)each->start >= each->bytes;
            for (size_t i = 0; i < kernel->reached_count; i++)
                listed |= kernel->reached[i] == each->start;
            known &= listed;
        }
    }
    pthread_mutex_unlock(&lock);
    return known;
}

int32_t clEnqueueNDRangeKernel(void *queue, void *kernel, uint32_t dimensions, const size_t *offset,
                               const size_t *all, const size_t *group, CL_EVENTS)
{
    Kernel *own = kernel;
    clFinish(queue); /* the emulator reads the arguments now */
    const bool wrong = own->launches++ >= (long)number("MOCK_OPENCL_WRONG_FROM", "0") &&
                       strcmp(own->code->name, text("MOCK_OPENCL_WRONG", "")) == 0;
    const GpuGrid grid = {(int)(all[0] / group[0]) - wrong, (int)all[1], (int)all[2]};
    if (group[0] > 256 || !knows_its_memory(own))
        return INVALID;
    const int32_t result = EMULATE(launch, queue, own->code, grid, own->arguments);
    if (number("MOCK_OPENCL_OVERFLOWS", "0") && !strcmp(own->code->name, "scale_plane_deep")) {
        clFinish(queue);
        *(uint16_t *)((const ScaleArguments *)own->arguments)->to.data[0] = UINT16_MAX;
    }
    return result;
}

// clang-format off
#define SIMPLE(Result, name, parameters, ...) Result name parameters { return __VA_ARGS__; }
SIMPLE(int32_t, clGetPlatformIDs, (uint32_t room, void **platforms, uint32_t *count), *platforms = &card, *count = 1, 0)
SIMPLE(int32_t, clGetDeviceIDs, (void *platform, uint64_t types, uint32_t room, void **devices, uint32_t *count),
       *devices = &card, *count = 1, 0)
SIMPLE(void *, clCreateContext, (const intptr_t *properties, uint32_t count, void *const *devices, void *callback, void *user, int32_t *result),
       emulator_driver.open(&card, (GpuRequest){.index = 2}, &(GpuFacts){0}, NULL), card)
SIMPLE(void *, clCreateCommandQueueWithProperties, (void *context, void *device, const uint64_t *properties, int32_t *result),
       create(GPU_STREAM, 0))
SIMPLE(int32_t, clReleaseCommandQueue, (void *queue), 0)
SIMPLE(int32_t, clFlush, (void *queue), 0)
SIMPLE(void *, clCreateBuffer, (void *context, uint64_t flags, size_t bytes, void *host, int32_t *result), create(GPU_PINNED, bytes))
SIMPLE(int32_t, clReleaseMemObject, (void *buffer), emulator_driver.destroy(card, GPU_PINNED, buffer), 0)
SIMPLE(void *, clEnqueueMapBuffer, (void *queue, void *buffer, uint32_t blocks, uint64_t flags, size_t offset, size_t bytes, CL_EVENTS, int32_t *result),
       buffer)
SIMPLE(int32_t, clEnqueueUnmapMemObject, (void *queue, void *buffer, void *mapped, CL_EVENTS), 0)
SIMPLE(int32_t, clGetProgramBuildInfo, (void *program, void *device, CL_QUERY), TEXT("line 1: error: mock failure\nmore"))
SIMPLE(int32_t, clReleaseProgram, (void *program), free(program), 0)
SIMPLE(int32_t, clSetKernelArgSVMPointer, (void *kernel, uint32_t position, const void *value), ((Kernel *)kernel)->arguments = value, 0)
SIMPLE(int32_t, clEnqueueSVMMemcpy, (void *queue, uint32_t blocks, void *to, const void *from, size_t bytes, CL_EVENTS),
       EMULATE(copy, queue, GPU_TO_DEVICE, to, from, bytes))
SIMPLE(int32_t, clEnqueueSVMMemFill, (void *queue, void *memory, const void *pattern, size_t pattern_bytes, size_t bytes, CL_EVENTS),
       EMULATE(clear, queue, memory, bytes))
SIMPLE(int32_t, clEnqueueMarkerWithWaitList, (void *queue, CL_EVENTS), *event = create(GPU_EVENT, 0), EMULATE(signal, queue, *event))
SIMPLE(int32_t, clEnqueueBarrierWithWaitList, (void *queue, CL_EVENTS), EMULATE(follow, queue, *awaited))
SIMPLE(int32_t, clWaitForEvents, (uint32_t count, void *const *events), EMULATE(wait, *events))
SIMPLE(int32_t, clReleaseEvent, (void *event), emulator_driver.destroy(card, GPU_EVENT, event), 0)
// clang-format on
