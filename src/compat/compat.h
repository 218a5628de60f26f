/* libvmaf's interface on top of vmafx.h: the objects behind its handles. */
#pragma once

#include <errno.h>

#include "libvmaf/libvmaf_cuda.h"
#include "vmafx.h"

#include "driver.h"

struct VmafFeatureDictionary {
    VmafxOption *options;
    size_t count;
};

struct VmafModel {
    VmafxModel *native;
    char *name;
};

/* A second load of the main model's file, since each of the two has its own overloads. */
struct VmafModelCollection {
    VmafModel members;
};

struct VmafContext {
    VmafxContext *native;
    VmafConfiguration config;
    bool in_use; /* something is registered or imported */
    bool started;
    bool has_frames;
    bool flushed;
    bool has_models;
    bool assumes_colours; /* of untagged pictures */
    unsigned target;      /* of all its models: see vx_compat_target_of */
    uint8_t *indices;     /* a bit for each one that was submitted */
    size_t index_bytes;
    VmafxVideo videos[2]; /* these two once started; colours only with a target */
    VmafxNeeds needs;
    struct Store *pool;
    struct Store *cuda_pool;
    VmafCudaState cuda; /* its context is NULL until one is imported */
};

/* Makes the native context, or replaces one that is not in use. */
int vx_compat_create_native(VmafContext *context);

/* Refuses a device on which the engine's kernels cannot run. */
int vx_compat_try_cuda(const VmafCudaState *cuda);

/* Refuses a model that needs the planes that FFmpeg leaves out of device pictures. */
int vx_compat_check_cuda_model(const VmafContext *context, const VmafModel *model);

/* Messages of calls that have no context follow the level of the latest vmaf_init. */
void vx_compat_set_default_level(enum VmafLogLevel level);
void vx_compat_log(const VmafContext *context, enum VmafLogLevel level, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Logs the reason and yields -EINVAL. `context` may be NULL. */
#define vx_compat_refuse(context, ...)                                                             \
    (vx_compat_log(context, VMAF_LOG_LEVEL_ERROR, __VA_ARGS__), -EINVAL)

/* A native result as libvmaf's, with the failure logged. */
static inline int vx_compat_result(const VmafContext *context, VmafxStatus status,
                                   const VmafxError *error)
{
    if (status == VMAFX_OK)
        return 0;
    vx_compat_log(context, VMAF_LOG_LEVEL_ERROR, "%s", error->message);
    return status == VMAFX_ERROR_MEMORY ? -ENOMEM : -EINVAL;
}
