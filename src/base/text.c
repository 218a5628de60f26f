#include "base/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/common.h"

size_t vx_vformat(char *buffer, size_t size, const char *format, va_list arguments)
{
    Locale *previous = vx_enter_c_locale();
    const int length = vsnprintf(buffer, size, format, arguments);
    vx_leave_c_locale(previous);
    return length < 0 || !size ? 0 : VX_MIN((size_t)length, size - 1);
}

size_t vx_format(char *buffer, size_t size, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const size_t length = vx_vformat(buffer, size, format, arguments);
    va_end(arguments);
    return length;
}

double vx_strtod(const char *text, char **end)
{
    Locale *previous = vx_enter_c_locale();
    const double value = strtod(text, end);
    vx_leave_c_locale(previous);
    return value;
}

int vx_utf8_decode(const char *text, uint32_t *code)
{
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    const uint8_t *bytes = (const uint8_t *)text;
    *code = bytes[0] < 0x80 ? bytes[0] : 0xFFFD;
    if (bytes[0] < 0xC0 || bytes[0] > 0xF4)
        return bytes[0] < 0x80;
    const int length = 2 + (bytes[0] >= 0xE0) + (bytes[0] >= 0xF0);
    uint32_t value = bytes[0] & (0x7FU >> length);
    for (int i = 1; i < length; i++) {
        if ((bytes[i] & 0xC0) != 0x80)
            return 0;
        value = value << 6 | (bytes[i] & 0x3FU);
    }
    if (value < smallest[length] || value > 0x10FFFF || (value >= 0xD800 && value <= 0xDFFF))
        return 0;
    *code = value;
    return length;
}

void vx_repair_utf8(char *text)
{
    while (*text) {
        uint32_t code;
        const int length = vx_utf8_decode(text, &code);
        if (!length)
            *text = '?';
        text += VX_MAX(length, 1);
    }
}

bool vx_same_text(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

bool vx_holds_text(const void *data, size_t bytes, const char *text)
{
    const size_t length = strlen(text);
    for (size_t at = 0; at + length <= bytes; at++) {
        if (!memcmp((const char *)data + at, text, length))
            return true;
    }
    return false;
}

static size_t edit_distance(const char *a, const char *b)
{
    enum { LONGEST = 64 };
    const size_t rows = strnlen(a, LONGEST);
    const size_t columns = strnlen(b, LONGEST);
    uint8_t cost[LONGEST + 1][LONGEST + 1];
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            if (!i || !j) {
                cost[i][j] = (uint8_t)(i + j);
                continue;
            }
            int best = VX_MIN(cost[i - 1][j], cost[i][j - 1]) + 1;
            best = VX_MIN(best, cost[i - 1][j - 1] + (a[i - 1] != b[j - 1]));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = VX_MIN(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = (uint8_t)best;
        }
    }
    return cost[rows][columns];
}

void vx_nearest_offer(Nearest *nearest, const char *name)
{
    const size_t distance = edit_distance(nearest->typed, name);
    if (!nearest->name || distance < nearest->distance) {
        nearest->name = name;
        nearest->distance = distance;
    }
}
