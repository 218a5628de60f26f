/* An AVIOContext that reads by our own functions. */
#pragma once

#include <libavformat/avio.h>
#include <libavutil/mem.h>

/* NULL if memory is short. Without `seek` it is a pipe. */
static inline AVIOContext *vx_io_create(int buffer_bytes, void *user,
                                        int (*read)(void *, uint8_t *, int),
                                        int64_t (*seek)(void *, int64_t, int))
{
    uint8_t *buffer = av_malloc((size_t)buffer_bytes);
    AVIOContext *io =
        buffer ? avio_alloc_context(buffer, buffer_bytes, 0, user, read, NULL, seek) : NULL;
    if (!io)
        av_free(buffer);
    return io;
}

static inline void vx_io_free(AVIOContext **io)
{
    if (*io)
        av_freep(&(*io)->buffer);
    avio_context_free(io);
}
