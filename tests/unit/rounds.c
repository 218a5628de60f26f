/* Files that are scored in several rounds, and their recipes. */
#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "../support/unit.h"
#include "comparison/framing.h"

enum { MANY = 2 * VMAFX_MAX_INPUTS + 6, FRAMES = 4, WIDTH = 320, HEIGHT = 216, KINDS = 5 };

static const char *const paths[KINDS] = {"0.y4m", "1.y4m", "2.y4m", "3.y4m", "4.y4m"};

static void write_video(const char *path, const char *tags, int frames, int step, int error)
{
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    fprintf(file, "YUV4MPEG2 W%d H%d %s\n", WIDTH, HEIGHT, tags);
    for (int frame = 0; frame < frames; frame += step) {
        fputs("FRAME\n", file);
        for (int i = 0; i < WIDTH * HEIGHT * 3 / 2; i++)
            fputc(i % WIDTH / 8 + 40 * frame + error, file);
    }
    assert_int_equal(fclose(file), 0);
}

/* File k is off by k, and the last one has half the rate. */
static int write_videos(void **state)
{
    static char folder[] = "rounds-XXXXXX";
    if (!mkdtemp(folder) || chdir(folder) != 0)
        return -1;
    *state = folder;
    write_video("ref.y4m", "F50:1 It", FRAMES, 1, 0);
    for (int k = 0; k < KINDS; k++)
        write_video(paths[k], k == KINDS - 1 ? "F25:1" : "F50:1", FRAMES, 1 + (k == KINDS - 1), k);
    return 0;
}

static int remove_videos(void **state)
{
    for (int k = 0; k < KINDS; k++)
        remove(paths[k]);
    return remove("ref.y4m") || chdir("..") || rmdir(*state);
}

typedef struct Job {
    VmafxContext *context;
    VmafxInput inputs[MANY];
    const VmafxInput *list[MANY];
    VmafxFiles files;
    int shared_warnings;
    uint64_t done;
    uint64_t total;
    uint64_t cancel_at;
} Job;

static void count_warning(void *user, int input, const char *code, const char *message)
{
    (void)code, (void)message;
    ((Job *)user)->shared_warnings += input == -1;
}

static bool watch(void *user, uint64_t done, uint64_t total)
{
    Job *job = user;
    assert_true(done >= job->done && (!total || done <= total));
    job->done = done;
    job->total = total;
    return !job->cancel_at || done < job->cancel_at;
}

static void prepare(Job *job, unsigned inputs, uint64_t memory)
{
    static const VmafxOption options[] = {{"fps", "match"}};
    *job = (Job){0};
    for (unsigned i = 0; i < inputs; i++) {
        job->inputs[i] = VMAFX_INIT(VmafxInput, .path = paths[i % KINDS], .label = "rung");
        job->list[i] = &job->inputs[i];
    }
    job->files = VMAFX_INIT(VmafxFiles, .reference = {"ref.y4m", 0}, .distorted_inputs = job->list,
                            .options = options, .option_count = 1, .align = "off",
                            .on_progress = watch, .user = job);
    assert_ok(vmafx_create(&job->context,
                           &VMAFX_INIT(VmafxConfig, .inputs = inputs, .backend = "cpu",
                                       .memory = memory, .on_warning = count_warning, .user = job),
                           NULL));
    assert_ok(
        vmafx_add_feature(job->context, "psnr", &(VmafxOption){"enable_mse", "true"}, 1, NULL));
}

static json_t *receipt_of(const Job *job, unsigned input)
{
    char *text;
    assert_ok(vmafx_receipt(job->context, input, &text, NULL));
    json_t *receipt = json_loads(text, 0, NULL);
    vmafx_free(text);
    return receipt;
}

static void check_input(const Job *job, unsigned input)
{
    const unsigned kind = input % KINDS;
    double worst;
    assert_ok(vmafx_pool(job->context, input, "mse_y", "max", VMAFX_ALL_FRAMES, &worst, NULL));
    assert_true(worst == kind * kind);
    VmafxSeries series = {.size = sizeof series};
    assert_true(vmafx_series(job->context, input, 0, &series));
    assert_int_equal(series.end_frame, kind == KINDS - 1 ? FRAMES / 2 : FRAMES);

    json_t *receipt = receipt_of(job, input);
    const char *code;
    const char *extractor;
    const char *path;
    const char *label;
    assert_int_equal(json_unpack(receipt, "{s[{ss}!] s[{ss}!] s{s{ss ss}}}", "warnings", "code",
                                 &code, "feature_backends", "extractor", &extractor, "provenance",
                                 "distorted", "path", &path, "label", &label),
                     0);
    assert_string_equal(code, "interlaced");
    assert_string_equal(extractor, "psnr");
    assert_string_equal(path, paths[kind]);
    assert_string_equal(label, "rung");
    json_decref(receipt);
}

UNIT_TEST(any_number_of_files_is_scored)
{
    static Job job;
    prepare(&job, MANY, 0);
    assert_ok(vmafx_score_files(job.context, &job.files, NULL));
    for (unsigned i = 0; i < MANY; i++)
        check_input(&job, i);
    assert_int_equal(job.shared_warnings, 1);
    assert_int_equal(job.done, 2 * FRAMES + FRAMES / 2);
    assert_int_equal(job.total, job.done);
    vmafx_destroy(job.context);
}

UNIT_TEST(a_memory_cap_makes_smaller_groups)
{
    static Job job;
    prepare(&job, 20, 1 << 20);
    assert_ok(vmafx_score_files(job.context, &job.files, NULL));
    for (unsigned i = 0; i < 20; i++)
        check_input(&job, i);
    assert_true(job.done > FRAMES + FRAMES / 2);
    vmafx_destroy(job.context);

    prepare(&job, 20, 1 << 16);
    assert_int_equal(vmafx_score_files(job.context, &job.files, NULL), VMAFX_ERROR_MEMORY);
    vmafx_destroy(job.context);
}

UNIT_TEST(the_last_input_is_refused_before_the_first_is_scored)
{
    static Job job;
    VmafxError error;
    prepare(&job, MANY, 0);
    job.inputs[MANY - 1].path = "missing.y4m";
    assert_int_equal(vmafx_score_files(job.context, &job.files, &error), VMAFX_ERROR_INPUT);
    assert_contains(error.message, "missing.y4m");
    assert_int_equal(job.done, 0);
    assert_int_equal(
        vmafx_start(job.context, &(VmafxFormat){64, 64, 8, VMAFX_CHROMA_420}, 0, NULL, &error),
        VMAFX_ERROR_USAGE);
    assert_contains(error.message, "unless they are files");
    vmafx_destroy(job.context);
}

UNIT_TEST(cancelling_keeps_the_rounds_before)
{
    static Job job;
    prepare(&job, MANY, 0);
    job.cancel_at = FRAMES + 1;
    assert_int_equal(vmafx_score_files(job.context, &job.files, NULL), VMAFX_ERROR_CANCELLED);
    check_input(&job, 1);
    assert_false(vmafx_series(job.context, MANY - 2, 0, &VMAFX_INIT(VmafxSeries, .name = NULL)));
    json_t *receipt = receipt_of(&job, MANY - 2);
    assert_true(json_is_true(json_object_get(receipt, "incomplete")));
    assert_int_equal(json_array_size(json_object_get(receipt, "feature_backends")), 0);
    json_decref(receipt);
    vmafx_destroy(job.context);
}

static bool same_image(const VmafxStill *a, const VmafxStill *b, int side)
{
    return a->png_bytes[side] && a->png_bytes[side] == b->png_bytes[side] &&
           memcmp(a->png[side], b->png[side], a->png_bytes[side]) == 0;
}

UNIT_TEST(stills_show_each_pair_as_it_is_scored)
{
    static Job job;
    static const VmafxOption options[] = {
        {"fps", "match"}, {"crop", "64:48:8:0"}, {"crop_dist", "64:48:8:0"}};
    prepare(&job, MANY, 0);
    job.files.options = options;
    job.files.option_count = 3;
    job.files.on_progress = NULL;
    assert_ok(vmafx_score_files(job.context, &job.files, NULL));
    VmafxStill stills[] = {
        {.input = 0, .frame = 2}, {.input = MANY - 1, .frame = 1}, {.input = 0, .frame = 1}};
    assert_ok(vmafx_read_stills(job.context, &job.files, stills, 3, NULL));
    assert_true(same_image(&stills[0], &stills[1], 0));
    assert_false(same_image(&stills[2], &stills[1], 0));
    assert_int_equal(((const uint8_t *)stills[1].png[1])[19], 64); /* the header's width */
    for (int i = 0; i < 6; i++)
        vmafx_free(stills[i / 2].png[i % 2]);
    vmafx_destroy(job.context);
}

UNIT_TEST(options_are_named_in_the_words_of_the_caller)
{
    static const char *const spellings[] = {"--fps match", "fps=\"match\"", "\"fps\": \"match\"",
                                            "option.fps=match"};
    for (size_t i = 0; i < VX_COUNT(spellings); i++) {
        static Job job;
        prepare(&job, KINDS, 0);
        job.files.option_count = 0;
        job.files.spelling = (VmafxSpelling)i;
        assert_ok(vmafx_score_files(job.context, &job.files, NULL));
        json_t *receipt = receipt_of(&job, KINDS - 1);
        const json_t *first = json_array_get(json_object_get(receipt, "warnings"), 1);
        assert_contains(json_string_value(json_object_get(first, "message")), spellings[i]);
        json_decref(receipt);
        vmafx_destroy(job.context);
    }
}

UNIT_TEST(match_leaves_a_wrong_rate_tag_alone_unless_told)
{
    static const VmafxOption options[] = {{"crop", "off"}, {"match", "true"}, {"fps", "match"}};
    write_video("tagged.y4m", "F25:1 It", FRAMES, 1, 0);
    for (size_t count = 2; count <= 3; count++) {
        static Job job;
        prepare(&job, 1, 0);
        job.inputs[0].path = "tagged.y4m";
        job.files.options = options;
        job.files.option_count = count;
        assert_ok(vmafx_score_files(job.context, &job.files, NULL));
        assert_int_equal(job.done, count == 2 ? FRAMES : FRAMES / 2);
        vmafx_destroy(job.context);
    }
    remove("tagged.y4m");
}

UNIT_TEST(unknown_options_and_forbidden_filters_are_refused)
{
    static Job job;
    VmafxError error;
    prepare(&job, 1, 0);
    job.files.options = &(VmafxOption){"cropp", "auto"};
    assert_int_equal(vmafx_score_files(job.context, &job.files, &error), VMAFX_ERROR_NAME);
    assert_contains(error.message, "\"crop\"");
    job.files.options = &(VmafxOption){"ref_filter", "null"};
    job.files.plain_files = true;
    assert_int_equal(vmafx_score_files(job.context, &job.files, &error), VMAFX_ERROR_USAGE);
    assert_contains(error.message, "filters");
    vmafx_destroy(job.context);
}

/* The heights that are scored of two videos, of which a `stated` 0 has no crop. */
static void assert_heights(const unsigned stated[2], const unsigned stored[2],
                           const unsigned wanted[2])
{
    static Comparison comparison;
    Recipe recipe = {0};
    VmafxVideo *videos[] = {&recipe.reference.video, &recipe.distorted.video};
    assert_ok(vmafx_create(&comparison.context, NULL, NULL));
    comparison.reference = comparison.inputs;
    for (int i = 0; i < 2; i++) {
        comparison.inputs[i] = (Input){.recipe = &recipe, .media.name = "video"};
        videos[i]->format = (VmafxFormat){1920, stored[i], 8, VMAFX_CHROMA_420};
        videos[i]->crop = (VmafxArea){0, 0, stated[i] ? 1920 : 0, stated[i]};
    }
    assert_ok(vx_choose_crops(&comparison, &comparison.inputs[1], NULL));
    for (int i = 0; i < 2; i++)
        assert_int_equal(vx_shown_format(videos[i]).height, wanted[i]);
    vmafx_destroy(comparison.context);
}

#define BOTH(reference, distorted) ((unsigned[]){reference, distorted})

UNIT_TEST(a_stated_crop_yields_to_an_input_of_the_whole_size)
{
    assert_heights(BOTH(0, 1080), BOTH(1080, 1088), BOTH(1080, 1080));
    assert_heights(BOTH(0, 800), BOTH(1080, 1080), BOTH(1080, 1080));
    assert_heights(BOTH(800, 0), BOTH(1080, 1080), BOTH(1080, 1080));
    assert_heights(BOTH(800, 800), BOTH(1080, 1080), BOTH(800, 800));
    assert_heights(BOTH(800, 0), BOTH(1080, 540), BOTH(800, 540));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_number_of_files_is_scored),
        cmocka_unit_test(a_memory_cap_makes_smaller_groups),
        cmocka_unit_test(the_last_input_is_refused_before_the_first_is_scored),
        cmocka_unit_test(cancelling_keeps_the_rounds_before),
        cmocka_unit_test(stills_show_each_pair_as_it_is_scored),
        cmocka_unit_test(options_are_named_in_the_words_of_the_caller),
        cmocka_unit_test(match_leaves_a_wrong_rate_tag_alone_unless_told),
        cmocka_unit_test(a_stated_crop_yields_to_an_input_of_the_whole_size),
        cmocka_unit_test(unknown_options_and_forbidden_filters_are_refused),
    };
    return cmocka_run_group_tests(tests, write_videos, remove_videos);
}
