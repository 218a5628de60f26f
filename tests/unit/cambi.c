/* CAMBI's tables and selection, and the property of its values that the GPU's kernels rely on. */
#include "metric/cambi/forms.h"
#include "metric/cambi/pool.h"
#include "metric/cambi/tables.h"

#include <math.h>
#include <stdlib.h>

#include "../support/unit.h"

static CambiPlan plan_of(const char *eotf, int log_contrast, double lit, Arena *arena)
{
    const CambiOptions options = {.cambi_eotf = "bt1886",
                                  .eotf = eotf,
                                  .tvi_threshold = 0.019,
                                  .vis_lum_threshold = lit,
                                  .max_log_contrast = log_contrast};
    CambiPlan plan = {0};
    assert_true(vx_cambi_make_tables(&plan, &options, arena));
    return plan;
}

UNIT_TEST(steps_are_admitted_where_they_are_visible)
{
    Arena arena = {0};
    const CambiSteps bt1886 = plan_of("bt1886", 3, 0.06, &arena).steps;
    const int highest[] = {178, 305, 432, 559, 686, 813, 1023, 1023};
    assert_memory_equal(bt1886.highest, highest, sizeof highest);
    assert_int_equal(bt1886.lowest[0], 78 - 8);

    const CambiSteps pq = plan_of("pq", 1, 0.06, &arena).steps;
    assert_int_equal(pq.highest[0], 233);
    assert_int_equal(pq.highest[1], 1023);
    assert_int_equal(pq.lowest[0], 108 - 2);
    assert_int_equal(pq.last_counted, 1024);
    vx_arena_free(&arena);
}

UNIT_TEST(reciprocals_have_nine_digits)
{
    static const int moved[] = {82,    83,    244,   488,   -504,  -510,  -528,  564,   614,
                                664,   -749,  -760,  -892,  1419,  1699,  1906,  -2040, -2071,
                                -2112, -2223, 2443,  -2555, 2740,  -2927, -3285, -3515, -3525,
                                -3705, -3795, -3797, 3812,  -3837, -3885, -4033, -4080, -4091,
                                -4095, 4130,  -4142, -4203, -4218, -4224, 0};
    Arena arena = {0};
    const float *reciprocals = plan_of("bt1886", 2, 0, &arena).reciprocals;
    const int *next = moved;
    for (int m = 1; m < CAMBI_RECIPROCALS; m++) {
        float expected = 1.0F / (float)m;
        if (m == abs(*next))
            expected = nextafterf(expected, (float)*next++);
        assert_true(reciprocals[m] == expected);
    }
    vx_arena_free(&arena);
}

UNIT_TEST(values_grow_with_the_smaller_count)
{
    Arena arena = {0};
    const float *reciprocals = plan_of("bt1886", 2, 0, &arena).reciprocals;
    int falls = 0;
    for (int weight = 1; weight <= 9; weight++) {
        for (int same = 1; same < CAMBI_RECIPROCALS; same++) {
            for (int other = 1; same + 2 * other - 1 < CAMBI_RECIPROCALS; other++)
                falls += vx_cambi_banding(reciprocals, weight, same, other) <
                         vx_cambi_banding(reciprocals, weight, same, other - 1);
        }
    }
    assert_int_equal(falls, 0);
    vx_arena_free(&arena);
}

UNIT_TEST(the_largest_values_are_summed_exactly)
{
    const float sorted[] = {9506.25F, 1.0002441F, 1.0000001F, 1.0000001F, 1, 1, 0.5F, 0, 0};
    enum { COUNT = VX_COUNT(sorted) };
    double expected = 0;
    for (size_t wanted = 1; wanted <= COUNT; wanted++) {
        float values[COUNT];
        for (size_t i = 0; i < COUNT; i++)
            values[i] = sorted[i * 4 % COUNT];
        expected += sorted[wanted - 1];
        assert_int_equal(vx_cambi_sum_largest(values, COUNT, wanted),
                         (uint64_t)(expected * CAMBI_UNIT));
    }
}

UNIT_TEST(drifting_positions_stay_inside_the_picture)
{
    Arena arena = {0};
    assert_int_equal(vx_cambi_sampling(7680, 5993, &arena)[5992], 7679);
    vx_arena_free(&arena);
}

static VmafxStatus plan_huge_frame(double topk)
{
    const Metric *metric = vx_metric_named("cambi");
    CambiOptions options;
    vx_options_default(metric->options, &options);
    options.window_size = 15;
    options.max_log_contrast = 5;
    options.topk = topk;
    Pass pass = {.metric = metric,
                 .format = vx_format_of(13000, 13000, 10, VMAFX_CHROMA_420),
                 .inputs = 1,
                 .variant_count = 1,
                 .options = {&options},
                 .parts_wanted = 1};
    const VmafxStatus status = vx_pass_plan(&pass, NULL);
    vx_pass_close(&pass);
    return status;
}

UNIT_TEST(sums_that_could_overflow_are_refused)
{
    assert_int_equal(plan_huge_frame(0.6), VMAFX_OK);
    assert_int_equal(plan_huge_frame(1), VMAFX_ERROR_FRAME);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(steps_are_admitted_where_they_are_visible),
        cmocka_unit_test(reciprocals_have_nine_digits),
        cmocka_unit_test(values_grow_with_the_smaller_count),
        cmocka_unit_test(the_largest_values_are_summed_exactly),
        cmocka_unit_test(drifting_positions_stay_inside_the_picture),
        cmocka_unit_test(sums_that_could_overflow_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
