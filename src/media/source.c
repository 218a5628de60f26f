#include "media/source.h"

#include <string.h>

VmafxStatus vx_source_open(Source *source, Stream *stream, const VmafxFormat *raw, unsigned threads,
                           VmafxError *error)
{
    *source = (Source){.stream = stream, .name = stream->name, .threads = threads};
    vx_recycler_init(&source->frames, sizeof(Frame));
    VX_TRY(vx_stream_read_head(stream, error));
    if (!stream->head_size)
        return vx_fail(error, raw->width ? VMAFX_ERROR_FRAME : VMAFX_ERROR_INPUT,
                       "\"%s\" is empty: check the step that writes it", source->name);
    if (!memcmp(stream->head, "YUV4MPEG", 8))
        return vx_y4m_open(source, error);
    if (raw->width)
        VX_TRY(vx_check_video_size(source->name, raw->width, raw->height, error));
    /* Samples can pass for a short mark, which therefore counts only if the size fits no better. */
    if (raw->width && !vx_has_container_mark(stream, !vx_raw_fits(stream, raw)))
        return vx_raw_open(source, raw, error);
    return vx_container_open(source, error);
}

void vx_source_close(Source *source)
{
    if (source->reader)
        source->reader->close(source);
    source->reader = NULL;
    vx_recycler_free(&source->frames, NULL);
}

VmafxStatus vx_source_next(Source *source, Frame **frame, VmafxError *error)
{
    *frame = NULL;
    Frame *next = vx_recycler_take(&source->frames);
    if (!next)
        return vx_out_of_memory(error);
    *next = (Frame){.source = source, .holders = 1, .number = source->frames_read};
    bool ended = false;
    const VmafxStatus status = source->reader->next(source, next, &ended, error);
    if (status != VMAFX_OK || ended) {
        vx_frame_drop(next);
        return status;
    }
    source->frames_read++;
    *frame = next;
    return VMAFX_OK;
}

void vx_frame_drop(Frame *frame)
{
    if (!frame || --frame->holders)
        return;
    if (frame->owner)
        frame->source->reader->drop(frame);
    vx_recycler_return(&frame->source->frames, frame);
}
