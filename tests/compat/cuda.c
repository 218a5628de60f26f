/* The calls of FFmpeg's libvmaf_cuda filter, on the mock driver, whose memory is the host's. */
#include "client.h"

#include "../gpu/mock/cuda.h"

static VmafCudaPictureConfiguration pictures_by(enum VmafCudaPicturePreallocationMethod method)
{
    return (VmafCudaPictureConfiguration){{WIDTH, HEIGHT, 8, VMAF_PIX_FMT_YUV420P}, method};
}

static void need_kernels(void)
{
    if (!HAS_CUDA_BACKEND)
        skip_because("this build lacks CUDA");
}

static int import(VmafContext *context, void *borrowed)
{
    VmafCudaState *cuda;
    assert_done(vmaf_cuda_state_init(&cuda, (VmafCudaConfiguration){borrowed}));
    const int result = vmaf_cuda_import_state(context, cuda);
    free(cuda);
    return result;
}

static VmafContext *cuda_context(VmafConfiguration config,
                                 enum VmafCudaPicturePreallocationMethod method, void *borrowed)
{
    VmafContext *context = open_context(config);
    assert_done(import(context, borrowed));
    assert_done(vmaf_cuda_preallocate_pictures(context, pictures_by(method)));
    return context;
}

static void assert_no_state(void *borrowed)
{
    const long alive = mock_cuda.alive;
    VmafCudaState *cuda;
    assert_refused(vmaf_cuda_state_init(&cuda, (VmafCudaConfiguration){borrowed}));
    assert_null(cuda);
    assert_int_equal(mock_cuda.alive, alive);
}

UNIT_TEST(where_cuda_cannot_run_there_is_no_state_and_the_cpu_scores)
{
    static const char *const faults[] = {"no_device",  "mismatch", "no_permission", "stub",
                                         "old_driver", "old_gpu",  "out_of_memory", "wrong_answer"};
    VmafContext *context = open_context((VmafConfiguration){0});
    CUcontext borrowed;
    assert_done(cuDevicePrimaryCtxRetain(&borrowed, 1));
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) {
        setenv("MOCK_CUDA_FAULT", faults[i], 1);
        assert_no_state(NULL);
        assert_no_state(borrowed);
    }
    unsetenv("MOCK_CUDA_FAULT");
    if (!HAS_CUDA_BACKEND)
        assert_no_state(NULL);
    cuDevicePrimaryCtxRelease_v2(1);
    score_and_close(allocate, context);
}

static void score_each_kind_of_picture(uint64_t gpumask)
{
    for (unsigned method = VMAF_CUDA_PICTURE_PREALLOCATION_METHOD_DEVICE;
         method <= VMAF_CUDA_PICTURE_PREALLOCATION_METHOD_HOST_PINNED; method++) {
        const VmafConfiguration config = {.n_threads = method - 1, .gpumask = gpumask};
        VmafContext *context = cuda_context(config, method, NULL);
        mock_cuda.launches = 0;
        score_and_close(vmaf_cuda_fetch_preallocated_picture, context);
        assert_int_equal(mock_cuda.launches > 0, !gpumask);
        assert_int_equal(mock_cuda.alive, 0);
    }
}

UNIT_TEST(gpumask_keeps_every_kind_of_picture_on_the_cpu)
{
    need_kernels();
    score_each_kind_of_picture(1);
}

UNIT_TEST(every_kind_of_picture_is_scored_on_the_gpu)
{
    need_kernels();
    score_each_kind_of_picture(0);
}

UNIT_TEST(without_threads_a_borrowed_gpu_has_a_frame_done_when_it_is_in)
{
    need_kernels();
    CUcontext borrowed;
    assert_done(cuDevicePrimaryCtxRetain(&borrowed, 1));
    VmafContext *context = cuda_context((VmafConfiguration){0},
                                        VMAF_CUDA_PICTURE_PREALLOCATION_METHOD_DEVICE, borrowed);
    VmafModel *model = load_model("vmaf_v0.6.1", NULL);
    assert_done(vmaf_use_features_from_model(context, model));
    for (unsigned index = 0; index < 3; index++)
        assert_done(submit_from(vmaf_cuda_fetch_preallocated_picture, context, index));
    double score;
    assert_done(vmaf_score_at_index(context, model, &score, 1));
    assert_score(score, VMAF_OF_FRAME_1);
    vmaf_model_destroy(model);
    assert_done(vmaf_close(context));
    assert_int_equal(mock_cuda.alive, 1);
    cuDevicePrimaryCtxRelease_v2(1);
}

UNIT_TEST(device_pictures_refuse_v1_models_and_host_partners)
{
    need_kernels();
    VmafContext *context = open_context((VmafConfiguration){.gpumask = 1});
    VmafCudaPictureConfiguration config =
        pictures_by(VMAF_CUDA_PICTURE_PREALLOCATION_METHOD_DEVICE);
    config.pic_params.w = config.pic_params.h = 640;
    assert_done(import(context, NULL));
    assert_done(vmaf_cuda_preallocate_pictures(context, config));
    VmafModel *model = load_model("vmaf_v1.0.16_3d0h", NULL);
    assert_refused(vmaf_use_features_from_model(context, model));
    vmaf_model_destroy(model);

    VmafPicture device, host;
    assert_done(vmaf_cuda_fetch_preallocated_picture(context, &device));
    assert_int_equal(device.stride[0], 1024);
    assert_done(vmaf_picture_alloc(&host, VMAF_PIX_FMT_YUV420P, 8, 640, 640));
    assert_refused(vmaf_read_pictures(context, &device, &host, 0));
    assert_done(vmaf_picture_unref(&device));
    assert_done(vmaf_picture_unref(&host));
    assert_done(vmaf_close(context));
}

UNIT_TEST(a_device_picture_keeps_its_cuda_context_after_the_close)
{
    need_kernels();
    VmafContext *context = cuda_context((VmafConfiguration){.gpumask = 1},
                                        VMAF_CUDA_PICTURE_PREALLOCATION_METHOD_DEVICE, NULL);
    VmafPicture picture;
    assert_done(vmaf_cuda_fetch_preallocated_picture(context, &picture));
    assert_done(vmaf_close(context));
    assert_int_equal(mock_cuda.alive, 2); /* the picture, and the primary context */
    assert_done(vmaf_picture_unref(&picture));
    assert_int_equal(mock_cuda.alive, 0);
}

UNIT_TEST(calls_out_of_order_are_refused)
{
    need_kernels();
    VmafContext *context = open_context((VmafConfiguration){0});
    assert_refused(vmaf_cuda_preallocate_pictures(
        context, pictures_by(VMAF_CUDA_PICTURE_PREALLOCATION_METHOD_DEVICE)));
    assert_done(vmaf_use_feature(context, "psnr", NULL));
    CUcontext borrowed;
    assert_done(cuDevicePrimaryCtxRetain(&borrowed, 1));
    assert_refused(import(context, borrowed));
    assert_done(vmaf_close(context));

    context = cuda_context((VmafConfiguration){.gpumask = 1},
                           VMAF_CUDA_PICTURE_PREALLOCATION_METHOD_NONE, NULL);
    assert_refused(import(context, borrowed));
    cuDevicePrimaryCtxRelease_v2(1);
    assert_refused(vmaf_cuda_fetch_preallocated_picture(context, &(VmafPicture){0}));
    assert_done(vmaf_close(context));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(where_cuda_cannot_run_there_is_no_state_and_the_cpu_scores),
        cmocka_unit_test(gpumask_keeps_every_kind_of_picture_on_the_cpu),
        cmocka_unit_test(every_kind_of_picture_is_scored_on_the_gpu),
        cmocka_unit_test(without_threads_a_borrowed_gpu_has_a_frame_done_when_it_is_in),
        cmocka_unit_test(device_pictures_refuse_v1_models_and_host_partners),
        cmocka_unit_test(a_device_picture_keeps_its_cuda_context_after_the_close),
        cmocka_unit_test(calls_out_of_order_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
