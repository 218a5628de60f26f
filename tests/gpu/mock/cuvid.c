/* A libnvcuvid.so.1 that decodes nothing. It reports MOCK_CUDA_DECODERS engines, or no decoder. */
#include <ffnvcodec/dynlink_cuda.h>

#include <ffnvcodec/dynlink_cuviddec.h>
#include <stdlib.h>

tcuvidGetDecoderCaps cuvidGetDecoderCaps;

CUresult cuvidGetDecoderCaps(CUVIDDECODECAPS *abilities)
{
    const char *engines = getenv("MOCK_CUDA_DECODERS");
    abilities->bIsSupported = engines != NULL;
    abilities->nNumNVDECs = engines ? strtol(engines, NULL, 10) : 0;
    return CUDA_SUCCESS;
}
