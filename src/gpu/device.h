/* What a GPU back end is: a table of operations that know no metric. */
#pragma once

#include "gpu/kernel.h"

#include "base/error.h"

typedef struct GpuDevice GpuDevice; /* each back end's own */

typedef struct GpuRequest {
    unsigned index;
    void *context; /* the caller's own, to borrow; or NULL */
    bool only_gpus;
    unsigned excluded_vendors; /* with `only_gpus`: a bit for each GpuVendor to pass over */
} GpuRequest;

typedef struct GpuFacts {
    char name[256];
    char driver[128];       /* its version, where the back end knows it */
    size_t memory;          /* bytes in all */
    size_t free_memory;     /* when it was opened; all of it where the back end cannot tell */
    unsigned device_count;  /* of this back end: its GPUs, or its other devices if it has none */
    void *native_context;   /* CUDA's CUcontext, for a decoder to share; else NULL */
    bool is_unusable;       /* set by a failed vx_gpu_start, if there is a GPU all the same */
    bool is_cpu;            /* a processor that poses as a device */
    bool is_trusted;        /* its sums need no checking against the CPU's */
    bool is_private;        /* callers cannot have frames in its memory */
    bool compiles_at_start; /* its run time compiles kernels, and cannot tell if it has kept them */
    bool lacks_pinning;     /* only GPU_PINNED is quick to copy, and there is no `pin` */
    bool lacks_graphs;
    bool avoids_graphs; /* unless they are asked for */
    bool has_matrices;  /* gpu_matrix_add works */
} GpuFacts;

typedef enum GpuObject {
    GPU_MEMORY, /* aligned to 256 bytes, like GPU_PINNED */
    GPU_PINNED,
    GPU_STREAM,
    GPU_EVENT,
    GPU_SLEEPING_EVENT, /* for long waits, in which a thread should not spin */
    GPU_GRAPH,          /* made by end_recording */
    GPU_PAGES,          /* the host's own memory, after pin */
    GPU_IMPORTED,       /* made by import */
} GpuObject;

typedef enum GpuDirection { GPU_TO_DEVICE, GPU_TO_HOST } GpuDirection;

typedef struct GpuGrid {
    int x, y, z; /* in groups */
} GpuGrid;

typedef struct GpuImport {
    VmafxHandleType type;
    int fd; /* stays the caller's */
    size_t bytes;
} GpuImport;

/* What it takes to run a kernel. */
typedef enum GpuPrice { PRICE_READY, PRICE_COMPILE, PRICE_TOO_LARGE } GpuPrice;

/* Any thread may call these, but one at a time on each stream. Work on a stream runs in order,
 * and the calls that queue it do not wait. Lack of memory is VMAFX_ERROR_MEMORY. A device may be
 * open several times. */
typedef struct GpuDriver {
    /* If this fails and sets *device, that must still be closed. */
    VmafxStatus (*open)(GpuDevice **device, GpuRequest request, GpuFacts *facts, VmafxError *error);
    void (*close)(GpuDevice *device);

    VmafxStatus (*create)(GpuDevice *device, GpuObject kind, size_t bytes, void **object,
                          VmafxError *error);
    /* Makes whole pages quick to copy, until they are destroyed as GPU_PAGES. */
    VmafxStatus (*pin)(GpuDevice *device, void *pages, size_t bytes, VmafxError *error);
    VmafxStatus (*import)(GpuDevice *device, GpuImport import, void **object, void **address,
                          VmafxError *error);
    void (*destroy)(GpuDevice *device, GpuObject kind, void *object); /* a stream drains first */

    /* Leaves *kernel NULL if there is none of that name. */
    VmafxStatus (*find)(GpuDevice *device, const char *name, const GpuKernel **kernel,
                        VmafxError *error);

    VmafxStatus (*copy)(GpuDevice *device, void *stream, GpuDirection direction, void *to,
                        const void *from, size_t bytes, VmafxError *error);
    VmafxStatus (*clear)(GpuDevice *device, void *stream, void *memory, size_t bytes,
                         VmafxError *error);
    VmafxStatus (*launch)(GpuDevice *device, void *stream, const GpuKernel *kernel, GpuGrid grid,
                          const void *arguments, VmafxError *error);

    /* Between these two, what is queued on the stream goes into a graph instead. */
    VmafxStatus (*begin_recording)(GpuDevice *device, void *stream, VmafxError *error);
    VmafxStatus (*end_recording)(GpuDevice *device, void *stream, void **graph, VmafxError *error);
    VmafxStatus (*replay)(GpuDevice *device, void *stream, void *graph, VmafxError *error);

    /* `signal` marks the stream's present end in the event; `follow` makes a stream wait for the
     * event's latest mark, and `wait` the calling thread. Streams and events may be a user's. */
    VmafxStatus (*signal)(GpuDevice *device, void *stream, void *event, VmafxError *error);
    VmafxStatus (*follow)(GpuDevice *device, void *stream, void *event, VmafxError *error);
    VmafxStatus (*wait)(GpuDevice *device, void *event, VmafxError *error);

    /* The card's video decoding engines. NULL in a back end that knows of none. */
    unsigned (*count_decoders)(GpuDevice *device);

    /* NULL in a back end whose kernels fit all its devices. */
    GpuPrice (*price)(GpuDevice *device, const char *name);

    /* NULL in a back end that cannot say how a device divides its memory: see vx_gpu_spare_cache.
     */
    VmafxStatus (*spare_cache)(GpuDevice *device, const GpuKernel *kernel, VmafxError *error);
} GpuDriver;

/* The functions PREFIX_open, PREFIX_close and so on, which every back end has. */
#define GPU_OPERATIONS(prefix)                                                                     \
    prefix##_open, prefix##_close, prefix##_create, prefix##_pin, prefix##_import,                 \
        prefix##_destroy, prefix##_find, prefix##_copy, prefix##_clear, prefix##_launch,           \
        prefix##_begin_recording, prefix##_end_recording, prefix##_replay, prefix##_signal,        \
        prefix##_follow, prefix##_wait
#define GPU_DRIVER_TABLE(prefix)                                                                   \
    {                                                                                              \
        GPU_OPERATIONS(prefix), NULL, NULL, NULL                                                   \
    }
