#include "base/environment.h"

#include <stdlib.h>

#include "base/system.h"

static bool read_variable(const char *name, const char **value, Arena *arena)
{
    char *text = vx_system_variable(name);
    const bool read = text && (!*text || (*value = vx_arena_string(arena, text)));
    free(text);
    return read;
}

bool vx_environment_read(Environment *environment, Arena *arena)
{
    *environment = (Environment){0};
    return read_variable("VMAF_BACKEND", &environment->backend, arena) &&
           read_variable("VMAF_FORCE_BACKEND", &environment->backend, arena) &&
           read_variable("VMAF_FEATURE_IMPL", &environment->feature_impl, arena) &&
           read_variable("TMPDIR", &environment->temporary_folder, arena) &&
           read_variable("HOME", &environment->home, arena) &&
           read_variable("LOCALAPPDATA", &environment->cache_folder, arena) &&
           read_variable("XDG_CACHE_HOME", &environment->cache_folder, arena) &&
           read_variable("VMAF_OPENCL_OPTIONS", &environment->opencl_options, arena) &&
           read_variable("SSL_CERT_FILE", &environment->certificates, arena) &&
           read_variable("VMAF_ONNX_RUNTIME", &environment->onnx_runtime, arena) &&
           read_variable("VMAF_CUDA_DISPATCH", &environment->cuda_dispatch, arena) &&
           read_variable("VMAF_HIP_DISPATCH", &environment->hip_dispatch, arena) &&
           read_variable("VMAF_SYCL_DISPATCH", &environment->sycl_dispatch, arena);
}
