#include "media/ffmpeg/nvdec.h"

#include <libavutil/hwcontext.h>
#include <libavutil/pixdesc.h>

#ifdef VX_NVDEC
#include <ffnvcodec/dynlink_cuda.h> /* in place of cuda.h, for the next one */

#include <libavutil/hwcontext_cuda.h>

AVBufferRef *vx_nvdec_device(const ReaderSetup *setup)
{
    AVBufferRef *device = av_hwdevice_ctx_alloc(AV_HWDEVICE_TYPE_CUDA);
    if (!device)
        return NULL;
    AVCUDADeviceContext *cuda = ((AVHWDeviceContext *)device->data)->hwctx;
    cuda->cuda_ctx = setup->cuda_context;
    cuda->stream = setup->cuda_stream;
    if (av_hwdevice_ctx_init(device) < 0)
        av_buffer_unref(&device);
    return device;
}

static void *stream_of(const AVHWFramesContext *frames)
{
    return ((const AVCUDADeviceContext *)frames->device_ctx->hwctx)->stream;
}

static const char *const not_built = NULL;
#else
AVBufferRef *vx_nvdec_device(const ReaderSetup *setup)
{
    (void)setup;
    return NULL;
}

static void *stream_of(const AVHWFramesContext *frames)
{
    (void)frames;
    return NULL;
}

static const char *const not_built = "vmafx was built without nv-codec-headers";
#endif

/* FFmpeg's own decoders bear their codecs' names. Those named *_cuvid bypass its parsing, and for
 * AV1 it would prefer dav1d. */
const AVCodec *vx_nvdec_decoder(enum AVCodecID id)
{
    const AVCodec *decoder = avcodec_find_decoder_by_name(avcodec_get_name(id));
    const AVCodecHWConfig *config;
    for (int i = 0; decoder && (config = avcodec_get_hw_config(decoder, i)); i++) {
        if (config->device_type == AV_HWDEVICE_TYPE_CUDA &&
            config->methods & AV_CODEC_HW_CONFIG_METHOD_HW_DEVICE_CTX)
            return decoder;
    }
    return NULL;
}

const char *vx_nvdec_obstacle_in_headers(const Syntax *syntax)
{
    if (syntax->film_grain)
        return "it has film grain, which the card may not apply as software does";
    if (syntax->may_have_fields)
        return "it is interlaced H.264";
    return syntax->may_be_lossless ? "it is lossless H.264" : NULL;
}

/* H.264 and HEVC escape runs of zeros, but for padding before a start code or at the end. */
bool vx_nvdec_has_hole(enum AVCodecID id, const AVPacket *packet)
{
    static const uint8_t zeros[16];
    const uint8_t *end = packet->data + packet->size;
    for (const uint8_t *at = packet->data; at + sizeof zeros < end; at += sizeof zeros) {
        if (memcmp(at, zeros, sizeof zeros) != 0)
            continue;
        while (at < end && !*at)
            at++;
        if (at < end && *at != 1)
            return id == AV_CODEC_ID_H264 || id == AV_CODEC_ID_HEVC;
    }
    return false;
}

static bool has_usual_format(const Coded *coded)
{
    const enum AVCodecID id = coded->parameters->codec_id;
    const Media *media = coded->media;
    const VmafxFormat *format = &media->video.format;
    const bool chroma = format->chroma == VMAFX_CHROMA_420 ||
                        (format->chroma == VMAFX_CHROMA_444 && id == AV_CODEC_ID_HEVC);
    const bool depth = format->depth == 8 || format->depth == 10 || format->depth == 12;
    return chroma && depth && !*media->decoded_as;
}

const char *vx_nvdec_obstacle(const Coded *coded, const Syntax *syntax)
{
    const enum AVCodecID id = coded->parameters->codec_id;
    if (id != AV_CODEC_ID_H264 && id != AV_CODEC_ID_HEVC && id != AV_CODEC_ID_VP9 &&
        id != AV_CODEC_ID_AV1)
        return "only H.264, HEVC, VP9 and AV1 are decoded alike by every decoder";
    if (not_built)
        return not_built;
    if (!vx_nvdec_decoder(id))
        return "this machine's FFmpeg was built without NVDEC for its codec";
    if (!has_usual_format(coded))
        return "NVDEC does not take its pixel format";
    return vx_nvdec_obstacle_in_headers(syntax);
}

/* FFmpeg would go on in software by itself, with a decoder that is not set up for that. */
static enum AVPixelFormat choose_device(AVCodecContext *context, const enum AVPixelFormat *offered)
{
    (void)context;
    while (*offered != AV_PIX_FMT_NONE && *offered != AV_PIX_FMT_CUDA)
        offered++;
    return *offered;
}

int vx_nvdec_attach(AVCodecContext *context, AVBufferRef *device, unsigned held)
{
    enum { MOST_EXTRA_SURFACES = 12 }; /* of a decoder's 32 */
    context->get_format = choose_device;
    /* FFmpeg 5 lends the decoder's own surfaces. Later ones lend copies. */
    if (LIBAVCODEC_VERSION_MAJOR < 60)
        context->extra_hw_frames = (int)VX_MIN(held, MOST_EXTRA_SURFACES);
    context->hw_device_ctx = av_buffer_ref(device);
    return context->hw_device_ctx ? 0 : AVERROR(ENOMEM);
}

/* A crop on the left or at the top is not applied on the device, so such a frame is too large. */
bool vx_nvdec_fits(const Coded *coded, const AVCodecContext *context, const AVFrame *frame)
{
    const FirstFrame *shape = &coded->shape;
    return frame->format == AV_PIX_FMT_CUDA && frame->hw_frames_ctx &&
           frame->width == shape->width && frame->height == shape->height && !frame->crop_left &&
           !frame->crop_top && context->sw_pix_fmt == shape->decoded;
}

void vx_nvdec_describe(const Coded *coded, const AVFrame *frame, VmafxFrame *surface)
{
    const AVHWFramesContext *frames = (const AVHWFramesContext *)frame->hw_frames_ctx->data;
    surface->on_device = true;
    surface->stream = stream_of(frames);
    surface->semiplanar = av_pix_fmt_count_planes(frames->sw_format) == 2;
    surface->high_bits = !surface->semiplanar && coded->media->video.format.depth > 8;
}
