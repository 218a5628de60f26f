/* The native API's promises about frames: order, lending, threads, several inputs and failure. */
#include "../support/unit.h"

#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>

#include "base/common.h"
#include "vmafx.h"

enum { WIDTH = 70, HEIGHT = 134, FRAMES = 14, SIDES = 3 };
static const VmafxFormat format = {WIDTH, HEIGHT, 10, VMAFX_CHROMA_420};
static const char *const series[] = {"integer_motion2", "integer_motion3_mffw_mma",
                                     "integer_vif_scale1", "psnr_cr"};
static uint16_t video[SIDES][FRAMES][3][HEIGHT][WIDTH];
static atomic_int lent;
static VmafxError error;

typedef enum Style { COPIED, LENT, READ, WOVEN } Style;

static int draw_video(void **state)
{
    (void)state;
    uint32_t random = 1;
    for (int n = 0; n < SIDES * FRAMES * 3 * HEIGHT * WIDTH; n++) {
        const int x = n % WIDTH, y = n / WIDTH % HEIGHT, plane = n / (WIDTH * HEIGHT) % 3;
        const int frame = n / (WIDTH * HEIGHT * 3) % FRAMES,
                  side = n / (WIDTH * HEIGHT * 3 * FRAMES);
        random = random * 1664525 + 1013904223;
        video[side][frame][plane][y][x] =
            (uint16_t)((x + frame * frame % 11) * y % 700 + (random >> 28) * side + plane);
    }
    return 0;
}

static void give_back(void *user)
{
    (void)user;
    lent--;
}

static VmafxStatus read_planes(void *user, void *const data[3], const ptrdiff_t stride[3],
                               VmafxError *cause)
{
    const uint16_t(*planes)[HEIGHT][WIDTH] = user;
    if (planes == (void *)video[2][9]) {
        *cause = (VmafxError){VMAFX_ERROR_FRAME, "frame 9 is damaged"};
        return cause->status;
    }
    for (int p = 0; p < 3; p++) {
        for (int y = 0; data[p] && y < HEIGHT >> !!p; y++)
            memcpy((char *)data[p] + y * stride[p], planes[p][y], 2 * (size_t)(WIDTH >> !!p));
    }
    return VMAFX_OK;
}

/* A frame that is not lent lives in a buffer that the next one overwrites. */
static VmafxFrame frame_of(int side, int index, Style style)
{
    static uint16_t buffers[SIDES][3][HEIGHT][WIDTH];
    uint16_t(*planes)[HEIGHT][WIDTH] = video[side][index];
    if (style == COPIED)
        planes = memcpy(buffers[side], planes, sizeof buffers[side]);
    for (int n = 0; style == WOVEN && n < HEIGHT * WIDTH; n++) {
        const int x = n % WIDTH, y = n / WIDTH;
        buffers[side][0][y][x] = (uint16_t)(planes[0][y][x] << 6);
        buffers[side][1][y][x] = (uint16_t)(planes[1 + x % 2][y][x / 2] << 6);
    }
    planes = style == WOVEN ? buffers[side] : planes;
    const bool lends = style == LENT || style == READ;
    lent += lends;
    return VMAFX_INIT(VmafxFrame, .data = {planes[0], planes[1], planes[2]},
                      .stride = {sizeof **planes, sizeof **planes, sizeof **planes},
                      .semiplanar = style == WOVEN, .read = style == READ ? read_planes : NULL,
                      .release = lends ? give_back : NULL, .user = planes);
}

static VmafxContext *started(unsigned threads, unsigned inputs, VmafxNeeds *needs)
{
    static const VmafxOption window[] = {{"motion_five_frame_window", "true"},
                                         {"motion_moving_average", "true"}};
    VmafxContext *context;
    assert_ok(vmafx_create(
        &context, &VMAFX_INIT(VmafxConfig, .threads = threads, .inputs = inputs, .backend = "cpu"),
        &error));
    assert_ok(vmafx_add_feature(context, "motion", NULL, 0, &error));
    assert_ok(vmafx_add_feature(context, "motion", window, 2, &error));
    assert_ok(vmafx_add_feature(context, "vif", NULL, 0, &error));
    assert_ok(
        vmafx_add_feature(context, "psnr", &(VmafxOption){"enable_apsnr", "true"}, 1, &error));
    assert_ok(vmafx_start(context, &format, threads > 2 ? 2 : 0, needs, &error));
    return context;
}

static VmafxStatus submit(VmafxContext *context, int index, int side, Style style, bool unscored)
{
    const VmafxFrame reference = frame_of(0, index, style);
    VmafxFrame distorted = frame_of(side, index, style);
    distorted.unscored = unscored;
    return vmafx_submit(context, (uint32_t)index, &reference, &(const VmafxFrame *){&distorted},
                        &error);
}

static VmafxContext *scored(unsigned threads, Style style, int side, int first, int end)
{
    VmafxNeeds needs = {.size = sizeof needs};
    VmafxContext *context = started(threads, 1, &needs);
    for (int i = first; i < end; i++) {
        assert_ok(submit(context, i, side, style, false));
        assert_in_range(lent, 0, 2 * needs.frames_held);
    }
    assert_ok(vmafx_finish(context, &error));
    assert_int_equal(lent, 0);
    return context;
}

static void assert_same_scores(VmafxContext *got, unsigned input, VmafxContext *expected, int first,
                               int end)
{
    for (size_t s = 0; s < VX_COUNT(series); s++) {
        double values[2][FRAMES];
        assert_ok(
            vmafx_read_scores(got, input, series[s], first, end - first, values[0], NULL, &error));
        assert_ok(
            vmafx_read_scores(expected, 0, series[s], first, end - first, values[1], NULL, &error));
        assert_memory_equal(values[0], values[1], (end - first) * sizeof(double));
    }
}

static double aggregate(VmafxContext *context, unsigned input)
{
    VmafxSeries found = {.size = sizeof found};
    for (unsigned i = 0;
         vmafx_series(context, input, i, &found) && found.kind != VMAFX_SERIES_AGGREGATE;)
        i++;
    assert_string_equal(found.name, "apsnr_y");
    return found.aggregate;
}

UNIT_TEST(scores_do_not_depend_on_threads_or_on_how_frames_arrive)
{
    VmafxContext *expected = scored(0, LENT, 1, 0, FRAMES);
    for (unsigned n = 0; n < 16; n++) {
        VmafxContext *context = scored((unsigned[]){0, 1, 2, 7}[n / 4], n % 4, 1, 0, FRAMES);
        assert_same_scores(context, 0, expected, 0, FRAMES);
        vmafx_destroy(context);
    }
    vmafx_destroy(expected);
}

/* cmocka's assertions are for the main thread, so this only tells whether all went well. */
static void *feed_and_read(void *context)
{
    for (uint32_t i = 0; i < FRAMES; i++) {
        const VmafxFrame reference = frame_of(0, (int)i, LENT);
        const VmafxFrame distorted = frame_of(1, (int)i, READ);
        double value;
        bool present;
        if (vmafx_submit(context, i, &reference, &(const VmafxFrame *){&distorted}, NULL) ||
            vmafx_read_scores(context, 0, "psnr_y", i / 2, 1, &value, &present, NULL))
            return NULL;
    }
    return vmafx_finish(context, NULL) == VMAFX_OK ? context : NULL;
}

UNIT_TEST(several_contexts_run_at_once)
{
    VmafxContext *expected = scored(0, LENT, 1, 0, FRAMES);
    pthread_t threads[4];
    for (unsigned i = 0; i < VX_COUNT(threads); i++)
        assert_int_equal(pthread_create(&threads[i], NULL, feed_and_read, started(i, 1, NULL)), 0);
    for (unsigned i = 0; i < VX_COUNT(threads); i++) {
        void *context = NULL;
        assert_int_equal(pthread_join(threads[i], &context), 0);
        assert_non_null(context);
        assert_same_scores(context, 0, expected, 0, FRAMES);
        vmafx_destroy(context);
    }
    vmafx_destroy(expected);
}

UNIT_TEST(a_score_is_readable_once_the_next_frame_is_in)
{
    VmafxContext *context = started(2, 1, NULL);
    double value;
    for (int i = 0; i < 5; i++)
        assert_ok(submit(context, i, 1, LENT, false));
    assert_ok(vmafx_wait(context, &error));
    assert_ok(vmafx_read_scores(context, 0, "psnr_y", 4, 1, &value, NULL, &error));
    assert_ok(vmafx_read_scores(context, 0, "VMAF_integer_feature_motion2_score", 3, 1, &value,
                                NULL, &error));
    assert_int_equal(vmafx_read_scores(context, 0, "integer_motion2", 4, 1, &value, NULL, &error),
                     VMAFX_ERROR_NO_SCORE);
    vmafx_destroy(context);
    assert_int_equal(lent, 0);
}

UNIT_TEST(every_range_scores_as_in_the_whole_video)
{
    VmafxContext *whole = scored(0, LENT, 1, 0, FRAMES);
    for (int first = 0; first < FRAMES; first++) {
        VmafxNeeds needs = {.size = sizeof needs};
        VmafxContext *context = started(0, 1, &needs);
        const int end = VX_MIN(first + 1 + (int)needs.frames_after, FRAMES);
        for (int i = VX_MAX(first - (int)needs.frames_before, 0); i < end; i++)
            assert_ok(submit(context, i, 1, LENT, i != first));
        assert_ok(vmafx_finish(context, &error));
        assert_same_scores(context, 0, whole, first, first + 1);
        VmafxSeries found = {.size = sizeof found};
        assert_true(vmafx_series(context, 0, 0, &found));
        assert_true(found.first_frame == (uint32_t)first &&
                    found.end_frame == found.first_frame + 1);
        vmafx_destroy(context);
    }
    vmafx_destroy(whole);
}

UNIT_TEST(inputs_of_other_lengths_score_as_they_do_alone)
{
    static const int spans[2][2] = {{0, 9}, {3, FRAMES}};
    VmafxContext *ladder = started(3, 2, NULL);
    for (int i = 0; i < FRAMES; i++) {
        const VmafxFrame reference = frame_of(0, i, COPIED);
        const VmafxFrame frames[2] = {frame_of(1, i, COPIED), frame_of(2, i, COPIED)};
        const VmafxFrame *distorted[2] = {i < spans[0][1] ? &frames[0] : NULL,
                                          i >= spans[1][0] ? &frames[1] : NULL};
        assert_ok(vmafx_submit(ladder, (uint32_t)i, &reference, distorted, &error));
    }
    assert_ok(vmafx_finish(ladder, &error));
    for (unsigned input = 0; input < 2; input++) {
        VmafxContext *alone = scored(0, LENT, 1 + (int)input, spans[input][0], spans[input][1]);
        assert_same_scores(ladder, input, alone, spans[input][0], spans[input][1]);
        assert_true(aggregate(ladder, input) == aggregate(alone, 0));
        vmafx_destroy(alone);
    }
    vmafx_destroy(ladder);
}

UNIT_TEST(a_failure_on_a_worker_surfaces_and_every_frame_comes_back)
{
    for (unsigned threads = 0; threads < 4; threads++) {
        VmafxContext *context = started(threads, 1, NULL);
        for (int i = 0; i < FRAMES; i++)
            submit(context, i, 2, READ, false);
        assert_int_equal(vmafx_finish(context, &error), VMAFX_ERROR_FRAME);
        assert_string_equal(error.message, "frame 9 is damaged");
        assert_int_equal(lent, 0);
        double value;
        assert_ok(vmafx_pool(context, 0, "psnr_y", "mean", 0, 8, &value, &error));
        vmafx_destroy(context);
    }
}

/* The reference's read fails well after the distorted frame's. */
static VmafxStatus fail_to_read(void *user, void *const data[3], const ptrdiff_t stride[3],
                                VmafxError *cause)
{
    (void)data, (void)stride;
    static atomic_bool other_failed;
    while (user && !other_failed)
        sched_yield();
    if (user)
        nanosleep(&(struct timespec){.tv_nsec = 50000000}, NULL);
    other_failed = true;
    *cause = user ? (VmafxError){VMAFX_ERROR_FRAME, "the reference"}
                  : (VmafxError){VMAFX_ERROR_FRAME, "the distorted frame"};
    return cause->status;
}

UNIT_TEST(of_two_failures_in_a_frame_the_first_source_is_reported)
{
    VmafxContext *context = started(2, 1, NULL);
    const VmafxFrame distorted = VMAFX_INIT(VmafxFrame, .read = fail_to_read, .release = give_back);
    VmafxFrame reference = distorted;
    reference.user = video;
    lent += 2;
    assert_ok(vmafx_submit(context, 0, &reference, &(const VmafxFrame *){&distorted}, &error));
    assert_int_equal(vmafx_finish(context, &error), VMAFX_ERROR_FRAME);
    assert_string_equal(error.message, "the reference");
    vmafx_destroy(context);
}

UNIT_TEST(a_sample_beyond_the_depth_is_refused_with_its_place)
{
    VmafxContext *context = started(2, 1, NULL);
    uint16_t *sample = &video[1][1][2][5][34];
    const uint16_t kept = *sample;
    *sample = 1024;
    for (int i = 0; i < 3; i++)
        submit(context, i, 1, LENT, false);
    assert_int_equal(vmafx_finish(context, &error), VMAFX_ERROR_FRAME);
    assert_contains(error.message, "frame 1: the Cr sample at column 34, row 5 is 1024");
    *sample = kept;
    vmafx_destroy(context);
}

UNIT_TEST(calls_out_of_order_are_refused_and_harm_nothing)
{
    VmafxContext *context = started(1, 1, NULL);
    assert_int_equal(vmafx_add_feature(context, "adm", NULL, 0, &error), VMAFX_ERROR_USAGE);
    assert_int_equal(vmafx_start(context, &format, 0, NULL, &error), VMAFX_ERROR_USAGE);
    assert_ok(submit(context, 0, 1, LENT, false));
    assert_int_equal(submit(context, 0, 1, LENT, false), VMAFX_ERROR_USAGE);
    assert_int_equal(submit(context, 2, 1, LENT, false), VMAFX_ERROR_USAGE);
    assert_ok(submit(context, 1, 1, LENT, false));
    assert_ok(vmafx_finish(context, &error));
    assert_int_equal(submit(context, 2, 1, LENT, false), VMAFX_ERROR_USAGE);
    assert_int_equal(lent, 0);
    vmafx_destroy(context);
}

UNIT_TEST(written_scores_pool_and_are_written_once)
{
    static const struct {
        const char *method;
        double value;
    } pooled[] = {{"min", 1},
                  {"max", 7},
                  {"mean", 3},
                  {"median", 2},
                  {"perc75", 4},
                  {"perc100", 7},
                  {"harmonic_mean", 4 / 1.375 - 1},
                  {"stddev", 2.449489742783178}};
    VmafxContext *context;
    assert_ok(vmafx_create(&context, &VMAFX_INIT(VmafxConfig, .subsample = 2), &error));
    for (uint32_t i = 0; i < 7; i++)
        assert_ok(vmafx_write_score(context, 0, "mine", 1020 + i,
                                    (double[]){3, -9, 1, 99, 7, 99, 1}[i], &error));
    assert_int_equal(vmafx_write_score(context, 0, "mine", 1020, 0, &error), VMAFX_ERROR_USAGE);
    double value;
    for (size_t i = 0; i < VX_COUNT(pooled); i++) {
        assert_ok(
            vmafx_pool(context, 0, "mine", pooled[i].method, VMAFX_ALL_FRAMES, &value, &error));
        assert_true(value == pooled[i].value);
    }
    assert_int_equal(vmafx_pool(context, 0, "mine", "min", 1021, 1021, &value, &error),
                     VMAFX_ERROR_NO_SCORE);
    assert_int_equal(vmafx_pool(context, 0, "mine", "min", 1018, 1022, &value, &error),
                     VMAFX_ERROR_NO_SCORE);
    assert_int_equal(vmafx_pool(context, 0, "mine", "perc101", 1020, 1020, &value, &error),
                     VMAFX_ERROR_NAME);
    vmafx_destroy(context);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(scores_do_not_depend_on_threads_or_on_how_frames_arrive),
        cmocka_unit_test(several_contexts_run_at_once),
        cmocka_unit_test(a_score_is_readable_once_the_next_frame_is_in),
        cmocka_unit_test(every_range_scores_as_in_the_whole_video),
        cmocka_unit_test(inputs_of_other_lengths_score_as_they_do_alone),
        cmocka_unit_test(a_failure_on_a_worker_surfaces_and_every_frame_comes_back),
        cmocka_unit_test(of_two_failures_in_a_frame_the_first_source_is_reported),
        cmocka_unit_test(a_sample_beyond_the_depth_is_refused_with_its_place),
        cmocka_unit_test(calls_out_of_order_are_refused_and_harm_nothing),
        cmocka_unit_test(written_scores_pool_and_are_written_once),
    };
    return cmocka_run_group_tests(tests, draw_video, NULL);
}
