/* Whether the built-in models suit a pair. */
#pragma once

#include "comparison/comparison.h"

/* One distorted input with the reference, which may be NULL. */
typedef struct Pair {
    const Comparison *comparison;
    const Settings *settings;
    Warnings *warnings;
    const Input *reference;
    const Input *input;
} Pair;

void vx_check_models(const Pair *pair);
