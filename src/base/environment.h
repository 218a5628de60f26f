/* The only place that reads the environment; a context reads it once, when it is created. */
#pragma once

#include "base/memory.h"

/* NULL where a variable is unset or empty. */
typedef struct Environment {
    const char *backend;
    const char *feature_impl;
    const char *onnx_runtime;
    const char *cuda_dispatch;
    const char *hip_dispatch;
    const char *sycl_dispatch;
    const char *opencl_options;
    const char *cache_folder;
    const char *home;
    const char *temporary_folder;
    const char *certificates;
} Environment;

/* False if out of memory. */
bool vx_environment_read(Environment *environment, Arena *arena);

static inline const char *vx_temporary_folder(const Environment *environment)
{
    return environment->temporary_folder ? environment->temporary_folder : "/tmp";
}
