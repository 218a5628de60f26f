#include "media/ffmpeg/picture.h"

#include <libavutil/pixdesc.h>

#include "base/text.h"
#include "media/ffmpeg/rgb.h"
#include "picture/description.h"

/* Without these, the result depends on the processor. */
#define EXACT (SWS_BITEXACT | SWS_ACCURATE_RND)

enum AVPixelFormat vx_planar_format(VmafxChroma chroma, int depth, bool rgb)
{
    static const char *const stems[] = {"yuv420p", "yuv422p", "yuv444p", "gray"};
    char name[32];
    vx_format(name, sizeof name, depth > 8 ? "%s%dle" : "%s", rgb ? "gbrp" : stems[chroma], depth);
    return av_get_pix_fmt(name);
}

static bool is_rgb(const AVPixFmtDescriptor *pixels)
{
    return pixels->flags & (AV_PIX_FMT_FLAG_RGB | AV_PIX_FMT_FLAG_PAL | AV_PIX_FMT_FLAG_BAYER);
}

/* Whether the planes can be scored as they are. */
static bool is_planar(const AVPixFmtDescriptor *pixels)
{
    const int depth = pixels->comp[0].depth;
    const int across = pixels->log2_chroma_w;
    const int down = pixels->log2_chroma_h;
    if (is_rgb(pixels))
        return pixels->flags & AV_PIX_FMT_FLAG_PLANAR &&
               !(pixels->flags & (AV_PIX_FMT_FLAG_BE | AV_PIX_FMT_FLAG_FLOAT)) && depth % 2 == 0 &&
               depth <= 16 && !pixels->comp[0].shift;
    if (pixels->flags & (AV_PIX_FMT_FLAG_BE | AV_PIX_FMT_FLAG_FLOAT) || depth < 8 || depth > 16 ||
        down > across || across + down > 2)
        return false;
    for (int i = 0; i < VX_MIN(pixels->nb_components, 3); i++) {
        const AVComponentDescriptor *component = &pixels->comp[i];
        if (component->plane != i || component->shift || component->step != 1 + (depth > 8))
            return false;
    }
    return true;
}

static VmafxChroma chroma_of(const AVPixFmtDescriptor *pixels)
{
    if (pixels->nb_components < 3 && !is_rgb(pixels))
        return VMAFX_CHROMA_400;
    if (!pixels->log2_chroma_w)
        return VMAFX_CHROMA_444;
    return pixels->log2_chroma_h ? VMAFX_CHROMA_420 : VMAFX_CHROMA_422;
}

static bool has_full_range(const AVFrame *frame)
{
    return frame->color_range == AVCOL_RANGE_JPEG || frame->format == AV_PIX_FMT_MONOBLACK ||
           frame->format == AV_PIX_FMT_MONOWHITE ||
           (frame->color_range != AVCOL_RANGE_MPEG &&
            !strncmp(av_get_pix_fmt_name(frame->format), "yuvj", 4));
}

/* FFmpeg's numbers are H.273's, where 2 is unspecified. */
static unsigned code_point(unsigned number)
{
    enum { UNSPECIFIED = 2, RESERVED = 3 };
    return number == UNSPECIFIED || number == RESERVED || number > UINT8_MAX ? 0 : number;
}

static void describe_colours(const AVFrame *frame, VmafxVideo *video)
{
    video->range = video->rgb || has_full_range(frame) ? VMAFX_RANGE_FULL : VMAFX_RANGE_LIMITED;
    video->matrix = code_point(frame->colorspace);
    video->transfer = code_point(frame->color_trc);
    if (!video->transfer && av_pix_fmt_desc_get(frame->format)->flags & AV_PIX_FMT_FLAG_FLOAT)
        video->transfer = TRANSFER_LINEAR;
    video->primaries = code_point(frame->color_primaries);
    video->siting = video->format.chroma == VMAFX_CHROMA_420 ? frame->chroma_location : 0;
}

bool vx_is_retagged(const VmafxVideo *video, const AVFrame *frame)
{
    VmafxVideo own = *video;
    describe_colours(frame, &own);
    return own.range != (video->range ? video->range : VMAFX_RANGE_LIMITED) ||
           vx_is_hdr(own.transfer) != vx_is_hdr(video->transfer) ||
           vx_colours_differ(PROPERTY_MATRIX, own.matrix, video->matrix) ||
           vx_colours_differ(PROPERTY_TRANSFER, own.transfer, video->transfer);
}

/* A display matrix takes (x, y) to (m[0] x + m[3] y, m[1] x + m[4] y). */
static VmafxStatus orient(const int32_t *m, VmafxVideo *video, VmafxError *error)
{
    const int64_t straight = llabs(m[0]) + llabs(m[4]);
    const int64_t crossed = llabs(m[1]) + llabs(m[3]);
    if (VX_MIN(straight, crossed) * 100 > VX_MAX(straight, crossed))
        return vx_fail(error, VMAFX_ERROR_INPUT,
                       "its rotation is no multiple of 90 degrees: convert it to Y4M first");
    const bool transpose = crossed > straight;
    video->orientation = (transpose ? VMAFX_TRANSPOSE : 0) |
                         (m[transpose ? 3 : 0] < 0 ? VMAFX_FLIP_X : 0) |
                         (m[transpose ? 1 : 4] < 0 ? VMAFX_FLIP_Y : 0);
    return VMAFX_OK;
}

VmafxStatus vx_describe_picture(Coded *coded, const AVFrame *first, const int32_t *matrix,
                                VmafxError *error)
{
    const AVPixFmtDescriptor *pixels = av_pix_fmt_desc_get(first->format);
    Media *media = coded->media;
    VmafxVideo *video = &media->video;
    coded->shape = (FirstFrame){first->width, first->height, first->format, first->format};
    if (matrix)
        VX_TRY(orient(matrix, video, error));
    video->rgb = is_rgb(pixels);
    VmafxChroma chroma = chroma_of(pixels);
    int depth = pixels->comp[0].depth;
    const bool lopsided = video->orientation & VMAFX_TRANSPOSE && chroma == VMAFX_CHROMA_422;
    const bool rearranged = lopsided || !is_planar(pixels);
    if (rearranged) {
        chroma = lopsided ? VMAFX_CHROMA_444 : chroma;
        depth = VX_CLAMP(VX_ROUND_UP(depth, 2), 8, 16);
        coded->shape.given = vx_planar_format(chroma, depth, video->rgb);
        if (!vx_rgb_unpacks(pixels) && !sws_isSupportedInput(first->format))
            return vx_fail(error, VMAFX_ERROR_INPUT,
                           "its pixel format %s cannot be converted: turn it into Y4M first",
                           pixels->name);
    } else if (pixels->log2_chroma_w == 2) {
        chroma = VMAFX_CHROMA_411;
    }
    if (rearranged || video->rgb)
        vx_format(media->decoded_as, sizeof media->decoded_as, "%s", pixels->name);
    video->format = (VmafxFormat){first->width, first->height, depth, chroma};
    describe_colours(first, video);
    media->range_assumed = !first->color_range && video->range == VMAFX_RANGE_LIMITED;
    media->floating = video->rgb && pixels->flags & AV_PIX_FMT_FLAG_FLOAT;
    return VMAFX_OK;
}

static AVFrame *new_frame(enum AVPixelFormat format, int width, int height)
{
    AVFrame *frame = av_frame_alloc();
    if (!frame)
        return NULL;
    frame->format = format;
    frame->width = width;
    frame->height = height;
    if (av_frame_get_buffer(frame, 0) < 0)
        av_frame_free(&frame);
    return frame;
}

static int convert(const VmafxVideo *video, struct SwsContext **converter, const AVFrame *from,
                   AVFrame *to)
{
    *converter =
        sws_getCachedContext(*converter, from->width, from->height, from->format, to->width,
                             to->height, to->format, SWS_BICUBIC | EXACT, NULL, NULL, NULL);
    if (!*converter)
        return sws_isSupportedInput(from->format) ? AVERROR(ENOMEM) : AVERROR(ENOSYS);
    const int *matrix = sws_getCoefficients(video->matrix == MATRIX_BT709    ? SWS_CS_ITU709
                                            : video->matrix == MATRIX_BT2020 ? SWS_CS_BT2020
                                                                             : SWS_CS_ITU601);
    sws_setColorspaceDetails(*converter, matrix, has_full_range(from), matrix,
                             video->range == VMAFX_RANGE_FULL, 0, 1 << 16, 1 << 16);
    const int rows = sws_scale(*converter, (const uint8_t *const *)from->data, from->linesize, 0,
                               from->height, to->data, to->linesize);
    return VX_MIN(rows, 0);
}

int vx_give_first_format(const Coded *coded, bool packs_floats, struct SwsContext **converter,
                         AVFrame **frame, bool *reshaped)
{
    const FirstFrame *shape = &coded->shape;
    const VmafxVideo *video = &coded->media->video;
    const AVFrame *from = *frame;
    const bool resized = from->width != shape->width || from->height != shape->height;
    *reshaped = resized || from->format != shape->decoded;
    if (!resized && from->format == shape->given)
        return 0;
    if (packs_floats &&
        (resized || !(av_pix_fmt_desc_get(from->format)->flags & AV_PIX_FMT_FLAG_FLOAT)))
        return AVERROR_INPUT_CHANGED;
    AVFrame *to = new_frame(shape->given, shape->width, shape->height);
    if (!to)
        return AVERROR(ENOMEM);
    int code = 0;
    const AVPixFmtDescriptor *pixels = av_pix_fmt_desc_get(from->format);
    const bool as_deep =
        !*reshaped || packs_floats || pixels->comp[0].depth == (int)video->format.depth;
    if (video->rgb && !resized && as_deep && vx_rgb_unpacks(pixels))
        vx_rgb_unpack(from, to, (int)video->format.depth, packs_floats);
    else
        code = convert(video, converter, from, to);
    av_frame_free(frame);
    *frame = to;
    return code;
}
