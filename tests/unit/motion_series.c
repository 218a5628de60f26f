/* The neighbours that motion declares, on which scoring a video in ranges relies. */
#include "metric/motion/series.h"

#include "../support/unit.h"

enum { FRAMES = 12 };

/* motion2 and motion3 of one frame, when frames `first` to `end` are a video of their own. */
static void settle_within(const Pass *pass, int first, int end, int frame, double values[2])
{
    static const double motion[FRAMES] = {0, 9, 4, 7, 1, 8, 3, 12, 5, 2, 11, 6};
    const int lag = vx_motion_lag(pass->options[0]);
    double series[FRAMES];
    for (int i = 0; i < FRAMES; i++)
        series[i] = i < first || i >= end ? -1 : i - first < lag ? 0 : motion[i];
    const int later = VX_MIN(end - 1 - frame, pass->frames_after);
    const Timeline timeline = {series + frame, (uint32_t)(frame - first), later,
                               frame + later == end - 1, NULL};
    assert_true(vx_motion_settle(pass->options[0], &timeline, &values[0], &values[1]));
}

/* How many frames change when each is scored with only `before` and `after` others. */
static int changed_frames(const Pass *pass, int before, int after)
{
    int changed = 0;
    for (int frame = 0; frame < FRAMES; frame++) {
        double whole[2], alone[2];
        settle_within(pass, 0, FRAMES, frame, whole);
        settle_within(pass, VX_MAX(frame - before, 0), VX_MIN(frame + 1 + after, FRAMES), frame,
                      alone);
        changed += whole[0] != alone[0] || whole[1] != alone[1];
    }
    return changed;
}

UNIT_TEST(the_declared_neighbours_are_enough_and_all_needed)
{
    for (int set = 0; set < 4; set++) {
        const MotionOptions options = {.blend_factor = 1,
                                       .weight = 1,
                                       .cap = 100,
                                       .five_frames = set & 1,
                                       .moving_average = set & 2};
        Pass pass = {.variant_count = 1, .options = {&options}};
        assert_true(vx_motion_plan_series(&pass));
        assert_int_equal(changed_frames(&pass, pass.frames_before, pass.frames_after), 0);
        assert_int_not_equal(changed_frames(&pass, pass.frames_before - 1, pass.frames_after), 0);
        assert_int_not_equal(changed_frames(&pass, pass.frames_before, pass.frames_after - 1), 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_declared_neighbours_are_enough_and_all_needed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
