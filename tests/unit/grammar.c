/* Models and features as text. */
#include "../support/models.h"

#include "base/text.h"
#include "model/model.h"

static VmafxRequest *request;
static VmafxError error;

static VmafxStatus parse_after(const char *text, const char *taken)
{
    vmafx_free(request);
    return vmafx_parse_model(&request, text, &taken, taken != NULL, &error);
}

static void assert_items(const char *expected)
{
    char text[512] = "";
    size_t used = 0;
    for (size_t i = 0; i < request->item_count; i++)
        used += vx_format(text + used, sizeof text - used, "[%s|%s]", request->items[i].name,
                          request->items[i].value);
    assert_string_equal(text, expected);
}

UNIT_TEST(models_come_back_as_items)
{
    static const char *const cases[][3] = {
        {"vmaf_v0.6.1", "vmaf_v0.6.1", "[version|vmaf_v0.6.1]"},
        {"a=b.JSON:name=x", "a=b.JSON", "[path|a=b.JSON][name|x]"},
        {"old.pkl", "old.pkl", "[path|old.pkl]"},
        {"vmaf_x/y", "vmaf_x/y", "[path|vmaf_x/y]"},
        {"..", "..", "[path|..]"}, /* it exists */
        {"C\\:\\m.json", "C:\\m.json", "[path|C:\\m.json]"},
        {"name=m.json:path=p=q", "p=q", "[name|m.json][path|p=q]"},
        {"version=a:path=p:version=b", "b", "[version|a][path|p][version|b]"},
        {"disable_clip:version=a", "a", "[disable_clip|true][version|a]"},
        {"a:vif.gain=1:adm.gain.more=2", "a", "[version|a][vif.gain|1][adm.gain|2]"},
    };
    for (size_t i = 0; i < VX_COUNT(cases); i++) {
        assert_ok(parse_after(cases[i][0], NULL));
        assert_string_equal(request->subject, cases[i][1]);
        assert_items(cases[i][2]);
    }
}

UNIT_TEST(switches_mean_what_they_say)
{
    static const char *const values[] = {"=true",  "=1", "=True",  "=YES", "=on",  "",
                                         "=false", "=0", "=False", "=no",  "=OFF", "="};
    for (size_t i = 0; i < VX_COUNT(values); i++) {
        char text[64];
        vx_format(text, sizeof text, "a:disable_clip%s:enable_transform%s", values[i], values[i]);
        assert_ok(parse_after(text, NULL));
        assert_items(i < VX_COUNT(values) / 2
                         ? "[version|a][disable_clip|true][enable_transform|true]"
                         : "[version|a][disable_clip|false][enable_transform|false]");
    }
}

UNIT_TEST(a_series_is_named_once)
{
    assert_ok(parse_after("version=a", "other"));
    assert_string_equal(request->series, "vmaf");
    assert_false(request->shorthand);
    assert_ok(parse_after("a", "vmaf"));
    assert_string_equal(request->series, "a");
    assert_true(request->shorthand);
    assert_ok(parse_after("a:name=b:name=c", "b"));
    assert_string_equal(request->series, "c");
    assert_int_equal(parse_after("a:name=b", "b"), VMAFX_ERROR_USAGE);
    assert_contains(error.message, "two models");
}

UNIT_TEST(a_refused_model_names_its_fault)
{
    static const char *const cases[][2] = {
        {"", "item \"\""},
        {"a:", "item \"\""},
        {"a:b", "item \"b\""},
        {"nmae=x", "item \"nmae\""},
        {"name=x", "version=NAME"},
        {"a:name=", "needs a value"},
        {"a:vif.gain", "needs a value"},
        {"a:disable_clip=ture", "true or false, not \"ture\""},
    };
    for (size_t i = 0; i < VX_COUNT(cases); i++) {
        assert_int_equal(parse_after(cases[i][0], NULL), VMAFX_ERROR_USAGE);
        assert_null(request);
        assert_contains(error.message, cases[i][1]);
    }
}

UNIT_TEST(features_come_back_as_options)
{
    static const char *const refused[] = {"psnr=", "psnr=a", "psnr=a=", "psnr==1", "psnr=a=1:"};
    vmafx_free(request);
    for (size_t i = 0; i < VX_COUNT(refused); i++)
        assert_int_equal(vmafx_parse_feature(&request, refused[i], &error), VMAFX_ERROR_USAGE);
    assert_ok(vmafx_parse_feature(&request, "cambi=path=C\\:a=b:topk=1", &error));
    assert_string_equal(request->subject, "cambi");
    assert_items("[path|C:a=b][topk|1]");
    VmafxModel *model;
    assert_int_equal(vmafx_model_load_request(&model, request, &error), VMAFX_ERROR_USAGE);
}

UNIT_TEST(the_last_of_repeated_items_is_loaded)
{
    assert_ok(parse_after("vmaf_v0.6.1:name=a:vif.x=1:vif.x=2:disable_clip:disable_clip=0", NULL));
    VmafxModel *model;
    need_model("vmaf_v0.6.1");
    assert_ok(vmafx_model_load_request(&model, request, &error));
    assert_string_equal(model->name, "a");
    assert_int_equal(model->overload_count, 1);
    assert_string_equal(model->overloads[0].option.value, "2");
    assert_true(vx_model_rescale(model->entries, 120) == 100);
    vmafx_model_destroy(model);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(models_come_back_as_items),
        cmocka_unit_test(switches_mean_what_they_say),
        cmocka_unit_test(a_series_is_named_once),
        cmocka_unit_test(a_refused_model_names_its_fault),
        cmocka_unit_test(features_come_back_as_options),
        cmocka_unit_test(the_last_of_repeated_items_is_loaded),
    };
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    vmafx_free(request);
    return failures;
}
