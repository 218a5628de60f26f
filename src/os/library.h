/* Shared libraries of others, opened when first needed. They stay loaded. */
#pragma once

typedef struct Library Library;

/* The names by which this system knows them. */
#define VX_ZLIB "libz.so.1"
#define VX_CUDA_DRIVER "libcuda.so.1"
#define VX_OPENCL_LOADER "libOpenCL.so.1"
#define VX_NVDEC_DRIVER "libnvcuvid.so.1"

/* NULL on failure, and vx_library_failure then says why, once, on the same thread. */
Library *vx_library_open(const char *name);
void *vx_library_find(Library *library, const char *symbol);
const char *vx_library_failure(void);
