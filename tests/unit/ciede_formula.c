#include "../support/unit.h"

#include <float.h>
#include <math.h>

#include "metric/ciede/formula.h"

/*
 * Two colours and their difference. Table I of G. Sharma, W. Wu and E. N. Dalal, "The CIEDE2000
 * color-difference formula: implementation notes, supplementary test data, and mathematical
 * observations", Color Research and Application 30(1), 21-30, 2005.
 */
static const struct {
    Lab one, two;
    float difference;
} published[] = {
    {{50.0000f, 2.6772f, -79.7751f}, {50.0000f, 0.0000f, -82.7485f}, 2.0425f},
    {{50.0000f, 3.1571f, -77.2803f}, {50.0000f, 0.0000f, -82.7485f}, 2.8615f},
    {{50.0000f, 2.8361f, -74.0200f}, {50.0000f, 0.0000f, -82.7485f}, 3.4412f},
    {{50.0000f, -1.3802f, -84.2814f}, {50.0000f, 0.0000f, -82.7485f}, 1.0000f},
    {{50.0000f, -1.1848f, -84.8006f}, {50.0000f, 0.0000f, -82.7485f}, 1.0000f},
    {{50.0000f, -0.9009f, -85.5211f}, {50.0000f, 0.0000f, -82.7485f}, 1.0000f},
    {{50.0000f, 0.0000f, 0.0000f}, {50.0000f, -1.0000f, 2.0000f}, 2.3669f},
    {{50.0000f, -1.0000f, 2.0000f}, {50.0000f, 0.0000f, 0.0000f}, 2.3669f},
    {{50.0000f, 2.4900f, -0.0010f}, {50.0000f, -2.4900f, 0.0009f}, 7.1792f},
    {{50.0000f, 2.4900f, -0.0010f}, {50.0000f, -2.4900f, 0.0010f}, 7.1792f},
    {{50.0000f, 2.4900f, -0.0010f}, {50.0000f, -2.4900f, 0.0011f}, 7.2195f},
    {{50.0000f, 2.4900f, -0.0010f}, {50.0000f, -2.4900f, 0.0012f}, 7.2195f},
    {{50.0000f, -0.0010f, 2.4900f}, {50.0000f, 0.0009f, -2.4900f}, 4.8045f},
    {{50.0000f, -0.0010f, 2.4900f}, {50.0000f, 0.0010f, -2.4900f}, 4.8045f},
    {{50.0000f, -0.0010f, 2.4900f}, {50.0000f, 0.0011f, -2.4900f}, 4.7461f},
    {{50.0000f, 2.5000f, 0.0000f}, {50.0000f, 0.0000f, -2.5000f}, 4.3065f},
    {{50.0000f, 2.5000f, 0.0000f}, {73.0000f, 25.0000f, -18.0000f}, 27.1492f},
    {{50.0000f, 2.5000f, 0.0000f}, {61.0000f, -5.0000f, 29.0000f}, 22.8977f},
    {{50.0000f, 2.5000f, 0.0000f}, {56.0000f, -27.0000f, -3.0000f}, 31.9030f},
    {{50.0000f, 2.5000f, 0.0000f}, {58.0000f, 24.0000f, 15.0000f}, 19.4535f},
    {{50.0000f, 2.5000f, 0.0000f}, {50.0000f, 3.1736f, 0.5854f}, 1.0000f},
    {{50.0000f, 2.5000f, 0.0000f}, {50.0000f, 3.2972f, 0.0000f}, 1.0000f},
    {{50.0000f, 2.5000f, 0.0000f}, {50.0000f, 1.8634f, 0.5757f}, 1.0000f},
    {{50.0000f, 2.5000f, 0.0000f}, {50.0000f, 3.2592f, 0.3350f}, 1.0000f},
    {{60.2574f, -34.0099f, 36.2677f}, {60.4626f, -34.1751f, 39.4387f}, 1.2644f},
    {{63.0109f, -31.0961f, -5.8663f}, {62.8187f, -29.7946f, -4.0864f}, 1.2630f},
    {{61.2901f, 3.7196f, -5.3901f}, {61.4292f, 2.2480f, -4.9620f}, 1.8731f},
    {{35.0831f, -44.1164f, 3.7933f}, {35.0232f, -40.0716f, 1.5901f}, 1.8645f},
    {{22.7233f, 20.0904f, -46.6940f}, {23.0331f, 14.9730f, -42.5619f}, 2.0373f},
    {{36.4612f, 47.8580f, 18.3852f}, {36.2715f, 50.5065f, 21.2231f}, 1.4146f},
    {{90.8027f, -2.0831f, 1.4410f}, {91.1528f, -1.6435f, 0.0447f}, 1.4441f},
    {{90.9257f, -0.5406f, -0.9208f}, {88.6381f, -0.8985f, -0.7239f}, 1.5381f},
    {{6.7747f, -0.2908f, -2.4247f}, {5.8714f, -0.0985f, -2.2286f}, 0.6377f},
    {{2.0776f, 0.0795f, -1.1350f}, {0.9033f, -0.0636f, -0.5514f}, 0.9082f},
};

static void expect_near(double value, double expected, double allowed)
{
    if (!(fabs(value - expected) <= allowed))
        fail_msg("%.9g is not within %.2g of %.9g", value, allowed, expected);
}

UNIT_TEST(published_pairs_in_both_directions)
{
    assert_int_equal(VX_COUNT(published), 34);
    for (size_t i = 0; i < VX_COUNT(published); i++) {
        const double allowed = 6e-5; /* half of the last printed digit, and float32's rounding */
        const Lab one = published[i].one;
        const Lab two = published[i].two;
        expect_near(ciede_between(one, two, 1, 1), published[i].difference, allowed);
        expect_near(ciede_between(two, one, 1, 1), published[i].difference, allowed);
    }
}

/* Half an epsilon for each rounding, times its exponent in the result, gives these bounds. */
UNIT_TEST(powers_are_good_to_a_few_roundings)
{
    for (int i = -80000; i < 40000; i++) {
        const float x = exp2f((float)i / 10000);
        expect_near(power_2_4(x) / pow((double)x, 2.4), 1, 3.6 * FLT_EPSILON);
        expect_near(cube_root(x) / cbrt((double)x), 1, 1.2 * FLT_EPSILON);
    }
}

UNIT_TEST(hue_polynomials_follow_their_cosines)
{
    const ColourPair below_the_axis = {.b1 = -1, .b2 = -1};
    for (int tenths = 950; tenths < 4550; tenths++) {
        const double h = tenths * M_PI / 1800;
        const HueChange hue = {.cosine = (float)cos(h), .sine = (float)sin(h)};
        const double weight = 1 - 0.17 * cos(h - M_PI / 6) + 0.24 * cos(2 * h) +
                              0.32 * cos(3 * h + M_PI / 30) - 0.20 * cos(4 * h - 7 * M_PI / 20);
        const double bell = exp(-pow((tenths - 2750) / 250.0, 2));
        expect_near(hue_weight(hue), weight, 5e-7);
        expect_near(blue_rotation(below_the_axis, hue), 2 * sin(M_PI / 3 * bell), 2e-6);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(published_pairs_in_both_directions),
        cmocka_unit_test(powers_are_good_to_a_few_roundings),
        cmocka_unit_test(hue_polynomials_follow_their_cosines),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
