/* As libcuda.so.1 and libnvcuvid.so.1, a card for FFmpeg on which every picture decodes to grey.
 * CARD_FAULT may be "codec", "memory", or "late", which fails the twentieth picture. */
#include <ffnvcodec/dynlink_cuda.h>

#include <ffnvcodec/dynlink_cuviddec.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FAILURE ((CUresult)2)

typedef struct Card {
    unsigned pitch;
    int pictures;
    uint16_t surface[];
} Card;

static int fault(const char *name)
{
    const char *asked = getenv("CARD_FAULT");
    return asked && !strcmp(asked, name);
}

tcuMemAlloc_v2 cuMemAlloc_v2;
tcuMemFree_v2 cuMemFree_v2;
tcuDeviceGetAttribute cuDeviceGetAttribute;
tcuMemcpy2DAsync_v2 cuMemcpy2DAsync_v2;
tcuvidGetDecoderCaps cuvidGetDecoderCaps;
tcuvidCreateDecoder cuvidCreateDecoder;
tcuvidDestroyDecoder cuvidDestroyDecoder;
tcuvidDecodePicture cuvidDecodePicture;
tcuGetErrorName cuGetErrorName;
tcuGetErrorString cuGetErrorString;
tcuvidMapVideoFrame64 cuvidMapVideoFrame64;

/* FFmpeg asks only how rows are aligned. */
CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device)
{
    (void)attribute, (void)device;
    *value = 512;
    return CUDA_SUCCESS;
}

CUresult cuMemAlloc_v2(CUdeviceptr *address, size_t bytes)
{
    *address = (CUdeviceptr)malloc(bytes);
    return *address ? CUDA_SUCCESS : FAILURE;
}

CUresult cuMemFree_v2(CUdeviceptr address)
{
    free((void *)address);
    return CUDA_SUCCESS;
}

CUresult cuMemcpy2DAsync_v2(const CUDA_MEMCPY2D *copy, CUstream stream)
{
    (void)stream;
    const uint8_t *from = copy->srcDevice ? (const void *)copy->srcDevice : copy->srcHost;
    uint8_t *to = copy->dstDevice ? (void *)copy->dstDevice : copy->dstHost;
    for (size_t y = 0; y < copy->Height; y++)
        memcpy(to + y * copy->dstPitch, from + y * copy->srcPitch, copy->WidthInBytes);
    return CUDA_SUCCESS;
}

CUresult cuGetErrorName(CUresult result, const char **text)
{
    *text = result ? "failure" : "success";
    return CUDA_SUCCESS;
}

CUresult cuGetErrorString(CUresult result, const char **text)
{
    return cuGetErrorName(result, text);
}

CUresult cuvidGetDecoderCaps(CUVIDDECODECAPS *abilities)
{
    abilities->bIsSupported = !fault("codec");
    abilities->nMaxWidth = abilities->nMaxHeight = 4096;
    abilities->nMaxMBCount = 65536;
    abilities->nOutputFormatMask = 0xFF;
    return CUDA_SUCCESS;
}

CUresult cuvidCreateDecoder(CUvideodecoder *decoder, CUVIDDECODECREATEINFO *wanted)
{
    if (fault("memory") || wanted->ulNumDecodeSurfaces > 32)
        return FAILURE;
    const size_t words = 3 * wanted->ulWidth * wanted->ulHeight;
    Card *card = *decoder = malloc(sizeof *card + words * sizeof *card->surface);
    if (!card)
        return FAILURE;
    *card = (Card){.pitch = 2 * (unsigned)wanted->ulWidth};
    for (size_t i = 0; i < words; i++)
        card->surface[i] = wanted->bitDepthMinus8 ? 0x8000 : 0x8080;
    printf("created %lu\n", (unsigned long)wanted->ulNumDecodeSurfaces);
    return CUDA_SUCCESS;
}

CUresult cuvidDestroyDecoder(CUvideodecoder decoder)
{
    free(decoder);
    return CUDA_SUCCESS;
}

CUresult cuvidDecodePicture(CUvideodecoder decoder, CUVIDPICPARAMS *picture)
{
    (void)picture;
    return ++((Card *)decoder)->pictures == 20 && fault("late") ? FAILURE : CUDA_SUCCESS;
}

CUresult cuvidMapVideoFrame64(CUvideodecoder decoder, int picture, unsigned long long *address,
                              unsigned *pitch, CUVIDPROCPARAMS *processing)
{
    (void)picture, (void)processing;
    Card *card = decoder;
    *address = (unsigned long long)card->surface;
    *pitch = card->pitch;
    return CUDA_SUCCESS;
}

/* FFmpeg wants to find these. Their names are the assembler's, since the headers declare some. */
#define IDLE(name)                                                                                 \
    int idle_##name(void) __asm__(#name);                                                          \
    int idle_##name(void)                                                                          \
    {                                                                                              \
        return CUDA_SUCCESS;                                                                       \
    }

// clang-format off
IDLE(cuArray3DCreate_v2) IDLE(cuArrayCreate_v2) IDLE(cuArrayDestroy) IDLE(cuCtxCreate_v2)
IDLE(cuCtxDestroy_v2) IDLE(cuCtxGetCurrent) IDLE(cuCtxGetDevice) IDLE(cuCtxPopCurrent_v2)
IDLE(cuCtxPushCurrent_v2) IDLE(cuCtxSetLimit) IDLE(cuDeviceComputeCapability) IDLE(cuDeviceGet)
IDLE(cuDeviceGetCount) IDLE(cuDeviceGetName)
IDLE(cuDevicePrimaryCtxGetState) IDLE(cuDevicePrimaryCtxRelease) IDLE(cuDevicePrimaryCtxReset)
IDLE(cuDevicePrimaryCtxRetain) IDLE(cuDevicePrimaryCtxSetFlags) IDLE(cuDriverGetVersion)
IDLE(cuEventCreate) IDLE(cuEventDestroy_v2) IDLE(cuEventQuery) IDLE(cuEventRecord)
IDLE(cuEventSynchronize) IDLE(cuGLGetDevices_v2) IDLE(cuGraphicsGLRegisterImage)
IDLE(cuGraphicsMapResources) IDLE(cuGraphicsResourceGetMappedPointer_v2)
IDLE(cuGraphicsSubResourceGetMappedArray) IDLE(cuGraphicsUnmapResources)
IDLE(cuGraphicsUnregisterResource) IDLE(cuInit) IDLE(cuLaunchKernel) IDLE(cuLinkAddData)
IDLE(cuLinkComplete) IDLE(cuLinkCreate) IDLE(cuLinkDestroy) IDLE(cuMemAllocManaged)
IDLE(cuMemAllocPitch_v2) IDLE(cuMemcpy) IDLE(cuMemcpy2D_v2) IDLE(cuMemcpyAsync)
IDLE(cuMemcpyDtoDAsync_v2) IDLE(cuMemcpyDtoD_v2) IDLE(cuMemcpyDtoHAsync_v2) IDLE(cuMemcpyDtoH_v2)
IDLE(cuMemcpyHtoDAsync_v2) IDLE(cuMemcpyHtoD_v2) IDLE(cuMemsetD8Async) IDLE(cuModuleGetFunction)
IDLE(cuModuleGetGlobal) IDLE(cuModuleLoadData) IDLE(cuModuleUnload) IDLE(cuStreamAddCallback)
IDLE(cuStreamCreate) IDLE(cuStreamDestroy_v2) IDLE(cuStreamQuery) IDLE(cuStreamSynchronize)
IDLE(cuStreamWaitEvent) IDLE(cuTexObjectCreate) IDLE(cuTexObjectDestroy)
IDLE(cuvidCreateVideoParser) IDLE(cuvidCreateVideoSource) IDLE(cuvidCreateVideoSourceW)
IDLE(cuvidCtxLock) IDLE(cuvidCtxLockCreate) IDLE(cuvidCtxLockDestroy) IDLE(cuvidCtxUnlock)
IDLE(cuvidDestroyVideoParser) IDLE(cuvidDestroyVideoSource) IDLE(cuvidGetDecodeStatus)
IDLE(cuvidGetSourceAudioFormat) IDLE(cuvidGetSourceVideoFormat) IDLE(cuvidGetVideoSourceState)
IDLE(cuvidParseVideoData) IDLE(cuvidReconfigureDecoder) IDLE(cuvidSetVideoSourceState)
IDLE(cuvidUnmapVideoFrame) IDLE(cuvidUnmapVideoFrame64)
    // clang-format on
