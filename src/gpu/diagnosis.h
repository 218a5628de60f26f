/* Why a back end cannot run. Each reason begins with its kind, which users may match. */
#pragma once

#include "base/error.h"

#define GPU_NOT_BUILT "not built: "
#define GPU_NO_LIBRARY "library missing: "
#define GPU_NO_DEVICE "no device: "
#define GPU_NO_PERMISSION "no permission: "
#define GPU_MISMATCH "version mismatch: "
#define GPU_NO_MEMORY "out of memory: "
#define GPU_WRONG_ANSWER "wrong answer: "

#define vx_gpu_fail(error, ...) vx_fail(error, VMAFX_ERROR_BACKEND, __VA_ARGS__)

static inline VmafxStatus vx_gpu_out_of_memory(const char *call, VmafxError *error)
{
    return vx_fail(
        error, VMAFX_ERROR_MEMORY,
        GPU_NO_MEMORY
        "%s found too little; stop other programs that use the GPU, or score fewer inputs at once",
        call);
}

static inline VmafxStatus vx_check_device_index(unsigned index, int count, VmafxError *error)
{
    if (count > 0 && index < (unsigned)count)
        return VMAFX_OK;
    return vx_gpu_fail(error,
                       GPU_NO_DEVICE "device %u was asked for, and there are %d, counted from 0",
                       index, count);
}
