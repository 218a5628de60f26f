/* Names come from anywhere, and must not steer the terminal that shows them. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Whether a character gives orders, breaks the line or reorders it, in place of being shown. */
bool vx_is_control(uint32_t code);

/* Replaces each such character, and each byte that is not UTF-8, with '?'. */
void vx_make_printable(char *text);
