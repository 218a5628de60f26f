#include "media/ffmpeg/costs.h"

#include <libavutil/imgutils.h>

/* Measured at 1080p with tests/media/driver.c. The bytes are rounded up. */
typedef struct Costs {
    enum AVCodecID id;
    double picture_bytes; /* for each pixel, beside the samples: motion vectors and the like */
    double thread_bytes;  /* for each pixel: a thread's own tables */
    double sample_ns;
    double bit_ns;
} Costs;

static const Costs *costs_of(const Coded *coded)
{
    static const Costs known[] = {
        {AV_CODEC_ID_H264, 0.7, 1, 1, 18},          {AV_CODEC_ID_HEVC, 1, 1.5, 1.9, 25},
        {AV_CODEC_ID_VP9, 0.4, 1, 1.4, 22},         {AV_CODEC_ID_AV1, 0.8, 3, 1.3, 25},
        {AV_CODEC_ID_MPEG2VIDEO, 0.3, 0.5, 0.3, 4}, {AV_CODEC_ID_MPEG4, 0.3, 1, 0.4, 5},
        {AV_CODEC_ID_PRORES, 0, 0.5, 0.8, 2},       {AV_CODEC_ID_JPEG2000, 0, 40, 10, 30},
    };
    static const Costs others = {AV_CODEC_ID_NONE, 0.5, 4, 1.5, 4};
    for (size_t i = 0; i < VX_COUNT(known); i++) {
        if (known[i].id == coded->parameters->codec_id)
            return &known[i];
    }
    return &others;
}

int vx_pictures_kept(const Syntax *syntax, const AVCodecContext *context)
{
    enum { REFERENCE_SLOTS = 8, USUAL = 3 };
    const int kept = (int)syntax->references;
    const int copies = syntax->film_grain ? 2 : 1;
    switch (syntax->codec) {
    case AV_CODEC_ID_H264:
        return (kept + context->has_b_frames) * copies;
    case AV_CODEC_ID_HEVC:
        return (kept + 1) * copies;
    case AV_CODEC_ID_VP9:
    case AV_CODEC_ID_AV1:
        return REFERENCE_SLOTS + copies;
    default:
        return context->codec_descriptor->props & AV_CODEC_PROP_INTRA_ONLY ? 0 : USUAL;
    }
}

static double picture_bytes(enum AVPixelFormat format, int width, int height)
{
    enum { ALIGNMENT = 64 };
    return av_image_get_buffer_size(format, FFALIGN(width, 2 * ALIGNMENT),
                                    FFALIGN(height, ALIGNMENT), ALIGNMENT);
}

/* The decoder's surfaces, FFmpeg's copies of those that it lends, and the driver's own needs. */
static size_t device_bytes(const Coded *coded, const ReaderSetup *setup)
{
    enum { MOST_SURFACES = 32, SPARE_SURFACES = 8, DRIVER_BYTES = 32 << 20 };
    const FirstFrame *shape = &coded->shape;
    const double surface = picture_bytes(shape->decoded, FFALIGN(shape->width, 512), shape->height);
    const int surfaces = VX_MIN(coded->pictures_kept + SPARE_SURFACES, MOST_SURFACES);
    return (size_t)(surface * (1.25 * surfaces + setup->held + 2)) + DRIVER_BYTES;
}

/* Packets in flight, and the demuxer's table of them. */
static double packet_bytes(const Coded *coded, unsigned threads, double picture)
{
    enum { ROW_BYTES = 64, LOOKED_AT = 12 };
    const Media *media = coded->media;
    const double table = vx_is_format(coded, "mov") ? ROW_BYTES * (double)media->frame_count : 0;
    if (!media->stream->seekable)
        return table + (double)vx_feed_most_bytes(coded);
    const double mean = (double)media->stream->size / (double)VX_MAX(media->frame_count, 1);
    return table + fmin(2 * mean, picture) * (threads + (coded->pictures_kept ? LOOKED_AT : 2));
}

size_t vx_decoder_bytes(const Coded *coded, const ReaderSetup *setup)
{
    enum { FIXED_BYTES = 2 << 20, THREAD_BYTES = 1 << 20 };
    if (setup->cuda_context)
        return device_bytes(coded, setup);
    const Costs *costs = costs_of(coded);
    const FirstFrame *shape = &coded->shape;
    const unsigned threads = vx_codec_threads(coded, setup->threads);
    /* dav1d divides its threads among fewer frames. */
    const double at_once = costs->id == AV_CODEC_ID_AV1 ? ceil(sqrt(threads)) : threads;
    const double pixels = (double)shape->width * shape->height;
    const double decoded = picture_bytes(shape->decoded, shape->width, shape->height);
    const double given = picture_bytes(shape->given, shape->width, shape->height);
    const double in_codec =
        (decoded + costs->picture_bytes * pixels) * (coded->pictures_kept + at_once + 1);
    return (size_t)(in_codec + given * setup->held + packet_bytes(coded, threads, decoded) +
                    costs->thread_bytes * pixels * at_once + (double)THREAD_BYTES * threads +
                    FIXED_BYTES);
}

double vx_frame_seconds(const Coded *coded)
{
    const Media *media = coded->media;
    const Costs *costs = costs_of(coded);
    const Format stored = vx_stored_format(&media->video);
    const double samples =
        (double)stored.width[0] * stored.height[0] + 2.0 * stored.width[1] * stored.height[1];
    const double rate = vx_ratio_value(media->video.frame_rate);
    const double bits = rate && media->bit_rate ? media->bit_rate / rate : samples / 16;
    return 1e-9 *
           (samples * costs->sample_ns * (stored.depth > 8 ? 1.3 : 1) + bits * costs->bit_ns);
}
