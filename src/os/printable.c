#include "os/printable.h"

#include <string.h>

#include "base/common.h"
#include "base/text.h"

bool vx_is_control(uint32_t code)
{
    return code < ' ' || (code >= 0x7F && code <= 0x9F) || (code >= 0x2028 && code <= 0x202E) ||
           (code >= 0x2066 && code <= 0x2069);
}

void vx_make_printable(char *text)
{
    char *out = text;
    for (int length; *text; text += VX_MAX(length, 1)) {
        uint32_t code;
        length = vx_utf8_decode(text, &code);
        if (!length || vx_is_control(code)) {
            *out++ = '?';
        } else {
            memmove(out, text, (size_t)length);
            out += length;
        }
    }
    *out = '\0';
}
