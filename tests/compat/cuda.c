/* The calls of FFmpeg's libvmaf_cuda filter, on a mock driver. `gpumask` keeps the scoring on the
 * CPU, so this covers the pictures and not the kernels. */
#include "client.h"

extern int mock_devices;
extern _Atomic int mock_objects;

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

static VmafContext *cuda_context(enum VmafCudaPicturePreallocationMethod method, void *borrowed)
{
    VmafContext *context = open_context((VmafConfiguration){.n_threads = 2, .gpumask = 1});
    assert_done(import(context, borrowed));
    assert_done(vmaf_cuda_preallocate_pictures(context, pictures_by(method)));
    return context;
}

UNIT_TEST(without_a_device_there_is_no_state)
{
    VmafCudaState *cuda;
    mock_devices = 0;
    assert_refused(vmaf_cuda_state_init(&cuda, (VmafCudaConfiguration){0}));
    mock_devices = 1;
    assert_null(cuda);
}

UNIT_TEST(each_kind_of_picture_gives_the_score_and_is_freed)
{
    for (int method = VMAF_CUDA_PICTURE_PREALLOCATION_METHOD_DEVICE;
         method <= VMAF_CUDA_PICTURE_PREALLOCATION_METHOD_HOST_PINNED; method++) {
        score_and_close(vmaf_cuda_fetch_preallocated_picture, cuda_context(method, NULL));
        score_and_close(vmaf_cuda_fetch_preallocated_picture, cuda_context(method, &mock_devices));
        assert_int_equal(mock_objects, 0);
    }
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

UNIT_TEST(calls_out_of_order_are_refused)
{
    VmafContext *context = open_context((VmafConfiguration){0});
    assert_refused(vmaf_cuda_preallocate_pictures(
        context, pictures_by(VMAF_CUDA_PICTURE_PREALLOCATION_METHOD_DEVICE)));
    assert_done(vmaf_use_feature(context, "psnr", NULL));
    assert_refused(import(context, &mock_devices));
    assert_done(vmaf_close(context));

    context = cuda_context(VMAF_CUDA_PICTURE_PREALLOCATION_METHOD_NONE, NULL);
    assert_refused(import(context, &mock_devices));
    assert_refused(vmaf_cuda_fetch_preallocated_picture(context, &(VmafPicture){0}));
    assert_done(vmaf_close(context));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(without_a_device_there_is_no_state),
        cmocka_unit_test(each_kind_of_picture_gives_the_score_and_is_freed),
        cmocka_unit_test(device_pictures_refuse_v1_models_and_host_partners),
        cmocka_unit_test(calls_out_of_order_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
