#include "media/ffmpeg/codec.h"

#include "media/ffmpeg/nvdec.h"
#include "media/ffmpeg/shortage.h"

unsigned vx_codec_threads(const Coded *coded, unsigned threads)
{
    const enum AVCodecID id = coded->parameters->codec_id;
    const AVCodec *decoder = avcodec_find_decoder(id);
    const int threaded =
        AV_CODEC_CAP_FRAME_THREADS | AV_CODEC_CAP_SLICE_THREADS | AV_CODEC_CAP_OTHER_THREADS;
    /* MPEG-2's threads tell nobody of a damaged slice, which may run into a neighbour's rows.
     * MPEG-4's abort the process when they are asked to fail on one. */
    if (id == AV_CODEC_ID_MPEG1VIDEO || id == AV_CODEC_ID_MPEG2VIDEO || id == AV_CODEC_ID_MPEG4 ||
        !decoder || !(decoder->capabilities & threaded))
        return 1;
    return VX_CLAMP(threads, 1, MOST_THREADS);
}

/* Their decoders may leave part of a picture as the buffer had it, and say nothing. */
static bool is_watched(const Coded *coded)
{
    const enum AVCodecID id = coded->parameters->codec_id;
    const AVCodecDescriptor *codec = avcodec_descriptor_get(id);
    return id == AV_CODEC_ID_H264 || id == AV_CODEC_ID_HEVC ||
           (!coded->image && codec && codec->props & AV_CODEC_PROP_INTRA_ONLY);
}

static void choose_strictness(Codec *codec, const Coded *coded)
{
    AVCodecContext *context = codec->context;
    const Mode *mode = &codec->mode;
    const enum AVCodecID id = context->codec_id;
    const bool strict = !mode->careful && !mode->lenient;
    /* This makes a cut image fail, but would also make TIFF fail on tags that FFmpeg skips. */
    if ((strict || coded->image) && id != AV_CODEC_ID_TIFF && id != AV_CODEC_ID_H264)
        context->err_recognition |= AV_EF_EXPLODE;
    /* H.264's concealment would paint the marks over, and reports itself. */
    const Duties duties = {
        .marks = is_watched(coded) && !mode->device && (!mode->careful || id != AV_CODEC_ID_H264),
        .clears = mode->careful || (mode->lenient && !is_watched(coded) && !mode->device),
        .guards_slices = strict && !mode->device && id == AV_CODEC_ID_H264,
    };
    if (duties.marks && id == AV_CODEC_ID_H264)
        context->error_concealment = 0;
    vx_watch_init(&codec->watch, context, duties);
}

int vx_codec_open(Codec *codec, const Coded *coded, const Mode *mode)
{
    const enum AVCodecID id = coded->parameters->codec_id;
    const AVCodec *decoder = mode->device ? vx_nvdec_decoder(id) : avcodec_find_decoder(id);
    vx_codec_close(codec);
    codec->mode = *mode;
    AVCodecContext *context = codec->context = avcodec_alloc_context3(decoder);
    if (!context)
        return AVERROR(ENOMEM);
    choose_strictness(codec, coded);
    int code = avcodec_parameters_to_context(context, coded->parameters);
    context->pkt_timebase = coded->time_base;
    context->framerate = (AVRational){0, 1}; /* the stream's own word, and no demuxer's guess */
    context->thread_count = (int)mode->threads;
    /* Unaligned, or a crop on the left is not applied. */
    context->flags |= AV_CODEC_FLAG_BITEXACT | AV_CODEC_FLAG_UNALIGNED;
    /* Otherwise it guesses how far frames are reordered, and drops one each time it was wrong. */
    if (id == AV_CODEC_ID_H264)
        context->strict_std_compliance = FF_COMPLIANCE_STRICT;
    if (code >= 0 && mode->device)
        code = vx_nvdec_attach(context, mode->device, mode->held);
    errno = 0;
    if (code >= 0)
        code = avcodec_open2(context, decoder, NULL);
    if (code >= 0)
        return 0;
    /* dav1d calls any failure a lack of memory, and others call that lack anything. */
    const bool is_short = vx_ran_out_of_memory();
    if (code == AVERROR(ENOMEM) && !is_short && id == AV_CODEC_ID_AV1 && mode->threads > 1)
        code = AVERROR(EAGAIN);
    code = is_short && code != AVERROR(EAGAIN) ? AVERROR(ENOMEM) : code;
    vx_codec_close(codec);
    return code;
}

void vx_codec_close(Codec *codec)
{
    if (!codec->context)
        return;
    avcodec_free_context(&codec->context);
    vx_watch_free(&codec->watch);
}

/* This sees only the calling thread. What fails on others is decoded again on this one. */
static int unless_out_of_memory(const Codec *codec, int code)
{
    return !codec->mode.device && vx_ran_out_of_memory() ? AVERROR(ENOMEM) : VX_MIN(code, 0);
}

int vx_codec_send(Codec *codec, const AVPacket *packet)
{
    errno = 0;
    return unless_out_of_memory(codec, avcodec_send_packet(codec->context, packet));
}

int vx_codec_receive(Codec *codec, AVFrame *frame)
{
    errno = 0;
    return unless_out_of_memory(codec, avcodec_receive_frame(codec->context, frame));
}

Expectation vx_codec_expectation(const Syntax *syntax, const Unit *unit)
{
    const bool hevc = syntax->codec == AV_CODEC_ID_HEVC;
    /* A decoder that starts at a key makes up what only the leading pictures would need. H.264's
     * makes its stand-ins before the picture, and its slices' headers tell of a loss. */
    return (Expectation){
        .needs_buffer = hevc && unit->traits.fields && !unit->traits.backward,
        .spare_buffers =
            !hevc || syntax->spare_pictures || unit->traits.key || unit->traits.fields > 2,
        .last_is_picture = syntax->codec == AV_CODEC_ID_H264 && !syntax->film_grain,
    };
}
