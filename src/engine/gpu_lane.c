#include "engine/gpu_lane.h"

#include <string.h>

VmafxStatus vx_gpu_lane_open(GpuLane **lane, Plan *plan, const VmafxConfig *config,
                             const Environment *environment, uint64_t frame_count,
                             Warnings *warnings, VmafxError *error)
{
    (void)plan, (void)environment, (void)frame_count, (void)warnings;
    *lane = NULL;
    if (strcmp(config->backend, "cpu") == 0 || strcmp(config->backend, "auto") == 0)
        return VMAFX_OK;
    return vx_fail(error, VMAFX_ERROR_BACKEND, "back end %s: not built", config->backend);
}

void vx_gpu_lane_close(GpuLane *lane)
{
    (void)lane;
}

const char *vx_gpu_lane_backend(const GpuLane *lane)
{
    (void)lane;
    return "cpu";
}

const char *vx_gpu_lane_device(const GpuLane *lane)
{
    (void)lane;
    return NULL;
}

VmafxStatus vx_gpu_lane_import(GpuLane *lane, VmafxHandleType type, int fd, size_t bytes,
                               void **device_pointer, VmafxError *error)
{
    (void)lane, (void)type, (void)fd, (void)bytes, (void)device_pointer;
    return vx_fail(error, VMAFX_ERROR_BACKEND, "the CPU back end cannot import device memory");
}

json_t *vx_backends_describe(void)
{
    return json_pack("{s:[{s:s,s:b,s:b,s:s,s:n}]}", "backends", "name", "cpu", "compiled", 1,
                     "usable", 1, "device", vx_isa_name(vx_best_isa(0)), "reason");
}
