#include "media/ffmpeg/picture.h"

#include <libavutil/pixdesc.h>

#include "base/text.h"

/* Without these, the result depends on the processor. */
#define EXACT (SWS_BITEXACT | SWS_ACCURATE_RND)

static enum AVPixelFormat planar_format(VmafxChroma chroma, int depth)
{
    static const char *const stems[] = {"yuv420p", "yuv422p", "yuv444p", "gray"};
    char name[32];
    vx_format(name, sizeof name, depth > 8 ? "%s%dle" : "%s", stems[chroma], depth);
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
    if (is_rgb(pixels) || pixels->flags & (AV_PIX_FMT_FLAG_BE | AV_PIX_FMT_FLAG_FLOAT) ||
        depth < 8 || depth > 16 || down > across || across + down > 2)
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
    return frame->color_range == AVCOL_RANGE_JPEG ||
           !strncmp(av_get_pix_fmt_name(frame->format), "yuvj", 4);
}

static void describe_colours(const AVFrame *frame, Video *video)
{
    video->range = !video->rgb && has_full_range(frame) ? RANGE_FULL : RANGE_LIMITED;
    if (frame->color_trc == AVCOL_TRC_SMPTE2084)
        video->transfer = TRANSFER_PQ;
    else if (frame->color_trc == AVCOL_TRC_ARIB_STD_B67)
        video->transfer = TRANSFER_HLG;
    else if (frame->color_trc == AVCOL_TRC_BT709 || frame->color_trc > AVCOL_TRC_RESERVED)
        video->transfer = TRANSFER_SDR;
    if (frame->colorspace == AVCOL_SPC_BT709)
        video->matrix = MATRIX_BT709;
    else if (frame->colorspace == AVCOL_SPC_BT2020_NCL)
        video->matrix = MATRIX_BT2020;
    else if (frame->colorspace == AVCOL_SPC_BT470BG || frame->colorspace == AVCOL_SPC_SMPTE170M)
        video->matrix = MATRIX_BT601;
}

/* A display matrix takes (x, y) to (m[0] x + m[3] y, m[1] x + m[4] y). */
static VmafxStatus orient(Shaper *shaper, const int32_t *m, Video *video, VmafxError *error)
{
    static const char *const names[] = {"",
                                        "flipped horizontally",
                                        "flipped vertically",
                                        "rotated 180",
                                        "transposed",
                                        "rotated 90 clockwise",
                                        "rotated 90 anticlockwise",
                                        "transposed, rotated 180"};
    const int64_t straight = llabs(m[0]) + llabs(m[4]);
    const int64_t crossed = llabs(m[1]) + llabs(m[3]);
    if (VX_MIN(straight, crossed) * 100 > VX_MAX(straight, crossed))
        return vx_fail(error, VMAFX_ERROR_INPUT,
                       "its rotation is no multiple of 90 degrees: convert it to Y4M first");
    shaper->transpose = crossed > straight;
    shaper->flip_x = m[shaper->transpose ? 3 : 0] < 0;
    shaper->flip_y = m[shaper->transpose ? 1 : 4] < 0;
    vx_format(video->orientation, sizeof video->orientation, "%s",
              names[4 * shaper->transpose + 2 * shaper->flip_y + shaper->flip_x]);
    return VMAFX_OK;
}

VmafxStatus vx_shaper_init(Shaper *shaper, const AVFrame *first, const int32_t *matrix,
                           Video *video, VmafxError *error)
{
    const AVPixFmtDescriptor *pixels = av_pix_fmt_desc_get(first->format);
    *shaper = (Shaper){video, first->width, first->height, first->format, .format = first->format};
    if (matrix)
        VX_TRY(orient(shaper, matrix, video, error));
    VmafxChroma chroma = chroma_of(pixels);
    int depth = pixels->comp[0].depth;
    const bool lopsided = shaper->transpose && chroma == VMAFX_CHROMA_422;
    if (lopsided || !is_planar(pixels)) {
        chroma = lopsided ? VMAFX_CHROMA_444 : chroma;
        depth = VX_CLAMP(VX_ROUND_UP(depth, 2), 8, 16);
        shaper->format = planar_format(chroma, depth);
        vx_format(video->decoded_as, sizeof video->decoded_as, "%s", pixels->name);
        if (!sws_isSupportedInput(first->format))
            return vx_fail(error, VMAFX_ERROR_INPUT,
                           "its pixel format %s cannot be converted: turn it into Y4M first",
                           pixels->name);
    }
    video->quarter_chroma = av_pix_fmt_desc_get(shaper->format)->log2_chroma_w == 2;
    video->rgb = is_rgb(pixels);
    video->format = (VmafxFormat){shaper->transpose ? first->height : first->width,
                                  shaper->transpose ? first->width : first->height, depth, chroma};
    describe_colours(first, video);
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

static int convert(Shaper *shaper, AVFrame **frame)
{
    static const int matrices[] = {SWS_CS_ITU601, SWS_CS_ITU601, SWS_CS_ITU709, SWS_CS_BT2020};
    const AVFrame *from = *frame;
    shaper->converter = sws_getCachedContext(shaper->converter, from->width, from->height,
                                             from->format, shaper->width, shaper->height,
                                             shaper->format, SWS_BICUBIC | EXACT, NULL, NULL, NULL);
    if (!shaper->converter)
        return AVERROR(ENOSYS);
    const int *matrix = sws_getCoefficients(matrices[shaper->video->matrix]);
    sws_setColorspaceDetails(shaper->converter, matrix, has_full_range(from), matrix,
                             shaper->video->range == RANGE_FULL, 0, 1 << 16, 1 << 16);
    AVFrame *to = new_frame(shaper->format, shaper->width, shaper->height);
    if (!to)
        return AVERROR(ENOMEM);
    const int rows = sws_scale(shaper->converter, (const uint8_t *const *)from->data,
                               from->linesize, 0, from->height, to->data, to->linesize);
    av_frame_free(frame);
    *frame = to;
    return VX_MIN(rows, 0);
}

/* In narrow columns, so that the rows that a transposition reads stay in the cache. */
VX_INLINE void gather(const uint8_t *origin, ptrdiff_t step_x, ptrdiff_t step_y, uint8_t *to,
                      ptrdiff_t stride, int width, int height, size_t bytes)
{
    enum { COLUMN = 64 };
    for (int left = 0; left < width; left += COLUMN) {
        for (int y = 0; y < height; y++) {
            for (int x = left; x < VX_MIN(left + COLUMN, width); x++)
                memcpy(to + y * stride + x * bytes, origin + y * step_y + x * step_x, bytes);
        }
    }
}

static void turn_plane(const Shaper *shaper, const AVFrame *from, AVFrame *to, int plane)
{
    const int width = vx_stored_width(shaper->video, plane);
    const int height = vx_stored_height(shaper->video, plane);
    const ptrdiff_t bytes = 1 + (shaper->video->format.depth > 8);
    ptrdiff_t step_x = shaper->transpose ? from->linesize[plane] : bytes;
    ptrdiff_t step_y = shaper->transpose ? bytes : from->linesize[plane];
    const uint8_t *origin = from->data[plane] + shaper->flip_x * (width - 1) * step_x +
                            shaper->flip_y * (height - 1) * step_y;
    step_x = shaper->flip_x ? -step_x : step_x;
    step_y = shaper->flip_y ? -step_y : step_y;
    if (bytes == 1)
        gather(origin, step_x, step_y, to->data[plane], to->linesize[plane], width, height, 1);
    else
        gather(origin, step_x, step_y, to->data[plane], to->linesize[plane], width, height, 2);
}

int vx_shape(Shaper *shaper, AVFrame **frame, bool *reshaped)
{
    *reshaped = (*frame)->width != shaper->width || (*frame)->height != shaper->height ||
                (*frame)->format != shaper->first_format;
    const int result = *reshaped || (*frame)->format != shaper->format ? convert(shaper, frame) : 0;
    if (result < 0 || !*shaper->video->orientation)
        return result;
    const VmafxFormat *format = &shaper->video->format;
    AVFrame *turned = new_frame(shaper->format, (int)format->width, (int)format->height);
    if (!turned)
        return AVERROR(ENOMEM);
    for (int plane = 0; plane < (format->chroma == VMAFX_CHROMA_400 ? 1 : 3); plane++)
        turn_plane(shaper, *frame, turned, plane);
    av_frame_free(frame);
    *frame = turned;
    return 0;
}

Scaler *vx_scaler_open(const Scaling *scaling)
{
    static const int methods[] = {SWS_BICUBIC, SWS_BILINEAR, SWS_LANCZOS, SWS_BICUBIC};
    const enum AVPixelFormat format = planar_format(VMAFX_CHROMA_400, scaling->depth);
    if (format == AV_PIX_FMT_NONE)
        return NULL;
    return (Scaler *)sws_getContext(scaling->from_width, scaling->from_height, format,
                                    scaling->to_width, scaling->to_height, format,
                                    methods[scaling->method] | EXACT, NULL, NULL, NULL);
}

bool vx_scale(Scaler *scaler, Plane from, int rows, uint8_t *to, ptrdiff_t stride)
{
    return sws_scale((struct SwsContext *)scaler, (const uint8_t *const[4]){from.data},
                     (int[4]){(int)from.stride}, 0, rows, (uint8_t *const[4]){to},
                     (int[4]){(int)stride}) > 0;
}

void vx_scaler_close(Scaler *scaler)
{
    sws_freeContext((struct SwsContext *)scaler);
}
