/* From the words of a command line to flags and their values. */
#pragma once

#include "flags.h"

typedef struct Words {
    const Flag *flags;
    char **next;
    char **end;
    const char *bundle; /* the rest of a word of short flags */
    bool flags_ended;   /* by "--" */
} Words;

/* A word that follows no flag comes as a value without one. After the last, the value is NULL. */
VmafxStatus next_flag(Words *words, Given *given, VmafxError *error);
