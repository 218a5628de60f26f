#include "../support/unit.h"

#include <jansson.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/exact_math.h"
#include "base/sha256.h"
#include "base/text.h"
#include "model/built_in.h"
#include "model/model.h"
#include "os/file.h"
#include "os/process.h"

/* Model texts here have ' for ". A key given again replaces the one in BASE. */
#define SVR(header, vectors)                                                                       \
    "'model':'svm_type nu_svr\\nkernel_type rbf\\ngamma 0.5\\nrho -1\\ntotal_sv 2\\n" header       \
    "SV\\n" vectors "'"
#define VECTORS "2 1:0.25 2:1 \\n-1e0 2:-0.500000000000000000\\n"
#define BASE "'feature_names':['x_adm3','x_speed_chroma'],'norm_type':'none'," SVR("", VECTORS)
#define MODEL(fields) "{'model_dict':{" BASE "," fields "}}"
#define PLAIN MODEL("'unknown':0")
#define RESCALED "'norm_type':'linear_rescale','slopes':[0.5,2,4],'intercepts':[1,-1,0.25]"
#define MEMBER(rho) MODEL("'model_type':'BOOTSTRAP_LIBSVMNUSVR'," SVR("rho " rho "\\n", VECTORS))

static VmafxModel *model;
static VmafxError error;

static VmafxStatus load_config(VmafxModelConfig config)
{
    vmafx_model_destroy(model);
    config.size = sizeof config;
    return vmafx_model_load(&model, &config, &error);
}

static char model_path[VX_PATH_BYTES];

/* `size`, if not 0, pads the file with zeros. */
static VmafxStatus load_with(const char *text, uint64_t size, VmafxModelConfig config)
{
    int fd;
    char *copy = strdup(text);
    for (char *quote = copy; (quote = strchr(quote, '\''));)
        *quote = '"';
    assert_int_equal(vx_file_temporary("/tmp", &fd), 0);
    assert_int_equal(vx_write_all(fd, copy, strlen(copy)), 0);
    assert_true(!size || vx_file_write_at(fd, "", 1, size - 1) == 0);
    assert_int_equal(vx_temporary_name(fd, model_path), 0);
    free(copy);
    config.path = model_path;
    const VmafxStatus status = load_config(config);
    vx_file_close(fd);
    return status;
}

static VmafxStatus load(const char *text)
{
    return load_with(text, 0, (VmafxModelConfig){0});
}

static void assert_near(double value, double expected, double tolerance)
{
    if (!(fabs(value - expected) <= tolerance))
        fail_msg("%.17g is not %.17g", value, expected);
}

static double regress(double first, double second)
{
    return vx_model_regress(model->entries, (double[]){first, second});
}

static double svr_by_hand(double x, double y)
{
    return 2 * exp(-0.5 * (pow(x - 0.25, 2) + pow(y - 1, 2))) -
           exp(-0.5 * (pow(x, 2) + pow(y + 0.5, 2))) + 1;
}

UNIT_TEST(exp_is_nearly_correctly_rounded_and_has_fixed_bits)
{
    double results[4096];
    for (int i = 0; i < 4096; i++) {
        const double x = (i - 2048) * (i & 1 ? 0.3391 : 0.00113);
        results[i] = vx_exp(x);
        const double unit = nextafter(results[i], INFINITY) - results[i];
        assert_true(fabsl(results[i] - expl(x)) <= 0.55L * unit);
    }
    char sum[65];
    vx_sha256(results, sizeof results, sum);
    assert_string_equal(sum, "d555ba0a91d9800be5839d0357139e0c981161219663ae11618b124b625b860f");
    assert_true(vx_exp(0) == 1 && vx_exp(-745) == 0x1p-1074 && vx_exp(-746) == 0);
    assert_true(vx_exp(-INFINITY) == 0 && isinf(vx_exp(710)) && isinf(vx_exp(1e300)));
    assert_true(isnan(vx_exp(NAN)));
}

UNIT_TEST(sha256_pads_every_length)
{
    static const struct {
        size_t length;
        const char *start;
    } cases[] = {
        {0, "e3b0c44298fc1c14"},  {55, "9f4390f8d30c2dd9"}, {56, "b35439a4ac6f0948"},
        {63, "7d3e74a05d7db15b"}, {64, "ffe054fe7ae0cb6d"}, {120, "2f3d335432c70b58"},
    };
    char letters[128], sum[65];
    memset(letters, 'a', sizeof letters);
    for (size_t i = 0; i < VX_COUNT(cases); i++) {
        vx_sha256(letters, cases[i].length, sum);
        assert_memory_equal(sum, cases[i].start, 16);
    }
}

UNIT_TEST(regression_follows_the_formula)
{
    assert_ok(load(PLAIN));
    assert_near(regress(0.5, 0.75), svr_by_hand(0.5, 0.75), 1e-15);
    assert_string_equal(model->name, "vmaf");
    assert_int_equal(model->display_height, 0);
    assert_ok(load(MODEL(RESCALED)));
    assert_near(regress(0.75, 0.125), (svr_by_hand(0.5, 0.75) - 1) / 0.5, 1e-15);
}

UNIT_TEST(chroma_of_zero_is_corrected)
{
    assert_ok(load(MODEL(RESCALED)));
    const double corrected = regress(0.75, 0.5);
    const double untouched = regress(0.75, 0.001);
    assert_ok(load(MODEL(RESCALED ",'chroma_correction_parameter':2")));
    assert_true(regress(0.75, 0) == corrected);
    assert_true(regress(0.75, 0.001) == untouched);
}

UNIT_TEST(transform_and_clip)
{
#define TRANSFORM(fields) MODEL("'score_transform':{'enabled':true," fields "}")
#define KNOTS TRANSFORM("'knots':[[0,1],[2,5],[4,5],[5,8]]")
    static const struct {
        const char *text;
        double from, to;
    } cases[] = {
        {TRANSFORM("'p0':1,'p1':2,'p2':3"), 2, 17},
        {TRANSFORM("'p0':null,'p2':3,'knots':null"), 2, 12},
        {TRANSFORM("'p0':9,'out_lte_in':'true'"), 2, 2},
        {TRANSFORM("'p0':9,'out_lte_in':'no'"), 2, 9},
        {TRANSFORM("'p0':1,'out_gte_in':true"), 2, 2},
        {KNOTS, -1, -1},
        {KNOTS, 1, 3},
        {KNOTS, 3, 5},
        {KNOTS, 6, 11},
        {KNOTS, NAN, 0},
        {MODEL("'score_transform':{'p0':9}"), 2, 2},
        {MODEL("'score_clip':[3,4]"), 2, 3},
        {MODEL("'score_clip':[0,1]"), 2, 1},
        {MODEL("'score_clip':null"), 2, 2},
    };
    for (size_t i = 0; i < VX_COUNT(cases); i++) {
        assert_ok(load(cases[i].text));
        assert_near(vx_model_rescale(model->entries, cases[i].from), cases[i].to, 0);
    }
    assert_ok(load_with(MODEL("'score_transform':{'p0':9},'score_clip':[0,1]"), 0,
                        (VmafxModelConfig){.enable_transform = true, .disable_clip = true}));
    assert_true(vx_model_rescale(model->entries, 2) == 9);
}

UNIT_TEST(options_become_text)
{
    assert_ok(load(MODEL("'feature_opts_dicts':[{'a':1.23456789,'b':true,'c':'1.50','d':1e3}]")));
    static const char *const values[] = {"1.23457", "true", "1.50", "1000"};
    const ModelFeature *features = model->entries->features;
    assert_int_equal(features[0].option_count, 4);
    assert_int_equal(features[1].option_count, 0);
    for (int i = 0; i < 4; i++)
        assert_string_equal(features[0].options[i].value, values[i]);
}

UNIT_TEST(what_editors_add_changes_nothing)
{
    assert_ok(load(PLAIN));
    const double score = regress(0.5, 0.75);
    assert_ok(load("\xEF\xBB\xBF\r\n" MODEL(
        "\r\n" SVR("nr_class 2\\r\\n\\r\\n", "2 1:0.25 2:1\\r\\n-1\\t2:-0.5\\r\\n")) "\r\nend"));
    assert_true(regress(0.5, 0.75) == score);
}

UNIT_TEST(each_refusal_names_its_field)
{
    static const char *const cases[][2] = {
        {"", "not JSON"},
        {"{'model_dict':{" BASE, "not JSON: line 1"},
        {"\xFF\xFE{", "UTF-16"},
        {"[]", "model_dict"},
        {"{'model_dict':{}}", "feature_names is missing"},
        {MODEL("'feature_names':[1]"), "feature_names"},
        {MODEL("'feature_names':'x'"), "feature_names"},
        {MODEL("'model_type':'RANDOMFOREST'"), "model_type"},
        {MODEL("'norm_type':null"), "norm_type"},
        {MODEL("'conversion_target':{'bit_depth':16}"), "conversion_target"},
        {MODEL(RESCALED ",'slopes':[1,2]"), "slopes must be a list of 3"},
        {MODEL(RESCALED ",'slopes':[0,1,2]"), "slopes"},
        {MODEL(RESCALED ",'intercepts':[1,2,'3']"), "intercepts"},
        {MODEL("'feature_opts_dicts':[{},{},{}]"), "feature_opts_dicts"},
        {MODEL("'feature_opts_dicts':[{'gain':[]}]"), "feature_opts_dicts: gain"},
        {MODEL("'score_clip':[1]"), "score_clip"},
        {MODEL("'score_clip':[2,1]"), "score_clip"},
        {MODEL("'score_transform':3"), "score_transform"},
        {TRANSFORM("'p1':'2'"), "score_transform.p1"},
        {TRANSFORM("'enabled':'true'"), "score_transform.enabled"},
        {TRANSFORM("'out_gte_in':1"), "score_transform.out_gte_in"},
        {TRANSFORM("'knots':[[0,0]]"), "knots"},
        {TRANSFORM("'knots':[[0,0],[0,1]]"), "knots"},
        {TRANSFORM("'knots':[[0,1],[1,0]]"), "knots"},
        {MODEL("'chroma_correction_parameter':1,'feature_names':['a','adm3']"),
         "chroma_correction"},
        {MODEL("'model':null"), "model_dict.model"},
        {MODEL("'model':'rho 1'"), "the line SV"},
        {MODEL("'model':'svm_type nu_svr\\nkernel_type rbf\\nSV'"), "gamma is missing"},
        {MODEL(SVR("svm_type c_svc\\n", VECTORS)), "svm_type"},
        {MODEL(SVR("kernel_type linear\\n", VECTORS)), "kernel_type"},
        {MODEL(SVR("gamma nan\\n", VECTORS)), "gamma"},
        {MODEL(SVR("rho -\\n", VECTORS)), "rho"},
        {MODEL(SVR("colour 1\\n", VECTORS)), "colour"},
        {MODEL(SVR("total_sv 4000000000\\n", VECTORS)), "total_sv"},
        {MODEL(SVR("total_sv 3\\n", VECTORS)), "support vector 3: missing"},
        {MODEL(SVR("total_sv 1\\n", VECTORS)), "total_sv"},
        {MODEL(SVR("", "1 1:\\n1")), "'1:'"},
        {MODEL(SVR("", "1 3:1\\n1")), "index 3"},
        {MODEL(SVR("", "1 2:1 1:1\\n1")), "index 1"},
        {"{'0':" PLAIN "}", "entry \"1\""},
        {"{'0':" PLAIN ",'1':" PLAIN "}", "entry \"1\": model_type"},
    };
    for (size_t i = 0; i < VX_COUNT(cases); i++) {
        assert_int_equal(load(cases[i][0]), VMAFX_ERROR_MODEL);
        assert_null(model);
        assert_contains(error.message, "model '");
        assert_contains(error.message, model_path);
        assert_contains(error.message, cases[i][1]);
    }
}

UNIT_TEST(files_that_are_no_models_are_refused)
{
    static const char *const cases[][2] = {{"/", "directory"},
                                           {"/no/such.json", "No such file"},
#ifndef _WIN32
                                           {"/dev/zero", "64 MiB"},
#endif
                                           {"a.pkl", ".json"}};
    for (size_t i = 0; i < VX_COUNT(cases); i++) {
        assert_int_equal(load_config((VmafxModelConfig){.path = cases[i][0]}), VMAFX_ERROR_MODEL);
        assert_contains(error.message, cases[i][1]);
    }
    assert_int_equal(load_with(PLAIN, (64 << 20) + 1, (VmafxModelConfig){0}), VMAFX_ERROR_MODEL);
    assert_contains(error.message, "64 MiB");
    assert_int_equal(load_config((VmafxModelConfig){.version = "vmaf_4k_v0.61"}), VMAFX_ERROR_NAME);
    assert_contains(error.message, "did you mean 'vmaf_4k_v0.6.1'?");
}

UNIT_TEST(collections_and_their_statistics)
{
    assert_ok(load("{'0':" PLAIN ",'1':" MEMBER("1") ",'4':" MEMBER("4") ",'2':" MEMBER(
        "2") ",'3':" MEMBER("3") "}"));
    assert_int_equal(vmafx_model_member_count(model), 3);
    assert_near(vx_model_regress(&model->entries[3], (double[]){0, 0}), svr_by_hand(0, 0) - 4,
                1e-15);
    double statistics[BOOTSTRAP_COUNT];
    vx_model_bootstrap(model, (double[]){7, 1, 4}, statistics);
    assert_near(statistics[BOOTSTRAP_BAGGING], 4, 0);
    assert_near(statistics[BOOTSTRAP_STDDEV], sqrt(6), 1e-12);
    assert_near(statistics[BOOTSTRAP_CI_LOW], 1.15, 1e-15);
    assert_near(statistics[BOOTSTRAP_CI_HIGH], 6.85, 1e-15);
}

UNIT_TEST(a_copy_outlives_its_original_and_has_its_own_overloads)
{
    assert_ok(load(PLAIN));
    assert_ok(vmafx_model_set_option(model, "vif", "gain", "1", &error));
    assert_ok(vmafx_model_set_option(model, "vif", "gain", "2", &error));
    VmafxModel *copy;
    assert_ok(vx_model_copy(&copy, model, &error));
    assert_ok(vmafx_model_set_option(model, "adm", "gain", "3", &error));
    assert_int_equal(model->overload_count, 2);
    vmafx_model_destroy(model);
    model = copy;
    assert_int_equal(model->overload_count, 1);
    assert_string_equal(model->overloads[0].option.value, "2");
    assert_near(regress(0, 0), svr_by_hand(0, 0), 1e-15);
}

UNIT_TEST(each_listed_model_loads_or_says_how_to_add_it)
{
    json_t *listing = vx_models_describe();
    const json_t *rows = json_object_get(listing, "models");
    size_t count = 0;
    for (const EmbeddedModel *embedded = vx_embedded_models; embedded->name; embedded++, count++) {
        const VmafxStatus status = load_config((VmafxModelConfig){.version = embedded->name});
        if (!embedded->text) {
            assert_int_equal(status, VMAFX_ERROR_MODEL);
            assert_contains(error.message, "VMAF_MODEL_DIR");
            continue;
        }
        assert_ok(status);
        char sum[65];
        vx_sha256(embedded->text, embedded->size, sum);
        assert_string_equal(sum, model->sha256);
        const bool large = strstr(embedded->name, "4k") || strstr(embedded->name, "2160");
        assert_int_equal(model->display_height, large ? 2160 : 1080);
        assert_int_equal(vmafx_model_member_count(model), strstr(embedded->name, "_b_") ? 20 : 0);
    }
    assert_int_equal(json_array_size(rows), count);
    json_decref(listing);
}

/* Measured with libvmaf, from imported features. */
UNIT_TEST(built_in_models_give_the_scores_of_libvmaf)
{
    static const struct {
        VmafxModelConfig config;
        double features[6];
        double score;
    } cases[] = {
        {{0}, {0.93, 4.5, 0.4, 0.77, 0.86, 0.92}, 76.42793132329724},
        {{.enable_transform = true}, {0.93, 4.5, 0.4, 0.77, 0.86, 0.92}, 92.45638745989861},
        {{.disable_clip = true}, {1, 18, 1, 1, 1, 1}, 118.98964262851382},
        {{.version = "vmaf_4k_v0.6.1"}, {0.93, 4.5, 0.4, 0.77, 0.86, 0.92}, 84.46578748717431},
        {{.version = "vmaf_v1.0.16_3d0h"}, {2.5, 7, 0.93, 4.5}, 75.65334910357778},
        {{.version = "vmaf_v1.0.16_3d0h"}, {2.5, 0, 0.93, 4.5}, 74.38565628099346},
    };
    for (size_t i = 0; i < VX_COUNT(cases); i++) {
        assert_ok(load_config(cases[i].config));
        const double regressed = vx_model_regress(model->entries, cases[i].features);
        assert_near(vx_model_rescale(model->entries, regressed), cases[i].score, 1e-11);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(exp_is_nearly_correctly_rounded_and_has_fixed_bits),
        cmocka_unit_test(sha256_pads_every_length),
        cmocka_unit_test(regression_follows_the_formula),
        cmocka_unit_test(chroma_of_zero_is_corrected),
        cmocka_unit_test(transform_and_clip),
        cmocka_unit_test(options_become_text),
        cmocka_unit_test(what_editors_add_changes_nothing),
        cmocka_unit_test(each_refusal_names_its_field),
        cmocka_unit_test(files_that_are_no_models_are_refused),
        cmocka_unit_test(collections_and_their_statistics),
        cmocka_unit_test(a_copy_outlives_its_original_and_has_its_own_overloads),
        cmocka_unit_test(each_listed_model_loads_or_says_how_to_add_it),
        cmocka_unit_test(built_in_models_give_the_scores_of_libvmaf),
    };
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    vmafx_model_destroy(model);
    return failures;
}
