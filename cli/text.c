/* Words and messages. */
#include <ctype.h>
#include <stdarg.h>
#include <string.h>

#include "cli.h"
#include "os/printable.h"

void set_error(VmafxError *error, VmafxStatus status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    error->status = status;
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
}

void print_line(FILE *file, const char *format, ...)
{
    char line[3 * MAX_VALUE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    vx_make_printable(line);
    fprintf(file, "%s\n", line);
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
