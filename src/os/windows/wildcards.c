/* Windows' shells leave patterns to the program. */
#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "os/console.h"
#include "os/windows/native.h"

typedef struct Matches {
    char **names;
    size_t count;
    size_t capacity;
    bool failed;
} Matches;

/* One folder's turn: the pattern is `folder`, a part with wildcards, and `rest`. */
typedef struct Level {
    Matches *matches;
    const char *folder;
    int folder_length;
    wchar_t *part;
    const char *rest;
} Level;

/* Not FindFirstFile's rule, by which *.mp4 also finds a.mp4.part through its short name. */
static bool fits(const wchar_t *pattern, const wchar_t *name)
{
    const wchar_t *after_star = NULL;
    const wchar_t *taken = NULL;
    while (*name) {
        if (*pattern == '*') {
            after_star = ++pattern;
            taken = name;
        } else if (*pattern == '?' ||
                   CompareStringOrdinal(pattern, 1, name, 1, TRUE) == CSTR_EQUAL) {
            name += 1 + (*pattern++ == '?' && IS_HIGH_SURROGATE(*name) && name[1]);
        } else if (after_star) {
            pattern = after_star;
            name = ++taken;
        } else {
            return false;
        }
    }
    return !pattern[wcsspn(pattern, L"*")];
}

static void add(Matches *matches, const char *path)
{
    if (!vx_reserve((void *)&matches->names, &matches->capacity, matches->count + 1,
                    sizeof(char *)) ||
        !(matches->names[matches->count++] = _strdup(path)))
        matches->failed = true;
}

static void expand(Matches *matches, const char *pattern);

static void consider(void *user, const char *name)
{
    const Level *level = user;
    wchar_t *wide = vx_wide_text(name);
    const bool hidden = *name == '.' && *level->part != '.';
    if (wide && !hidden && fits(level->part, wide)) {
        char path[VX_PATH_BYTES];
        snprintf(path, sizeof path, "%.*s%s%s", level->folder_length, level->folder, name,
                 level->rest);
        expand(level->matches, path);
    }
    free(wide);
}

static void expand(Matches *matches, const char *pattern)
{
    const char *start = pattern + (strncmp(pattern, "\\\\?\\", 4) ? 0 : 4);
    const char *wildcard = strpbrk(start, "*?");
    if (!wildcard) {
        if (vx_is_regular_file(pattern))
            add(matches, pattern);
        return;
    }
    const char *rest = wildcard + strcspn(wildcard, VX_SEPARATORS);
    char text[VX_PATH_BYTES];
    snprintf(text, sizeof text, "%.*s", (int)(rest - pattern), pattern);
    const char *part = vx_path_name(text);
    Level level = {matches, pattern, (int)(part - text), vx_wide_text(part), rest};
    snprintf(text, sizeof text, "%.*s.", level.folder_length, pattern);
    if (level.part)
        vx_folder_list(text, consider, &level);
    free(level.part);
}

static int by_name(const void *a, const void *b)
{
    return _stricmp(*(char *const *)a, *(char *const *)b);
}

char **vx_expand_wildcards(const char *word)
{
    Matches matches = {0};
    if (strpbrk(word, "*?") && !strstr(word, "://"))
        expand(&matches, word);
    if (!matches.count || matches.failed)
        return NULL;
    qsort((void *)matches.names, matches.count, sizeof(char *), by_name);
    return matches.names;
}
