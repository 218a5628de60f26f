/* Messages on standard error, which libvmaf's callers expect of the library. */
#include <stdarg.h>
#include <stdatomic.h>

#include "compat.h"
#include "os/printable.h"

static atomic_int default_level = VMAF_LOG_LEVEL_INFO;

void vx_compat_set_default_level(enum VmafLogLevel level)
{
    default_level = level;
}

void vx_compat_log(const VmafContext *context, enum VmafLogLevel level, const char *format, ...)
{
    static const char *const labels[] = {"", "ERROR", "WARNING", "INFO", "DEBUG"};
    if ((int)level > (context ? (int)context->config.log_level : default_level))
        return;
    char text[2 * sizeof(VmafxError)];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    vx_make_printable(text);
    fprintf(stderr, "libvmaf %s %s\n", labels[level], text);
}
