/* Pictures, pools, and the submission of pairs. */
#include "client.h"

#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

static const VmafPictureConfiguration pool_of_two = {{WIDTH, HEIGHT, 8, VMAF_PIX_FMT_YUV420P}, 2};

static VmafContext *context_for(const char *extractor, unsigned threads)
{
    VmafContext *context = open_context((VmafConfiguration){.n_threads = threads});
    assert_done(vmaf_use_feature(context, extractor, NULL));
    return context;
}

UNIT_TEST(planes_lie_as_in_libvmaf)
{
    static const struct {
        enum VmafPixelFormat format;
        unsigned depth, chroma_width, chroma_height;
        ptrdiff_t stride, chroma_stride;
    } cases[] = {
        {VMAF_PIX_FMT_YUV420P, 8, 32, 4, 96, 32},
        {VMAF_PIX_FMT_YUV422P, 9, 32, 9, 192, 64},
        {VMAF_PIX_FMT_YUV444P, 16, 65, 9, 192, 192},
        {VMAF_PIX_FMT_YUV400P, 8, 0, 0, 96, 0},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        VmafPicture picture;
        assert_done(vmaf_picture_alloc(&picture, cases[i].format, cases[i].depth, 65, 9));
        assert_int_equal(picture.stride[0], cases[i].stride);
        assert_int_equal((uintptr_t)picture.data[0] % 32, 0);
        for (int plane = 1; plane < 3; plane++) {
            const char *end = picture.data[plane - 1];
            assert_int_equal(picture.w[plane], cases[i].chroma_width);
            assert_int_equal(picture.h[plane], cases[i].chroma_height);
            assert_int_equal(picture.stride[plane], cases[i].chroma_stride);
            assert_ptr_equal(
                picture.data[plane],
                picture.w[plane] ? end + picture.stride[plane - 1] * picture.h[plane - 1] : NULL);
        }
        assert_done(vmaf_picture_unref(&picture));
        assert_refused(vmaf_picture_unref(&picture));
    }
}

UNIT_TEST(impossible_pictures_are_refused)
{
    VmafPicture picture;
    assert_refused(vmaf_picture_alloc(NULL, VMAF_PIX_FMT_YUV420P, 8, 16, 16));
    assert_refused(vmaf_picture_alloc(&picture, VMAF_PIX_FMT_UNKNOWN, 8, 16, 16));
    assert_refused(vmaf_picture_alloc(&picture, VMAF_PIX_FMT_YUV420P, 7, 16, 16));
    assert_refused(vmaf_picture_alloc(&picture, VMAF_PIX_FMT_YUV420P, 17, 16, 16));
    assert_refused(vmaf_picture_alloc(&picture, VMAF_PIX_FMT_YUV420P, 8, 0, 16));
    assert_refused(vmaf_picture_alloc(&picture, VMAF_PIX_FMT_YUV420P, 8, UINT32_MAX, UINT32_MAX));
}

UNIT_TEST(a_block_is_used_again_and_is_zero_again)
{
    VmafContext *context = open_context((VmafConfiguration){0});
    VmafPicture picture;
    assert_done(allocate(context, &picture));
    uint8_t *first = picture.data[0];
    const size_t bytes = picture.stride[0] * HEIGHT * 3 / 2;
    memset(first, 1, bytes);
    assert_done(vmaf_picture_unref(&picture));
    assert_done(allocate(context, &picture));
    assert_ptr_equal(picture.data[0], first);
    assert_null(memchr(first, 1, bytes));
    assert_done(vmaf_close(context));
    assert_done(vmaf_picture_unref(&picture));
}

UNIT_TEST(every_thread_count_and_the_smallest_pool_give_the_score)
{
    for (unsigned threads = 0; threads < 4; threads++) {
        score_and_close(allocate, open_context((VmafConfiguration){.n_threads = threads}));
        VmafContext *context =
            open_context((VmafConfiguration){.n_threads = threads, .cpumask = 255});
        assert_done(vmaf_preallocate_pictures(context, pool_of_two));
        score_and_close(vmaf_fetch_preallocated_picture, context);
    }
}

static atomic_bool given_back;

static void *give_back_later(void *picture)
{
    usleep(20000);
    given_back = true;
    vmaf_picture_unref(picture);
    return NULL;
}

UNIT_TEST(an_empty_pool_blocks_and_its_pictures_outlive_the_context)
{
    VmafContext *context = open_context((VmafConfiguration){0});
    VmafPicture pictures[3];
    assert_refused(vmaf_fetch_preallocated_picture(context, pictures));
    assert_refused(
        vmaf_preallocate_pictures(context, (VmafPictureConfiguration){pool_of_two.pic_params, 0}));
    assert_done(vmaf_preallocate_pictures(context, pool_of_two));
    assert_done(vmaf_fetch_preallocated_picture(context, &pictures[0]));
    assert_done(vmaf_fetch_preallocated_picture(context, &pictures[1]));
    pthread_t thread;
    assert_done(pthread_create(&thread, NULL, give_back_later, &pictures[0]));
    assert_done(vmaf_fetch_preallocated_picture(context, &pictures[2]));
    assert_true(given_back);
    pthread_join(thread, NULL);
    assert_done(vmaf_close(context));
    paint(&pictures[1], 0, false);
    assert_done(vmaf_picture_unref(&pictures[1]));
    assert_done(vmaf_picture_unref(&pictures[2]));
}

UNIT_TEST(with_threads_the_first_pair_makes_a_pool_and_closing_needs_no_flush)
{
    VmafContext *context = context_for("motion", 2);
    assert_done(submit(context, 0));
    assert_done(submit_from(vmaf_fetch_preallocated_picture, context, 1));
    assert_done(vmaf_close(context));
}

UNIT_TEST(a_pair_that_does_not_fit_is_refused_and_not_counted)
{
    VmafContext *context = context_for("psnr", 0);
    assert_done(submit(context, 0));
    VmafPicture good, others[3];
    assert_done(allocate(context, &good));
    assert_done(vmaf_picture_alloc(&others[0], VMAF_PIX_FMT_YUV420P, 10, WIDTH, HEIGHT));
    assert_done(vmaf_picture_alloc(&others[1], VMAF_PIX_FMT_YUV444P, 8, WIDTH, HEIGHT));
    assert_done(vmaf_picture_alloc(&others[2], VMAF_PIX_FMT_YUV420P, 8, WIDTH, HEIGHT + 2));
    for (int i = 0; i < 3; i++) {
        assert_refused(vmaf_read_pictures(context, &good, &others[i], 1));
        assert_refused(vmaf_read_pictures(context, &others[i], &others[i], 1));
        assert_done(vmaf_picture_unref(&others[i]));
    }
    assert_refused(vmaf_read_pictures(context, &good, NULL, 1));
    assert_refused(vmaf_read_pictures(context, &good, &(VmafPicture){0}, 1));

    assert_done(vmaf_read_pictures(context, &good, &good, 1));
    double psnr;
    assert_done(vmaf_feature_score_pooled(context, "psnr_y", VMAF_POOL_METHOD_MAX, &psnr, 0, 1));
    assert_score(psnr, 60);
    assert_done(vmaf_close(context));
}

/* A block comes again only once both the caller and the engine have let go of it. */
UNIT_TEST(the_engine_lets_go_of_a_refused_picture_exactly_once)
{
    for (unsigned round = 0; round < 6; round++) {
        VmafContext *context = context_for("psnr", round % 2 * 2);
        assert_done(vmaf_preallocate_pictures(context, pool_of_two));
        assert_done(submit(context, 0));
        VmafPicture pair[2], next;
        for (int i = 0; i < 2; i++)
            assert_done(vmaf_fetch_preallocated_picture(context, &pair[i]));
        void *const blocks[] = {pair[0].data[0], pair[1].data[0]};
        const unsigned fault = round / 2;
        pair[0].stride[0] = fault == 0 ? 1 : pair[0].stride[0];
        pair[1].data[2] = fault == 1 ? NULL : pair[1].data[2];
        assert_refused(vmaf_read_pictures(context, &pair[0], &pair[1], fault != 2));

        for (int i = 0; i < 2; i++) {
            assert_done(vmaf_picture_unref(&pair[i]));
            assert_done(vmaf_fetch_preallocated_picture(context, &next));
            assert_ptr_equal(next.data[0], blocks[i]);
            pair[i] = next;
        }
        assert_done(vmaf_read_pictures(context, &pair[0], &pair[1], 1));
        assert_done(flush(context));
        assert_done(vmaf_close(context));
    }
}

UNIT_TEST(an_index_comes_once_and_motion_needs_them_all)
{
    for (unsigned threads = 0; threads < 3; threads += 2) {
        VmafContext *context = context_for("motion", threads);
        assert_refused(submit(context, 1));
        assert_done(submit(context, 0));
        assert_refused(submit(context, 0));
        assert_refused(submit(context, 2));
        assert_done(submit(context, 1));
        assert_done(vmaf_close(context));

        context = context_for("vif", threads);
        assert_done(submit(context, 5));
        assert_refused(submit(context, 5));
        assert_done(submit(context, 9));
        assert_done(flush(context));
        double score;
        assert_done(vmaf_feature_score_at_index(context, "VMAF_integer_feature_vif_scale0_score",
                                                &score, 9));
        assert_done(vmaf_close(context));
    }
}

UNIT_TEST(without_motion_indices_come_in_any_order)
{
    static const unsigned orders[][FRAMES] = {{0, 1, 2, 3}, {2, 3, 0, 1}, {3, 1, 2, 0}};
    double scores[3][FRAMES];
    for (unsigned i = 0; i < 3; i++) {
        VmafContext *context = context_for("psnr", i);
        for (unsigned k = 0; k < FRAMES; k++)
            assert_done(submit(context, orders[i][k]));
        assert_refused(submit(context, 2));
        assert_done(flush(context));
        for (unsigned index = 0; index < FRAMES; index++)
            assert_done(vmaf_feature_score_at_index(context, "psnr_y", &scores[i][index], index));
        assert_memory_equal(scores[i], scores[0], sizeof scores[0]);
        assert_done(vmaf_close(context));
    }
}

UNIT_TEST(calls_out_of_order_are_refused)
{
    VmafContext *context = context_for("psnr", 0);
    assert_done(flush(context));
    assert_refused(flush(context));
    assert_refused(submit(context, 0));
    assert_done(vmaf_close(context));

    context = context_for("psnr", 2);
    assert_done(submit(context, 0));
    assert_refused(vmaf_use_feature(context, "vif", NULL));
    assert_done(vmaf_close(context));
}

UNIT_TEST(a_picture_too_small_is_refused_when_it_comes)
{
    VmafContext *context = context_for("adm", 2);
    VmafPicture small;
    assert_done(vmaf_picture_alloc(&small, VMAF_PIX_FMT_YUV420P, 8, 4, 4));
    assert_refused(vmaf_read_pictures(context, &small, &small, 0));
    assert_done(vmaf_picture_unref(&small));
    assert_done(flush(context));
    assert_done(vmaf_close(context));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(planes_lie_as_in_libvmaf),
        cmocka_unit_test(impossible_pictures_are_refused),
        cmocka_unit_test(a_block_is_used_again_and_is_zero_again),
        cmocka_unit_test(every_thread_count_and_the_smallest_pool_give_the_score),
        cmocka_unit_test(an_empty_pool_blocks_and_its_pictures_outlive_the_context),
        cmocka_unit_test(with_threads_the_first_pair_makes_a_pool_and_closing_needs_no_flush),
        cmocka_unit_test(a_pair_that_does_not_fit_is_refused_and_not_counted),
        cmocka_unit_test(the_engine_lets_go_of_a_refused_picture_exactly_once),
        cmocka_unit_test(an_index_comes_once_and_motion_needs_them_all),
        cmocka_unit_test(without_motion_indices_come_in_any_order),
        cmocka_unit_test(calls_out_of_order_are_refused),
        cmocka_unit_test(a_picture_too_small_is_refused_when_it_comes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
