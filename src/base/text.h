/* Text and numbers, the same whatever locale the host program has set. */
#pragma once

#include <stdarg.h>
#include <stdbool.h>

#include "base/error.h"
#include "base/system.h"

/* snprintf and strtod in the C locale. The text is cut to fit; the result is its length. */
size_t vx_format(char *buffer, size_t size, const char *format, ...) VX_PRINTF(3, 4);
size_t vx_vformat(char *buffer, size_t size, const char *format, va_list arguments) VX_PRINTF(3, 0);
double vx_strtod(const char *text, char **end);

/* The length of the character at `text`; 0, with U+FFFD as its code, if it is ill-formed. */
int vx_utf8_decode(const char *text, uint32_t *code);

/* Replaces bytes that are not UTF-8 with '?', since file names may hold any and JSON may not. */
void vx_repair_utf8(char *text);

/* Either may be NULL. */
bool vx_same_text(const char *a, const char *b);

bool vx_holds_text(const void *data, size_t bytes, const char *text);

/* Finds the known name nearest to a mistyped one: start with {.typed = ...} and offer each. */
typedef struct Nearest {
    const char *typed;
    const char *name;
    size_t distance;
} Nearest;

void vx_nearest_offer(Nearest *nearest, const char *name);
