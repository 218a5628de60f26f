/* Option tables: text in, a typed structure and a name suffix out. */
#pragma once

#include "base/error.h"
#include "base/memory.h"

typedef enum OptionType {
    OPTION_BOOL,   /* bool */
    OPTION_INT,    /* int */
    OPTION_DOUBLE, /* double */
    OPTION_STRING, /* const char *, NULL when it has no default */
} OptionType;

/* What happens when two requests have the same output names and differ in an untagged option. */
typedef enum OptionMerge {
    MERGE_KEEP_FIRST, /* the first stands, with a warning */
    MERGE_EITHER,     /* it only adds outputs: on, or set, if either asks */
    MERGE_BOTH,       /* it leaves work out: on only if both ask */
    MERGE_REFUSE,
} OptionMerge;

/* A table ends with {0}, has at most 64 rows, and lists tagged options sorted by name. */
typedef struct Option {
    const char *name;
    const char *tag; /* goes into output names when the value is not the default; or NULL */
    const char *help;
    OptionType type;
    size_t offset;  /* of the field in the metric's options structure */
    double initial; /* the default of a bool or a number */
    double min;     /* inclusive; the default is exempt */
    double max;
    const char *initial_text;   /* the default of a string */
    const char *const *choices; /* a string's legal values, ending with NULL; NULL: any */
    OptionMerge merge;
} Option;

void vx_options_default(const Option *table, void *values);

/* The row named `name`, or NULL. */
const Option *vx_option_find(const Option *table, const char *name);

/* Fails with VMAFX_ERROR_NAME and the nearest name, or VMAFX_ERROR_OPTION. Strings go to `arena`.
 */
VmafxStatus vx_option_set(const Option *table, void *values, const char *name, const char *text,
                          Arena *arena, VmafxError *error);

bool vx_option_equal(const Option *option, const void *values, const void *other_values);

/* The value as text that vx_option_set would take. */
void vx_option_text(const Option *option, const void *values, char *text, size_t size);

/* "_tag_value" for each tagged option that is not at its default. */
void vx_options_suffix(const Option *table, const void *values, char *suffix, size_t size);

/* The reverse: sets the options that a suffix names. False if it is not one of this table's. */
bool vx_options_from_suffix(const Option *table, void *values, const char *suffix, Arena *arena);

/* The double that a number becomes as an option: float32, then six significant digits. */
double vx_option_rounded(double value);
