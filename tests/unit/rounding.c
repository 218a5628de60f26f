/* The compiler, with the project's flags, keeps every rounding that the source asks for. */
#include "../support/unit.h"

static volatile double third = 1.0 / 3;
static volatile float near_one = 1 + 0x1p-12F;

__attribute__((noinline)) static void through_float(double *to, double a, double b)
{
    to[0] = (float)a;
    to[1] = (float)b;
}

UNIT_TEST(a_pair_of_doubles_is_rounded_to_float32)
{
    double values[2];
    through_float(values, third, 2 * third);
    assert_true(values[0] == 0x1.555556p-2 && values[1] == 0x1.555556p-1);
}

UNIT_TEST(a_product_is_rounded_before_it_is_added)
{
    assert_true(near_one * near_one - 1 == 0x1p-11F);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_pair_of_doubles_is_rounded_to_float32),
        cmocka_unit_test(a_product_is_rounded_before_it_is_added),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
