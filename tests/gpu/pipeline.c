/*
 * The engine on a GPU back end against the CPU, through the public API.
 *
 *     pipeline BACKEND [REPEATS [TEST PATTERN]]
 */
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "../support/unit.h"
#include "gpu/backends.h"
#include "job.h"
#include "metric/cvvdp/trained.h"
#include "metric/metric.h"
#include "mock/cuda.h"

static const char *backend;
static int repeats = 2;
static Gpu gpu;
static char dispatch_variable[32];

static const char *const light[] = {"psnr=enable_apsnr=true",
                                    "motion=motion_five_frame_window=true", NULL};

static Job light_job(unsigned depth)
{
    return (Job){backend,      light,        {70, 22, depth, VMAFX_CHROMA_420},
                 .frames = 11, .threads = 2, .gpu = &gpu};
}

/* Returns the outcome on the device, which lasts until the next call. */
static const Outcome *assert_same_as_cpu(Job job)
{
    static Outcome expected, outcome;
    if (gpu.facts.is_private && job.supply >= SUPPLY_DEVICE)
        job.supply = SUPPLY_LENT;
    Job plain = job;
    plain.backend = "cpu";
    plain.supply = SUPPLY_COPIED;
    plain.semiplanar = plain.misaligned = false;
    if (job_run(&plain, &expected) != VMAFX_OK || job_run(&job, &outcome) != VMAFX_OK)
        fail_msg("%s%s", expected.error.message, outcome.error.message);
    if (!outcomes_equal(&expected, &outcome)) {
        fail_msg("scores differ: supply %d, %u bits, %u threads, semiplanar %d, misaligned %d",
                 job.supply, job.format.depth, job.threads, job.semiplanar, job.misaligned);
    }
    assert_int_equal(outcome.unreleased, 0);
    return &outcome;
}

static void assert_refused(Job job, VmafxStatus status, const char *part)
{
    static Outcome outcome;
    if (gpu.facts.is_private && job.supply >= SUPPLY_DEVICE && job.backend == backend) {
        status = VMAFX_ERROR_BACKEND;
        part = "takes only host memory";
    }
    assert_int_equal(job_run(&job, &outcome), status);
    assert_contains(outcome.error.message, part);
    assert_int_equal(outcome.unreleased, 0);
}

UNIT_TEST(every_way_of_supplying_frames)
{
    for (Supply supply = SUPPLY_COPIED; supply < SUPPLY_IMPORTED; supply++) {
        for (unsigned way = 0; way < (supply == SUPPLY_READ ? 2 : 8); way++) {
            Job job = light_job(way & 1 ? 10 : 8);
            job.supply = supply;
            job.semiplanar = way & 2;
            job.misaligned = way & 4;
            job.threads = (way + supply) % 3;
            assert_same_as_cpu(job);
        }
    }
}

UNIT_TEST(every_chroma_format_from_the_device)
{
    for (VmafxChroma chroma = VMAFX_CHROMA_420; chroma <= VMAFX_CHROMA_400; chroma++) {
        Job job = light_job(12 + 4 * (chroma & 1));
        job.format = (VmafxFormat){1043, 7, job.format.depth, chroma};
        job.supply = SUPPLY_DEVICE;
        job.semiplanar = chroma != VMAFX_CHROMA_444;
        assert_same_as_cpu(job);
    }
}

UNIT_TEST(several_inputs_subsampling_and_waiting)
{
    static const char *const spatial[] = {"psnr", NULL};
    for (unsigned way = 0; way < 8; way++) {
        Job job = light_job(8);
        job.frames = 23;
        job.inputs = JOB_INPUTS;
        job.ragged = true;
        job.subsample = way % 3 + 1;
        job.supply = way & 1 ? SUPPLY_DEVICE : SUPPLY_LENT;
        job.threads = way & 2 ? 8 : 0;
        job.features = way & 4 ? spatial : light;
        job.waits = way % 5 == 0;
        assert_same_as_cpu(job);
    }
}

/* The kernels must know where each input began, also once the ring of pictures has come round. */
UNIT_TEST(a_long_history_with_an_input_that_begins_late)
{
    static const char *const features[] = {"cvvdp=fps=20", NULL};
    if (!vx_cvvdp_has_data())
        skip_because("this build lacks cvvdp's data");
    for (unsigned way = 0; way < 2; way++)
        assert_same_as_cpu((Job){backend,
                                 features,
                                 {18, 10, 8, VMAFX_CHROMA_420},
                                 .frames = 23,
                                 .threads = 2 * way,
                                 .subsample = 1 + 2 * way,
                                 .inputs = JOB_INPUTS,
                                 .ragged = true,
                                 .supply = way ? SUPPLY_DEVICE : SUPPLY_LENT,
                                 .gpu = &gpu});
}

/* Those without kernels run on the CPU, even when the frames are on the device. */
UNIT_TEST(every_metric_at_once)
{
    const char *features[64] = {0};
    char requests[64][64];
    if (!vx_cvvdp_has_data())
        skip_because("this build lacks cvvdp's data");
    for (size_t i = 0; vx_metrics[i]; i++) {
        const bool needs_rate = vx_option_find(vx_metrics[i]->options, "fps");
        snprintf(requests[i], sizeof *requests, "%s%s", vx_metrics[i]->name,
                 needs_rate ? "=fps=8" : "");
        features[i] = requests[i];
    }
    const Job job = {backend,     features,     {224, 192, 10, VMAFX_CHROMA_444},
                     .frames = 3, .threads = 2, .supply = SUPPLY_DEVICE,
                     .gpu = &gpu};
    const Outcome *outcome = assert_same_as_cpu(job);
    for (const Metric *const *metric = vx_metrics; *metric; metric++) {
        char expected[96];
        if ((*metric)->plan_gpu)
            snprintf(expected, sizeof expected, "\"%s_%s\"", (*metric)->name, backend);
        else
            snprintf(expected, sizeof expected, "%s has no GPU kernels", (*metric)->name);
        assert_contains(outcome->receipt, expected);
    }
}

UNIT_TEST(dispatch_follows_the_environment)
{
    static const char *const settings[] = {"direct", "graph", "psnr:direct,vif:direct"};
    if (strcmp(backend, "opencl") == 0)
        skip_because("OpenCL has no graphs");
    for (size_t i = 0; i < VX_COUNT(settings); i++) {
        setenv(dispatch_variable, settings[i], 1);
        const Outcome *outcome = assert_same_as_cpu(light_job(8));
        assert_int_equal(strstr(outcome->receipt, "\"direct\"") != NULL, i != 1);
        assert_int_equal(strstr(outcome->receipt, "\"graph\"") != NULL,
                         i == 1 || (i == 2 && !gpu.facts.avoids_graphs));
    }
    static const char *const bad[] = {
        "fast", "psnr", "psnr:", "psnr:graph,", "graph,direct", ":graph"};
    for (size_t i = 0; i < VX_COUNT(bad); i++) {
        setenv(dispatch_variable, bad[i], 1);
        assert_refused(light_job(8), *bad[i] == ':' ? VMAFX_ERROR_NAME : VMAFX_ERROR_OPTION,
                       dispatch_variable);
    }
    setenv(dispatch_variable, "pnsr:graph", 1);
    assert_refused(light_job(8), VMAFX_ERROR_NAME, "did you mean 'psnr'");
    unsetenv(dispatch_variable);
}

UNIT_TEST(bad_frames_are_refused_and_released)
{
    for (unsigned threads = 0; threads <= 3; threads += 3) {
        Job job = light_job(10);
        job.threads = threads;
        job.bad_frame = 6;
        job.supply = SUPPLY_READ;
        assert_refused(job, VMAFX_ERROR_FRAME, "the reader failed");
        job.bad_sample = 1024;
        for (job.supply = SUPPLY_COPIED; job.supply < SUPPLY_IMPORTED; job.supply++) {
            assert_refused(job, VMAFX_ERROR_FRAME, "frame 6");
            assert_refused(job, VMAFX_ERROR_FRAME, "is 1024");
        }
    }
    Job job = light_job(8);
    job.supply = SUPPLY_DEVICE;
    job.backend = "cpu";
    assert_refused(job, VMAFX_ERROR_BACKEND, "on a device");
}

typedef struct Runner {
    pthread_t thread;
    Job job;
    Outcome outcome;
} Runner;

static void *run_on_thread(void *argument)
{
    Runner *runner = argument;
    job_run(&runner->job, &runner->outcome);
    return NULL;
}

/* A real device gets frames large enough to keep it busy, and both models' metrics. */
static Job repeated_job(void)
{
    static const char *const heavy[] = {"vif",          "adm",  "motion", "cambi",
                                        "speed_chroma", "psnr", NULL};
    Job job = light_job(10);
    if (repeats > 2) {
        job.features = heavy;
        job.format.width = 640;
        job.format.height = 360;
    }
    job.supply = SUPPLY_READ;
    job.threads = 6;
    return job;
}

UNIT_TEST(repeats_give_the_same_bits)
{
    static Outcome outcome;
    const Job job = repeated_job();
    const Outcome *first = assert_same_as_cpu(job);
    for (int i = 0; i < repeats; i++) {
        assert_ok(job_run(&job, &outcome));
        assert_true(outcomes_equal(first, &outcome));
    }
}

UNIT_TEST(four_contexts_at_once_give_the_same_bits)
{
    static Runner runners[4];
    const Outcome *alone = assert_same_as_cpu(repeated_job());
    /* SYCL's contexts share their kernels, and a race for one shows in few rounds. */
    const int rounds = strcmp(backend, "sycl") ? VX_CEIL_DIV(repeats, 10) : 200;
    for (int round = 0; round < rounds; round++) {
        for (size_t i = 0; i < VX_COUNT(runners); i++) {
            runners[i].job = repeated_job();
            assert_int_equal(pthread_create(&runners[i].thread, NULL, run_on_thread, &runners[i]),
                             0);
        }
        for (size_t i = 0; i < VX_COUNT(runners); i++)
            pthread_join(runners[i].thread, NULL);
        for (size_t i = 0; i < VX_COUNT(runners); i++) {
            assert_string_equal(runners[i].outcome.error.message, "");
            assert_true(outcomes_equal(alone, &runners[i].outcome));
        }
    }
}

#define CUDA(name, ...)                                                                            \
    assert_int_equal(((__typeof__(name) *)dlsym(driver, #name))(__VA_ARGS__), CUDA_SUCCESS)

UNIT_TEST(memory_exported_by_cuda)
{
    if (strcmp(backend, "cuda") != 0)
        skip_because("only CUDA exports memory");
    void *driver = dlopen("libcuda.so.1", RTLD_NOW);
    assert_non_null(driver);
    const struct {
        int pinned, handle_type, location_type, device;
        void *unused[2];
    } properties = {1, CU_SHAREABLE_FD, CU_LOCATION_DEVICE, 0, {0}};
    Job job = light_job(10);
    job.supply = SUPPLY_IMPORTED;
    job.semiplanar = true;
    job.exported_bytes = 2 << 20;
    CUcontext context = NULL;
    void *allocation = NULL;
    CUDA(cuDevicePrimaryCtxRetain, &context, 0);
    CUDA(cuCtxPushCurrent_v2, context);
    CUDA(cuMemCreate, &allocation, job.exported_bytes, &properties, 0);
    CUDA(cuMemAddressReserve, (void **)&job.exported, job.exported_bytes, 0, NULL, 0);
    CUDA(cuMemMap, job.exported, job.exported_bytes, 0, allocation, 0);
    CUDA(cuMemSetAccess, job.exported, job.exported_bytes,
         &(CuAccess){CU_LOCATION_DEVICE, 0, CU_ACCESS_READ_WRITE}, 1);
    CUDA(cuMemExportToShareableHandle, &job.fd, allocation, CU_SHAREABLE_FD, 0);
    CUDA(cuCtxPopCurrent_v2, &context);

    assert_same_as_cpu(job);
    Job too_large = job;
    too_large.exported_bytes *= 2;
    assert_refused(too_large, VMAFX_ERROR_BACKEND, "whole exported size");

    assert_int_equal(close(job.fd), 0);
    CUDA(cuMemUnmap, job.exported, job.exported_bytes);
    CUDA(cuMemAddressFree, job.exported, job.exported_bytes);
    CUDA(cuMemRelease, allocation);
    CUDA(cuDevicePrimaryCtxRelease_v2, 0);
}

UNIT_TEST(a_descriptor_of_something_else_is_refused)
{
    VmafxContext *context;
    VmafxError error;
    assert_ok(vmafx_create(&context, &VMAFX_INIT(VmafxConfig, .backend = backend), NULL));
    assert_ok(vmafx_add_feature(context, "psnr", NULL, 0, NULL));
    assert_ok(vmafx_start(context, &(VmafxFormat){16, 16, 8, VMAFX_CHROMA_420}, 1, NULL, NULL));
    const int fd = open("/dev/null", O_RDWR);
    for (VmafxHandleType type = VMAFX_HANDLE_OPAQUE_FD; type <= VMAFX_HANDLE_DMA_BUF; type++) {
        assert_int_equal(vmafx_import_memory(context, type, fd, 2 << 20, &(void *){NULL}, &error),
                         VMAFX_ERROR_BACKEND);
        assert_contains(error.message, "descriptor");
        assert_null(strstr(error.message, "stop other programs"));
    }
    int (*last_hip_error)(void) = dlsym(RTLD_DEFAULT, "hipGetLastError");
    assert_true(!last_hip_error || last_hip_error() == 0);
    assert_int_equal(close(fd), 0);
    vmafx_destroy(context);
}

int main(int argc, char **argv)
{
    backend = argc > 1 ? argv[1] : "cuda";
    if (argc > 2)
        repeats = (int)strtol(argv[2], NULL, 10);
    if (argc > 3)
        cmocka_set_test_filter(argv[3]);
    snprintf(dispatch_variable, sizeof dispatch_variable, "VMAF_%s_DISPATCH",
             *backend == 'c'   ? "CUDA"
             : *backend == 'h' ? "HIP"
                               : "SYCL");
    VmafxError error;
    if (vx_gpu_start(&gpu, backend, (GpuRequest){0}, &error) != VMAFX_OK) {
        fprintf(stderr, "back end %s: %s\n", backend, error.message);
        return 1;
    }
    printf("on %s\n", gpu.facts.name);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_way_of_supplying_frames),
        cmocka_unit_test(every_chroma_format_from_the_device),
        cmocka_unit_test(several_inputs_subsampling_and_waiting),
        cmocka_unit_test(a_long_history_with_an_input_that_begins_late),
        cmocka_unit_test(every_metric_at_once),
        cmocka_unit_test(dispatch_follows_the_environment),
        cmocka_unit_test(bad_frames_are_refused_and_released),
        cmocka_unit_test(repeats_give_the_same_bits),
        cmocka_unit_test(four_contexts_at_once_give_the_same_bits),
        cmocka_unit_test(memory_exported_by_cuda),
        cmocka_unit_test(a_descriptor_of_something_else_is_refused),
    };
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    vx_gpu_close(&gpu);
    return failures;
}
