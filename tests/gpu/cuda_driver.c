/* What only the mock driver can show: diagnoses, failures at any call, and the calls made. */
#include <jansson.h>
#include <stdlib.h>

#include "../support/unit.h"
#include "gpu/backends.h"
#include "gpu/cuda/cuda.h"
#include "job.h"
#include "metric/cvvdp/trained.h"
#include "mock/cuda.h"
#include "os/thread.h"

static const char *const features[] = {"psnr", "motion", NULL};
static const Job small = {
    "cuda", features, {40, 12, 8, VMAFX_CHROMA_420}, .frames = 7, .supply = SUPPLY_LENT};
static Outcome outcome;

static int reset(void **state)
{
    const long alive = mock_cuda.alive;
    mock_cuda = (MockCuda){0};
    unsetenv("MOCK_CUDA_FAULT");
    unsetenv("MOCK_CUDA_DEVICES");
    unsetenv("MOCK_CUDA_DECODERS");
    unsetenv("MOCK_CUDA_MEMORY");
    unsetenv("VMAF_CUDA_DISPATCH");
    return alive != 0;
}

static void assert_listed(bool usable, const char *text)
{
    char *listing;
    assert_ok(vmafx_describe(VMAFX_TOPIC_BACKENDS, &listing, NULL));
    json_t *root = json_loads(listing, 0, NULL);
    const json_t *cuda = json_array_get(json_object_get(root, "backends"), 1);
    assert_string_equal(json_string_value(json_object_get(cuda, "name")), "cuda");
    assert_true(json_is_true(json_object_get(cuda, "compiled")));
    assert_int_equal(json_is_true(json_object_get(cuda, "usable")), usable);
    assert_contains(json_string_value(json_object_get(cuda, usable ? "device" : "reason")), text);
    json_decref(root);
    vmafx_free(listing);
}

UNIT_TEST(a_named_back_end_fails_with_the_cause)
{
    static const char *const faults[][2] = {
        {"stub", "library missing: "},
        {"no_device", "no device: "},
        {"no_permission", "no permission: "},
        {"mismatch", "version mismatch: libcuda.so.1 and NVIDIA's kernel module"},
        {"old_driver", "version mismatch: NVIDIA's driver supports CUDA 11.4"},
        {"old_gpu", "not built: no kernels for this GPU"},
        {"out_of_memory", "out of memory: "},
        {"wrong_answer", "wrong answer: Mock GPU 0"},
    };
    assert_listed(true, "Mock GPU 0");
    for (size_t i = 0; i < VX_COUNT(faults); i++) {
        setenv("MOCK_CUDA_FAULT", faults[i][0], 1);
        assert_int_equal(job_run(&small, &outcome), VMAFX_ERROR_BACKEND);
        assert_contains(outcome.error.message, faults[i][1]);
        assert_listed(false, faults[i][1]);
    }
}

/* The receipt of a context that starts on a long or short video. */
static const char *receipt_of(VmafxConfig config, uint64_t frames)
{
    VmafxContext *context;
    config.size = sizeof config;
    config.excluded_backends =
        config.excluded_backends ? config.excluded_backends : "hip,sycl,opencl";
    assert_ok(vmafx_create(&context, &config, NULL));
    assert_ok(vmafx_add_feature(context, "psnr", NULL, 0, NULL));
    char *receipt = NULL;
    if (vmafx_start(context, &(VmafxFormat){640, 360, 8, VMAFX_CHROMA_420}, frames, NULL,
                    &outcome.error) == VMAFX_OK)
        assert_ok(vmafx_receipt(context, 0, &receipt, NULL));
    strncpy(outcome.receipt, receipt ? receipt : outcome.error.message, sizeof outcome.receipt - 1);
    vmafx_free(receipt);
    vmafx_destroy(context);
    return outcome.receipt;
}

static bool takes_gpu(VmafxConfig config, uint64_t frames)
{
    config.backend = "auto";
    assert_contains(receipt_of(config, frames), "backend_used");
    return strstr(outcome.receipt, "psnr_cuda") != NULL;
}

UNIT_TEST(auto_takes_a_gpu_only_where_it_pays)
{
    const VmafxConfig plain = {0};
    assert_false(takes_gpu(plain, 10));
    assert_false(takes_gpu(plain, 0));
    assert_false(takes_gpu((VmafxConfig){.cpu_mask = 16}, 100000));
    assert_false(takes_gpu((VmafxConfig){.excluded_backends = "hip,cuda,sycl,opencl"}, 100000));
    assert_int_equal(mock_cuda.calls, 0);
    assert_true(takes_gpu(plain, 100000));

    mock_cuda.memory_limit = 100000;
    assert_false(takes_gpu(plain, 100000));
    assert_contains(outcome.receipt, "gpu_unusable");
    setenv("MOCK_CUDA_FAULT", "no_device", 1);
    assert_false(takes_gpu(plain, 100000));
    assert_null(strstr(outcome.receipt, "gpu_unusable"));
}

UNIT_TEST(auto_says_why_it_leaves_a_gpu_alone)
{
    static const char *const faults[][2] = {{"old_driver", "update the driver"},
                                            {"mismatch", "reboot after an update"},
                                            {"no_permission", "join the group"}};
    for (size_t i = 0; i < VX_COUNT(faults); i++) {
        setenv("MOCK_CUDA_FAULT", faults[i][0], 1);
        assert_false(takes_gpu((VmafxConfig){0}, 100000));
        assert_contains(outcome.receipt, "gpu_unusable");
        assert_contains(outcome.receipt, faults[i][1]);
    }
}

UNIT_TEST(a_named_back_end_that_lacks_memory_cannot_run)
{
    mock_cuda.memory_limit = 100000;
    Job job = small;
    job.format = (VmafxFormat){640, 360, 8, VMAFX_CHROMA_420};
    assert_int_equal(job_run(&job, &outcome), VMAFX_ERROR_BACKEND);
    assert_contains(outcome.error.message, "out of memory: ");
}

UNIT_TEST(the_device_is_chosen_by_number_or_context)
{
    assert_contains(receipt_of((VmafxConfig){.backend = "cuda", .device = 2}, 1), "Mock GPU 2");
    assert_contains(receipt_of((VmafxConfig){.backend = "cuda", .device = 3}, 1),
                    "no device: device 3");
    CUcontext context;
    cuDevicePrimaryCtxRetain(&context, 1);
    assert_contains(receipt_of((VmafxConfig){.backend = "cuda", .device_context = context}, 1),
                    "Mock GPU 1");
    cuDevicePrimaryCtxRelease_v2(1);
}

UNIT_TEST(a_gpu_that_cannot_start_differs_from_none)
{
    static const struct {
        const char *fault;
        bool is_there;
    } cases[] = {{"stub", false},    {"no_device", false},   {"no_permission", true},
                 {"mismatch", true}, {"old_driver", true},   {"unknown", true},
                 {"old_gpu", true},  {"out_of_memory", true}};
    for (size_t i = 0; i < VX_COUNT(cases); i++) {
        setenv("MOCK_CUDA_FAULT", cases[i].fault, 1);
        Gpu gpu = {0};
        assert_int_equal(vx_gpu_start(&gpu, "cuda", (GpuRequest){.only_gpus = true}, NULL),
                         VMAFX_ERROR_BACKEND);
        assert_int_equal(gpu.facts.is_unusable, cases[i].is_there);
        vx_gpu_close(&gpu);
    }
}

/* 10-bit 2160p60 on a card with 8 GB, both divided by 256. */
UNIT_TEST(cvvdp_fits_a_small_card)
{
    static const char *const cvvdp[] = {"cvvdp=fps=60", NULL};
    if (!vx_cvvdp_has_data())
        skip_because("this build lacks cvvdp's data");
    const Job job = {"cuda", cvvdp, {240, 136, 10, VMAFX_CHROMA_420}, .frames = 2, .threads = 2};
    setenv("MOCK_CUDA_MEMORY", "31250000", 1);
    assert_ok(job_run(&job, &outcome));
    setenv("MOCK_CUDA_MEMORY", "3906250", 1); /* 1 GB, which shows that the memory is counted */
    assert_int_equal(job_run(&job, &outcome), VMAFX_ERROR_BACKEND);
    assert_contains(outcome.error.message, "out of memory: ");
}

UNIT_TEST(a_card_opens_twice_and_tells_what_it_has)
{
    enum { MEMORY = 1 << 24, TAKEN = 1 << 23 };
    setenv("MOCK_CUDA_DEVICES", "5", 1);
    setenv("MOCK_CUDA_MEMORY", "16777216", 1);
    Gpu first = {0}, second = {0};
    void *memory;
    assert_ok(vx_gpu_start(&first, "cuda", (GpuRequest){.index = 4}, NULL));
    assert_ok(vx_gpu_create(&first, GPU_MEMORY, TAKEN, &memory, NULL));
    assert_ok(vx_gpu_start(&second, "cuda", (GpuRequest){.index = 4}, NULL));
    assert_int_equal(first.facts.device_count, 5);
    assert_int_equal(first.facts.free_memory, MEMORY);
    assert_in_range(second.facts.free_memory, 1, MEMORY - TAKEN);
    assert_non_null(first.facts.native_context);
    assert_ptr_equal(first.facts.native_context, second.facts.native_context);

    assert_int_equal(vx_gpu_create(&second, GPU_MEMORY, TAKEN, &memory, &outcome.error),
                     VMAFX_ERROR_MEMORY);
    assert_int_equal(vx_gpu_final_status(VMAFX_ERROR_MEMORY, &outcome.error), VMAFX_ERROR_BACKEND);
    assert_int_equal(vx_gpu_final_status(vx_out_of_memory(&outcome.error), &outcome.error),
                     VMAFX_ERROR_MEMORY);
    vx_gpu_close(&first);
    assert_ok(vx_gpu_create(&second, GPU_MEMORY, TAKEN, &memory, NULL));
    assert_ok(vx_gpu_self_test(&second, NULL));

    assert_int_equal(vx_gpu_decoder_engines(&second), 0);
    setenv("MOCK_CUDA_DECODERS", "7", 1);
    assert_int_equal(vx_gpu_decoder_engines(&second), 7);
    setenv("MOCK_CUDA_DECODERS", "0", 1); /* a driver that decodes, but does not count */
    assert_int_equal(vx_gpu_decoder_engines(&second), 1);
    vx_gpu_close(&second);
}

static void *find_every_kernel(void *gpu)
{
    const GpuKernel *known, *found;
    for (size_t i = 0; (known = mock_cuda_kernel(i)); i++) {
        if (vx_gpu_find(gpu, known->name, known->argument_size, &found, NULL) != VMAFX_OK)
            abort();
    }
    return NULL;
}

/* A module that two threads load would stay alive, which the teardown notices. */
UNIT_TEST(several_threads_may_find_kernels)
{
    Gpu gpu = {0};
    Thread threads[4];
    assert_ok(vx_gpu_open(&gpu, &vx_cuda_driver, (GpuRequest){0}, NULL));
    for (size_t i = 0; i < VX_COUNT(threads); i++)
        assert_int_equal(vx_thread_start(&threads[i], find_every_kernel, &gpu), 0);
    for (size_t i = 0; i < VX_COUNT(threads); i++)
        vx_thread_join(threads[i]);
    vx_gpu_close(&gpu);
}

typedef struct Calls {
    long launches, replays, uploads, downloads, all;
} Calls;

static Calls calls_of(unsigned frames)
{
    Job job = small;
    job.frames = frames;
    mock_cuda = (MockCuda){0};
    assert_ok(job_run(&job, &outcome));
    return (Calls){mock_cuda.launches, mock_cuda.replays, mock_cuda.uploads, mock_cuda.downloads,
                   mock_cuda.calls};
}

UNIT_TEST(a_further_frame_costs_an_upload_for_each_source_its_graphs_and_one_read_back)
{
    const Calls before = calls_of(20), after = calls_of(21);
    assert_int_equal(after.launches, before.launches);
    assert_int_equal(after.replays - before.replays, 2);
    assert_int_equal(after.uploads - before.uploads, 2);
    assert_int_equal(after.downloads - before.downloads, 1);
    assert_in_range(after.all - before.all, 4, 10);

    setenv("VMAF_CUDA_DISPATCH", "direct", 1);
    assert_int_equal(calls_of(20).replays, 1); /* the self-test's */
}

UNIT_TEST(graphs_that_replay_wrongly_are_not_used)
{
    static Outcome expected;
    assert_ok(job_run(&small, &expected));
    setenv("MOCK_CUDA_FAULT", "mixed_graphs", 1);
    assert_ok(job_run(&small, &outcome));
    assert_true(outcomes_equal(&expected, &outcome));
    assert_null(strstr(outcome.receipt, "graph"));
    setenv("VMAF_CUDA_DISPATCH", "graph", 1);
    assert_int_equal(job_run(&small, &outcome), VMAFX_ERROR_BACKEND);
    assert_contains(outcome.error.message, "use direct dispatch");
}

UNIT_TEST(staging_is_pinned_once_and_works_unpinned)
{
    static Outcome pinned;
    calls_of(40);
    assert_in_range(mock_cuda.pins, 2, 2 * 20);
    pinned = outcome;
    setenv("MOCK_CUDA_FAULT", "no_pinning", 1);
    calls_of(40);
    assert_true(outcomes_equal(&pinned, &outcome));
}

UNIT_TEST(another_thread_may_capture_meanwhile)
{
    setenv("MOCK_CUDA_FAULT", "foreign_capture", 1);
    Job job = small;
    job.threads = 2;
    assert_ok(job_run(&job, &outcome));
    int mode = 0;
    cuThreadExchangeStreamCaptureMode(&mode);
    assert_int_equal(mode, 0);
}

UNIT_TEST(a_failure_of_any_call_is_reported_and_leaks_nothing)
{
    static Outcome expected;
    const long calls = calls_of(small.frames).all;
    expected = outcome;
    long refusals = 0;
    for (long call = 1; call <= calls; call++) {
        Job job = small;
        job.threads = call % 2 * 2;
        mock_cuda = (MockCuda){.failing_call = call};
        const VmafxStatus status = job_run(&job, &outcome);
        if (status == VMAFX_OK)
            assert_true(outcomes_equal(&expected, &outcome));
        else
            assert_contains(outcome.error.message, "mock failure");
        refusals += status == VMAFX_ERROR_BACKEND;
        assert_int_equal(outcome.unreleased, 0);
        assert_int_equal(mock_cuda.alive, 0);
    }
    /* Only the last wait, after all results are in, may fail unreported. */
    assert_in_range(refusals, calls - 2, calls);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(a_named_back_end_fails_with_the_cause, reset),
        cmocka_unit_test_teardown(auto_takes_a_gpu_only_where_it_pays, reset),
        cmocka_unit_test_teardown(auto_says_why_it_leaves_a_gpu_alone, reset),
        cmocka_unit_test_teardown(a_named_back_end_that_lacks_memory_cannot_run, reset),
        cmocka_unit_test_teardown(the_device_is_chosen_by_number_or_context, reset),
        cmocka_unit_test_teardown(a_gpu_that_cannot_start_differs_from_none, reset),
        cmocka_unit_test_teardown(cvvdp_fits_a_small_card, reset),
        cmocka_unit_test_teardown(a_card_opens_twice_and_tells_what_it_has, reset),
        cmocka_unit_test_teardown(several_threads_may_find_kernels, reset),
        cmocka_unit_test_teardown(
            a_further_frame_costs_an_upload_for_each_source_its_graphs_and_one_read_back, reset),
        cmocka_unit_test_teardown(graphs_that_replay_wrongly_are_not_used, reset),
        cmocka_unit_test_teardown(staging_is_pinned_once_and_works_unpinned, reset),
        cmocka_unit_test_teardown(another_thread_may_capture_meanwhile, reset),
        cmocka_unit_test_teardown(a_failure_of_any_call_is_reported_and_leaks_nothing, reset),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
