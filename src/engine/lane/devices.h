/* The GPUs of a run: which back end, which devices, and how each measurement is dispatched. */
#pragma once

#include <jansson.h>

#include "base/environment.h"
#include "engine/lane/trust.h"
#include "engine/request/plan.h"
#include "gpu/gpu.h"
#include "os/thread.h"

enum { VX_MAX_DEVICES = 16 };

typedef enum Dispatch {
    DISPATCH_DEFAULT,
    DISPATCH_DIRECT,
    DISPATCH_GRAPH,
    DISPATCH_NONE, /* a kernel is too large for a device */
} Dispatch;

/* Starts as {0}, which is the CPU. */
typedef struct Devices {
    const char *backend;
    bool automatic;
    Gpu gpus[VX_MAX_DEVICES];
    unsigned count;
    Trust *trusts;   /* of each device */
    Dispatch *asked; /* for each measurement */
    int measurements_taken;
} Devices;

/* CUDA, opened on a thread of its own while the inputs are probed. Starts as {0}. */
typedef struct WarmUp {
    Gpu gpu;
    GpuRequest request;
    Thread thread;
    bool running;
} WarmUp;

/* Does nothing unless the run names CUDA, or leaves the choice open and `is_long`. */
void vx_warm_up(WarmUp *warm_up, const VmafxConfig *config, bool is_long);

/* After the run's own devices are open, which keeps the driver started. */
void vx_end_warm_up(WarmUp *warm_up);

typedef struct DeviceWish {
    const VmafxConfig *config; /* with its `backend` resolved */
    const Environment *environment;
    Warnings *warnings;
    uint64_t frame_count;
    double decoding_seconds; /* of one core, that a GPU's decoder would save on each frame */
    bool insists;            /* "auto" takes a GPU however short the run is */
} DeviceWish;

/* Takes over the measurements that have kernels, by setting their `backend` and `dispatch`. */
VmafxStatus vx_devices_open(Devices *devices, Plan *plan, const DeviceWish *wish,
                            VmafxError *error);

/* Gives the measurements back to the CPU, unless `plan` is NULL. After all lanes. */
void vx_devices_close(Devices *devices, Plan *plan);

/* Whether every device has failed its first frames, so that the CPU did all the work. */
bool vx_devices_are_lost(const Devices *devices);

/* Makes direct dispatch the default. Lanes that start while others decode cannot record graphs. */
void vx_devices_avoid_graphs(const Devices *devices, Plan *plan);

/* What ran; the device is NULL for the CPU. */
const char *vx_devices_backend(const Devices *devices);
const char *vx_devices_name(const Devices *devices);

VmafxStatus vx_devices_import(Devices *devices, GpuImport import, void **device_pointer,
                              VmafxError *error);

/* {"backends": [...]}; NULL if out of memory. */
json_t *vx_backends_describe(void);
