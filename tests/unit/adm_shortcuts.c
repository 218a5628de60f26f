/* ADM's shortcuts against its definition, on the rare values that pictures seldom reach. */
#include <math.h>

#include "../support/unit.h"
#include "metric/adm/exact.h"
#include "metric/adm/without_float64.h"

static uint32_t next_random(uint64_t *seed)
{
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(*seed >> 32);
}

/* Of either sign and any size below 2^30. */
static int32_t any_coefficient(uint64_t *seed)
{
    const int32_t value = (int32_t)next_random(seed);
    return value >> (1 + next_random(seed) % 31);
}

UNIT_TEST(alignment_needs_no_float64_near_one_degree)
{
    uint64_t seed = 1;
    int aligned = 0;
    const int trials = 400000;
    for (int i = 0; i < trials; i++) {
        const int32_t oh = any_coefficient(&seed), ov = any_coefficient(&seed);
        const double angle = (i & 1 ? 1 : -1) * M_PI / 180 * (1 + (i % 401 - 200) * 5e-6);
        const double scale = 0.1 + next_random(&seed) * 0x1p-32;
        const int32_t th = (int32_t)(scale * (oh * cos(angle) - ov * sin(angle)));
        const int32_t tv = (int32_t)(scale * (oh * sin(angle) + ov * cos(angle)));
        const bool expected = is_aligned(oh, ov, th, tv);
        assert_int_equal(is_aligned_in_integers(oh, ov, th, tv), expected);
        assert_int_equal(is_aligned_quickly(oh, ov, th, tv), expected);
        assert_int_equal(is_aligned_in_integers(oh, ov, -th, tv), is_aligned(oh, ov, -th, tv));
        aligned += expected;
    }
    assert_in_range(aligned, trials / 4, trials * 3 / 4);
}

/* Gains such as 1.2 lie just below their decimal value, so the product's rounding decides. */
UNIT_TEST(fractional_gain_needs_no_float64)
{
    uint64_t seed = 2;
    for (int hundredths = 101; hundredths < 10000; hundredths += 3) {
        const double gain = hundredths / 100.0;
        const Gain parts = gain_in_integers(gain);
        for (int i = 0; i < 60; i++) {
            const int32_t any = any_coefficient(&seed), value = i & 1 ? any : any / 100 * 100;
            const int32_t far = value < 0 ? -INT32_MAX : INT32_MAX;
            assert_int_equal(times_fraction(value, parts.mantissa, parts.fraction_bits),
                             with_gain(value, far, gain));
        }
    }
}

UNIT_TEST(small_coefficients_restore_their_median)
{
    uint64_t seed = 3;
    for (int o = 1 - MEDIAN_LIMIT; o < MEDIAN_LIMIT; o++) {
        const int32_t others[] = {o - 1, o, o + 1, o / 2, -o, (int16_t)next_random(&seed)};
        for (size_t i = 0; i < VX_COUNT(others); i++)
            assert_int_equal(restored_part(o, others[i]), bounded_by(o, others[i]));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(alignment_needs_no_float64_near_one_degree),
        cmocka_unit_test(fractional_gain_needs_no_float64),
        cmocka_unit_test(small_coefficients_restore_their_median),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
