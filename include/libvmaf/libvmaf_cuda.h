/* libvmaf's interface, served by vmafx: CUDA. The driver is loaded at run time. */
#ifndef VMAFX_LIBVMAF_CUDA_H
#define VMAFX_LIBVMAF_CUDA_H

#include "libvmaf.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct VmafCudaState VmafCudaState;

typedef struct VmafCudaConfiguration {
    void *cu_ctx; /* a CUcontext to borrow; NULL: the primary context of device 0 */
} VmafCudaConfiguration;

enum VmafCudaPicturePreallocationMethod {
    VMAF_CUDA_PICTURE_PREALLOCATION_METHOD_NONE,
    VMAF_CUDA_PICTURE_PREALLOCATION_METHOD_DEVICE,
    VMAF_CUDA_PICTURE_PREALLOCATION_METHOD_HOST,
    VMAF_CUDA_PICTURE_PREALLOCATION_METHOD_HOST_PINNED,
};

typedef struct VmafCudaPictureConfiguration {
    struct {
        unsigned w;
        unsigned h;
        unsigned bpc;
        enum VmafPixelFormat pix_fmt;
    } pic_params;
    enum VmafCudaPicturePreallocationMethod pic_prealloc_method;
} VmafCudaPictureConfiguration;

/* Fails wherever the CUDA kernels cannot run. A state serves one context. */
int vmaf_cuda_state_init(VmafCudaState **state, VmafCudaConfiguration config);

/* Puts the context on the GPU. Call it right after vmaf_init. */
int vmaf_cuda_import_state(VmafContext *context, VmafCudaState *state);

/* After the import: chooses the pictures that the next function gives. */
int vmaf_cuda_preallocate_pictures(VmafContext *context, VmafCudaPictureConfiguration config);

/* Fill a device picture on the default stream; vmaf_read_pictures orders its work after that. */
int vmaf_cuda_fetch_preallocated_picture(VmafContext *context, VmafPicture *picture);

#ifdef __cplusplus
}
#endif

#endif
