/* An option in the words of the caller's interface, for messages: vx_spell_as(...).text. */
#pragma once

#include "vmafx.h"

typedef struct Spelt {
    char text[96];
} Spelt;

/* Without a value, only its name; "true" is a switch that is on. */
Spelt vx_spell_as(VmafxSpelling style, const char *name, const char *value);
