#include "media/ffmpeg/tags.h"

#include <libavutil/pixdesc.h>

#include "media/ffmpeg/traits.h"

/* FFmpeg has second names for these, which mean full range. */
static enum AVPixelFormat without_range(enum AVPixelFormat format)
{
    return format == AV_PIX_FMT_YUVJ420P   ? AV_PIX_FMT_YUV420P
           : format == AV_PIX_FMT_YUVJ422P ? AV_PIX_FMT_YUV422P
           : format == AV_PIX_FMT_YUVJ444P ? AV_PIX_FMT_YUV444P
                                           : format;
}

/* H.264's decoder keeps an earlier sequence's tags where a later one has none, and the name of its
 * pixel format too. So what it says depends on where it began. */
static void follow_sequence(const Coded *coded, uint32_t signal, AVFrame *frame)
{
    const uint32_t changed = signal ^ coded->signal;
    const FirstFrame *shape = &coded->shape;
    Tags tags = coded->tags;
    if (changed & (SIGNAL_STATED | SIGNAL_FULL))
        tags.range = signal & SIGNAL_FULL ? AVCOL_RANGE_JPEG : AVCOL_RANGE_MPEG;
    if (changed % SIGNAL_FULL) {
        tags.matrix = signal & SIGNAL_COLOURS ? signal & 255 : AVCOL_SPC_UNSPECIFIED;
        tags.transfer = signal & SIGNAL_COLOURS ? signal >> 8 & 255 : AVCOL_TRC_UNSPECIFIED;
    }
    frame->color_range = tags.range;
    frame->colorspace = tags.matrix;
    frame->color_trc = tags.transfer;
    frame->format = without_range(frame->format);
    if (frame->format == without_range(shape->decoded) && frame->width == shape->width &&
        frame->height == shape->height)
        frame->format = shape->decoded;
}

void vx_correct_tags(const Coded *coded, uint32_t signal, AVFrame *frame)
{
    if (coded->parameters->codec_id == AV_CODEC_ID_H264 && coded->shape.width)
        follow_sequence(coded, signal, frame);
    /* Grey images run from black to white, whether or not their decoder says so. */
    if (coded->image && frame->color_range == AVCOL_RANGE_UNSPECIFIED &&
        av_pix_fmt_desc_get(frame->format)->nb_components < 3)
        frame->color_range = AVCOL_RANGE_JPEG;
}

/* A header that says nothing has "unspecified" too, or 0. */
void vx_complete_tags(const Coded *coded, AVFrame *frame)
{
    const HeaderTags *header = &coded->header_tags;
    if (frame->colorspace == AVCOL_SPC_UNSPECIFIED && header->matrix)
        frame->colorspace = header->matrix;
    if (frame->color_trc == AVCOL_TRC_UNSPECIFIED && header->transfer)
        frame->color_trc = header->transfer;
    if (frame->color_primaries == AVCOL_PRI_UNSPECIFIED && header->primaries)
        frame->color_primaries = header->primaries;
}
