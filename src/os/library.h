/* Shared libraries of others, opened when first needed. They stay loaded. */
#pragma once

#include "os/path.h"

typedef struct Library Library;

/* The names by which this system knows them. */
#if defined(_WIN32)
#define VX_LIBRARY_NAME(linux_name, windows_name, macos_name) windows_name
#elif defined(__APPLE__)
#define VX_LIBRARY_NAME(linux_name, windows_name, macos_name) macos_name
#else
#define VX_LIBRARY_NAME(linux_name, windows_name, macos_name) linux_name
#endif
#define VX_MODULE_ENDING VX_LIBRARY_NAME(".so", ".dll", ".dylib")
#define VX_ZLIB VX_LIBRARY_NAME("libz.so.1", "zlib-vmafx.dll", "libz.1.dylib")
#define VX_CUDA_DRIVER VX_LIBRARY_NAME("libcuda.so.1", "nvcuda.dll", "libcuda.dylib")
#define VX_NVDEC_DRIVER VX_LIBRARY_NAME("libnvcuvid.so.1", "nvcuvid.dll", "libnvcuvid.dylib")
#define VX_OPENCL_LOADER VX_LIBRARY_NAME("libOpenCL.so.1", "OpenCL.dll", "libOpenCL.dylib")
#define VX_ONNX_RUNTIME                                                                            \
    VX_LIBRARY_NAME("libonnxruntime.so.1", "onnxruntime.dll", "libonnxruntime.dylib")

/* On a module's entry. Intel's compiler for Windows exports nothing unasked. */
#ifdef _WIN32
#define VX_MODULE_EXPORT __declspec(dllexport)
#else
#define VX_MODULE_EXPORT __attribute__((visibility("default")))
#endif

/* NULL on failure, and vx_library_failure then says why, once, on the same thread. */
Library *vx_library_open(const char *name);
void *vx_library_find(Library *library, const char *symbol);
const char *vx_library_failure(void);

/* The shared library or program that this code is linked into. */
bool vx_own_file(char path[VX_PATH_BYTES]);

/* Whether it is there, and belongs to this user, to root, or to the owner of `own_file`. */
bool vx_is_trusted(const char *path, const char *own_file);
