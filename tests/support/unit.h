/* cmocka, with the headers that it expects before it. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <string.h>

/* CI looks for the reason in .ci/skips, so there is no skipping without one. */
#undef skip
#define skip_because(reason) (print_message("skipped: %s\n", reason), _skip(__FILE__, __LINE__))

#define UNIT_TEST(name) static void name(void **state __attribute__((unused)))
#define assert_ok(call) assert_int_equal(call, VMAFX_OK)
#define assert_contains(text, part)                                                                \
    do {                                                                                           \
        if (!strstr(text, part))                                                                   \
            fail_msg("'%s' lacks '%s'", text, part);                                               \
    } while (0)
