/* getopt_long's rules, but for two: `-` and `_` are alike, and added flags spoil no abbreviation.
 */
#include "words.h"

#include <string.h>

#include "base/text.h"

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

static VmafxStatus refuse_unknown(const Flag *table, const char *typed, size_t length,
                                  VmafxError *error)
{
    char word[64];
    vx_format(word, sizeof word, "%.*s", (int)length, typed);
    Nearest nearest = {.typed = word};
    for (const Flag *flag = table; flag->name; flag++) {
        for (char *at = word; (at = strpbrk(at, "-_")); at++)
            *at = strchr(flag->name, '-') ? '-' : '_';
        if (*flag->name)
            vx_nearest_offer(&nearest, flag->name);
    }
    return usage_error(error, "unknown flag --%.*s; the nearest is --%s", (int)length, typed,
                       nearest.name);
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
    VX_TRY(find_long(words->flags, word + 2, length, given, error));
    return find_value(words, word[2 + length] ? word + 3 + length : NULL, given, error);
}
