#include "../support/unit.h"

#include "base/options.h"
#include "base/text.h"

typedef struct Values {
    double gain;
    int mode;
    bool skip;
    const char *method;
} Values;

static const char *const methods[] = {"near", "far", NULL};
static const Option table[] = {
    {.name = "gain",
     .tag = "g",
     .type = OPTION_DOUBLE,
     .offset = offsetof(Values, gain),
     .initial = 100,
     .min = 0.5,
     .max = 100},
    {.name = "method",
     .tag = "m",
     .type = OPTION_STRING,
     .offset = offsetof(Values, method),
     .initial_text = "near",
     .choices = methods},
    {.name = "mode",
     .tag = "md",
     .type = OPTION_INT,
     .offset = offsetof(Values, mode),
     .min = 1,
     .max = 2000},
    {.name = "skip", .tag = "sk", .type = OPTION_BOOL, .offset = offsetof(Values, skip)},
    {0},
};

static Values values;
static Arena arena;
static VmafxError error;

static VmafxStatus set(const char *name, const char *text)
{
    return vx_option_set(table, &values, name, text, &arena, &error);
}

UNIT_TEST(numbers_keep_six_digits)
{
    assert_ok(set("gain", "1.23456789"));
    assert_true(values.gain == 1.23457);
    assert_ok(set("gain", "0.7"));
    assert_true(values.gain == 0.7);
    assert_ok(set("gain", "100.00001"));
    assert_true(values.gain == 100);
    assert_ok(set("mode", "1000.7"));
    assert_int_equal(values.mode, 1000);
}

UNIT_TEST(bad_values_are_refused)
{
    static const char *const bad[][2] = {{"gain", "nan"}, {"gain", "1.5abc"}, {"gain", ""},
                                         {"gain", "101"}, {"mode", "0"},      {"mode", "1e30"},
                                         {"skip", "1"},   {"method", "mid"}};
    for (size_t i = 0; i < VX_COUNT(bad); i++) {
        assert_int_equal(set(bad[i][0], bad[i][1]), VMAFX_ERROR_OPTION);
        assert_contains(error.message, bad[i][0]);
    }
}

UNIT_TEST(unknown_names_get_the_nearest)
{
    assert_int_equal(set("mehtod", "far"), VMAFX_ERROR_NAME);
    assert_contains(error.message, "'method'?");
    assert_int_equal(set("m", "far"), VMAFX_ERROR_NAME);
    assert_contains(error.message, "'method'?");
}

UNIT_TEST(the_suffix_lists_what_differs_from_the_default)
{
    char suffix[64];
    vx_options_default(table, &values);
    assert_ok(set("gain", "1e2"));
    vx_options_suffix(table, &values, suffix, sizeof suffix);
    assert_string_equal(suffix, "");
    assert_ok(set("skip", "true"));
    assert_ok(set("method", "far"));
    assert_ok(set("gain", "1.50"));
    vx_options_suffix(table, &values, suffix, sizeof suffix);
    assert_string_equal(suffix, "_g_1.5_m_far_sk");
    vx_arena_free(&arena);
}

UNIT_TEST(broken_utf8_is_repaired)
{
    char text[] = "caf\xC3\xA9 \xE9 \xED\xA0\x80 \xC0\xAF \xF0\x9F";
    vx_repair_utf8(text);
    assert_string_equal(text, "caf\xC3\xA9 ? ??? ?? ??");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_keep_six_digits),
        cmocka_unit_test(bad_values_are_refused),
        cmocka_unit_test(unknown_names_get_the_nearest),
        cmocka_unit_test(the_suffix_lists_what_differs_from_the_default),
        cmocka_unit_test(broken_utf8_is_repaired),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
