#include "report/escape.h"

#include <string.h>

#include "base/common.h"
#include "base/text.h"
#include "os/printable.h"

/* Writes the character at `text` as it is, or '?' for a stray byte. */
static void put_character(FILE *out, const char *text, int length)
{
    if (length)
        fwrite(text, 1, (size_t)length, out);
    else
        fputc('?', out);
}

void vx_put_json_string(FILE *out, const char *text)
{
    fputc('"', out);
    for (int length; *text; text += VX_MAX(length, 1)) {
        uint32_t code;
        length = vx_utf8_decode(text, &code);
        if (code == '"' || code == '\\')
            fprintf(out, "\\%c", *text);
        else if (vx_is_control(code))
            fprintf(out, "\\u%04x", code);
        else
            put_character(out, text, length);
    }
    fputc('"', out);
}

int vx_put_json_piece(const char *text, size_t bytes, void *out)
{
    const char *end = text + bytes;
    for (int length; text < end; text += VX_MAX(length, 1)) {
        uint32_t code;
        length = vx_utf8_decode(text, &code);
        if (code == '<' || (code > ' ' && vx_is_control(code)))
            fprintf(out, "\\u%04x", code);
        else
            put_character(out, text, length);
    }
    return 0;
}

void vx_put_xml_text(FILE *out, const char *text)
{
    for (int length; *text; text += VX_MAX(length, 1)) {
        uint32_t code;
        length = vx_utf8_decode(text, &code);
        if (strchr("<>&\"'\t\n\r", *text) || (code > ' ' && vx_is_control(code)))
            fprintf(out, "&#%u;", code);
        else
            put_character(out, text, code < ' ' || (code | 1) == 0xFFFF ? 0 : length);
    }
}

/* Letters that XML parsers of every edition accept. */
static bool is_letter(uint32_t code)
{
    static const uint32_t ranges[][2] = {{'A', 'Z'},       {'_', '_'},       {'a', 'z'},
                                         {0xC0, 0xD6},     {0xD8, 0xF6},     {0xF8, 0x131},
                                         {0x3A3, 0x3CE},   {0x410, 0x44F},   {0x3041, 0x3094},
                                         {0x30A1, 0x30FA}, {0x4E00, 0x9FA5}, {0xAC00, 0xD7A3}};
    for (size_t i = 0; i < VX_COUNT(ranges); i++) {
        if (code >= ranges[i][0] && code <= ranges[i][1])
            return true;
    }
    return false;
}

void vx_put_xml_name(FILE *out, const char *text)
{
    const bool reserved = strcmp(text, "frameNum") == 0 || strcmp(text, "xmlns") == 0;
    if (!*text)
        fputc('_', out);
    const char *at = text;
    for (int length; *at; at += VX_MAX(length, 1)) {
        uint32_t code;
        length = vx_utf8_decode(at, &code);
        if (at == text ? is_letter(code) && !reserved
                       : is_letter(code) || strchr("0123456789.-", *at))
            put_character(out, at, length);
        else
            fprintf(out, "_x%04X_", code);
    }
}

void vx_put_csv_field(FILE *out, const char *text)
{
    const bool quoted = strpbrk(text, ",;\"\t\r\n") != NULL;
    if (quoted)
        fputc('"', out);
    if (*text && strchr("=+-@\t\r\n", *text))
        fputc('\'', out);
    for (int length; *text; text += VX_MAX(length, 1)) {
        uint32_t code;
        length = vx_utf8_decode(text, &code);
        if (code == '"')
            fputc('"', out);
        put_character(out, text, vx_is_control(code) && !strchr("\t\r\n", *text) ? 0 : length);
    }
    if (quoted)
        fputc('"', out);
}

void vx_put_subtitle_text(FILE *out, const char *text)
{
    for (int length; *text; text += VX_MAX(length, 1)) {
        uint32_t code;
        length = vx_utf8_decode(text, &code);
        if (strchr("|{}\r\n", *text))
            fputc('_', out);
        else
            put_character(out, text, vx_is_control(code) ? 0 : length);
    }
}
