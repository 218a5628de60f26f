#include "gpu/opencl/opencl.h"

#include <string.h>

#include "base/memory.h"
#include "gpu/diagnosis.h"
#include "gpu/opencl/build.h"
#include "gpu/opencl/memory.h"

enum { MOST_LAUNCHES = 4096, ARGUMENT_ROOM = 1 << 20, ARGUMENT_ALIGNMENT = 128 };

/* Kernels read their arguments from device memory. A stream makes the same launches for frame after
 * frame, so it keeps the arguments there, and finds them again by a copy on the host. */
typedef struct Stream {
    void *queue;
    uint8_t *on_device;
    uint8_t *on_host;
    size_t start[MOST_LAUNCHES + 1]; /* of each in both; the last is the end */
    uint16_t sizes[MOST_LAUNCHES];
    size_t count;
    size_t next; /* the likeliest */
} Stream;

typedef struct Event {
    void *mark; /* the latest, or NULL */
} Event;

static void opencl_close(Card *card)
{
    (void)card;
}

static VmafxStatus create_stream(const Card *card, void **object, VmafxError *error)
{
    Stream *stream = vx_alloc(sizeof *stream);
    if (!stream)
        return vx_out_of_memory(error);
    int32_t result = CL_SUCCESS;
    stream->queue =
        card->api->clCreateCommandQueueWithProperties(card->context, card->id, NULL, &result);
    if (result == CL_SUCCESS)
        *object = stream;
    else
        vx_free(stream);
    return vx_opencl_status(result, "clCreateCommandQueueWithProperties", error);
}

static VmafxStatus opencl_create(Card *card, GpuObject kind, size_t bytes, void **object,
                                 VmafxError *error)
{
    if (kind == GPU_MEMORY || kind == GPU_PINNED)
        return vx_opencl_allocate(card, kind, bytes, object, error);
    if (kind == GPU_STREAM)
        return create_stream(card, object, error);
    *object = vx_alloc(sizeof(Event));
    return *object ? VMAFX_OK : vx_out_of_memory(error);
}

static VmafxStatus opencl_import(Card *card, GpuImport import, void **object, void **address,
                                 VmafxError *error)
{
    (void)card, (void)import, (void)object, (void)address;
    return vx_gpu_fail(error, "OpenCL imports no descriptor; pass frames in host memory");
}

static void forget_mark(const Card *card, Event *event)
{
    if (event->mark)
        card->api->clReleaseEvent(event->mark);
    event->mark = NULL;
}

static void opencl_destroy(Card *card, GpuObject kind, void *object)
{
    if (kind == GPU_MEMORY || kind == GPU_PINNED) {
        vx_opencl_free(card, object);
        return;
    }
    if (kind == GPU_STREAM) {
        const Stream *stream = object;
        card->api->clFinish(stream->queue);
        card->api->clReleaseCommandQueue(stream->queue);
        vx_opencl_free(card, stream->on_device);
        vx_opencl_free(card, stream->on_host);
    } else {
        forget_mark(card, object);
    }
    vx_free(object);
}

static VmafxStatus opencl_copy(Card *card, void *stream, GpuDirection direction, void *to,
                               const void *from, size_t bytes, VmafxError *error)
{
    (void)direction;
    if (!bytes)
        return VMAFX_OK;
    return CL_CALL(clEnqueueSVMMemcpy, ((Stream *)stream)->queue, false, to, from, bytes, 0, NULL,
                   NULL);
}

static VmafxStatus opencl_clear(Card *card, void *stream, void *memory, size_t bytes,
                                VmafxError *error)
{
    static const uint32_t zero = 0;
    const size_t pattern = ((uintptr_t)memory | bytes) % sizeof zero ? 1 : sizeof zero;
    return CL_CALL(clEnqueueSVMMemFill, ((Stream *)stream)->queue, memory, &zero, pattern, bytes, 0,
                   NULL, NULL);
}

static VmafxStatus upload_arguments(Card *card, Stream *stream, const void *arguments, size_t bytes,
                                    VmafxError *error)
{
    if (!stream->on_device)
        VX_TRY(opencl_create(card, GPU_MEMORY, ARGUMENT_ROOM, (void **)&stream->on_device, error));
    if (!stream->on_host)
        VX_TRY(opencl_create(card, GPU_PINNED, ARGUMENT_ROOM, (void **)&stream->on_host, error));
    if (stream->count == MOST_LAUNCHES || stream->start[stream->count] + bytes > ARGUMENT_ROOM) {
        VX_TRY(CL_CALL(clFinish, stream->queue));
        stream->count = 0;
    }
    const size_t start = stream->start[stream->count];
    VX_TRY(opencl_copy(card, stream, GPU_TO_DEVICE, stream->on_device + start,
                       memcpy(stream->on_host + start, arguments, bytes), bytes, error));
    stream->sizes[stream->count] = (uint16_t)bytes;
    stream->start[++stream->count] = start + VX_ROUND_UP(bytes, ARGUMENT_ALIGNMENT);
    stream->next = stream->count;
    return VMAFX_OK;
}

/* Leaves stream->next just past them. */
static VmafxStatus place_arguments(Card *card, Stream *stream, const void *arguments, size_t bytes,
                                   VmafxError *error)
{
    for (size_t tried = 0; tried < stream->count; tried++) {
        const size_t i = (stream->next + tried) % stream->count;
        if (stream->sizes[i] == bytes &&
            memcmp(stream->on_host + stream->start[i], arguments, bytes) == 0) {
            stream->next = i + 1;
            return VMAFX_OK;
        }
    }
    return upload_arguments(card, stream, arguments, bytes, error);
}

static VmafxStatus enqueue(Card *card, const Stream *stream, const BuiltKernel *kernel,
                           GpuGrid grid, const void *arguments, VmafxError *error)
{
    void *reached[OPENCL_MOST_REACHED];
    const size_t count = vx_opencl_reached(card, arguments, kernel->shape.argument_size, reached);
    const size_t group[] = {(size_t)kernel->shape.threads, 1, 1};
    const size_t all[] = {(size_t)grid.x * group[0], (size_t)grid.y, (size_t)grid.z};
    VX_TRY(CL_CALL(clSetKernelArgSVMPointer, kernel->handle, 0,
                   stream->on_device + stream->start[stream->next - 1]));
    if (count)
        VX_TRY(CL_CALL(clSetKernelExecInfo, kernel->handle, CL_KERNEL_EXEC_INFO_SVM_PTRS,
                       count * sizeof *reached, reached));
    return CL_CALL(clEnqueueNDRangeKernel, stream->queue, kernel->handle, 3, NULL, all, group, 0,
                   NULL, NULL);
}

static VmafxStatus opencl_launch(Card *card, void *stream, const GpuKernel *kernel, GpuGrid grid,
                                 const void *arguments, VmafxError *error)
{
    BuiltKernel *built = (BuiltKernel *)kernel;
    VX_TRY(place_arguments(card, stream, arguments, kernel->argument_size, error));
    vx_lock(&built->lock);
    const VmafxStatus status = enqueue(card, stream, built, grid, arguments, error);
    vx_unlock(&built->lock);
    return status;
}

/* Nothing need start before a queue is flushed, and another queue may be about to wait for it. */
static VmafxStatus opencl_signal(Card *card, void *stream, void *event, VmafxError *error)
{
    forget_mark(card, event);
    if (!stream)
        return VMAFX_OK;
    void *queue = ((Stream *)stream)->queue;
    VX_TRY(CL_CALL(clEnqueueMarkerWithWaitList, queue, 0, NULL, &((Event *)event)->mark));
    return CL_CALL(clFlush, queue);
}

static VmafxStatus opencl_follow(Card *card, void *stream, void *event, VmafxError *error)
{
    void *mark = ((Event *)event)->mark;
    return mark ? CL_CALL(clEnqueueBarrierWithWaitList, ((Stream *)stream)->queue, 1, &mark, NULL)
                : VMAFX_OK;
}

static VmafxStatus opencl_wait(Card *card, void *event, VmafxError *error)
{
    void *mark = ((Event *)event)->mark;
    return mark ? CL_CALL(clWaitForEvents, 1, &mark) : VMAFX_OK;
}

/* Its facts say that it lacks pinning and graphs. */
const GpuDriver vx_opencl_driver = {.open = vx_opencl_open,
                                    .close = opencl_close,
                                    .create = opencl_create,
                                    .import = opencl_import,
                                    .destroy = opencl_destroy,
                                    .find = vx_opencl_find,
                                    .copy = opencl_copy,
                                    .clear = opencl_clear,
                                    .launch = opencl_launch,
                                    .signal = opencl_signal,
                                    .follow = opencl_follow,
                                    .wait = opencl_wait,
                                    .price = vx_opencl_price};
