/* Lines with an image sequence's name, the number of its first file, and the name of a file that
 * lies beside it. Just the files that the name describes are found, and a gap is named. */
#include "folder.h"

#include <inttypes.h>

#include "media/pattern.h"

enum { FILES = 4, LONGEST_NAME = 255, MOST_DIGITS = 18 };

/* The name of a file, as FFmpeg would write it. False unless the pattern holds one number. */
static bool expand(const char *pattern, uint64_t number, char name[VX_PATH_BYTES])
{
    int numbers = 0;
    for (const char *at = pattern; *at; at++) {
        if (*at != '%' || *++at == '%') {
            *name++ = *at;
            continue;
        }
        const size_t digits = strspn(at, DIGITS);
        const uint64_t width = digits ? strtoull(at, NULL, 10) : 0;
        at += digits;
        if (*at != 'd' || width > MOST_DIGITS || numbers++)
            return false;
        name += snprintf(name, 32, "%0*" PRIu64, (int)width, number);
    }
    *name = '\0';
    return numbers == 1;
}

static Path file_of(const char *pattern, uint64_t number)
{
    char name[VX_PATH_BYTES];
    REQUIRE(expand(pattern, number, name));
    return path_in(own_folder(), name);
}

static bool is_described(const char *pattern, const char *name)
{
    char expected[VX_PATH_BYTES];
    for (const char *at = name; *at; at++) {
        uint64_t number = 0;
        for (size_t i = 0; i < VX_MIN(strspn(at, DIGITS), MOST_DIGITS); i++) {
            number = 10 * number + (uint64_t)(at[i] - '0');
            if (expand(pattern, number, expected) && !strcmp(expected, name))
                return true;
        }
    }
    return false;
}

static void check_files(const Pattern *pattern, const char *text, uint64_t lowest)
{
    const Path whole = path_in(own_folder(), text);
    uint64_t first, count;
    VmafxError error = {0};
    REQUIRE(!succeeded(vx_pattern_find(pattern, whole.text, &first, &count, &error), &error));
    for (uint64_t number = lowest; number < lowest + FILES; number++) {
        char name[VX_PATH_BYTES];
        vx_pattern_name(pattern, number, name);
        REQUIRE(!strcmp(name, file_of(text, number).text));
        if (!write_file(name, "", 0))
            return;
    }
    REQUIRE(!vx_pattern_find(pattern, whole.text, &first, &count, NULL));
    REQUIRE(first == lowest && count == FILES);
    const Path gap = file_of(text, lowest + 2);
    REQUIRE(!vx_path_remove(gap.text));
    REQUIRE(!succeeded(vx_pattern_find(pattern, whole.text, &first, &count, &error), &error));
    REQUIRE(strstr(error.message, "has a gap"));
    REQUIRE(strlen(gap.text) > 200 || strstr(error.message, gap.text));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *lines[3];
    char name[VX_PATH_BYTES];
    split_lines(data, VX_MIN(size, 1000), lines, 3);
    const char *text = vx_path_name(lines[0]), *neighbour = vx_path_name(lines[2]);
    Pattern pattern;
    const bool valid = vx_pattern_parse(&pattern, path_in(own_folder(), text).text);
    REQUIRE(valid == (strlen(text) <= LONGEST_NAME && expand(text, 0, name)));
    if (valid) {
        if (!is_described(text, neighbour))
            write_file(path_in(own_folder(), neighbour).text, "", 0);
        check_files(&pattern, text, strtoull(lines[1], NULL, 10) % (999999999999999999 - FILES));
        vx_folder_list(own_folder(), remove_entry, own_folder());
    }
    free(lines[0]);
    return 0;
}
