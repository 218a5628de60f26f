/* Every compiled kernel is launched by some plan, and every back end has every kernel. */
#include <stdio.h>
#include <string.h>

#include "emulator.h"
#include "gpu/cuda/cuda.h"
#include "gpu/steps.h"
#include "metric/cvvdp/trained.h"
#include "os/module.h"
#include "request.h"

/* A device that only looks kernels up, so that large frames cost nothing. */
static VmafxStatus pretend_create(GpuDevice *device, GpuObject kind, size_t bytes, void **object,
                                  VmafxError *error)
{
    (void)device, (void)kind, (void)bytes, (void)error;
    *object = (void *)(uintptr_t)4096;
    return VMAFX_OK;
}

static void pretend_destroy(GpuDevice *device, GpuObject kind, void *object)
{
    (void)device, (void)kind, (void)object;
}

static VmafxStatus pretend_copy(GpuDevice *device, void *stream, GpuDirection direction, void *to,
                                const void *from, size_t bytes, VmafxError *error)
{
    (void)device, (void)stream, (void)direction, (void)to, (void)from, (void)bytes, (void)error;
    return VMAFX_OK;
}

static VmafxStatus pretend_signal(GpuDevice *device, void *stream, void *event, VmafxError *error)
{
    (void)device, (void)stream, (void)event, (void)error;
    return VMAFX_OK;
}

static VmafxStatus pretend_wait(GpuDevice *device, void *event, VmafxError *error)
{
    return pretend_signal(device, NULL, event, error);
}

/* By devices without matrix units, and by those with them. */
static bool used[2][1024];

static void mark_used(const char *name, bool matrices)
{
    for (size_t i = 0; emulator_kernel(i); i++)
        used[matrices][i] |= strcmp(emulator_kernel(i)->name, name) == 0;
}

static bool plan_steps(const Pass *pass, bool matrices)
{
    const GpuDriver driver = {.create = pretend_create,
                              .destroy = pretend_destroy,
                              .find = emulator_driver.find,
                              .copy = pretend_copy,
                              .signal = pretend_signal,
                              .wait = pretend_wait};
    Gpu gpu = {.driver = &driver, .facts.has_matrices = matrices};
    const GpuLayout layout = vx_gpu_layout(&pass->format, pass->inputs, PLANES_ALL, PLANES_ALL);
    GpuProgram program = {.gpu = &gpu, .layout = &layout};
    program.pictures = program.sums = vx_gpu_buffer(&program, 1);
    VmafxError error;
    const bool good = pass->metric->plan_gpu(pass, &program, &error) == VMAFX_OK &&
                      vx_gpu_program_check(&program, &error) == VMAFX_OK;
    if (!good)
        printf("FAIL: %s at %dx%d: %s\n", pass->metric->name, pass->format.width[0],
               pass->format.height[0], error.message);
    for (size_t i = 0; i < program.step_count; i++)
        mark_used(program.steps[i].kernel ? program.steps[i].kernel->name : "", matrices);
    vx_gpu_close(&gpu);
    vx_gpu_program_free(&program);
    return good;
}

static int plan_case(const KernelCase *kernel)
{
    const int shapes[][4] = {{kernel->least_width, kernel->least_height, 8, 1},
                             {kernel->least_width + 1, kernel->least_height + 1, 16, 3},
                             {1920, 1080, 8, 2},
                             {1280, 720, 12, 1},
                             {3840, 2160, 10, 1}};
    int failed = 0;
    for (size_t i = 0; i < VX_COUNT(shapes); i++) {
        Scene scene = {.format =
                           vx_format_of(shapes[i][0], shapes[i][1], shapes[i][2], VMAFX_CHROMA_420),
                       .inputs = shapes[i][3]};
        scene_leave_untagged(&scene);
        const Setting setting = {vx_best_isa(0), 1, 0, shapes[i][3], -1, NULL};
        Trial trial;
        if (trial_plan(&trial, kernel, &scene, setting, NULL) == VMAFX_OK &&
            trial.pass.metric->plan_gpu && trial.pass.measure)
            failed += !plan_steps(&trial.pass, false) + !plan_steps(&trial.pass, true);
        trial_close(&trial);
    }
    return failed;
}

static int expect_twin(const char *backend, const GpuKernel *kernel, const GpuKernel *twin)
{
    if (twin && twin->threads == kernel->threads && twin->argument_size == kernel->argument_size)
        return 0;
    printf("FAIL: %s lacks the kernel %s, or has it in another shape\n", backend, kernel->name);
    return 1;
}

static int check_cuda(const GpuKernel *kernel)
{
    if (!vx_cuda_images)
        return 0;
    const GpuKernel *twin = NULL;
    for (const CudaImage *image = vx_cuda_images; image->fatbin; image++) {
        for (const GpuKernel *own = image->kernels; own->name; own++)
            twin = strcmp(own->name, kernel->name) == 0 ? own : twin;
    }
    return expect_twin("cuda", kernel, twin);
}

/* A module finds its kernels without a device. */
static int check_module(const char *name, bool built)
{
    if (!built) {
        printf("skipped: this build lacks the module %s\n", name);
        return 0;
    }
    void *entry;
    char reason[600] = "it belongs to another version";
    const GpuDriver *driver = NULL;
    if (vx_module_open(name, "vmafx_gpu_driver", &entry, reason, sizeof reason) == MODULE_LOADED)
        driver = ((const GpuDriver *(*)(const char *))entry)(VX_VERSION);
    if (!driver) {
        printf("FAIL: %s: %s\n", name, reason);
        return 1;
    }
    int failed = 0;
    for (size_t i = 0; emulator_kernel(i); i++) {
        const GpuKernel *twin = NULL;
        driver->find(NULL, emulator_kernel(i)->name, &twin, NULL);
        if (twin || used[false][i])
            failed += expect_twin(name, emulator_kernel(i), twin);
    }
    return failed;
}

bool take_census(const KernelCase *const *cases, size_t count)
{
    int failed = 0;
    for (size_t i = 0; i < count; i++)
        failed += plan_case(cases[i]);
    /* The engine's own, which the pipeline test runs. */
    mark_used("ingest", false);
    mark_used("self_test", false);
    /* Those of conversions, which tests/picture runs. */
    static const char *const conversions[] = {
        "gather_plane",     "change_range",    "recolour_planes", "scale_plane_8",
        "scale_plane_deep", "sum_patches",     "reformat_hdr10",  "reformat_shrunk_hdr10",
        "reformat_colours", "reformat_across", "reformat_down",   "reformat_rescale"};
    for (size_t i = 0; i < VX_COUNT(conversions); i++)
        mark_used(conversions[i], false);
    failed += check_module("hip", HAS_HIP) + check_module("sycl", HAS_SYCL);
    if (!vx_cuda_images)
        printf("skipped: this build lacks CUDA\n");
    if (!vx_cvvdp_has_data())
        printf("skipped: this build lacks cvvdp's data\n");
    size_t total = 0;
    for (const GpuKernel *kernel; (kernel = emulator_kernel(total)); total++) {
        const bool lacks_data = strstr(kernel->name, "cvvdp") && !vx_cvvdp_has_data();
        const bool unused = !used[false][total] && !used[true][total] && !lacks_data;
        if (unused)
            printf("FAIL: no case launches the kernel %s\n", kernel->name);
        failed += unused + check_cuda(kernel);
    }
    printf("%zu kernels, %d failures\n", total, failed);
    return total > 0 && failed == 0;
}
