#include "base/options.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "base/text.h"

#define FIELD(type, values, option) (*(type *)((char *)(values) + (option)->offset))

static double number_of(const Option *option, const void *values)
{
    switch (option->type) {
    case OPTION_BOOL:
        return FIELD(const bool, values, option);
    case OPTION_INT:
        return FIELD(const int, values, option);
    default:
        return FIELD(const double, values, option);
    }
}

static void store_number(const Option *option, void *values, double number)
{
    if (option->type == OPTION_BOOL)
        FIELD(bool, values, option) = number != 0;
    else if (option->type == OPTION_INT)
        FIELD(int, values, option) = (int)number;
    else
        FIELD(double, values, option) = number;
}

void vx_options_default(const Option *table, void *values)
{
    for (const Option *option = table; option && option->name; option++) {
        if (option->type == OPTION_STRING)
            FIELD(const char *, values, option) = option->initial_text;
        else
            store_number(option, values, option->initial);
    }
}

const Option *vx_option_find(const Option *table, const char *name)
{
    for (const Option *option = table; option && option->name; option++) {
        if (strcmp(option->name, name) == 0)
            return option;
    }
    return NULL;
}

static VmafxStatus refuse_name(const Option *table, const char *name, VmafxError *error)
{
    Nearest nearest = {.typed = name};
    for (const Option *option = table; option && option->name; option++) {
        if (option->tag && strcmp(option->tag, name) == 0) {
            nearest.name = option->name;
            break;
        }
        vx_nearest_offer(&nearest, option->name);
    }
    if (!nearest.name)
        return vx_fail(error, VMAFX_ERROR_NAME, "unknown option '%s'; there are none", name);
    return vx_fail(error, VMAFX_ERROR_NAME, "unknown option '%s'; did you mean '%s'?", name,
                   nearest.name);
}

double vx_option_rounded(double value)
{
    if (!(fabs(value) <= FLT_MAX))
        return value;
    char text[32];
    vx_format(text, sizeof text, "%g", (double)(float)value);
    return vx_strtod(text, NULL);
}

static VmafxStatus set_number(const Option *option, void *values, const char *text,
                              VmafxError *error)
{
    char *end;
    double number = vx_option_rounded(vx_strtod(text, &end));
    if (end == text || *end || !isfinite(number))
        return vx_fail(error, VMAFX_ERROR_OPTION, "option '%s' takes a number, not '%s'",
                       option->name, text);
    if (option->type == OPTION_INT)
        number = trunc(number);
    if (number < option->min || number > option->max)
        return vx_fail(error, VMAFX_ERROR_OPTION, "option '%s' must be from %g to %g, not %s",
                       option->name, option->min, option->max, text);
    store_number(option, values, number);
    return VMAFX_OK;
}

static VmafxStatus set_string(const Option *option, void *values, const char *text, Arena *arena,
                              VmafxError *error)
{
    char legal[256] = "";
    size_t length = 0;
    const char *const *choice = option->choices;
    for (; choice && *choice && strcmp(*choice, text) != 0; choice++)
        length +=
            vx_format(legal + length, sizeof legal - length, "%s%s", length ? ", " : "", *choice);
    if (choice && !*choice)
        return vx_fail(error, VMAFX_ERROR_OPTION, "option '%s' must be one of %s, not '%s'",
                       option->name, legal, text);
    const char *copy = vx_arena_string(arena, text);
    if (!copy)
        return vx_out_of_memory(error);
    FIELD(const char *, values, option) = copy;
    return VMAFX_OK;
}

VmafxStatus vx_option_set(const Option *table, void *values, const char *name, const char *text,
                          Arena *arena, VmafxError *error)
{
    const Option *option = vx_option_find(table, name);
    if (!option)
        return refuse_name(table, name, error);
    if (option->type == OPTION_STRING)
        return set_string(option, values, text, arena, error);
    if (option->type != OPTION_BOOL)
        return set_number(option, values, text, error);
    const bool on = strcmp(text, "true") == 0;
    if (!on && strcmp(text, "false") != 0)
        return vx_fail(error, VMAFX_ERROR_OPTION, "option '%s' takes true or false, not '%s'", name,
                       text);
    store_number(option, values, on);
    return VMAFX_OK;
}

bool vx_option_equal(const Option *option, const void *values, const void *other_values)
{
    if (option->type == OPTION_STRING)
        return vx_same_text(FIELD(const char *const, values, option),
                            FIELD(const char *const, other_values, option));
    return number_of(option, values) == number_of(option, other_values);
}

void vx_option_text(const Option *option, const void *values, char *text, size_t size)
{
    if (option->type == OPTION_STRING) {
        const char *value = FIELD(const char *const, values, option);
        vx_format(text, size, "%s", value ? value : "");
    } else if (option->type == OPTION_BOOL) {
        vx_format(text, size, "%s", number_of(option, values) != 0 ? "true" : "false");
    } else {
        vx_format(text, size, "%g", number_of(option, values));
    }
}

static bool is_default(const Option *option, const void *values)
{
    if (option->type == OPTION_STRING)
        return vx_same_text(FIELD(const char *const, values, option), option->initial_text);
    return number_of(option, values) == option->initial;
}

void vx_options_suffix(const Option *table, const void *values, char *suffix, size_t size)
{
    size_t length = vx_format(suffix, size, "%s", "");
    for (const Option *option = table; option && option->name; option++) {
        if (!option->tag || is_default(option, values))
            continue;
        length += vx_format(suffix + length, size - length, "_%s", option->tag);
        if (option->type != OPTION_BOOL) {
            char text[256];
            vx_option_text(option, values, text, sizeof text);
            length += vx_format(suffix + length, size - length, "_%s", text);
        }
    }
}

bool vx_options_from_suffix(const Option *table, void *values, const char *suffix, Arena *arena)
{
    for (const Option *option = table; option && option->name && *suffix == '_'; option++) {
        const size_t length = option->tag ? strlen(option->tag) : 0;
        if (!length || strncmp(suffix + 1, option->tag, length) != 0 ||
            !strchr("_", suffix[1 + length]))
            continue;
        suffix += 1 + length;
        char text[64] = "true";
        if (option->type != OPTION_BOOL) {
            if (!*suffix++)
                return false;
            suffix += vx_format(text, sizeof text, "%.*s", (int)strcspn(suffix, "_"), suffix);
        }
        if (vx_option_set(table, values, option->name, text, arena, NULL) != VMAFX_OK)
            return false;
    }
    return !*suffix;
}
