/* The GPU's integer statistic against the float64 definition, where pictures rarely take it. */
#include "metric/vif/vif_gpu.h"

#include "../support/unit.h"

enum { LARGEST = 1 << 30 };

static uint32_t random_bits(uint64_t *state, int bits)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(*state >> 32) >> (32 - bits);
}

static uint32_t random_size(uint64_t *state, int least_bits)
{
    return random_bits(state, least_bits + (int)(random_bits(state, 8) % (31 - least_bits)));
}

/* Returns whether the pixel is one that pictures can produce. */
static bool check_pixel(uint32_t a, uint32_t b, uint32_t c)
{
    if (a < VIF_NOISE || a > LARGEST || b == 0 || b > LARGEST || c == 0 || c > LARGEST ||
        (double)c * c / a > 1.63e9)
        return false;
    const double gain = c / (a + VIF_EPSILON);
    const int32_t noise = (int32_t)(b - gain * c);
    const VifSplit splits[] = {vif_split(a, b, c), soft_split(a, b, c)};
    for (size_t i = 0; i < VX_COUNT(splits); i++) {
        assert_int_equal(splits[i].noise, VX_MAX(noise, 0));
        assert_int_equal(splits[i].signal, (uint32_t)(gain * gain * a));
    }
    static const double limits[] = {1, 1.000001, 1.3, 1.5, 2, 99.9, 100};
    for (size_t i = 0; i < VX_COUNT(limits); i++) {
        const VifLimit limit = vif_limit_of(limits[i]);
        const double limited = VX_MIN(gain, limits[i]);
        const uint32_t most =
            limit.whole ? vif_most_signal(a, limit)
                        : vif_most_signal_slowly(a, limit.exact.mantissa, limit.exact.exponent);
        assert_int_equal(VX_MIN(splits[0].signal, most), (uint32_t)(limited * limited * a));
    }
    return true;
}

UNIT_TEST(random_pixels)
{
    uint64_t seed = 1;
    int checked = 0;
    for (int i = 0; i < 100000; i++)
        checked +=
            check_pixel(random_size(&seed, 18), random_size(&seed, 1), random_size(&seed, 1));
    assert_true(checked > 50000);
}

/* With c = k a + d, the remainder of c^2 / a is d^2: these straddle the integers and the limits. */
UNIT_TEST(quotients_that_are_almost_whole)
{
    uint64_t seed = 2;
    int checked = 0;
    for (int i = 0; i < 200000; i++) {
        const uint32_t a = random_size(&seed, 18) & ~1U;
        const uint32_t halves = random_bits(&seed, i % 2 ? 3 : 8);
        const uint32_t c =
            (uint32_t)VX_MIN((uint64_t)a / 2 * halves, LARGEST) + random_bits(&seed, 1 + i % 7) - 1;
        const uint32_t near =
            (uint32_t)((uint64_t)c * c / VX_MAX(a, 1)) + random_bits(&seed, 2) - 1;
        checked += check_pixel(a, i % 3 ? random_size(&seed, 1) : near, c);
    }
    assert_true(checked > 50000);
}

UNIT_TEST(logarithm_of_every_mantissa)
{
    for (uint32_t m = 32768; m < 65536; m++) {
        const int table = (int)floor(VIF_LOG_ONE * log2(m) + 0.5 + 0x1p-10);
        for (int shift = 2; shift < 16; shift++) {
            assert_int_equal(vif_logarithm((m << shift) - VIF_NOISE) - VIF_LOG_OFFSET,
                             table + shift * VIF_LOG_ONE);
            assert_int_equal(vif_logarithm(((m + 1) << shift) - 1 - VIF_NOISE) - VIF_LOG_OFFSET,
                             table + shift * VIF_LOG_ONE);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_pixels),
        cmocka_unit_test(quotients_that_are_almost_whole),
        cmocka_unit_test(logarithm_of_every_mantissa),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
