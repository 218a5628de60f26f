/* FFmpeg's parsers drop data in silence when an allocation fails, and its decoders conceal that as
 * damage. Only errno tells, so clear it before such a call and ask here after it. */
#pragma once

#include <errno.h>
#include <libavutil/mem.h>
#include <stdbool.h>

/* glibc also leaves ENOMEM when a large allocation misses its thread's heap and succeeds in
 * another. So it counts only if more than any picture or packet takes cannot be had now. */
static inline bool vx_ran_out_of_memory(void)
{
    if (errno != ENOMEM)
        return false;
    void *untouched = av_malloc(256 << 20);
    const bool is_short = !untouched;
    av_free(untouched);
    return is_short;
}
