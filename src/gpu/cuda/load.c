#include "gpu/cuda/load.h"

#include <ffnvcodec/dynlink_cuviddec.h>

#include "gpu/cuda/cuda.h"
#include "gpu/diagnosis.h"
#include "os/library.h"
#include "os/path.h"

VmafxStatus vx_cuda_status(const CudaApi *api, CUresult result, const char *call, VmafxError *error)
{
    switch ((int)result) {
    case CUDA_SUCCESS:
        return VMAFX_OK;
    case CU_OUT_OF_MEMORY:
        return vx_gpu_out_of_memory(call, error);
    case CU_STUB_LIBRARY:
        return vx_gpu_fail(error, GPU_NO_LIBRARY VX_CUDA_DRIVER
                           " is the toolkit's stub; install "
                           "NVIDIA's driver, and keep stubs/ off the library path");
    case CU_NO_DEVICE:
        return vx_gpu_fail(error,
                           GPU_NO_DEVICE "NVIDIA's driver sees no GPU; check nvidia-smi and "
                                         "CUDA_VISIBLE_DEVICES, and give a container --gpus");
    case CU_SYSTEM_DRIVER_MISMATCH:
    case CU_COMPAT_NOT_SUPPORTED:
        return vx_gpu_fail(error, GPU_MISMATCH VX_CUDA_DRIVER
                           " and NVIDIA's kernel module are from "
                           "different drivers; reboot after an update, or reinstall the driver");
    case CU_INSUFFICIENT_DRIVER:
    case CU_UNSUPPORTED_PTX_VERSION:
        return vx_gpu_fail(error, GPU_MISMATCH "NVIDIA's driver is older than the toolkit that "
                                               "compiled the kernels; update the driver");
    case CU_NO_BINARY_FOR_GPU:
        return vx_gpu_fail(error,
                           GPU_NOT_BUILT "no kernels for this GPU, which is older than every "
                                         "one in the build option nvidia_targets");
    default:
        break;
    }
    const char *text = NULL;
    api->cuGetErrorString(result, &text);
    return vx_gpu_fail(error, "%s failed: %s (%d)", call, text ? text : "unknown error", result);
}

static VmafxStatus start(const CudaApi *api, VmafxError *error)
{
    const CUresult result = api->cuInit(0);
    if ((int)result == CU_NOT_PERMITTED ||
        (result != CUDA_SUCCESS && vx_is_forbidden("/dev/nvidiactl"))) {
        return vx_gpu_fail(error,
                           GPU_NO_PERMISSION "this user may not open /dev/nvidiactl; join the "
                                             "group that owns it");
    }
    VX_TRY(vx_cuda_status(api, result, "cuInit", error));

    int version = 0;
    VX_TRY(vx_cuda_status(api, api->cuDriverGetVersion(&version), "cuDriverGetVersion", error));
    if (version / 1000 >= vx_cuda_toolkit_major)
        return VMAFX_OK;
    return vx_gpu_fail(error,
                       GPU_MISMATCH "NVIDIA's driver supports CUDA %d.%d and the kernels need %d; "
                                    "update the driver, or build with an older toolkit",
                       version / 1000, version % 1000 / 10, vx_cuda_toolkit_major);
}

VmafxStatus vx_cuda_load(CudaApi *api, VmafxError *error)
{
    /* Never closed: the driver keeps threads of its own. */
    Library *library = vx_library_open(VX_CUDA_DRIVER);
    if (!library)
        return vx_gpu_fail(error, GPU_NO_LIBRARY "%s; install NVIDIA's driver",
                           vx_library_failure());

#define CUDA_DECLARED_ENTRY(name) {#name, offsetof(CudaApi, name)},
#define CUDA_FURTHER_ENTRY(name, ...) CUDA_DECLARED_ENTRY(name)
    static const struct {
        const char *name;
        size_t offset;
    } entries[] = {CUDA_DECLARED_FUNCTIONS(CUDA_DECLARED_ENTRY)
                       CUDA_FURTHER_FUNCTIONS(CUDA_FURTHER_ENTRY)};
    for (size_t i = 0; i < VX_COUNT(entries); i++) {
        void *function = vx_library_find(library, entries[i].name);
        if (!function) {
            return vx_gpu_fail(error, GPU_MISMATCH "NVIDIA's driver lacks %s; update the driver",
                               entries[i].name);
        }
        __builtin_memcpy((char *)api + entries[i].offset, &function, sizeof function);
    }
    return start(api, error);
}

unsigned vx_cuda_count_decoders(void)
{
    Library *library = vx_library_open(VX_NVDEC_DRIVER);
    tcuvidGetDecoderCaps *ask = library ? vx_library_find(library, "cuvidGetDecoderCaps") : NULL;
    /* Every engine takes 8-bit H.264. Old drivers leave the count at 0. */
    CUVIDDECODECAPS abilities = {.eCodecType = cudaVideoCodec_H264,
                                 .eChromaFormat = cudaVideoChromaFormat_420};
    if (!ask || ask(&abilities) != CUDA_SUCCESS || !abilities.bIsSupported)
        return 0;
    return VX_MAX(abilities.nNumNVDECs, 1);
}
