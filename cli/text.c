/* Words and messages. */
#include <ctype.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "base/url.h"
#include "cli.h"
#include "os/printable.h"

void print_line(FILE *file, const char *format, ...)
{
    char line[3 * MAX_VALUE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    hide_secrets(line);
    vx_make_printable(line);
    const size_t length = strlen(line);
    line[length] = '\n';
    fwrite(line, 1, length + 1, file);
}

char *new_text(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *text = malloc(size);
    va_start(arguments, format);
    if (text)
        vsnprintf(text, size, format, arguments);
    va_end(arguments);
    return text;
}

bool is_url(const char *text)
{
    char scheme[sizeof "https"];
    const size_t length = strcspn(text, ":");
    snprintf(scheme, sizeof scheme, "%s", text);
    scheme[length < sizeof scheme ? length : 0] = '\0';
    return (same_word(scheme, "http") || same_word(scheme, "https")) &&
           !strncmp(text + length, "://", 3);
}

static void cut_out(char *from, const char *to)
{
    memmove(from, to, strlen(to) + 1);
}

void hide_secrets(char *text)
{
    for (char *host = text; (host = strstr(host, "://"));) {
        host += 3;
        char *end = host + strcspn(host, "\"");
        const char quote = *end;
        *end = '\0';
        const char *past_user = vx_url_host(host);
        *end = quote;
        cut_out(host, past_user);
        char *query = host + strcspn(host, "?\"");
        if (*query == '?')
            cut_out(query, query + strcspn(query, "\""));
    }
}

bool same_word(const char *text, const char *lower_case)
{
    for (; *text && tolower((unsigned char)*text) == *lower_case; text++)
        lower_case++;
    return !*text && !*lower_case;
}

bool has_extension(const char *path, const char *extension)
{
    const char *dot = strrchr(path, '.');
    return dot && same_word(dot + 1, extension);
}
