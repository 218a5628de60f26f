/*
 * Work runs as late as it may: only when the host waits for it, directly or through events. A
 * missing dependency between streams therefore gives wrong sums instead of passing by luck.
 */
#include "emulator.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "../support/aligned.h"
#include "fibres.h"
#include "gpu/registry.h"

const int emulator_lanes[EMULATOR_DEVICES] = {32, 16, 64};

typedef struct Stream Stream;

typedef struct Event {
    Stream *stream;
    uint64_t position;
} Event;

typedef struct Work {
    struct Work *next;
    enum { WORK_COPY, WORK_CLEAR, WORK_LAUNCH, WORK_REPLAY, WORK_FOLLOW } kind;
    void *to;
    const void *from; /* the source, the kernel, or a graph's first work */
    size_t bytes;
    GpuGrid grid;
    Event event;
    _Alignas(16) uint8_t arguments[];
} Work;

struct Stream {
    Stream *older;
    Work *first, **end;
    Work **recording; /* where the graph's work begins, or NULL */
    uint64_t queued, done;
};

struct GpuDevice {
    pthread_mutex_t lock;
    Fibres *fibres;
    Stream *streams; /* kept until the end, since events refer to them */
    Stream *default_stream;
};

static void *must(void *memory)
{
    if (!memory)
        abort();
    return memory;
}

static void reach(GpuDevice *device, Event event);

static void perform(GpuDevice *device, const Work *work)
{
    switch (work->kind) {
    case WORK_COPY:
        memcpy(work->to, work->from, work->bytes);
        break;
    case WORK_CLEAR:
        memset(work->to, 0, work->bytes);
        break;
    case WORK_LAUNCH:
        fibres_run(device->fibres, work->from, work->grid, work->arguments);
        break;
    case WORK_REPLAY:
        for (const Work *step = work->from; step; step = step->next)
            perform(device, step);
        break;
    case WORK_FOLLOW:
        reach(device, work->event);
        break;
    }
}

static void reach(GpuDevice *device, Event event)
{
    Stream *stream = event.stream;
    while (stream && stream->first && stream->done < event.position) {
        Work *work = stream->first;
        perform(device, work);
        stream->done++;
        stream->first = work->next;
        if (!stream->first)
            stream->end = &stream->first;
        free(work);
    }
}

static VmafxStatus queue(GpuDevice *device, Stream *stream, Work work, const void *arguments)
{
    Work *queued = must(malloc(sizeof work + (arguments ? work.bytes : 0)));
    *queued = work;
    if (arguments)
        memcpy(queued->arguments, arguments, work.bytes);
    pthread_mutex_lock(&device->lock);
    stream = stream ? stream : device->default_stream;
    *stream->end = queued;
    stream->end = &queued->next;
    stream->queued += !stream->recording;
    pthread_mutex_unlock(&device->lock);
    return VMAFX_OK;
}

static Stream *new_stream(GpuDevice *device)
{
    Stream *stream = must(calloc(1, sizeof *stream));
    stream->end = &stream->first;
    pthread_mutex_lock(&device->lock);
    stream->older = device->streams;
    device->streams = stream;
    pthread_mutex_unlock(&device->lock);
    return stream;
}

static void drain(GpuDevice *device, Stream *stream)
{
    pthread_mutex_lock(&device->lock);
    reach(device, (Event){stream, stream->queued});
    pthread_mutex_unlock(&device->lock);
}

static VmafxStatus emulator_open(GpuDevice **opened, GpuRequest request, GpuFacts *facts,
                                 VmafxError *error)
{
    if (request.index >= EMULATOR_DEVICES)
        return vx_fail(error, VMAFX_ERROR_BACKEND, "no device %u", request.index);
    GpuDevice *device = *opened = must(calloc(1, sizeof *device));
    pthread_mutex_init(&device->lock, NULL);
    device->fibres = fibres_create(emulator_lanes[request.index]);
    device->default_stream = new_stream(device);
    *facts = (GpuFacts){.memory = (size_t)8 << 30,
                        .free_memory = (size_t)8 << 30,
                        .device_count = EMULATOR_DEVICES,
                        .is_cpu = true};
    snprintf(facts->name, sizeof facts->name, "emulator with %d lanes",
             emulator_lanes[request.index]);
    facts->has_matrices = emulator_lanes[request.index] == GPU_MATRIX_LANES;
    return VMAFX_OK;
}

static void free_works(Work *work)
{
    while (work) {
        Work *next = work->next;
        free(work);
        work = next;
    }
}

static void emulator_close(GpuDevice *device)
{
    while (device->streams) {
        Stream *stream = device->streams;
        device->streams = stream->older;
        free_works(stream->first);
        free(stream);
    }
    fibres_destroy(device->fibres);
    pthread_mutex_destroy(&device->lock);
    free(device);
}

static VmafxStatus emulator_create(GpuDevice *device, GpuObject kind, size_t bytes, void **object,
                                   VmafxError *error)
{
    if (kind == GPU_STREAM)
        *object = new_stream(device);
    else if (kind == GPU_EVENT || kind == GPU_SLEEPING_EVENT)
        *object = must(calloc(1, sizeof(Event)));
    else if (posix_memalign(object, 256, bytes) == 0)
        memset(*object, 0xcd, bytes);
    else
        return vx_out_of_memory(error);
    return VMAFX_OK;
}

static VmafxStatus emulator_pin(GpuDevice *device, void *pages, size_t bytes, VmafxError *error)
{
    return VMAFX_OK;
}

static VmafxStatus emulator_import(GpuDevice *device, GpuImport import, void **object,
                                   void **address, VmafxError *error)
{
    return vx_fail(error, VMAFX_ERROR_BACKEND, "the emulator imports no memory");
}

static void emulator_destroy(GpuDevice *device, GpuObject kind, void *object)
{
    if (kind == GPU_STREAM)
        drain(device, object);
    else if (kind == GPU_GRAPH)
        free_works(object);
    else if (kind != GPU_PAGES)
        free_aligned(object);
}

const GpuKernel *emulator_kernel(size_t position)
{
    return vx_registered_kernel_at(position);
}

static VmafxStatus emulator_find(GpuDevice *device, const char *name, const GpuKernel **kernel,
                                 VmafxError *error)
{
    *kernel = vx_registered_kernel(name);
    return VMAFX_OK;
}

static VmafxStatus emulator_copy(GpuDevice *device, void *stream, GpuDirection direction, void *to,
                                 const void *from, size_t bytes, VmafxError *error)
{
    return queue(device, stream, (Work){.kind = WORK_COPY, to, from, bytes}, NULL);
}

static VmafxStatus emulator_clear(GpuDevice *device, void *stream, void *memory, size_t bytes,
                                  VmafxError *error)
{
    return queue(device, stream, (Work){.kind = WORK_CLEAR, memory, .bytes = bytes}, NULL);
}

static VmafxStatus emulator_launch(GpuDevice *device, void *stream, const GpuKernel *kernel,
                                   GpuGrid grid, const void *arguments, VmafxError *error)
{
    const Work work = {.kind = WORK_LAUNCH, .from = kernel, kernel->argument_size, grid};
    return queue(device, stream, work, arguments);
}

static VmafxStatus emulator_begin_recording(GpuDevice *device, void *opaque, VmafxError *error)
{
    Stream *stream = opaque;
    drain(device, stream);
    stream->recording = stream->end;
    return VMAFX_OK;
}

static VmafxStatus emulator_end_recording(GpuDevice *device, void *opaque, void **graph,
                                          VmafxError *error)
{
    Stream *stream = opaque;
    *graph = *stream->recording;
    *stream->recording = NULL;
    stream->end = stream->recording;
    stream->recording = NULL;
    return VMAFX_OK;
}

static VmafxStatus emulator_replay(GpuDevice *device, void *stream, void *graph, VmafxError *error)
{
    return queue(device, stream, (Work){.kind = WORK_REPLAY, .from = graph}, NULL);
}

static VmafxStatus emulator_signal(GpuDevice *device, void *opaque, void *event, VmafxError *error)
{
    Stream *stream = opaque ? opaque : device->default_stream;
    pthread_mutex_lock(&device->lock);
    *(Event *)event = (Event){stream, stream->queued};
    pthread_mutex_unlock(&device->lock);
    return VMAFX_OK;
}

static VmafxStatus emulator_follow(GpuDevice *device, void *stream, void *event, VmafxError *error)
{
    pthread_mutex_lock(&device->lock);
    const Work work = {.kind = WORK_FOLLOW, .event = *(const Event *)event};
    pthread_mutex_unlock(&device->lock);
    return queue(device, stream, work, NULL);
}

static VmafxStatus emulator_wait(GpuDevice *device, void *event, VmafxError *error)
{
    pthread_mutex_lock(&device->lock);
    reach(device, *(const Event *)event);
    pthread_mutex_unlock(&device->lock);
    return VMAFX_OK;
}

const GpuDriver emulator_driver = GPU_DRIVER_TABLE(emulator);
