/* A line with a regular expression for --group, and a label. */
#include "fuzz.h"

#include <ctype.h>

#include "analysis/regex.h"

enum { LONGEST = 200 };

static bool search(const char *pattern, const char *label, Capture *found)
{
    VmafxError error = {0};
    if (!succeeded(vx_regex_search(pattern, label, found, &error), &error))
        return false;
    REQUIRE(!found->start || (label <= found->start && found->start <= found->end &&
                              found->end <= label + strlen(label)));
    return true;
}

static void check(const char *pattern, const char *label)
{
    char other[2 * LONGEST + 8];
    Capture found, again;
    if (search(pattern, label, &found)) {
        /* A second copy of a branch finds nothing new, unless the steps run out. */
        snprintf(other, sizeof other, "(?:%s)|(?:%s)", pattern, pattern);
        if (search(other, label, &again))
            REQUIRE(again.start == found.start && again.end == found.end);
    }
    size_t length = 0;
    for (const char *at = label; *at; at++) {
        if (!isalnum((unsigned char)*at))
            other[length++] = '\\';
        other[length++] = *at;
    }
    other[length] = '\0';
    REQUIRE(search(other, label, &found) && found.start == label && !*found.end);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *lines[2];
    split_lines(data, VX_MIN(size, LONGEST), lines, 2);
    check(lines[0], lines[1]);
    free(lines[0]);
    return 0;
}
