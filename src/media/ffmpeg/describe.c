#include "media/ffmpeg/describe.h"

#include <libavutil/intreadwrite.h>
#include <libavutil/pixdesc.h>

#include "base/text.h"
#include "media/ffmpeg/costs.h"
#include "media/ffmpeg/nvdec.h"
#include "media/ffmpeg/picture.h"
#include "media/ffmpeg/tags.h"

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

/* As the ffmpeg program crops: to whole samples of chroma. */
static VmafxArea stated_crop(const AVStream *stream, const AVFrame *first)
{
#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(61, 10, 100)
    const AVCodecParameters *parameters = stream->codecpar;
    const AVPacketSideData *side = av_packet_side_data_get(
        parameters->coded_side_data, parameters->nb_coded_side_data, AV_PKT_DATA_FRAME_CROPPING);
    if (!side || side->size < 4 * sizeof(uint32_t))
        return (VmafxArea){0};
    const int64_t top = AV_RL32(side->data);
    const int64_t left = AV_RL32(side->data + 8);
    const int64_t height = first->height - top - AV_RL32(side->data + 4);
    const int64_t width = first->width - left - AV_RL32(side->data + 12);
    const AVPixFmtDescriptor *pixels = av_pix_fmt_desc_get(first->format);
    const unsigned across = ~0U << pixels->log2_chroma_w;
    const unsigned down = ~0U << pixels->log2_chroma_h;
    if (width >= 4 && height >= 4 && (width < first->width || height < first->height))
        return (VmafxArea){.left = (unsigned)left & across,
                           .top = (unsigned)top & down,
                           .width = (unsigned)width & across,
                           .height = (unsigned)height & down};
#else
    (void)stream, (void)first;
#endif
    return (VmafxArea){0};
}

static VmafxRatio frame_rate_of(const Witness *witness, AVStream *stream)
{
    AVFormatContext *container = witness->feed->demuxer.container;
    /* A bare stream has no times, and FFmpeg makes a rate up for it. */
    if (vx_is_bare(witness->feed->coded))
        return vx_ratio_of(witness->context->framerate);
    const AVRational guess = av_guess_frame_rate(container, stream, witness->first);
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

VmafxStatus vx_describe_media(Coded *coded, const Witness *witness, VmafxError *error)
{
    Media *media = coded->media;
    const Feed *feed = witness->feed;
    AVFormatContext *container = feed->demuxer.container;
    AVStream *stream = container->streams[coded->stream_index];
    AVFrame *first = witness->first;
    VX_TRY(vx_check_video_size(media->name, first->width, first->height, error));
    vx_complete_tags(coded, first);
    const VmafxStatus status = vx_describe_picture(
        coded, first, witness->matrix ? witness->matrix : display_matrix(stream, first), error);
    if (status != VMAFX_OK) {
        vx_prefix_error(error, "\"%s\"", media->name);
        return status;
    }
    coded->tags = (Tags){first->color_range, first->colorspace, first->color_trc};
    if (!coded->assembled)
        media->video.crop = stated_crop(stream, first);
    const enum AVCodecID id = coded->parameters->codec_id;
    const AVCodecDescriptor *codec = avcodec_descriptor_get(id);
    const char *name = coded->format->name;
    vx_format(media->container, sizeof media->container, "%.*s", (int)strcspn(name, ",_"), name);
    vx_format(media->codec, sizeof media->codec, "%s", avcodec_get_name(id));
    vx_format(media->library, sizeof media->library, "%s", av_version_info());
    media->predicted = !coded->image && !coded->still && codec &&
                       codec->props & AV_CODEC_PROP_LOSSY &&
                       !(codec->props & AV_CODEC_PROP_INTRA_ONLY);
    /* An interlaced PNG only stores its pixels in another order. */
    const bool has_no_fields = id == AV_CODEC_ID_PNG || id == AV_CODEC_ID_APNG;
    media->field_order = has_no_fields ? FIELDS_UNSTATED : vx_field_order_of(first);
    media->time_base = vx_has_own_times(coded) ? vx_ratio_of(coded->time_base) : (VmafxRatio){0};
    media->video.interlaced =
        media->field_order ||
        (!has_no_fields && coded->parameters->field_order > AV_FIELD_PROGRESSIVE);
    media->video.sample_aspect =
        vx_ratio_of(av_guess_sample_aspect_ratio(container, stream, first));
    media->image = coded->image || coded->still;
    media->frame_count = coded->still;
    if (!coded->image && !coded->still) {
        media->video.frame_rate = frame_rate_of(witness, stream);
        describe_length(media, container, stream);
    }
    media->hardware_obstacle =
        coded->assembled ? "it is stored in tiles" : vx_nvdec_obstacle(coded, &feed->syntax);
    coded->pictures_kept = witness->context ? vx_pictures_kept(&feed->syntax, witness->context) : 0;
    media->frame_seconds = vx_frame_seconds(coded);
    return VMAFX_OK;
}
