/* Described videos, the views that metrics ask for, and a long history. */
#include "../support/unit.h"

#include "engine/state.h"

enum { WIDTH = 40, HEIGHT = 24, FRAMES = 45, HISTORY = 30 };
static VmafxError error;

/* A metric that reports what it was shown. */
static const Output outputs[] = {{.name = "old_reference"}, {.name = "cb"}, {.name = "width"}, {0}};

static void measure(const Pass *pass, const Frames *frames, int part, void *scratch, void *sums)
{
    (void)part, (void)scratch;
    uint64_t *words = sums;
    const bool deep = pass->format.depth > 8;
    words[0] = (uint64_t)vx_sample(frames->reference[HISTORY]->plane[0].data, 0, deep);
    for (int i = 0; i < pass->inputs; i++)
        words[1 + i] = (uint64_t)vx_sample(frames->distorted[0][i].plane[1].data, 0, deep);
}

static VmafxStatus plan_pass(Pass *pass, VmafxError *cause)
{
    (void)cause;
    pass->measure = measure;
    pass->sums_size = (1 + (size_t)pass->inputs) * sizeof(uint64_t);
    pass->reference_planes = PLANES_LUMA;
    pass->distorted_planes = PLANES_ALL;
    pass->reference_history = HISTORY;
    return VMAFX_OK;
}

static void score(const Pass *pass, const void *sums, Subject subject, double *values)
{
    const uint64_t *words = sums;
    values[0] = subject.age < HISTORY ? -1 : (double)words[0];
    values[1] = (double)words[1 + subject.input];
    values[2] = pass->format.width[1];
}

static void view(const void *options, Target *target)
{
    (void)options;
    target->format.depth = 12;
    target->format.chroma = VMAFX_CHROMA_444;
}

static const Metric witness = {
    .name = "witness", .outputs = outputs, .view = view, .plan = plan_pass, .score = score};

static double score_at(VmafxContext *context, unsigned input, const char *series, uint32_t frame)
{
    double value = 0;
    assert_ok(vmafx_read_scores(context, input, series, frame, 1, &value, NULL, &error));
    return value;
}

static VmafxFrame flat(uint8_t planes[3][HEIGHT][WIDTH], int first, int others)
{
    memset(planes[0], first, sizeof planes[0]);
    memset(planes[1], others, 2 * sizeof planes[1]);
    return VMAFX_INIT(VmafxFrame, .data = {planes[0], planes[1], planes[2]},
                      .stride = {WIDTH, WIDTH, WIDTH});
}

static VmafxVideo video_of(unsigned width, unsigned height, VmafxChroma chroma)
{
    return VMAFX_INIT(VmafxVideo, .format = {width, height, 8, chroma});
}

static VmafxContext *psnr_context(unsigned threads, unsigned inputs)
{
    VmafxContext *context;
    assert_ok(vmafx_create(&context, &VMAFX_INIT(VmafxConfig, .threads = threads, .inputs = inputs),
                           &error));
    assert_ok(vmafx_add_feature(context, "psnr", &(VmafxOption){"enable_mse", "true"}, 1, &error));
    return context;
}

UNIT_TEST(a_metric_gets_its_own_view_and_history_beside_others)
{
    static uint8_t planes[3][3][HEIGHT][WIDTH];
    const VmafxVideo whole = video_of(WIDTH, HEIGHT, VMAFX_CHROMA_420);
    const VmafxVideo small = video_of(WIDTH / 2, HEIGHT / 2, VMAFX_CHROMA_420);
    for (unsigned threads = 0; threads <= 3; threads += 3) {
        VmafxContext *context = psnr_context(threads, 2);
        Instance instance = {.metric = &witness, .askers = ASKED_OTHERWISE};
        context->requests.instances->next = &instance;
        VmafxNeeds needs = {.size = sizeof needs};
        assert_ok(vmafx_start_videos(context, &whole, (const VmafxVideo *[]){&whole, &small}, 0,
                                     &needs, &error));
        assert_int_equal(needs.frames_before, HISTORY);
        for (int i = 0; i < FRAMES; i++) {
            const VmafxFrame frames[] = {flat(planes[0], i, 128), flat(planes[1], i + 1, 100),
                                         flat(planes[2], i + 2, i)};
            assert_ok(vmafx_submit(context, (uint32_t)i, frames,
                                   (const VmafxFrame *[]){frames + 1, frames + 2}, &error));
        }
        assert_ok(vmafx_finish(context, &error));
        for (uint32_t i = 0; i < FRAMES; i++) {
            assert_true(score_at(context, 1, "old_reference", i) ==
                        (i < HISTORY ? -1 : 16.0 * (i - HISTORY)));
            assert_true(score_at(context, 0, "cb", i) == 1600);
            assert_true(score_at(context, 1, "cb", i) == 16.0 * i);
            assert_true(score_at(context, 1, "width", i) == WIDTH);
            assert_true(score_at(context, 0, "mse_y", i) == 1);
            assert_true(score_at(context, 1, "mse_y", i) == 4);
        }
        context->requests.instances->next = NULL;
        vmafx_destroy(context);
    }
}

UNIT_TEST(rgb_takes_each_partner_s_range_and_crops_and_turns_are_applied)
{
    static uint8_t planes[3][3][HEIGHT][WIDTH];
    VmafxVideo white = video_of(16, 20, VMAFX_CHROMA_444);
    VmafxVideo limited = video_of(WIDTH, HEIGHT, VMAFX_CHROMA_420);
    white.rgb = true;
    limited.crop = (VmafxArea){4, 2, 20, 16};
    limited.orientation = VMAFX_TRANSPOSE;
    VmafxVideo full = limited;
    full.range = VMAFX_RANGE_FULL;
    VmafxContext *context = psnr_context(0, 2);
    assert_ok(vmafx_start_videos(context, &white, (const VmafxVideo *[]){&limited, &full}, 0, NULL,
                                 &error));
    const VmafxFrame frames[] = {flat(planes[0], 255, 255), flat(planes[1], 235, 128),
                                 flat(planes[2], 255, 128)};
    memset(planes[1][0], 0, 2 * WIDTH);
    assert_ok(
        vmafx_submit(context, 0, frames, (const VmafxFrame *[]){frames + 1, frames + 2}, &error));
    assert_ok(vmafx_finish(context, &error));
    for (unsigned input = 0; input < 2; input++)
        assert_true(score_at(context, input, "mse_y", 0) + score_at(context, input, "mse_cr", 0) ==
                    0);
    vmafx_destroy(context);
}

UNIT_TEST(a_description_that_contradicts_itself_is_refused)
{
    const VmafxVideo good = video_of(WIDTH, HEIGHT, VMAFX_CHROMA_420);
    VmafxVideo bad[] = {good, good, good, good};
    const char *const causes[] = {"crop", "chroma planes", "RGB", "orientation"};
    bad[0].crop = (VmafxArea){30, 0, 20, 10};
    bad[1].chroma_width = 3;
    bad[2].rgb = true;
    bad[3].orientation = 8;
    VmafxContext *context = psnr_context(0, 1);
    for (size_t i = 0; i < VX_COUNT(bad); i++) {
        assert_int_equal(
            vmafx_start_videos(context, &good, &(const VmafxVideo *){&bad[i]}, 0, NULL, &error),
            VMAFX_ERROR_USAGE);
        assert_contains(error.message, causes[i]);
    }
    assert_ok(vmafx_start_videos(context, &good, &(const VmafxVideo *){&good}, 0, NULL, &error));
    vmafx_destroy(context);
}

static void count_release(void *user)
{
    ++*(int *)user;
}

UNIT_TEST(a_refused_structure_is_released_once)
{
    VmafxContext *context = psnr_context(0, 1);
    assert_ok(
        vmafx_start(context, &(VmafxFormat){WIDTH, HEIGHT, 8, VMAFX_CHROMA_420}, 0, NULL, NULL));
    int releases = 0;
    const VmafxFrame unsized = {.release = count_release, .user = &releases};
    const struct {
        VmafxFrame known;
        int unknown;
    } later = {{sizeof later, .release = count_release, .user = &releases}, 1};
    assert_int_equal(
        vmafx_submit(context, 0, &unsized, &(const VmafxFrame *){&later.known}, &error),
        VMAFX_ERROR_USAGE);
    vmafx_destroy(context);
    assert_int_equal(releases, 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_metric_gets_its_own_view_and_history_beside_others),
        cmocka_unit_test(rgb_takes_each_partner_s_range_and_crops_and_turns_are_applied),
        cmocka_unit_test(a_description_that_contradicts_itself_is_refused),
        cmocka_unit_test(a_refused_structure_is_released_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
