#include "media/ffmpeg/overhear.h"

#include <libavutil/log.h>
#include <string.h>

#include "base/text.h"
#include "media/ffmpeg.h"

static _Thread_local LogListener *innermost;
static _Thread_local char complaints[VX_COMPLAINT_BYTES];

VX_PRINTF(3, 0) static void pass_on(void *speaker, int level, const char *format, va_list arguments)
{
    if (innermost) {
        va_list copy;
        va_copy(copy, arguments);
        innermost->hear(innermost->user, format, copy);
        va_end(copy);
    }
    if (level <= AV_LOG_ERROR) {
        const size_t length = strlen(complaints);
        va_list copy;
        va_copy(copy, arguments);
        vx_vformat(complaints + length, sizeof complaints - length, format, copy);
        va_end(copy);
    }
    av_log_default_callback(speaker, level, format, arguments);
}

void vx_overhear_begin(LogListener *listener)
{
    av_log_set_callback(pass_on);
    listener->outer = innermost;
    innermost = listener;
}

void vx_overhear_end(const LogListener *listener)
{
    innermost = listener->outer;
}

char *vx_complaints(void)
{
    if (av_log_get_level() == AV_LOG_QUIET)
        av_log_set_callback(pass_on);
    return complaints;
}
