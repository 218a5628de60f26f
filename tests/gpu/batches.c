/* Passes that work on several frames at once, with ColorVideoVDP as the example. */
#include "../support/unit.h"

#include "job.h"
#include "metric/cvvdp/trained.h"

enum { FRAMES = 41, SERIES_VALUES = FRAMES + 1 /* and the aggregate */ };

static Outcome expected, outcome;

static Job ladder(void)
{
    static const char *const features[] = {"cvvdp=fps=20", NULL};
    return (Job){
        "cpu",         features, {38, 22, 8, VMAFX_CHROMA_420}, FRAMES, .inputs = JOB_INPUTS,
        .ragged = true};
}

static void run(Job job, Outcome *result)
{
    if (job_run(&job, result) != VMAFX_OK)
        fail_msg("%s", result->error.message);
    assert_int_equal(result->unreleased, 0);
}

UNIT_TEST(the_length_of_batches_changes_no_bit)
{
    for (unsigned way = 0; way < 9; way++) {
        Job job = ladder();
        job.subsample = way % 3 * 4 + 1;
        job.waits = true;
        run(job, &expected);
        job.waits = false;
        job.threads = way / 3 * 2;
        job.supply = (Supply)((way + way / 3) % 3);
        run(job, &outcome);
        assert_true(outcomes_equal(&expected, &outcome));
    }
}

UNIT_TEST(an_input_that_begins_late_scores_as_it_does_alone)
{
    Job job = ladder();
    run(job, &outcome);
    job.last_alone = true;
    run(job, &expected);
    assert_int_equal(expected.count, SERIES_VALUES);
    assert_memory_equal(expected.values, outcome.values + (JOB_INPUTS - 1) * SERIES_VALUES,
                        SERIES_VALUES * sizeof(double));
}

UNIT_TEST(a_frame_that_fails_within_a_batch_ends_the_run)
{
    for (unsigned way = 0; way < 6; way++) {
        Job job = ladder();
        job.supply = SUPPLY_READ;
        job.threads = way % 2 * 3;
        job.bad_frame = 15 + way / 2;
        assert_int_equal(job_run(&job, &outcome), VMAFX_ERROR_FRAME);
        assert_contains(outcome.error.message, "the reader failed");
        assert_int_equal(outcome.unreleased, 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_length_of_batches_changes_no_bit),
        cmocka_unit_test(an_input_that_begins_late_scores_as_it_does_alone),
        cmocka_unit_test(a_frame_that_fails_within_a_batch_ends_the_run),
    };
    if (vx_cvvdp_has_data())
        return cmocka_run_group_tests(tests, NULL, NULL);
    print_message("skipped: this build lacks cvvdp's data\n");
    return 77;
}
