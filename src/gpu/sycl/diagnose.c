/* SYCL passes over a driver that fails to start without a word, so this tries each by itself. */

#include "gpu/module.h"
#include "os/devices.h"
#include "os/library.h"
#include "os/path.h"

enum { LEVEL_ZERO_UNINITIALIZED = 0x78000001 };

static VmafxStatus diagnose_gpu(const char *path, VmafxError *error)
{
    if (vx_is_forbidden(path)) {
        return vx_gpu_fail(error,
                           GPU_NO_PERMISSION "this user may not open %s; join the group that "
                                             "owns it, usually render",
                           path);
    }
    Library *loader = vx_library_open(VX_LIBRARY_NAME("libze_loader.so.1", "ze_loader.dll", ""));
    int (*start)(unsigned flags) =
        loader ? (int (*)(unsigned))vx_library_find(loader, "zeInit") : NULL;
    if (!start) {
        return vx_gpu_fail(error, GPU_NO_LIBRARY "there is an Intel GPU, but no Level Zero loader; "
                                                 "install Intel's compute run time");
    }
    if (start(0) == LEVEL_ZERO_UNINITIALIZED) {
        return vx_gpu_fail(error, GPU_MISMATCH
                           "Level Zero is uninitialised, as it is when Intel's compute "
                           "run time is absent or older than the kernel's driver; update it");
    }
    return vx_gpu_fail(error, GPU_NO_DEVICE "SYCL does not offer the Intel GPU; check sycl-ls and "
                                            "ONEAPI_DEVICE_SELECTOR");
}

VmafxStatus vx_sycl_diagnose(VmafxError *error)
{
    DeviceFile file;
    if (vx_find_gpu(VENDOR_INTEL, &file))
        return diagnose_gpu(file.path, error);
    if (vx_library_open(VX_LIBRARY_NAME("libtbb.so.12", "tbb12.dll", ""))) {
        return vx_gpu_fail(error, GPU_NO_DEVICE
                           "SYCL finds no Intel GPU and no OpenCL device; check "
                           "sycl-ls and ONEAPI_DEVICE_SELECTOR, and give a container /dev/dri");
    }
    const char *reason = vx_library_failure();
    if (strstr(reason, "CXXABI_") || strstr(reason, "GLIBCXX_")) {
        return vx_gpu_fail(error,
                           GPU_MISMATCH "the program loaded a libstdc++ that is too old for SYCL's "
                                        "TBB (%s); start it with LD_PRELOAD=" VX_SYCL_LIBRARIES
                                        "/libstdc++.so.6",
                           reason);
    }
    return vx_gpu_fail(error,
                       GPU_NO_LIBRARY
                       "SYCL's OpenCL device needs TBB (%s); install it in " VX_SYCL_LIBRARIES,
                       reason);
}
