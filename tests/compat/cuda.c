/* The calls of FFmpeg's libvmaf_cuda filter, on the mock driver, whose memory is the host's. */
#include "client.h"

#include "../gpu/mock/cuda.h"

static VmafCudaPictureConfiguration pictures_by(enum VmafCudaPicturePreallocationMethod method)
{
    return (VmafCudaPictureConfiguration){{WIDTH, HEIGHT, 8, VMAF_PIX_FMT_YUV420P}, method};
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

UNIT_TEST(without_a_device_there_is_no_state)
{
    VmafCudaState *cuda;
    setenv("MOCK_CUDA_FAULT", "no_device", 1);
    assert_refused(vmaf_cuda_state_init(&cuda, (VmafCudaConfiguration){0}));
    unsetenv("MOCK_CUDA_FAULT");
    assert_null(cuda);
}

static void score_each_kind_of_picture(uint64_t gpumask)
{
    for (unsigned method = VMAF_CUDA_PICTURE_PREALLOCATION_METHOD_DEVICE;
         method <= VMAF_CUDA_PICTURE_PREALLOCATION_METHOD_HOST_PINNED; method++) {
        const VmafConfiguration config = {.n_threads = method - 1, .gpumask = gpumask};
        mock_cuda.launches = 0;
        score_and_close(vmaf_cuda_fetch_preallocated_picture, cuda_context(config, method, NULL));
        assert_int_equal(mock_cuda.launches > 0, !gpumask);
        assert_int_equal(mock_cuda.alive, 0);
    }
}

UNIT_TEST(gpumask_keeps_every_kind_of_picture_on_the_cpu)
{
    score_each_kind_of_picture(1);
}

UNIT_TEST(every_kind_of_picture_is_scored_on_the_gpu)
{
    if (!HAS_CUDA_BACKEND)
        skip();
    score_each_kind_of_picture(0);
}

UNIT_TEST(without_threads_a_borrowed_gpu_has_a_frame_done_when_it_is_in)
{
    if (!HAS_CUDA_BACKEND)
        skip();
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
    VmafContext *context = open_context((VmafConfiguration){0});
    assert_refused(vmaf_cuda_preallocate_pictures(
        context, pictures_by(VMAF_CUDA_PICTURE_PREALLOCATION_METHOD_DEVICE)));
    assert_done(vmaf_use_feature(context, "psnr", NULL));
    assert_refused(import(context, &mock_cuda));
    assert_done(vmaf_close(context));

    context = cuda_context((VmafConfiguration){.gpumask = 1},
                           VMAF_CUDA_PICTURE_PREALLOCATION_METHOD_NONE, NULL);
    assert_refused(import(context, &mock_cuda));
    assert_refused(vmaf_cuda_fetch_preallocated_picture(context, &(VmafPicture){0}));
    assert_done(vmaf_close(context));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(without_a_device_there_is_no_state),
        cmocka_unit_test(gpumask_keeps_every_kind_of_picture_on_the_cpu),
        cmocka_unit_test(every_kind_of_picture_is_scored_on_the_gpu),
        cmocka_unit_test(without_threads_a_borrowed_gpu_has_a_frame_done_when_it_is_in),
        cmocka_unit_test(device_pictures_refuse_v1_models_and_host_partners),
        cmocka_unit_test(a_device_picture_keeps_its_cuda_context_after_the_close),
        cmocka_unit_test(calls_out_of_order_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
