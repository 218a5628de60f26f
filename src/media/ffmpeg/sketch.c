#include "media/ffmpeg/sketch.h"

enum { SLICE_BYTES = 2048 }; /* more than any slice's header */

static bool is_slice(const Syntax *syntax, const uint8_t *nal, size_t size)
{
    if (syntax->codec == AV_CODEC_ID_H264)
        return size && ((nal[0] & 31) == 1 || (nal[0] & 31) == 5);
    return size && (nal[0] >> 1 & 63) < 32;
}

static bool next_nal(const Syntax *syntax, const uint8_t **at, const uint8_t *end,
                     const uint8_t **nal, size_t *size)
{
    if (!syntax->length_bytes)
        return vx_next_coded_unit(at, end, nal, size);
    if (end - *at < syntax->length_bytes)
        return false;
    *size = 0;
    for (int i = 0; i < syntax->length_bytes; i++)
        *size = *size << 8 | *(*at)++;
    if (*size > (size_t)(end - *at))
        return false;
    *nal = *at;
    *at += *size;
    return true;
}

/* All that describes a picture comes before the data of its first slice. */
static bool cut_in_first_slice(const Syntax *syntax, AVPacket *packet)
{
    if (av_packet_make_writable(packet) < 0)
        return false;
    const uint8_t *at = packet->data;
    const uint8_t *nal;
    for (size_t size; next_nal(syntax, &at, packet->data + packet->size, &nal, &size);) {
        if (!is_slice(syntax, nal, size))
            continue;
        const ptrdiff_t start = nal - packet->data;
        size = VX_MIN(size, SLICE_BYTES);
        for (int i = 0; i < syntax->length_bytes; i++)
            packet->data[start - 1 - i] = (uint8_t)(size >> 8 * i);
        av_shrink_packet(packet, (int)start + (int)size);
        return true;
    }
    return false;
}

static bool decode_headers(Codec *codec, const Syntax *syntax, const Unit *unit, AVFrame *frame)
{
    AVCodecContext *context = codec->context;
    context->get_buffer2 = avcodec_default_get_buffer2;
    context->error_concealment = 0;
    context->skip_loop_filter = AVDISCARD_ALL;
    AVPacket *packet = av_packet_clone(unit->packet);
    const bool cut = packet && cut_in_first_slice(syntax, packet);
    if (cut) {
        vx_codec_send(codec, packet);
        vx_codec_send(codec, NULL);
    }
    av_packet_free(&packet);
    return cut && !vx_codec_receive(codec, frame);
}

static int note_request(AVCodecContext *context, AVFrame *request, int flags)
{
    (void)flags;
    AVFrame *frame = context->opaque;
    if (av_frame_copy_props(frame, request) >= 0) {
        frame->width = context->width;
        frame->height = context->height;
        frame->format = request->format;
    }
    return AVERROR_EXIT;
}

/* VP9's decoder gives up on a cut packet, but knows everything when it asks for a buffer. */
static bool await_request(Codec *codec, const Unit *unit, AVFrame *frame)
{
    codec->context->opaque = frame;
    codec->context->get_buffer2 = note_request;
    vx_codec_send(codec, unit->packet);
    return frame->width > 0;
}

AVFrame *vx_sketch(Codec *codec, const Coded *coded, const Syntax *syntax, const Unit *unit)
{
    const enum AVCodecID id = syntax->codec;
    if ((id != AV_CODEC_ID_H264 && id != AV_CODEC_ID_HEVC && id != AV_CODEC_ID_VP9) ||
        vx_codec_open(codec, coded, &(Mode){.threads = 1, .careful = true}))
        return NULL;
    AVFrame *frame = av_frame_alloc();
    if (frame && !(id == AV_CODEC_ID_VP9 ? await_request(codec, unit, frame)
                                         : decode_headers(codec, syntax, unit, frame)))
        av_frame_free(&frame);
    return frame;
}
