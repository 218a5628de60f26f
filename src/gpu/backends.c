#include "gpu/backends.h"

#include <string.h>

#include "base/module.h"
#include "gpu/config.h"
#include "gpu/cuda/cuda.h"
#include "gpu/diagnosis.h"
#include "gpu/self_test.h"

const char *const vx_gpu_backends[] = {"cuda", "hip", "sycl", NULL};

static ModuleResult find_driver(const char *name, const GpuDriver **driver, VmafxError *error)
{
    if (strcmp(name, "cuda") == 0) {
#if VX_HAVE_CUDA
        *driver = &vx_cuda_driver;
        return MODULE_LOADED;
#else
        (void)vx_gpu_fail(error, GPU_NOT_BUILT "build again with nvcc on the PATH");
        return MODULE_ABSENT;
#endif
    }
    char reason[600];
    void *address = NULL;
    const ModuleResult result =
        vx_module_open(name, "vmafx_gpu_driver", &address, reason, sizeof reason);
    if (result == MODULE_LOADED)
        *driver = ((const GpuDriver *(*)(const char *))address)(VX_VERSION);
    else if (result == MODULE_ABSENT)
        (void)vx_gpu_fail(error, GPU_NOT_BUILT "%s; `make full` builds it", reason);
    else
        (void)vx_gpu_fail(error, GPU_NO_LIBRARY "%s; install the run time that it was built with",
                          reason);
    return result;
}

bool vx_gpu_backend_built(const char *name)
{
    const GpuDriver *driver;
    return find_driver(name, &driver, NULL) != MODULE_ABSENT;
}

VmafxStatus vx_gpu_self_test(Gpu *gpu, VmafxError *error)
{
    uint64_t *sums;
    const size_t bytes = SELF_TEST_SUMS * sizeof *sums;
    VX_TRY(vx_gpu_create(gpu, GPU_PINNED, bytes, &sums, error));
    SelfTestArguments arguments = {.seed = 12345};
    const GpuKernel *kernel;
    VX_TRY(vx_gpu_find(gpu, "self_test", sizeof arguments, &kernel, error));
    VX_TRY(vx_gpu_create(gpu, GPU_MEMORY, bytes, &arguments.sums, error));
    VX_TRY(GPU_CALL(gpu, clear, gpu->stream, arguments.sums, bytes, error));
    const GpuGrid grid = {SELF_TEST_GROUPS, 1, 1};
    VX_TRY(GPU_CALL(gpu, launch, gpu->stream, kernel, grid, &arguments, error));
    VX_TRY(vx_gpu_copy_now(gpu, GPU_TO_HOST, sums, arguments.sums, bytes, error));

    uint64_t expected[SELF_TEST_SUMS] = {0};
    for (int n = 0; n < SELF_TEST_GROUPS * SELF_TEST_THREADS; n++) {
        const int group = n / SELF_TEST_THREADS, thread = n % SELF_TEST_THREADS;
        uint64_t terms[SELF_TEST_SUMS];
        self_test_terms(self_test_value(arguments.seed, group, thread),
                        self_test_value(arguments.seed, group, SELF_TEST_THREADS - 1 - thread),
                        terms);
        for (int i = 0; i < SELF_TEST_SUMS; i++)
            expected[i] += terms[i];
    }
    for (int i = 0; i < SELF_TEST_SUMS; i++) {
        if (sums[i] != expected[i]) {
            return vx_gpu_fail(error,
                               "wrong answer: %s failed part %d of the self-test, so its "
                               "scores could not be trusted; update its driver",
                               gpu->facts.name, i + 1);
        }
    }
    return VMAFX_OK;
}

VmafxStatus vx_gpu_start(Gpu *gpu, const char *name, GpuRequest request, VmafxError *error)
{
    const GpuDriver *driver = NULL;
    if (find_driver(name, &driver, error) != MODULE_LOADED)
        return VMAFX_ERROR_BACKEND;
    if (!driver)
        return vx_gpu_fail(error,
                           GPU_MISMATCH "vmafx_%s.so is not of version " VX_VERSION
                                        "; build and install it again",
                           name);
    VX_TRY(vx_gpu_open(gpu, driver, request, error));
    if (request.only_gpus && gpu->facts.is_cpu)
        return vx_gpu_fail(error, GPU_NO_DEVICE "%s is no GPU", gpu->facts.name);
    return vx_gpu_self_test(gpu, error);
}
