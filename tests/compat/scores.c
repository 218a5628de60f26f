/* Models, options, scores and logs. */
#include "client.h"

#include <signal.h>
#include <unistd.h>
#ifndef _WIN32
#include <sys/resource.h>
#endif
#ifdef __GLIBC__
#include <malloc.h>
#define BYTES_IN_USE mallinfo2().uordblks
#else
#define BYTES_IN_USE (skip_because("only glibc counts the bytes in use"), 0)
#endif

static const char *const feature_keys[] = {
    "VMAF_integer_feature_adm2_score",       "VMAF_integer_feature_motion2_score",
    "VMAF_integer_feature_vif_scale0_score", "VMAF_integer_feature_vif_scale1_score",
    "VMAF_integer_feature_vif_scale2_score", "VMAF_integer_feature_vif_scale3_score",
};

static char text[1 << 16];
static double score;

/* Reads a file into `text`, and closes it. */
static const char *text_of(FILE *file)
{
    assert_non_null(file);
    rewind(file);
    text[fread(text, 1, sizeof text - 1, file)] = '\0';
    fclose(file);
    return text;
}

static const char *log_of(VmafContext *context, enum VmafOutputFormat format)
{
    assert_done(vmaf_write_output(context, "-", format));
    return text_of(fopen("./-", "r"));
}

#ifndef _WIN32 /* which has no limit on file size */
static int write_to_full_disk(VmafContext *context)
{
    struct rlimit limit;
    assert_done(getrlimit(RLIMIT_FSIZE, &limit));
    signal(SIGXFSZ, SIG_IGN);
    assert_done(setrlimit(RLIMIT_FSIZE, &(struct rlimit){100, limit.rlim_max}));
    const int result = vmaf_write_output(context, "-", VMAF_OUTPUT_FORMAT_XML);
    setrlimit(RLIMIT_FSIZE, &limit);
    return result;
}
#endif

UNIT_TEST(a_frame_has_its_score_once_the_next_is_in)
{
    VmafContext *context = open_context((VmafConfiguration){0});
    VmafModel *model = load_model("vmaf_v0.6.1", "mine");
    assert_done(vmaf_use_features_from_model(context, model));
    assert_done(submit(context, 0));
    assert_done(submit(context, 1));
    assert_done(vmaf_feature_score_at_index(context, feature_keys[0], &score, 1));
    assert_refused(vmaf_score_at_index(context, model, &score, 1));
    assert_done(submit(context, 2));
    assert_refused(vmaf_feature_score_at_index(context, "mine", &score, 1));
    assert_done(vmaf_score_at_index(context, model, &score, 1));
    assert_score(score, VMAF_OF_FRAME_1);
    assert_done(vmaf_feature_score_at_index(context, "mine", &score, 1));
    assert_score(score, VMAF_OF_FRAME_1);
    assert_done(vmaf_close(context));
    vmaf_model_destroy(model);
}

UNIT_TEST(imported_features_are_enough_for_a_score_and_flags_apply)
{
    static const double features[] = {0.93, 4.5, 0.4, 0.77, 0.86, 0.92};
    VmafContext *context = open_context((VmafConfiguration){0});
    for (int i = 0; i < 6; i++)
        assert_done(vmaf_import_feature_score(context, feature_keys[i], features[i], 7));
    assert_refused(vmaf_import_feature_score(context, feature_keys[0], 1, 7));
    VmafModel *phone;
    VmafModelConfig config = {.flags = VMAF_MODEL_FLAG_ENABLE_TRANSFORM |
                                       VMAF_MODEL_FLAG_DISABLE_TRANSFORM};
    assert_done(vmaf_model_load(&phone, &config, "vmaf_v0.6.1"));
    assert_refused(vmaf_score_at_index(context, phone, &score, 6));
    assert_done(vmaf_score_at_index(context, phone, &score, 7));
    assert_score(score, 92.45638745989861);

    assert_done(vmaf_import_feature_score(context, "vmaf", 12, 8));
    assert_done(vmaf_score_at_index(context, phone, &score, 8));
    assert_score(score, 12);
    vmaf_model_destroy(phone);
    assert_done(vmaf_close(context));
}

UNIT_TEST(pooling_takes_the_selected_frames_of_a_range)
{
    static const double expected[] = {3, 7, 5, 13.0 / 3};
    VmafContext *context = open_context((VmafConfiguration){.n_subsample = 2});
    for (unsigned index = 0; index < 6; index++)
        assert_done(vmaf_import_feature_score(context, "a", 2.0 * index - 1, index));
    for (int method = VMAF_POOL_METHOD_MIN; method < VMAF_POOL_METHOD_NB; method++) {
        assert_done(vmaf_feature_score_pooled(context, "a", method, &score, 1, 5));
        assert_score(score, expected[method - 1]);
    }
    assert_refused(vmaf_feature_score_pooled(context, "a", VMAF_POOL_METHOD_MEAN, &score, 1, 1));
    assert_refused(vmaf_feature_score_pooled(context, "a", VMAF_POOL_METHOD_MEAN, &score, 2, 0));
    assert_refused(vmaf_feature_score_pooled(context, "a", VMAF_POOL_METHOD_MEAN, &score, 0, 6));
    assert_refused(vmaf_feature_score_pooled(context, "a", VMAF_POOL_METHOD_UNKNOWN, &score, 0, 0));
    assert_refused(vmaf_feature_score_pooled(context, "a", VMAF_POOL_METHOD_NB, &score, 0, 0));
    assert_refused(vmaf_feature_score_pooled(context, "b", VMAF_POOL_METHOD_MEAN, &score, 0, 0));
    assert_done(vmaf_close(context));
}

UNIT_TEST(overloads_turn_the_default_model_into_neg)
{
    VmafContext *context = open_context((VmafConfiguration){0});
    VmafModel *model = load_model("vmaf_v0.6.1", NULL);
    VmafModel *neg = load_model("vmaf_v0.6.1neg", "neg");
    VmafFeatureDictionary *options = one_option("vif_enhn_gain_limit", "50");
    assert_done(vmaf_feature_dictionary_set(&options, "vif_enhn_gain_limit", "1.0000001"));
    assert_refused(vmaf_model_feature_overload(model, NULL, options));
    assert_done(vmaf_model_feature_overload(model, "vif", options));
    assert_done(vmaf_model_feature_overload(model, "adm", one_option("adm_enhn_gain_limit", "1")));
    assert_done(vmaf_model_feature_overload(model, "cambi", one_option("topk", "0.5")));
    assert_done(vmaf_use_features_from_model(context, model));
    submit_all(allocate, context);
    assert_true(mean_of(context, model) == mean_of(context, neg));
    assert_true(mean_of(context, model) < VMAF_MEAN);
    vmaf_model_destroy(model);
    vmaf_model_destroy(neg);
    assert_done(vmaf_close(context));
}

/* Members that read no pixels: their scores are 1, 2 and 6, and the main model's is 9. */
static void write_collection(const char *path)
{
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    static const int scores[] = {9, 1, 2, 6};
    for (int i = 0; i < 4; i++)
        fprintf(
            file,
            "%c\"%d\": {\"model_dict\": {\"model_type\": \"BOOTSTRAP_LIBSVMNUSVR\", "
            "\"norm_type\": \"none\", \"feature_names\": [\"%s\"], \"model\": \"svm_type nu_svr\\n"
            "kernel_type rbf\\ngamma 0\\nnr_class 2\\ntotal_sv 1\\nrho 0\\nSV\\n%d 1:1\\n\"}}",
            i ? ',' : '{', i, feature_keys[2], scores[i]);
    fputc('}', file);
    fclose(file);
}

UNIT_TEST(repeated_overloads_take_no_more_memory)
{
    VmafModel *model;
    VmafModelCollection *collection;
    write_collection("models.json");
    assert_done(vmaf_model_collection_load_from_path(&model, &collection, &(VmafModelConfig){0},
                                                     "models.json"));
    size_t settled = 0;
    for (int round = 0; round < 2000; round++) {
        const char *limit = round % 2 ? "1.0" : "1.25";
        assert_done(
            vmaf_model_feature_overload(model, "vif", one_option("vif_enhn_gain_limit", limit)));
        assert_done(vmaf_model_collection_feature_overload(
            model, &collection, "vif", one_option("vif_enhn_gain_limit", limit)));
        if (round == 100)
            settled = BYTES_IN_USE;
    }
    assert_in_range(BYTES_IN_USE, 0, settled + 4096);
    vmaf_model_destroy(model);
    vmaf_model_collection_destroy(collection);
}

UNIT_TEST(a_refused_dictionary_stays_the_callers)
{
    VmafContext *context = open_context((VmafConfiguration){0});
    VmafFeatureDictionary *options = one_option("vif_enhn_gain_limit", "-3");
    assert_refused(vmaf_use_feature(context, "vif", options));
    assert_refused(vmaf_use_feature(context, "no_such", options));
    assert_refused(vmaf_use_feature(context, NULL, options));
    assert_done(vmaf_feature_dictionary_free(&options));
    assert_null(options);
    assert_done(vmaf_feature_dictionary_free(&options));

    VmafModel *model = load_model("vmaf_v0.6.1", NULL);
    assert_done(vmaf_model_feature_overload(model, "vif", one_option("vif_enhn_gain_limit", "-3")));
    assert_refused(vmaf_use_features_from_model(context, model));
    vmaf_model_destroy(model);
    assert_done(vmaf_close(context));
}

UNIT_TEST(a_collection_is_two_objects_and_can_be_scored_twice)
{
    write_collection("models.json");
    VmafModel *model;
    VmafModelCollection *members;
    assert_refused(vmaf_model_load_from_path(&model, &(VmafModelConfig){0}, "models.json"));
    assert_done(vmaf_model_collection_load_from_path(&model, &members, &(VmafModelConfig){0},
                                                     "models.json"));
    assert_done(vmaf_model_collection_feature_overload(model, &members, "vif",
                                                       one_option("vif_enhn_gain_limit", "1")));
    VmafContext *context = open_context((VmafConfiguration){0});
    assert_done(vmaf_use_features_from_model_collection(context, members));
    submit_all(allocate, context);

    VmafModelCollectionScore results[2];
    assert_done(vmaf_score_at_index_model_collection(context, members, &results[0], 1));
    assert_done(vmaf_score_pooled_model_collection(context, members, VMAF_POOL_METHOD_MEAN,
                                                   &results[1], 0, FRAMES - 1));
    for (int i = 0; i < 2; i++) {
        assert_int_equal(results[i].type, VMAF_MODEL_COLLECTION_SCORE_BOOTSTRAP);
        assert_score(results[i].bootstrap.bagging_score, 3);
        assert_score(results[i].bootstrap.stddev, sqrt(14.0 / 3));
        assert_score(results[i].bootstrap.ci.p95.lo, 1.05);
        assert_score(results[i].bootstrap.ci.p95.hi, 5.8);
    }
    assert_refused(vmaf_feature_score_at_index(context, "vmaf", &score, 0));
    assert_score(mean_of(context, model), 9);
    assert_contains(log_of(context, VMAF_OUTPUT_FORMAT_CSV), "integer_vif_scale0_egl_1,");
    assert_contains(text, "vmaf_0003,vmaf_bagging,vmaf_stddev,vmaf_ci_p95_lo,vmaf_ci_p95_hi,");
    vmaf_model_destroy(model);
    vmaf_model_collection_destroy(members);
    assert_done(vmaf_close(context));
}

UNIT_TEST(a_failed_load_leaves_null)
{
    VmafModelConfig config = {0};
    VmafModel *model = (VmafModel *)text;
    VmafModelCollection *members = (VmafModelCollection *)text;
    assert_refused(vmaf_model_collection_load(&model, &members, &config, "vmaf_v0.6.1"));
    assert_true(!model && !members);
    assert_refused(vmaf_model_load(&model, &config, "vmaf_b_v0.6.3"));
    assert_refused(vmaf_model_load(&model, &config, "no_such"));
    assert_refused(vmaf_model_load_from_path(&model, &config, "no_such.json"));
    assert_refused(vmaf_model_load(&model, &config, NULL));
    assert_refused(vmaf_model_load(&model, NULL, "vmaf_v0.6.1"));
    assert_null(model);
    vmaf_model_destroy(NULL);
    vmaf_model_collection_destroy(NULL);
}

UNIT_TEST(null_arguments_are_refused)
{
    VmafContext *context = open_context((VmafConfiguration){0});
    assert_done(vmaf_import_feature_score(context, "a", 1, 0));
    VmafFeatureDictionary *options = NULL;
    assert_refused(vmaf_init(NULL, (VmafConfiguration){0}));
    assert_refused(vmaf_feature_dictionary_set(&options, "a", NULL));
    assert_refused(vmaf_feature_dictionary_free(NULL));
    assert_refused(vmaf_use_features_from_model(context, NULL));
    assert_refused(vmaf_use_features_from_model_collection(context, NULL));
    assert_refused(vmaf_import_feature_score(context, NULL, 1, 0));
    assert_refused(vmaf_feature_score_at_index(context, "a", NULL, 0));
    assert_refused(vmaf_feature_score_at_index(NULL, "a", &score, 0));
    assert_refused(vmaf_score_at_index(context, NULL, &score, 0));
    assert_refused(vmaf_score_at_index_model_collection(context, NULL, NULL, 0));
    assert_refused(vmaf_write_output(context, NULL, VMAF_OUTPUT_FORMAT_XML));
    assert_refused(flush(NULL));
    assert_refused(vmaf_close(NULL));
    assert_done(vmaf_close(context));
}

UNIT_TEST(a_log_holds_a_model_only_once_it_was_asked_for)
{
    VmafContext *context = open_context((VmafConfiguration){0});
    VmafModel *model = load_model("vmaf_v0.6.1", NULL);
    assert_done(vmaf_use_features_from_model(context, model));
    submit_all(allocate, context);
    assert_contains(log_of(context, VMAF_OUTPUT_FORMAT_CSV), "integer_motion3,\n0,");
    mean_of(context, model);
    vmaf_model_destroy(model);
    assert_contains(log_of(context, VMAF_OUTPUT_FORMAT_CSV), "integer_motion3,vmaf,\n0,");
    assert_contains(log_of(context, VMAF_OUTPUT_FORMAT_SUB), "{3}{4}frame: 3|");
    assert_contains(log_of(context, VMAF_OUTPUT_FORMAT_JSON), vmaf_version());
    assert_contains(log_of(context, VMAF_OUTPUT_FORMAT_XML), "qualityWidth=\"176\"");

    assert_refused(vmaf_write_output(context, "-", VMAF_OUTPUT_FORMAT_NONE));
    assert_contains(text_of(fopen("./-", "r")), "</VMAF>");
    assert_refused(vmaf_write_output(context, "no/such/log", VMAF_OUTPUT_FORMAT_XML));
#ifndef _WIN32
    assert_int_equal(write_to_full_disk(context), -EIO);
#endif
    assert_done(vmaf_close(context));
}

UNIT_TEST(a_log_of_imported_scores_is_pooled)
{
    VmafContext *context = open_context((VmafConfiguration){0});
    assert_done(vmaf_import_feature_score(context, "a", 1, 0));
    assert_done(vmaf_import_feature_score(context, "a", 2, 1));
    assert_contains(log_of(context, VMAF_OUTPUT_FORMAT_XML), "mean=\"1.500000\"");
    assert_done(vmaf_close(context));
}

UNIT_TEST(each_context_has_its_own_log_level_and_unknown_options_only_warn)
{
    VmafContext *loud = open_context((VmafConfiguration){.log_level = VMAF_LOG_LEVEL_WARNING});
    VmafContext *quiet = open_context((VmafConfiguration){0});
    FILE *messages = tmpfile();
    const int saved = dup(STDERR_FILENO);
    dup2(fileno(messages), STDERR_FILENO);
    int result = vmaf_use_feature(loud, "psnr", one_option("loud_typo", "1"));
    result |= vmaf_use_feature(quiet, "psnr", one_option("quiet_typo", "1"));
    VmafModel *model;
    for (uint64_t flags = 0; flags < 2; flags++) {
        result |= vmaf_model_load(&model, &(VmafModelConfig){.flags = flags}, "vmaf_v0.6.1");
        result |= vmaf_use_features_from_model(loud, model);
        vmaf_model_destroy(model);
    }
    vmaf_model_load(&model, &(VmafModelConfig){0}, "quiet_model");
    dup2(saved, STDERR_FILENO);
    close(saved);
    assert_done(result);
    text_of(messages);
    assert_contains(text, "libvmaf WARNING ");
    assert_contains(text, "loud_typo");
    assert_contains(text, "two models are named 'vmaf'");
    assert_null(strstr(text, "quiet"));
    assert_done(vmaf_close(loud));
    assert_done(vmaf_close(quiet));
}

static char folder[] = "/tmp/vmafx-XXXXXX";

static int enter_folder(void **state)
{
    (void)state;
    return mkdtemp(folder) ? chdir(folder) : -1;
}

static int remove_folder(void **state)
{
    (void)state;
    unlink("-");
    unlink("models.json");
    return rmdir(folder);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_frame_has_its_score_once_the_next_is_in),
        cmocka_unit_test(imported_features_are_enough_for_a_score_and_flags_apply),
        cmocka_unit_test(pooling_takes_the_selected_frames_of_a_range),
        cmocka_unit_test(overloads_turn_the_default_model_into_neg),
        cmocka_unit_test(repeated_overloads_take_no_more_memory),
        cmocka_unit_test(a_refused_dictionary_stays_the_callers),
        cmocka_unit_test(a_collection_is_two_objects_and_can_be_scored_twice),
        cmocka_unit_test(a_failed_load_leaves_null),
        cmocka_unit_test(null_arguments_are_refused),
        cmocka_unit_test(a_log_holds_a_model_only_once_it_was_asked_for),
        cmocka_unit_test(a_log_of_imported_scores_is_pooled),
        cmocka_unit_test(each_context_has_its_own_log_level_and_unknown_options_only_warn),
    };
    return cmocka_run_group_tests(tests, enter_folder, remove_folder);
}
