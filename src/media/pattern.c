#include "media/pattern.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

enum { MOST_DIGITS = 18 };

typedef struct Census {
    const Pattern *pattern;
    uint64_t lowest;
    uint64_t highest;
    uint64_t count;
} Census;

/* Copies up to the first lone percent sign, or the end, and returns that place. */
static const char *copy_text(char *to, const char *from)
{
    for (; *from && (*from != '%' || from[1] == '%'); from += 1 + (*from == '%'))
        *to++ = *from;
    *to = '\0';
    return from;
}

bool vx_pattern_parse(Pattern *pattern, const char *name)
{
    const char *last = vx_path_name(name);
    if (strlen(name) + MOST_DIGITS >= sizeof pattern->before ||
        strlen(last) >= sizeof pattern->after)
        return false;
    memcpy(pattern->before, name, (size_t)(last - name));
    const char *at = copy_text(pattern->before + (last - name), last);
    if (!*at++)
        return false;
    const char *letter = at + strspn(at, "0123456789");
    const long digits = strtol(at, NULL, 10);
    if (*letter != 'd' || digits > MOST_DIGITS)
        return false;
    pattern->digits = (int)digits;
    return !*copy_text(pattern->after, letter + 1);
}

void vx_pattern_name(const Pattern *pattern, uint64_t number, char path[VX_PATH_BYTES])
{
    vx_format(path, VX_PATH_BYTES, "%s%0*" PRIu64 "%s", pattern->before, pattern->digits, number,
              pattern->after);
}

static void count_if_matching(void *user, const char *name)
{
    Census *census = user;
    const Pattern *pattern = census->pattern;
    const size_t before = strlen(vx_path_name(pattern->before));
    const size_t others = before + strlen(pattern->after);
    const size_t length = strlen(name);
    if (length <= others || length - others > MOST_DIGITS)
        return;
    char digits[MOST_DIGITS + 1] = "";
    memcpy(digits, name + before, length - others);
    const uint64_t number = strtoull(digits, NULL, 10);
    char path[VX_PATH_BYTES];
    vx_pattern_name(pattern, number, path);
    if (strcmp(vx_path_name(path), name) != 0)
        return;
    census->lowest = VX_MIN(census->lowest, number);
    census->highest = VX_MAX(census->highest, number);
    census->count++;
}

VmafxStatus vx_pattern_find(const Pattern *pattern, const char *name, uint64_t *first,
                            uint64_t *count, VmafxError *error)
{
    char path[VX_PATH_BYTES];
    vx_format(path, sizeof path, "%.*s.", (int)(vx_path_name(name) - name), name);
    Census census = {.pattern = pattern, .lowest = UINT64_MAX};
    const int cause = vx_folder_list(path, count_if_matching, &census);
    const bool lack = cause == ENOMEM || cause == EMFILE || cause == ENFILE;
    if (cause)
        return vx_fail(error, lack ? VMAFX_ERROR_MEMORY : VMAFX_ERROR_INPUT,
                       "cannot open \"%s\": %s", name, vx_errno_text(cause).text);
    if (!census.count) {
        vx_pattern_name(pattern, 1, path);
        return vx_fail(error, VMAFX_ERROR_INPUT,
                       "cannot open \"%s\": No such file, nor any that is numbered like \"%s\"",
                       name, path);
    }
    *first = census.lowest;
    *count = census.highest - census.lowest + 1;
    if (census.count >= *count)
        return VMAFX_OK;
    uint64_t number = census.lowest;
    do
        vx_pattern_name(pattern, number++, path);
    while (vx_path_exists(path));
    return vx_fail(error, VMAFX_ERROR_INPUT,
                   "the sequence \"%s\" has a gap: \"%s\" is missing (%" PRIu64
                   " in all between %" PRIu64 " and %" PRIu64 ")",
                   name, path, *count - census.count, census.lowest, census.highest);
}
