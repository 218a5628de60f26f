/* Pictures with colours: their conversion, wrapped planes, and the HDR models. */
#include "client.h"

#include <string.h>

#include "model/built_in.h" /* libvmaf's interface does not tell a missing model from a broken one */

static const VmafColor hdr10 = {VMAF_COLOR_RANGE_LIMITED, VMAF_COLOR_PRIMARIES_BT2020,
                                VMAF_COLOR_TRC_SMPTE2084, VMAF_COLOR_MATRIX_BT2020_NCL};
static const VmafColor full_hdr10 = {VMAF_COLOR_RANGE_FULL, VMAF_COLOR_PRIMARIES_BT2020,
                                     VMAF_COLOR_TRC_SMPTE2084, VMAF_COLOR_MATRIX_BT2020_NCL};
static const VmafColor ictcp = {VMAF_COLOR_RANGE_LIMITED, VMAF_COLOR_PRIMARIES_BT2020,
                                VMAF_COLOR_TRC_SMPTE2084, VMAF_COLOR_MATRIX_ICTCP};
static const VmafColor sdr = {VMAF_COLOR_RANGE_LIMITED, VMAF_COLOR_PRIMARIES_BT709,
                              VMAF_COLOR_TRC_BT709, VMAF_COLOR_MATRIX_BT709};

static VmafPicture flat(unsigned depth, unsigned width, unsigned height, VmafColor color,
                        const int samples[3])
{
    VmafPicture picture;
    assert_done(vmaf_picture_alloc(&picture, VMAF_PIX_FMT_YUV420P, depth, width, height));
    picture.color = color;
    for (int p = 0; p < 3; p++) {
        const size_t bytes = picture.stride[p] * picture.h[p];
        memset(picture.data[p], samples[p], bytes);
        for (size_t i = 0; depth > 8 && i < bytes / 2; i++)
            ((uint16_t *)picture.data[p])[i] = (uint16_t)samples[p];
    }
    return picture;
}

static VmafPicture textured(unsigned width, unsigned height, VmafColor color, bool distorted)
{
    VmafPicture picture = flat(8, width, height, color, (const int[]){0, 120, 140});
    paint(&picture, 0, distorted);
    return picture;
}

static VmafPictureConvertTarget target_of(unsigned side)
{
    return (VmafPictureConvertTarget){VMAF_PIX_FMT_YUV420P, 16, side, side, ictcp,
                                      VMAF_RESAMPLE_DEFAULT};
}

/* Takes over the source. */
static VmafPicture converted(VmafPicture source, unsigned side)
{
    VmafPictureConvertContext *context;
    const VmafPictureConvertTarget target = target_of(side);
    VmafPicture result;
    assert_done(vmaf_picture_convert_context_init(&context, &source, &target));
    assert_done(vmaf_picture_convert(context, &result, &source));
    assert_done(vmaf_picture_convert_context_close(context));
    assert_done(vmaf_picture_unref(&source));
    assert_memory_equal(&result.color, &ictcp, sizeof ictcp);
    return result;
}

UNIT_TEST(flat_colours_become_the_samples_that_zimg_gives)
{
    const struct {
        VmafColor color;
        unsigned depth;
        int from[3], to[3];
    } cases[] = {
        {hdr10, 10, {64, 512, 512}, {4096, 32768, 32768}},
        {hdr10, 10, {509, 512, 512}, {32575, 32768, 32768}},
        {hdr10, 10, {400, 450, 600}, {28118, 27277, 47624}},
        {hdr10, 10, {1023, 0, 1023}, {65535, 22723, 51335}},
        {full_hdr10, 10, {400, 450, 600}, {27969, 28036, 45982}},
        {sdr, 8, {235, 128, 128}, {32581, 32768, 32768}},
        {sdr, 8, {63, 102, 240}, {24517, 26901, 47603}},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        VmafPicture result =
            converted(flat(cases[i].depth, 96, 8, cases[i].color, cases[i].from), 0);
        assert_int_equal(result.w[0] * 100 + result.h[0], 9608);
        for (int p = 0; p < 3; p++)
            assert_int_equal(((uint16_t *)result.data[p])[40], cases[i].to[p]);
        assert_done(vmaf_picture_unref(&result));
    }
}

UNIT_TEST(a_conversion_refuses_what_it_cannot_know_or_did_not_plan)
{
    VmafPicture source = textured(64, 48, hdr10, false), result;
    VmafPictureConvertTarget bad[7];
    for (int i = 0; i < 7; i++)
        bad[i] = target_of(0);
    bad[0].pix_fmt = VMAF_PIX_FMT_UNKNOWN;
    bad[1].bpc = 17;
    bad[2].w = 63;
    bad[3].color.range = VMAF_COLOR_RANGE_UNKNOWN;
    bad[4].color.trc = VMAF_COLOR_TRC_BT709;
    bad[5].color.primaries = 77;
    bad[6].resample_filter = 4;
    VmafPictureConvertContext *context;
    for (int i = 0; i < 7; i++)
        assert_refused(vmaf_picture_convert_context_init(&context, &source, &bad[i]));
    const VmafPictureConvertTarget target = target_of(0);
    assert_refused(vmaf_picture_convert_context_init(&context, NULL, &target));
    assert_refused(vmaf_picture_convert_context_close(NULL));
    assert_done(vmaf_picture_convert_context_init(&context, &source, &target));
    source.color = sdr;
    assert_refused(vmaf_picture_convert(context, &result, &source));
    assert_done(vmaf_picture_convert_context_close(context));
    source.color.matrix = VMAF_COLOR_MATRIX_UNKNOWN;
    assert_refused(vmaf_picture_convert_context_init(&context, &source, &target));
    assert_done(vmaf_picture_unref(&source));
}

static int free_planes(VmafPicture *picture, void *count)
{
    free(picture->data[0]);
    __atomic_fetch_add((int *)count, 1, __ATOMIC_RELAXED);
    return 0;
}

static int released;

static int wrap(VmafContext *context, VmafPicture *picture)
{
    (void)context;
    uint8_t *planes = calloc(WIDTH * HEIGHT, 2);
    return vmaf_picture_wrap(
        picture, (VmafPictureWrapped){VMAF_PIX_FMT_YUV420P,
                                      8,
                                      WIDTH,
                                      HEIGHT,
                                      {planes, planes + WIDTH * HEIGHT, planes + WIDTH * HEIGHT},
                                      {WIDTH, WIDTH / 2, WIDTH / 2},
                                      &released,
                                      free_planes});
}

UNIT_TEST(wrapped_planes_are_scored_and_released_once)
{
    for (unsigned threads = 0; threads < 3; threads += 2) {
        released = 0;
        score_and_close(wrap, open_context((VmafConfiguration){.n_threads = threads}));
        assert_int_equal(released, 2 * FRAMES);
    }
    VmafPicture picture;
    memset(&picture, 1, sizeof picture);
    uint8_t sample;
    VmafPictureWrapped grey = {VMAF_PIX_FMT_YUV400P, 8, 1, 1, .data = {&sample}, {1}};
    assert_done(vmaf_picture_wrap(&picture, grey));
    assert_memory_equal(&picture.color, &(VmafColor){0}, sizeof picture.color);
    assert_done(vmaf_picture_unref(&picture));
    grey.bpc = 7;
    assert_refused(vmaf_picture_wrap(&picture, grey));
}

static VmafModel *hdr_model(const char *version)
{
    VmafModel *model = NULL;
    for (const EmbeddedModel *known = vx_embedded_models; known->name; known++) {
        if (!known->text && strcmp(known->name, version) == 0)
            skip_because("this build lacks a model");
    }
    assert_done(vmaf_model_load(&model, &(VmafModelConfig){0}, version));
    return model;
}

/* Takes over the pictures. */
static int submit_pair(VmafContext *context, VmafPicture reference, VmafPicture distorted,
                       unsigned index)
{
    const int result = vmaf_read_pictures(context, &reference, &distorted, index);
    if (result != 0) {
        assert_done(vmaf_picture_unref(&reference));
        assert_done(vmaf_picture_unref(&distorted));
    }
    return result;
}

UNIT_TEST(a_model_with_a_target_converts_for_every_feature)
{
    VmafModel *model = hdr_model("hdr_vmaf_v1.1.8_3d0h");
    double scores[2][2];
    for (int by_hand = 0; by_hand < 2; by_hand++) {
        VmafContext *context = open_context((VmafConfiguration){0});
        assert_done(vmaf_use_feature(context, "psnr", NULL));
        assert_done(vmaf_use_features_from_model(context, model));
        VmafPicture pair[] = {textured(216, 216, hdr10, false),
                              textured(144, 144, full_hdr10, true)};
        for (int side = 0; by_hand && side < 2; side++)
            pair[side] = converted(pair[side], 1080);
        assert_done(submit_pair(context, pair[0], pair[1], 0));
        assert_done(flush(context));
        assert_done(vmaf_score_at_index(context, model, &scores[by_hand][0], 0));
        assert_done(vmaf_feature_score_at_index(context, "psnr_cb", &scores[by_hand][1], 0));
        assert_done(vmaf_close(context));
    }
    assert_memory_equal(scores[0], scores[1], sizeof scores[0]);
    vmaf_model_destroy(model);
}

UNIT_TEST(a_model_with_a_target_keeps_to_libvmafs_rules)
{
    VmafModel *models[] = {hdr_model("hdr_vmaf_v1.1.8_3d0h"),
                           hdr_model("hdr_vmaf_v1.1.8_1d5h_2160"),
                           load_model("vmaf_v0.6.1", "old")};
    VmafContext *context = open_context((VmafConfiguration){0});
    for (int i = 0; i < 3; i++) {
        assert_int_equal(vmaf_use_features_from_model(context, models[i]), i ? -EINVAL : 0);
        vmaf_model_destroy(models[i]);
    }
    const VmafColor partial = {VMAF_COLOR_RANGE_LIMITED, .trc = VMAF_COLOR_TRC_SMPTE2084};
    const struct {
        unsigned sizes[4];
        VmafColor color;
    } refused[] = {{{64, 64, 64, 64}, {0}},   {{64, 64, 64, 64}, partial},
                   {{64, 48, 48, 64}, hdr10}, {{64, 48, 66, 48}, hdr10},
                   {{63, 63, 63, 63}, hdr10}, {{200, 48, 200, 48}, hdr10}};
    for (size_t i = 0; i < sizeof refused / sizeof *refused; i++) {
        const unsigned *size = refused[i].sizes;
        assert_refused(submit_pair(context, textured(size[0], size[1], hdr10, false),
                                   textured(size[2], size[3], refused[i].color, true), 0));
    }
    assert_done(
        submit_pair(context, textured(64, 64, hdr10, false), textured(64, 64, sdr, true), 0));
    assert_refused(
        submit_pair(context, textured(64, 64, hdr10, false), textured(64, 64, hdr10, true), 1));
    assert_done(vmaf_close(context));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(flat_colours_become_the_samples_that_zimg_gives),
        cmocka_unit_test(a_conversion_refuses_what_it_cannot_know_or_did_not_plan),
        cmocka_unit_test(wrapped_planes_are_scored_and_released_once),
        cmocka_unit_test(a_model_with_a_target_converts_for_every_feature),
        cmocka_unit_test(a_model_with_a_target_keeps_to_libvmafs_rules),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
