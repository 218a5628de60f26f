#include "media/ffmpeg/describe.h"

#include "base/text.h"
#include "media/ffmpeg/costs.h"
#include "media/ffmpeg/nvdec.h"
#include "media/ffmpeg/picture.h"

static const int32_t *display_matrix(const AVStream *stream, const AVFrame *first)
{
    enum { BYTES = 9 * sizeof(int32_t) };
    const AVFrameSideData *own = av_frame_get_side_data(first, AV_FRAME_DATA_DISPLAYMATRIX);
    if (own && own->size >= BYTES)
        return (const int32_t *)own->data;
#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(60, 31, 100)
    const AVCodecParameters *parameters = stream->codecpar;
    const AVPacketSideData *side = av_packet_side_data_get(
        parameters->coded_side_data, parameters->nb_coded_side_data, AV_PKT_DATA_DISPLAYMATRIX);
    return side && side->size >= BYTES ? (const int32_t *)side->data : NULL;
#else
    size_t size = 0;
    const uint8_t *data = av_stream_get_side_data(stream, AV_PKT_DATA_DISPLAYMATRIX, &size);
    return size >= BYTES ? (const int32_t *)data : NULL;
#endif
}

static VmafxRatio frame_rate_of(const Decoder *decoder, AVStream *stream)
{
    AVFormatContext *container = decoder->pump.feed.demuxer.container;
    /* A bare stream has no times, and FFmpeg makes a rate up for it. */
    if (container->iformat->flags & AVFMT_NOTIMESTAMPS)
        return vx_ratio_of(decoder->pump.codec.context->framerate);
    const AVRational guess = av_guess_frame_rate(container, stream, decoder->first.frame);
    /* Where no usual rate fits the time stamps, the guess is their resolution. */
    const bool gave_up = av_cmp_q(guess, av_inv_q(stream->time_base)) == 0;
    const VmafxRatio average = vx_ratio_of(stream->avg_frame_rate);
    return gave_up && average.numerator ? average : vx_ratio_of(guess);
}

static void describe_length(Media *media, const AVFormatContext *container, const AVStream *stream)
{
    const double seconds = (double)VX_MAX(container->duration, 0) / AV_TIME_BASE;
    const int64_t stated = stream->codecpar->bit_rate;
    media->bit_rate = (double)(stated ? stated : container->bit_rate);
    if (!media->bit_rate && seconds)
        media->bit_rate = floor(8 * (double)media->stream->size / seconds);
    const double timed = seconds * vx_ratio_value(media->video.frame_rate);
    media->frame_count = stream->nb_frames > 0 ? (uint64_t)stream->nb_frames
                                               : (uint64_t)fmin(timed + 0.5, UINT32_MAX);
}

VmafxStatus vx_describe_media(Coded *coded, const Decoder *decoder, VmafxError *error)
{
    Media *media = coded->media;
    const Feed *feed = &decoder->pump.feed;
    AVFormatContext *container = feed->demuxer.container;
    AVStream *stream = container->streams[coded->stream_index];
    AVFrame *first = decoder->first.frame;
    VX_TRY(vx_check_video_size(media->name, first->width, first->height, error));
    const VmafxStatus status =
        vx_describe_picture(coded, first, display_matrix(stream, first), error);
    if (status != VMAFX_OK) {
        vx_prefix_error(error, "\"%s\"", media->name);
        return status;
    }
    const enum AVCodecID id = coded->parameters->codec_id;
    const AVCodecDescriptor *codec = avcodec_descriptor_get(id);
    const char *name = coded->format->name;
    vx_format(media->container, sizeof media->container, "%.*s", (int)strcspn(name, ",_"), name);
    vx_format(media->codec, sizeof media->codec, "%s", avcodec_get_name(id));
    vx_format(media->library, sizeof media->library, "%s", av_version_info());
    media->predicted = !coded->image && codec && codec->props & AV_CODEC_PROP_LOSSY &&
                       !(codec->props & AV_CODEC_PROP_INTRA_ONLY);
    media->field_order = vx_field_order_of(first);
    media->time_base = vx_has_own_times(coded) ? vx_ratio_of(coded->time_base) : (VmafxRatio){0};
    media->video.interlaced =
        media->field_order || coded->parameters->field_order > AV_FIELD_PROGRESSIVE;
    media->video.sample_aspect =
        vx_ratio_of(av_guess_sample_aspect_ratio(container, stream, first));
    if (!coded->image) {
        media->video.frame_rate = frame_rate_of(decoder, stream);
        describe_length(media, container, stream);
    }
    media->hardware_obstacle = vx_nvdec_obstacle(coded, &feed->syntax);
    coded->pictures_kept = vx_pictures_kept(&feed->syntax, decoder->pump.codec.context);
    media->frame_seconds = vx_frame_seconds(coded);
    return VMAFX_OK;
}
