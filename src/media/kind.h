/* What each kind of input supplies: Y4M and raw video, or whatever FFmpeg reads. */
#pragma once

#include "media/media.h"

#define RAW_HINT                                                                                   \
    "For raw video, give its width, height, pixel format and bit depth (-w, -h, -p, -b)"

/* A cursor is one reader's place in the input. */
typedef struct MediaKind {
    uint64_t (*entry_until)(Media *media, uint64_t frame);
    uint64_t (*entry_from)(Media *media, uint64_t frame);
    void (*totals)(Media *media, uint64_t *frames, double *bit_rate);
    const char *(*hardware_fault)(Media *media); /* may be NULL */
    VmafxStatus (*read_times)(Media *media, int64_t until, Times *times,
                              VmafxError *error); /* may be NULL */
    void (*close)(Media *media);

    /* `setup->held` includes the frames that are read ahead. */
    size_t (*cursor_bytes)(const Media *media, const ReaderSetup *setup);
    VmafxStatus (*open_cursor)(void **cursor, Media *media, const ReaderSetup *setup,
                               VmafxError *error);

    /* Fills in the frame of that `number`, wherever the cursor stands; `sought` is set for the
     * first one after a seek. If the input has no such frame it sets `ended`. Then, and on a
     * failure, `number` becomes that of the first frame that is lacking. */
    VmafxStatus (*fetch)(void *cursor, Frame *frame, bool sought, bool *ended, VmafxError *error);
    void (*drop)(void *cursor, Frame *frame); /* of one with an `owner`; from any thread */
    void (*close_cursor)(void *cursor);
} MediaKind;

static inline VmafxStatus vx_check_stream_number(const Media *media, VmafxError *error)
{
    if (media->setup.stream <= VX_MAX(media->stream_count, 1))
        return VMAFX_OK;
    return vx_fail(error, VMAFX_ERROR_USAGE, "\"%s\" has no video stream %u, only %s", media->name,
                   media->setup.stream - 1, media->stream_count ? media->streams : "0");
}

static inline VmafxStatus vx_check_video_size(const char *name, long width, long height,
                                              VmafxError *error)
{
    if (width < 1 || height < 1 || width > VMAFX_MAX_SIDE || height > VMAFX_MAX_SIDE)
        return vx_fail(error, VMAFX_ERROR_INPUT,
                       "\"%s\" is %ldx%ld, but each side must be 1 to %d pixels: check the size, "
                       "or scale the video",
                       name, width, height, VMAFX_MAX_SIDE);
    return VMAFX_OK;
}
