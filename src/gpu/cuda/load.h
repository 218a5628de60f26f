/* Opens NVIDIA's libraries and explains their failures. */
#pragma once

#include "base/error.h"
#include "gpu/cuda/api.h"

/* Loads and starts the driver, or says why it cannot run. */
VmafxStatus vx_cuda_load(CudaApi *api, VmafxError *error);

/* Turns the result of `call` into a status, and a failure into its cause and remedy. */
VmafxStatus vx_cuda_status(const CudaApi *api, CUresult result, const char *call,
                           VmafxError *error);

/* The NVDEC engines of the current context's device; 0 if it has none, or no library for them. */
unsigned vx_cuda_count_decoders(void);
