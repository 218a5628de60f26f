/* getopt_long's rules, but for two: `-` and `_` are alike, and added flags spoil no abbreviation.
 */
#include "words.h"

#include <string.h>

enum { LONGEST_NAME = 32 };

static bool same_letter(char a, char b)
{
    return (a == '-' ? '_' : a) == (b == '-' ? '_' : b);
}

static bool abbreviates(const char *typed, size_t length, const char *name)
{
    for (size_t i = 0; i < length; i++) {
        if (!same_letter(typed[i], name[i]))
            return false;
    }
    return length > 0;
}

/* Insertions, deletions and changes, in one row of the usual table. */
static size_t edits(const char *typed, size_t length, const char *name)
{
    size_t row[LONGEST_NAME];
    const size_t columns = strlen(name);
    for (size_t j = 0; j < LONGEST_NAME; j++)
        row[j] = j;
    for (size_t i = 0; i < length; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= columns; j++) {
            const size_t changed = diagonal + !same_letter(typed[i], name[j - 1]);
            const size_t gap = (row[j] < row[j - 1] ? row[j] : row[j - 1]) + 1;
            diagonal = row[j];
            row[j] = changed < gap ? changed : gap;
        }
    }
    return row[columns];
}

static VmafxStatus refuse_unknown(const Flag *table, const char *typed, size_t length,
                                  VmafxError *error)
{
    const char *nearest = table->name;
    for (const Flag *flag = table; flag->name; flag++) {
        if (*flag->name && edits(typed, length, flag->name) < edits(typed, length, nearest))
            nearest = flag->name;
    }
    return usage_error(error, "unknown flag --%.*s; the nearest is --%s", (int)length, typed,
                       nearest);
}

static VmafxStatus find_long(const Flag *table, const char *typed, size_t length, Given *given,
                             VmafxError *error)
{
    const Flag *found = NULL;
    const Flag *rival = NULL;
    for (const Flag *flag = table; flag->name; flag++) {
        if (!abbreviates(typed, length, flag->name))
            continue;
        if (!flag->name[length]) {
            given->flag = flag;
            return VMAFX_OK;
        }
        if (!found || flag->since < found->since) {
            found = flag;
            rival = NULL;
        } else if (!rival && flag->since == found->since) {
            rival = flag;
        }
    }
    if (!found)
        return refuse_unknown(table, typed, length, error);
    if (rival)
        return usage_error(error, "--%.*s could be --%s or --%s", (int)length, typed, found->name,
                           rival->name);
    given->flag = found;
    return VMAFX_OK;
}

static VmafxStatus find_value(Words *words, const char *attached, Given *given, VmafxError *error)
{
    const Flag *flag = given->flag;
    given->value = "";
    if (!flag->value)
        return attached ? usage_error(error, "--%s takes no value", flag->name) : VMAFX_OK;
    if (!attached && words->next == words->end)
        return *flag->name ? usage_error(error, "--%s needs a value", flag->name)
                           : usage_error(error, "-%c needs a value", flag->letter);
    given->value = attached ? attached : *words->next++;
    return VMAFX_OK;
}

static VmafxStatus next_short(Words *words, Given *given, VmafxError *error)
{
    const char letter = *words->bundle++;
    const Flag *flag = words->flags;
    while (flag->name && flag->letter != letter)
        flag++;
    if (!flag->name)
        return usage_error(error, "unknown flag -%c", letter);
    given->flag = flag;
    const char *attached = flag->value && *words->bundle ? words->bundle : NULL;
    if (attached)
        words->bundle = NULL;
    return find_value(words, attached, given, error);
}

VmafxStatus next_flag(Words *words, Given *given, VmafxError *error)
{
    *given = (Given){0};
    if (words->bundle && *words->bundle)
        return next_short(words, given, error);
    if (words->next < words->end && !words->flags_ended && !strcmp(*words->next, "--")) {
        words->flags_ended = true;
        words->next++;
    }
    if (words->next == words->end)
        return VMAFX_OK;
    const char *word = *words->next++;
    if (words->flags_ended || word[0] != '-' || !word[1]) {
        given->value = word;
        return VMAFX_OK;
    }
    if (word[1] != '-') {
        words->bundle = word + 1;
        return next_short(words, given, error);
    }
    const size_t length = strcspn(word + 2, "=");
    TRY(find_long(words->flags, word + 2, length, given, error));
    return find_value(words, word[2 + length] ? word + 3 + length : NULL, given, error);
}
