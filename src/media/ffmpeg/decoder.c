/* Demuxing and decoding, for FFmpeg 5 to 8. */
#include <inttypes.h>
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>

#include "base/text.h"
#include "media/ffmpeg/picture.h"

enum { BUFFER_BYTES = 1 << 16, MOST_THREADS = 16 };

struct Decoder {
    DecoderInput input;
    VmafxError read_error;
    AVIOContext *io;
    AVFormatContext *container;
    AVStream *stream;
    AVCodecContext *codec;
    AVPacket *packet;
    AVFrame *first; /* decoded to describe the video, and not yet handed out */
    Shaper shaper;
    uint64_t frames;
    bool damaged;
    bool cut; /* the latest packet was short, and at the end of the file */
    uint64_t packet_bytes;
    double start_time;
    double end_time;
};

static int read_bytes(void *user, uint8_t *buffer, int bytes)
{
    Decoder *decoder = user;
    size_t got;
    if (decoder->input.read(decoder->input.user, buffer, (size_t)bytes, &got,
                            &decoder->read_error) != VMAFX_OK)
        return AVERROR_EXIT;
    return got ? (int)got : AVERROR_EOF;
}

static int64_t seek_bytes(void *user, int64_t offset, int whence)
{
    const DecoderInput *input = &((Decoder *)user)->input;
    if (whence & AVSEEK_SIZE)
        return (int64_t)input->size;
    if ((whence & ~AVSEEK_FORCE) != SEEK_SET || offset < 0)
        return AVERROR(EINVAL);
    input->seek(input->user, (uint64_t)offset);
    return offset;
}

/* Only the input itself is read: a playlist may not pull in other files, nor the network. */
static int open_nothing(AVFormatContext *container, AVIOContext **io, const char *url, int flags,
                        AVDictionary **options)
{
    (void)container, (void)io, (void)url, (void)flags, (void)options;
    return AVERROR(EPERM);
}

static VmafxStatus pass_on_read_error(const Decoder *decoder, VmafxError *error)
{
    const VmafxError *cause = &decoder->read_error;
    return cause->status == VMAFX_OK ? VMAFX_OK
                                     : vx_fail(error, cause->status, "%s", cause->message);
}

static VmafxStatus refuse(const Decoder *decoder, int code, VmafxError *error)
{
    VX_TRY(pass_on_read_error(decoder, error));
    if (code == AVERROR(ENOMEM))
        return vx_out_of_memory(error);
    if (decoder->cut)
        return vx_fail(error, VMAFX_ERROR_FRAME,
                       "\"%s\" is cut inside frame %" PRId64 ": write or copy it again",
                       decoder->input.name, VX_MAX((int64_t)decoder->frames - 1, 0));
    return vx_fail(error, decoder->frames ? VMAFX_ERROR_FRAME : VMAFX_ERROR_INPUT,
                   "\"%s\" is damaged or cut at frame %" PRIu64 " (%s): write or copy it again",
                   decoder->input.name, decoder->frames, av_err2str(code));
}

static bool is_image(const AVFormatContext *container)
{
    return strstr(container->iformat->name, "_pipe");
}

static VmafxStatus recognise(Decoder *decoder, const AVInputFormat **format, VmafxError *error)
{
    const char *name = decoder->input.name;
    uint8_t *buffer = av_malloc(BUFFER_BYTES);
    if (buffer)
        decoder->io = avio_alloc_context(buffer, BUFFER_BYTES, 0, decoder, read_bytes, NULL,
                                         decoder->input.seek ? seek_bytes : NULL);
    if (!decoder->io) {
        av_free(buffer);
        return vx_out_of_memory(error);
    }
    const int score = av_probe_input_buffer2(decoder->io, format, "", NULL, 0, 0);
    VX_TRY(pass_on_read_error(decoder, error));
    if (score < AVPROBE_SCORE_RETRY / 2)
        return vx_fail(
            error, VMAFX_ERROR_INPUT,
            "\"%s\" is neither Y4M nor a container or image that FFmpeg knows. " RAW_HINT, name);
    static const char *const lists[] = {"hls", "dash", "concat", "imf", "sdp", "avisynth"};
    for (size_t i = 0; i < VX_COUNT(lists); i++) {
        if (!strcmp((*format)->name, lists[i]))
            return vx_fail(error, VMAFX_ERROR_INPUT,
                           "\"%s\" is a playlist (%s), and only the named file is read: pipe the "
                           "video in from ffmpeg",
                           name, lists[i]);
    }
    return VMAFX_OK;
}

static VmafxStatus open_container(Decoder *decoder, VmafxError *error)
{
    const AVInputFormat *format = NULL;
    VX_TRY(recognise(decoder, &format, error));
    AVFormatContext *container = decoder->container = avformat_alloc_context();
    if (!container || !(container->protocol_whitelist = av_strdup("none")))
        return vx_out_of_memory(error);
    container->pb = decoder->io;
    container->io_open = open_nothing;
    int code = avformat_open_input(&decoder->container, "", format, NULL);
    if (code >= 0)
        code = avformat_find_stream_info(container, NULL);
    if (code < 0)
        return refuse(decoder, code, error);
    for (unsigned i = 0; i < container->nb_streams; i++) {
        AVStream *stream = container->streams[i];
        if (!decoder->stream && stream->codecpar->codec_type == AVMEDIA_TYPE_VIDEO &&
            !(stream->disposition & AV_DISPOSITION_ATTACHED_PIC))
            decoder->stream = stream;
        else
            stream->discard = AVDISCARD_ALL;
    }
    if (!decoder->stream)
        return vx_fail(error, VMAFX_ERROR_INPUT,
                       "\"%s\" holds no video (it reads as %s). " RAW_HINT, decoder->input.name,
                       format->name);
    return VMAFX_OK;
}

static VmafxStatus open_codec(Decoder *decoder, VmafxError *error)
{
    const AVCodecParameters *parameters = decoder->stream->codecpar;
    VX_TRY(vx_check_video_size(decoder->input.name, VX_MAX(parameters->width, 1),
                               VX_MAX(parameters->height, 1), error));
    const AVCodec *codec = avcodec_find_decoder(parameters->codec_id);
    if (!codec)
        return vx_fail(error, VMAFX_ERROR_INPUT,
                       "\"%s\" is coded as %s, which this machine's FFmpeg cannot decode: convert "
                       "it to Y4M with the codec's own tools",
                       decoder->input.name, avcodec_get_name(parameters->codec_id));
    decoder->codec = avcodec_alloc_context3(codec);
    decoder->packet = av_packet_alloc();
    if (!decoder->codec || !decoder->packet ||
        avcodec_parameters_to_context(decoder->codec, parameters) < 0)
        return vx_out_of_memory(error);
    decoder->codec->pkt_timebase = decoder->stream->time_base;
    decoder->codec->flags |= AV_CODEC_FLAG_UNALIGNED; /* or a crop on the left is not applied */
    decoder->codec->thread_count = (int)VX_CLAMP(decoder->input.threads, 1, MOST_THREADS);
    /* This makes a cut image fail, but would also make TIFF fail on tags that FFmpeg skips. */
    if (is_image(decoder->container) && parameters->codec_id != AV_CODEC_ID_TIFF)
        decoder->codec->err_recognition |= AV_EF_EXPLODE;
    const int code = avcodec_open2(decoder->codec, codec, NULL);
    return code < 0 ? refuse(decoder, code, error) : VMAFX_OK;
}

static void count_packet(Decoder *decoder, const AVPacket *packet)
{
    const bool corrupt = packet->flags & AV_PKT_FLAG_CORRUPT;
    decoder->cut = corrupt && avio_feof(decoder->io);
    decoder->damaged |= corrupt;
    decoder->packet_bytes += (uint64_t)packet->size;
    if (packet->pts == AV_NOPTS_VALUE)
        return;
    const double unit = av_q2d(decoder->stream->time_base);
    const double time = (double)packet->pts * unit;
    decoder->start_time = fmin(decoder->start_time, time);
    decoder->end_time = fmax(decoder->end_time, time + (double)packet->duration * unit);
}

/* Gives the decoder the video's next packet, or tells it of the end. Sets `fatal` unless a
 * failure is only that packet's. */
static int send_packet(Decoder *decoder, bool *fatal)
{
    AVPacket *packet = decoder->packet;
    int code;
    do {
        av_packet_unref(packet);
        code = av_read_frame(decoder->container, packet);
    } while (code == AVERROR(EAGAIN) ||
             (code >= 0 && (packet->stream_index != decoder->stream->index || !packet->size)));
    *fatal = (code < 0 && code != AVERROR_EOF) || decoder->read_error.status != VMAFX_OK;
    if (*fatal)
        return VX_MIN(code, -1);
    if (code >= 0)
        count_packet(decoder, packet);
    return avcodec_send_packet(decoder->codec, code < 0 ? NULL : packet);
}

/* Like the ffmpeg program, it goes on after a packet that will not decode. NULL at the end. */
static VmafxStatus decode(Decoder *decoder, AVFrame **decoded, VmafxError *error)
{
    enum { MOST_FAILURES = 1000 };
    AVFrame *frame = av_frame_alloc();
    int code = frame ? AVERROR(EAGAIN) : AVERROR(ENOMEM);
    bool fatal = !frame;
    for (int failures = 0; !fatal && failures < MOST_FAILURES;) {
        code = avcodec_receive_frame(decoder->codec, frame);
        if (code >= 0) {
            decoder->damaged |= frame->decode_error_flags || frame->flags & AV_FRAME_FLAG_CORRUPT;
            *decoded = frame;
            return VMAFX_OK;
        }
        if (code == AVERROR(EAGAIN))
            code = send_packet(decoder, &fatal);
        fatal |= code == AVERROR_EOF || code == AVERROR(ENOMEM);
        failures += code < 0;
        decoder->damaged |= code < 0 && !fatal;
    }
    av_frame_free(&frame);
    *decoded = NULL;
    const bool clean = code == AVERROR_EOF && !decoder->cut;
    return clean ? VMAFX_OK : refuse(decoder, code, error);
}

static const int32_t *display_matrix(const Decoder *decoder)
{
    enum { BYTES = 9 * sizeof(int32_t) };
    const AVFrameSideData *own =
        av_frame_get_side_data(decoder->first, AV_FRAME_DATA_DISPLAYMATRIX);
    if (own && own->size >= BYTES)
        return (const int32_t *)own->data;
#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(60, 31, 100)
    const AVCodecParameters *parameters = decoder->stream->codecpar;
    const AVPacketSideData *side = av_packet_side_data_get(
        parameters->coded_side_data, parameters->nb_coded_side_data, AV_PKT_DATA_DISPLAYMATRIX);
    return side && side->size >= BYTES ? (const int32_t *)side->data : NULL;
#else
    size_t size = 0;
    const uint8_t *data =
        av_stream_get_side_data(decoder->stream, AV_PKT_DATA_DISPLAYMATRIX, &size);
    return size >= BYTES ? (const int32_t *)data : NULL;
#endif
}

static bool is_interlaced(const AVFrame *frame)
{
#ifdef AV_FRAME_FLAG_INTERLACED
    return frame->flags & AV_FRAME_FLAG_INTERLACED;
#else
    return frame->interlaced_frame;
#endif
}

static double positive(AVRational ratio)
{
    return ratio.num > 0 && ratio.den > 0 ? av_q2d(ratio) : 0;
}

static double frame_rate_of(const Decoder *decoder)
{
    /* A bare stream has no times, and FFmpeg makes a rate up for it. */
    if (decoder->container->iformat->flags & AVFMT_NOTIMESTAMPS)
        return positive(decoder->codec->framerate);
    AVStream *stream = decoder->stream;
    const AVRational guess = av_guess_frame_rate(decoder->container, stream, decoder->first);
    /* Where no usual rate fits the time stamps, the guess is their resolution. */
    const bool gave_up = av_cmp_q(guess, av_inv_q(stream->time_base)) == 0;
    const double average = positive(stream->avg_frame_rate);
    return gave_up && average ? average : positive(guess);
}

static void describe(Decoder *decoder, Video *video)
{
    AVFormatContext *container = decoder->container;
    AVStream *stream = decoder->stream;
    const AVCodecParameters *parameters = stream->codecpar;
    const AVCodecDescriptor *codec = avcodec_descriptor_get(parameters->codec_id);
    const char *name = container->iformat->name;
    const bool image = is_image(container);
    vx_format(video->container, sizeof video->container, "%.*s", (int)strcspn(name, ",_"), name);
    vx_format(video->codec, sizeof video->codec, "%s", avcodec_get_name(parameters->codec_id));
    video->predicted = !image && codec && codec->props & AV_CODEC_PROP_LOSSY &&
                       !(codec->props & AV_CODEC_PROP_INTRA_ONLY);
    video->interlaced =
        is_interlaced(decoder->first) || parameters->field_order > AV_FIELD_PROGRESSIVE;
    if (image)
        return;
    video->frame_rate = frame_rate_of(decoder);
    video->bit_rate = (double)(parameters->bit_rate ? parameters->bit_rate : container->bit_rate);
    const double seconds = (double)VX_MAX(container->duration, 0) / AV_TIME_BASE;
    video->frame_count = stream->nb_frames > 0
                             ? (uint64_t)stream->nb_frames
                             : (uint64_t)fmin(seconds * video->frame_rate + 0.5, UINT32_MAX);
}

static VmafxStatus open_decoder(Decoder **opened, const DecoderInput *input, Video *video,
                                VmafxError *error)
{
    Decoder *decoder = *opened = av_mallocz(sizeof *decoder);
    if (!decoder)
        return vx_out_of_memory(error);
    *decoder = (Decoder){.input = *input, .start_time = INFINITY, .end_time = -INFINITY};
    VX_TRY(open_container(decoder, error));
    VX_TRY(open_codec(decoder, error));
    VX_TRY(decode(decoder, &decoder->first, error));
    const AVFrame *first = decoder->first;
    if (!first)
        return refuse(decoder, AVERROR_EOF, error);
    VX_TRY(vx_check_video_size(input->name, first->width, first->height, error));
    const VmafxStatus status =
        vx_shaper_init(&decoder->shaper, first, display_matrix(decoder), video, error);
    if (status != VMAFX_OK)
        vx_prefix_error(error, "\"%s\"", input->name);
    describe(decoder, video);
    return status;
}

static double packet_bit_rate(const Decoder *decoder)
{
    const double frame_rate = decoder->shaper.video->frame_rate;
    if (!frame_rate)
        return 0;
    const double even = (double)decoder->frames / frame_rate;
    const double stamped = decoder->end_time - decoder->start_time;
    /* Time stamps are rounded, so they count only where the rate varies. */
    const bool varies = stamped > 0 && fabs(stamped - even) > 1.5 / frame_rate;
    return 8 * (double)decoder->packet_bytes / (varies ? stamped : even);
}

static VmafxStatus next_picture(Decoder *decoder, Decoded *decoded, VmafxError *error)
{
    AVFrame *frame = decoder->first;
    decoder->first = NULL;
    if (!frame)
        VX_TRY(decode(decoder, &frame, error));
    *decoded = (Decoded){.damaged = decoder->damaged};
    decoder->damaged = false;
    if (!frame) {
        decoded->bit_rate = packet_bit_rate(decoder);
        return VMAFX_OK;
    }
    const int code = vx_shape(&decoder->shaper, &frame, &decoded->reshaped);
    if (code < 0) {
        av_frame_free(&frame);
        return refuse(decoder, code, error);
    }
    decoder->frames++;
    decoded->picture = frame;
    for (int plane = 0; plane < 3; plane++)
        decoded->plane[plane] = (Plane){frame->data[plane], frame->linesize[plane]};
    return VMAFX_OK;
}

static void drop_picture(void *picture)
{
    AVFrame *frame = picture;
    av_frame_free(&frame);
}

static void close_decoder(Decoder *decoder)
{
    if (!decoder)
        return;
    sws_freeContext(decoder->shaper.converter);
    av_frame_free(&decoder->first);
    av_packet_free(&decoder->packet);
    avcodec_free_context(&decoder->codec);
    avformat_close_input(&decoder->container);
    if (decoder->io)
        av_freep(&decoder->io->buffer);
    avio_context_free(&decoder->io);
    av_free(decoder);
}

/* FFmpeg has one log level for the process. A host that has chosen one keeps it. */
__attribute__((constructor)) static void silence(void)
{
    if (av_log_get_level() == AV_LOG_INFO)
        av_log_set_level(AV_LOG_QUIET);
}

VMAFX_API const Ffmpeg vx_module_ffmpeg = {
    .version = VX_VERSION,
    .open = open_decoder,
    .next = next_picture,
    .drop = drop_picture,
    .close = close_decoder,
    .open_scaler = vx_scaler_open,
    .scale = vx_scale,
    .close_scaler = vx_scaler_close,
};
