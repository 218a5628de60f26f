/* Included first when HIP is built for NVIDIA's platform. HIP 5's headers name parts of CUDA that
 * version 13 removed or changed; we call none of them. */
#pragma once

#include <cuda.h>
#include <cuda_fp16.h>
#include <cuda_runtime.h>
#include <hip/hip_version.h>

#if CUDA_VERSION >= 13000 && HIP_VERSION_MAJOR < 7
template <class Texel, int dimensions, cudaTextureReadMode mode> struct texture;

struct PropertiesOfOld : cudaDeviceProp {
    int clockRate = 0, memoryClockRate = 0, computeMode = 0;
    int cooperativeMultiDeviceLaunch = 0, kernelExecTimeoutEnabled = 0;
};
#define cudaDeviceProp PropertiesOfOld
#define cudaDevAttrCooperativeMultiDeviceLaunch cudaDevAttrMax

#undef cuCtxCreate
#define cuCtxCreate(...) CUDA_ERROR_NOT_SUPPORTED
#define cudaMemAdvise(...) cudaErrorNotSupported
#define cudaMemPrefetchAsync(...) cudaErrorNotSupported
#define cudaBindTexture(...) cudaErrorNotSupported
#define cudaBindTexture2D(...) cudaErrorNotSupported
#define cudaBindTextureToArray(...) cudaErrorNotSupported
#define cudaUnbindTexture(...) cudaErrorNotSupported
#define cudaGetTextureAlignmentOffset(...) cudaErrorNotSupported
#define cudaLaunchCooperativeKernelMultiDevice(...) cudaErrorNotSupported
#define cudaGraphAddDependencies(...) cudaErrorNotSupported
#define cudaGraphRemoveDependencies(...) cudaErrorNotSupported
#define cudaGraphGetEdges(...) cudaErrorNotSupported
#define cudaGraphNodeGetDependencies(...) cudaErrorNotSupported
#define cudaGraphNodeGetDependentNodes(...) cudaErrorNotSupported
#define cudaStreamGetCaptureInfo_v2(...) cudaErrorNotSupported
#define cudaStreamUpdateCaptureDependencies(...) cudaErrorNotSupported
#endif
