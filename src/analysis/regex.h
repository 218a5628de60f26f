/* Regular expressions as Perl and Python write them, less look-around and back references. Windows
 * has no library for them, and POSIX's knows neither \d nor lazy repeats. */
#pragma once

#include "base/error.h"

typedef struct Capture {
    const char *start; /* NULL: nothing matched */
    const char *end;
} Capture;

/* What the first group matched; or the whole match, if there is no group. */
VmafxStatus vx_regex_search(const char *pattern, const char *text, Capture *found,
                            VmafxError *error);
