/* The host's elementary functions have the same bits on every system. */
#include "../support/unit.h"

#include <math.h>
#include <stdbool.h>
#include <stdio.h>

#include "base/exact_math.h"

enum { TRIALS = 60000 };

static uint64_t draw(uint64_t *seed)
{
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return *seed >> 11;
}

/* Near 1, where the logarithms have a series of their own; small; and of many sizes. */
static double argument(uint64_t *seed, int trial)
{
    const double unit = (double)draw(seed) * 0x1p-53;
    return trial % 3 == 0   ? 0.9 + 0.2 * unit
           : trial % 3 == 1 ? 4 * unit
                            : ldexp(1 + unit, trial % 200 - 100);
}

static uint64_t digest(double (*function)(double))
{
    uint64_t seed = 1;
    uint64_t hash = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        const double value = function(argument(&seed, trial));
        uint64_t bits;
        memcpy(&bits, &value, sizeof bits);
        hash = (hash ^ hash >> 31 ^ bits) * 0x9E3779B97F4A7C15;
    }
    return hash;
}

static double powers(double x)
{
    return vx_pow(x, 2.4) * vx_pow(x, -0.0448) * vx_pow(0.99, fmod(x, 1000));
}

static double float_powers(double x)
{
    return (double)vx_powf((float)x, 1.0F / 3) * vx_powf((float)x, -0.7F);
}

/* The digests are those of glibc 2.36's own functions. */
UNIT_TEST(logarithms_and_powers_have_the_bits_of_glibc)
{
    assert_int_equal(digest(vx_log), 0x8D83E296067BC2FF);
    assert_int_equal(digest(vx_log2), 0xFC07AB42E86A72DF);
    assert_int_equal(digest(vx_log10), 0x910AA1E289963708);
    assert_int_equal(digest(powers), 0x93F5929C852C0FE5);
    assert_int_equal(digest(float_powers), 0x580052B36A0DE770);
}

static bool is_near(double ours, double theirs)
{
    if (isnan(theirs))
        return isnan(ours);
    return !signbit(ours) == !signbit(theirs) &&
           (ours == theirs || (isfinite(theirs) && fabs(ours - theirs) <= fabs(theirs) * 0x1p-50));
}

UNIT_TEST(special_arguments_give_what_c_says)
{
    static const double values[] = {0,  -0.0, 1,         -1,    0.5,      -0.5,      2,
                                    -2, 3,    0x1p-1074, 1e300, INFINITY, -INFINITY, NAN};
    const size_t count = sizeof values / sizeof *values;
    for (size_t i = 0; i < count; i++) {
        const double x = values[i];
        assert_true(is_near(vx_log(x), log(x)) && is_near(vx_log2(x), log2(x)));
        assert_true(is_near(vx_log10(x), log10(x)) && is_near(vx_cbrt(x), cbrt(x)));
        for (size_t j = 0; j < count; j++) {
            if (!is_near(vx_pow(x, values[j]), pow(x, values[j])))
                fail_msg("%a to the power of %a", x, values[j]);
        }
    }
    assert_true(vx_powf(0, 1.0F / 3) == 0 && vx_powf(-2, 3) == -8 && isinf(vx_powf(1e30F, 2)));
}

UNIT_TEST(sines_and_cube_roots_are_accurate)
{
    uint64_t seed = 1;
    for (int trial = 0; trial < TRIALS / 10; trial++) {
        const double x = (double)draw(&seed) * 0x1p-47 - 32;
        assert_true(fabs(vx_sin(x) - sin(x)) < 0x1p-52 && fabs(vx_cos(x) - cos(x)) < 0x1p-52);
        assert_true(vx_cbrt((double)trial * trial * trial) == trial);
    }
    assert_true(vx_sin(0x1.921fb54442d18p+1) == 0x1.1a62633145c07p-53); /* what pi's double lacks */
}

/* Takes a minute, and needs glibc: ADM's cube root, of every float32 that is not negative. */
static int compare_all_roots(void)
{
    long differences = 0;
    for (uint32_t bits = 0; bits <= 0x7F800000; bits++) {
        float x;
        memcpy(&x, &bits, sizeof x);
        differences += vx_powf(x, 1.0F / 3) != powf(x, 1.0F / 3);
    }
    printf("%ld roots differ from the C library's\n", differences);
    return differences != 0;
}

int main(int count, char **words)
{
    if (count > 1 && strcmp(words[1], "--all") == 0)
        return compare_all_roots();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(logarithms_and_powers_have_the_bits_of_glibc),
        cmocka_unit_test(special_arguments_give_what_c_says),
        cmocka_unit_test(sines_and_cube_roots_are_accurate),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
