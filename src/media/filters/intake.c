#include "media/filters/intake.h"

#include <libavutil/imgutils.h>

#include "media/ffmpeg/picture.h"

enum {
    ROW_ALIGNMENT = 64,
    SPARE_ROWS = 32,     /* some filters read past the last */
    LONGEST_PAUSE_S = 10 /* in a transport stream; a longer one is a jump of its clock */
};

static AVRational rational_of(VmafxRatio ratio, AVRational otherwise)
{
    return ratio.numerator ? (AVRational){(int)ratio.numerator, (int)ratio.denominator} : otherwise;
}

Clock vx_intake_clock(const Media *source)
{
    const AVRational rate = rational_of(source->video.frame_rate, (AVRational){25, 1});
    return (Clock){rational_of(source->time_base, av_inv_q(rate)), rate};
}

static int64_t frame_duration(const Media *source)
{
    const Clock clock = vx_intake_clock(source);
    return VX_MAX(av_rescale_q(1, av_inv_q(clock.rate), clock.time_base), 1);
}

static void set_time(Intake *intake, const Frame *frame, AVFrame *picture)
{
    const Media *source = intake->source;
    const int64_t duration = frame_duration(source);
    const bool stamped =
        source->time_base.numerator && frame->time_stamp != INT64_MIN && intake->stamp != INT64_MIN;
    const int64_t step = stamped ? av_sat_sub64(frame->time_stamp, intake->stamp) : duration;
    const bool jumps =
        step < 0 || (!strcmp(source->container, "mpegts") &&
                     (double)step * vx_ratio_value(source->time_base) > LONGEST_PAUSE_S);
    if (intake->begun)
        intake->time = av_sat_add64(intake->time, jumps ? duration : step);
    intake->begun = true;
    intake->stamp = frame->time_stamp;
    picture->pts = intake->time;
#if LIBAVUTIL_VERSION_MAJOR >= 58
    picture->duration = duration;
#else
    picture->pkt_duration = duration;
#endif
}

int64_t vx_intake_end_time(const Intake *intake)
{
    return av_sat_add64(intake->time, frame_duration(intake->source));
}

static void set_tags(AVFrame *picture, const Media *source)
{
    const VmafxVideo *video = &source->video;
    const bool top_first = video->interlaced && source->field_order != FIELDS_BOTTOM_FIRST;
#ifdef AV_FRAME_FLAG_INTERLACED
    picture->flags |= AV_FRAME_FLAG_KEY | (video->interlaced ? AV_FRAME_FLAG_INTERLACED : 0) |
                      (top_first ? AV_FRAME_FLAG_TOP_FIELD_FIRST : 0);
#else
    picture->key_frame = 1;
    picture->interlaced_frame = video->interlaced;
    picture->top_field_first = top_first;
#endif
    picture->pict_type = AV_PICTURE_TYPE_I;
    picture->chroma_location = video->siting;
    if (video->range == VMAFX_RANGE_FULL)
        picture->color_range = AVCOL_RANGE_JPEG;
    picture->colorspace = video->matrix ? video->matrix : AVCOL_SPC_UNSPECIFIED;
    picture->color_trc = video->transfer ? video->transfer : AVCOL_TRC_UNSPECIFIED;
    picture->color_primaries = video->primaries ? video->primaries : AVCOL_PRI_UNSPECIFIED;
}

static VmafxStatus allocate(Intake *intake, AVFrame *picture, VmafxError *error)
{
    const VmafxVideo *video = &intake->source->video;
    const VmafxFormat *format = &video->format;
    picture->width = (int)format->width;
    picture->height = (int)format->height;
    picture->format = format->chroma == VMAFX_CHROMA_411
                          ? AV_PIX_FMT_YUV411P
                          : vx_planar_format(format->chroma, (int)format->depth, video->rgb);
    if (picture->format == AV_PIX_FMT_NONE)
        return vx_fail(error, VMAFX_ERROR_INPUT,
                       "\"%s\" has %u bits, and FFmpeg's filters take only 8, 9, 10, 12, 14 or 16",
                       intake->source->name, format->depth);
    const int rows = picture->height + SPARE_ROWS;
    const int bytes =
        av_image_get_buffer_size(picture->format, picture->width, rows, ROW_ALIGNMENT);
    if (!intake->pool && bytes > 0)
        intake->pool = av_buffer_pool_init((size_t)bytes, av_buffer_allocz);
    if (!intake->pool || !(picture->buf[0] = av_buffer_pool_get(intake->pool)))
        return vx_out_of_memory(error);
    av_image_fill_arrays(picture->data, picture->linesize, picture->buf[0]->data, picture->format,
                         picture->width, rows, ROW_ALIGNMENT);
    return VMAFX_OK;
}

/* Some files round the size of their chroma down. Its last samples then repeat. */
static void complete_chroma(AVFrame *picture, const VmafxVideo *video)
{
    const Format stored = vx_stored_format(video);
    const Format whole = vx_stored_format(&(VmafxVideo){.format = video->format});
    const size_t bytes = vx_row_bytes(&stored, 1);
    const size_t missing = vx_row_bytes(&whole, 1) - bytes;
    for (int plane = 1; plane < 3; plane++) {
        const ptrdiff_t stride = picture->linesize[plane];
        uint8_t *row = picture->data[plane];
        for (int y = 0; y < whole.height[plane]; y++, row += stride) {
            if (y >= stored.height[plane])
                memcpy(row, row - stride, bytes);
            memcpy(row + bytes, row + bytes - missing, missing);
        }
    }
}

static VmafxStatus copy_planes(Intake *intake, const Frame *frame, AVFrame *picture,
                               VmafxError *error)
{
    const VmafxVideo *video = &intake->source->video;
    const VmafxFrame *surface = &frame->surface;
    const Format stored = vx_stored_format(video);
    VX_TRY(allocate(intake, picture, error));
    void *data[3];
    ptrdiff_t stride[3];
    for (int i = 0; i < 3; i++) {
        data[i] = picture->data[i];
        stride[i] = picture->linesize[i];
        if (data[i] && !surface->read)
            av_image_copy_plane(data[i], picture->linesize[i], surface->data[i],
                                (int)surface->stride[i], (int)vx_row_bytes(&stored, i),
                                stored.height[i]);
    }
    if (surface->read)
        VX_TRY(surface->read(surface->user, data, stride, error));
    if (video->chroma_width || video->chroma_height)
        complete_chroma(picture, video);
    set_tags(picture, intake->source);
    return VMAFX_OK;
}

VmafxStatus vx_intake_take(Intake *intake, const Frame *frame, AVFrame **picture, VmafxError *error)
{
    frame = frame->inner ? frame->inner : frame;
    *picture = frame->as_decoded ? av_frame_clone(frame->owner) : av_frame_alloc();
    if (!*picture)
        return vx_out_of_memory(error);
    if (!frame->as_decoded)
        VX_TRY(copy_planes(intake, frame, *picture, error));
    (*picture)->sample_aspect_ratio =
        rational_of(intake->source->video.sample_aspect, (AVRational){0, 1});
    set_time(intake, frame, *picture);
    return VMAFX_OK;
}

void vx_intake_free(Intake *intake)
{
    av_buffer_pool_uninit(&intake->pool);
}
