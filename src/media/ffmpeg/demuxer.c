#include "media/ffmpeg/demuxer.h"

#include <inttypes.h>
#include <libavcodec/avcodec.h>

#include "base/memory.h"
#include "media/ffmpeg/own_io.h"
#include "media/ffmpeg/shortage.h"
#include "media/ffmpeg/tracks.h"

enum { BUFFER_BYTES = 1 << 16 };

static int read_bytes(void *user, uint8_t *buffer, int bytes)
{
    Demuxer *demuxer = user;
    const Coded *coded = demuxer->coded;
    size_t got;
    const int cause = errno;
    const VmafxStatus status = coded->calls->read(coded->media->stream, &demuxer->position, buffer,
                                                  (size_t)bytes, &got, &demuxer->read_error);
    errno = cause; /* see shortage.h */
    if (status != VMAFX_OK)
        return AVERROR_EXIT;
    if (!vx_joints_follow(&demuxer->joints, demuxer->position - got, (Bytes){buffer, got})) {
        (void)vx_out_of_memory(&demuxer->read_error);
        return AVERROR_EXIT;
    }
    demuxer->met_end = got < (size_t)bytes;
    return got ? (int)got : AVERROR_EOF;
}

static int64_t seek_bytes(void *user, int64_t offset, int whence)
{
    Demuxer *demuxer = user;
    if (whence & AVSEEK_SIZE)
        return (int64_t)demuxer->coded->media->stream->size;
    if ((whence & ~AVSEEK_FORCE) != SEEK_SET || offset < 0)
        return AVERROR(EINVAL);
    demuxer->position = (uint64_t)offset;
    demuxer->met_end = false;
    return offset;
}

/* Only the input itself is read: a playlist may not pull in other files, nor the network. */
static int open_nothing(AVFormatContext *container, AVIOContext **io, const char *url, int flags,
                        AVDictionary **options)
{
    (void)container, (void)io, (void)url, (void)flags, (void)options;
    return AVERROR(EPERM);
}

VmafxStatus vx_demuxer_refuse(const Demuxer *demuxer, int code, uint64_t frames, VmafxError *error)
{
    const VmafxError *cause = &demuxer->read_error;
    const char *name = demuxer->coded->media->name;
    if (cause->status != VMAFX_OK)
        return vx_fail(error, cause->status, "%s", cause->message);
    if (code == AVERROR(ENOMEM))
        return vx_fail(error, VMAFX_ERROR_MEMORY, "out of memory while decoding \"%s\"", name);
    if (code == AVERROR(EAGAIN))
        return vx_fail(error, VMAFX_ERROR_MEMORY,
                       "cannot start a thread to decode \"%s\": use fewer threads", name);
    return vx_fail(error, frames ? VMAFX_ERROR_FRAME : VMAFX_ERROR_INPUT,
                   "\"%s\" is damaged or cut at frame %" PRIu64 " (%s): write or copy it again",
                   name, frames, av_err2str(code));
}

static int open_io(Demuxer *demuxer, const Coded *coded)
{
    *demuxer = (Demuxer){.coded = coded};
    demuxer->io = vx_io_create(BUFFER_BYTES, demuxer, read_bytes,
                               coded->media->stream->seekable ? seek_bytes : NULL);
    return demuxer->io ? 0 : AVERROR(ENOMEM);
}

static int read_header(Demuxer *demuxer)
{
    demuxer->found = av_packet_alloc();
    AVFormatContext *container = demuxer->container = avformat_alloc_context();
    if (!demuxer->found || !container || !(container->protocol_whitelist = av_strdup("none")))
        return AVERROR(ENOMEM);
    container->pb = demuxer->io;
    container->io_open = open_nothing;
    errno = 0;
    const int code = avformat_open_input(&demuxer->container, "", demuxer->coded->format, NULL);
    return vx_ran_out_of_memory() ? AVERROR(ENOMEM) : VX_MIN(code, 0);
}

static void discard_others(const Demuxer *demuxer)
{
    for (unsigned i = 0; i < demuxer->container->nb_streams; i++) {
        if ((int)i != demuxer->coded->stream_index)
            demuxer->container->streams[i]->discard = AVDISCARD_ALL;
    }
}

static void forget_surveyed(Demuxer *demuxer)
{
    while (demuxer->surveyed_taken < demuxer->surveyed_count)
        av_packet_free(&demuxer->surveyed[demuxer->surveyed_taken++]);
}

void vx_demuxer_close(Demuxer *demuxer)
{
    forget_surveyed(demuxer);
    vx_free(demuxer->surveyed);
    demuxer->surveyed = NULL;
    av_packet_free(&demuxer->found);
    av_buffer_unref(&demuxer->extradata);
    vx_joints_free(&demuxer->joints);
    avformat_close_input(&demuxer->container);
    vx_io_free(&demuxer->io);
}

static VmafxStatus recognise(Demuxer *demuxer, Coded *coded, VmafxError *error)
{
    const char *name = coded->media->name;
    int score = open_io(demuxer, coded);
    if (!score)
        score = av_probe_input_buffer2(demuxer->io, &coded->format, "", NULL, 0, 0);
    if (demuxer->read_error.status != VMAFX_OK || score == AVERROR(ENOMEM))
        return vx_demuxer_refuse(demuxer, score, 0, error);
    if (score < AVPROBE_SCORE_RETRY / 2)
        return vx_fail(
            error, VMAFX_ERROR_INPUT,
            "\"%s\" is neither Y4M nor a container or image that FFmpeg knows. " RAW_HINT, name);
    if (vx_is_format(coded, "hls,dash,concat,imf,sdp,avisynth"))
        return vx_fail(error, VMAFX_ERROR_INPUT,
                       "\"%s\" is a playlist (%s), and only the named file is read: pipe the "
                       "video in from ffmpeg",
                       name, coded->format->name);
    coded->image = strstr(coded->format->name, "_pipe");
    return VMAFX_OK;
}

static bool header_says_enough(const Demuxer *demuxer, const AVStream *stream)
{
    const Coded *coded = demuxer->coded;
    if (stream->codecpar->codec_id == AV_CODEC_ID_NONE)
        return false;
    const bool steady =
        stream->r_frame_rate.num > 0 && stream->avg_frame_rate.num > 0 &&
        fabs(av_q2d(av_div_q(stream->r_frame_rate, stream->avg_frame_rate)) - 1) < 0.05;
    return (steady && vx_is_format(coded, "mov") && stream->nb_frames > 0) ||
           (steady && vx_is_format(coded, "matroska") && demuxer->container->duration > 0);
}

/* FFmpeg decodes frames to learn the size and pixel format, which we learn from our own first
 * frame. It also learns their order, which it needs to find the rate of H.264 and HEVC in Matroska.
 */
static bool needs_no_decoding(const Coded *coded, const AVStream *stream)
{
    const enum AVCodecID id = stream->codecpar->codec_id;
    if (id == AV_CODEC_ID_H264 || id == AV_CODEC_ID_HEVC)
        return !vx_is_format(coded, "matroska");
    return coded->image || id == AV_CODEC_ID_VP8 || id == AV_CODEC_ID_VP9 ||
           id == AV_CODEC_ID_AV1 || id == AV_CODEC_ID_PRORES || id == AV_CODEC_ID_FFV1;
}

static int find_times_without_decoding(AVFormatContext *container, const AVStream *stream)
{
    AVDictionary **options = av_calloc(container->nb_streams, sizeof *options);
    const unsigned count = container->nb_streams;
    if (!options)
        return AVERROR(ENOMEM);
    AVCodecParameters *parameters = stream->codecpar;
    const int width = parameters->width;
    const int height = parameters->height;
    const int format = parameters->format;
    if (!width)
        parameters->width = parameters->height = 16;
    parameters->format = AV_PIX_FMT_YUV420P;
    int code = av_dict_set(&options[stream->index], "skip_frame", "all", 0);
    if (code >= 0)
        code = avformat_find_stream_info(container, options);
    parameters->width = width;
    parameters->height = height;
    parameters->format = format;
    for (unsigned i = 0; i < count; i++)
        av_dict_free(&options[i]);
    av_free(options);
    return code;
}

static int find_times(Demuxer *demuxer)
{
    const Coded *coded = demuxer->coded;
    const AVStream *stream = vx_needs_survey(demuxer->container, coded, &(Survey){0})
                                 ? NULL
                                 : vx_choose_track(demuxer->container, coded, NULL);
    if (stream && header_says_enough(demuxer, stream))
        return 0;
    errno = 0;
    const int code = stream && needs_no_decoding(demuxer->coded, stream)
                         ? find_times_without_decoding(demuxer->container, stream)
                         : avformat_find_stream_info(demuxer->container, NULL);
    return vx_ran_out_of_memory() ? AVERROR(ENOMEM) : VX_MIN(code, 0);
}

int vx_demuxer_open(Demuxer *demuxer, const Coded *coded)
{
    int code = open_io(demuxer, coded);
    if (!code)
        code = read_header(demuxer);
    /* Otherwise FFmpeg takes a whole file of images for one packet. */
    if (!code && coded->image)
        code = find_times(demuxer);
    if (!code)
        discard_others(demuxer);
    return code;
}

/* A stream that has no second packet by then is taken for a still. The end of the file, and any
 * failure to read it, is met again later. */
static int survey_tracks(Demuxer *demuxer, Survey *survey)
{
    enum { MOST_PACKETS = 4096, MOST_BYTES = 64 << 20 };
    for (int64_t bytes = 0; bytes < MOST_BYTES && demuxer->surveyed_count < MOST_PACKETS &&
                            vx_needs_survey(demuxer->container, demuxer->coded, survey);) {
        AVPacket *packet = av_packet_alloc();
        if (!packet || !vx_reserve(&demuxer->surveyed, &demuxer->surveyed_capacity,
                                   demuxer->surveyed_count, sizeof(AVPacket *))) {
            av_packet_free(&packet);
            return AVERROR(ENOMEM);
        }
        demuxer->surveyed[demuxer->surveyed_count++] = packet;
        errno = 0;
        const int code = av_read_frame(demuxer->container, packet);
        if (code == AVERROR(ENOMEM) || vx_ran_out_of_memory())
            return AVERROR(ENOMEM);
        if (code < 0)
            return 0;
        bytes += packet->size;
        if (packet->stream_index < MOST_SURVEYED)
            survey->packets[packet->stream_index] += survey->packets[packet->stream_index] < 2;
    }
    return 0;
}

VmafxStatus vx_demuxer_probe(Demuxer *demuxer, Coded *coded, VmafxError *error)
{
    VX_TRY(recognise(demuxer, coded, error));
    int code = read_header(demuxer);
    HeaderTags tags[MOST_SURVEYED] = {0}; /* looking at frames overwrites them */
    for (unsigned i = 0; !code && i < VX_MIN(demuxer->container->nb_streams, MOST_SURVEYED); i++) {
        const AVCodecParameters *own = demuxer->container->streams[i]->codecpar;
        tags[i] = (HeaderTags){own->color_space, own->color_trc, own->color_primaries};
    }
    if (!code)
        code = find_times(demuxer);
    Survey survey = {0};
    if (!code)
        code = survey_tracks(demuxer, &survey);
    if (code)
        return vx_demuxer_refuse(demuxer, code, 0, error);
    const AVStream *stream = vx_choose_track(demuxer->container, coded, &survey);
    vx_list_tracks(demuxer->container, stream, coded->media);
    if (coded->media->stream_count)
        VX_TRY(vx_check_stream_number(coded->media, error));
    if (!stream)
        return vx_fail(error, VMAFX_ERROR_INPUT,
                       "\"%s\" holds no video (it reads as %s). " RAW_HINT, coded->media->name,
                       coded->format->name);
    coded->stream_index = stream->index;
    coded->time_base = stream->time_base;
    if (stream->index < MOST_SURVEYED)
        coded->header_tags = tags[stream->index];
    discard_others(demuxer);
    coded->parameters = avcodec_parameters_alloc();
    if (!coded->parameters || avcodec_parameters_copy(coded->parameters, stream->codecpar) < 0)
        return vx_out_of_memory(error);
    return VMAFX_OK;
}

static int attach_extradata(AVPacket *packet, Bytes extradata)
{
    uint8_t *copy = av_packet_new_side_data(packet, AV_PKT_DATA_NEW_EXTRADATA, extradata.size);
    if (!copy)
        return AVERROR(ENOMEM);
    memcpy(copy, extradata.data, extradata.size);
    return 0;
}

/* Where a joined file passes from one part to another, in either direction. */
static int announce_parameter_sets(const Demuxer *demuxer, AVPacket *packet)
{
    const AVCodecParameters *first = demuxer->coded->parameters;
    if (!demuxer->joints.count ||
        (first->codec_id != AV_CODEC_ID_H264 && first->codec_id != AV_CODEC_ID_HEVC))
        return 0;
    const Bytes initial = {first->extradata, (size_t)first->extradata_size};
    const AVBufferRef *latest = demuxer->extradata;
    const Bytes known = latest ? (Bytes){latest->data, latest->size} : initial;
    Bytes due = vx_later_parameter_sets(&demuxer->joints, packet->pos, packet->stream_index);
    due = due.size ? due : initial;
    if (!due.size || (due.size == known.size && !memcmp(due.data, known.data, due.size)))
        return 0;
    return attach_extradata(packet, due);
}

/* FFmpeg announces new extradata once. A decoder may start at any key frame, so each repeats it. */
static int repeat_extradata(Demuxer *demuxer, AVPacket *packet)
{
    size_t size;
    const uint8_t *announced = av_packet_get_side_data(packet, AV_PKT_DATA_NEW_EXTRADATA, &size);
    if (announced && size) {
        if (av_buffer_realloc(&demuxer->extradata, size) < 0)
            return AVERROR(ENOMEM);
        memcpy(demuxer->extradata->data, announced, size);
    } else if (demuxer->extradata && packet->flags & AV_PKT_FLAG_KEY) {
        const AVBufferRef *latest = demuxer->extradata;
        return attach_extradata(packet, (Bytes){latest->data, latest->size});
    }
    return 0;
}

static int read_any(Demuxer *demuxer, AVPacket *packet)
{
    av_packet_unref(packet);
    if (demuxer->surveyed_taken < demuxer->surveyed_count) {
        av_packet_move_ref(packet, demuxer->surveyed[demuxer->surveyed_taken]);
        av_packet_free(&demuxer->surveyed[demuxer->surveyed_taken++]);
        return 0;
    }
    const int code = av_read_frame(demuxer->container, packet);
    if (code >= 0 || code == AVERROR_EOF || code == AVERROR(EAGAIN) || code == AVERROR(ENOMEM) ||
        !vx_states_no_length(demuxer->coded) || !demuxer->met_end)
        return code;
    /* It may still hold a whole packet. */
    const bool again = !demuxer->broke_off;
    demuxer->broke_off = true;
    return again ? AVERROR(EAGAIN) : AVERROR_EOF;
}

static bool is_wanted(Demuxer *demuxer, const AVPacket *packet)
{
    if (packet->stream_index != demuxer->coded->stream_index || !packet->size)
        return false;
    if (packet->pos >= 0)
        demuxer->last_position = packet->pos;
    return !vx_is_format(demuxer->coded, "jpeg_pipe,mjpeg") ||
           vx_jpeg_is_frame(&demuxer->sieve, packet->data, (size_t)packet->size);
}

/* FFmpeg also hides a fragment whose times are not after those of the one before. */
static bool loses_frames_at_joint(const Demuxer *demuxer, const AVPacket *packet)
{
    const Joints *joints = &demuxer->joints;
    const bool has_parts =
        joints->fragmented && (joints->headers > 1 || demuxer->coded->media->segments);
    const bool hides_key = packet->flags & AV_PKT_FLAG_DISCARD && packet->flags & AV_PKT_FLAG_KEY;
    return vx_is_format(demuxer->coded, "mov") &&
           (joints->loses_frames || (has_parts && hides_key));
}

static int read_packet(Demuxer *demuxer, AVPacket *packet)
{
    int code;
    errno = 0;
    do
        code = read_any(demuxer, packet);
    while (code == AVERROR(EAGAIN) || (code >= 0 && !is_wanted(demuxer, packet)));
    if (demuxer->read_error.status != VMAFX_OK)
        return AVERROR_EXIT;
    if (vx_ran_out_of_memory())
        return AVERROR(ENOMEM);
    if (loses_frames_at_joint(demuxer, packet)) {
        vx_set_error(&demuxer->read_error, VMAFX_ERROR_INPUT,
                     "\"%s\" is joined from MP4 files in a way that makes FFmpeg lose frames, "
                     "as when their times start again: score each part on its own",
                     demuxer->coded->media->name);
        return AVERROR_EXIT;
    }
    if (code >= 0)
        code = announce_parameter_sets(demuxer, packet);
    demuxer->begun = true;
    return code < 0 ? code : repeat_extradata(demuxer, packet);
}

int vx_demuxer_read(Demuxer *demuxer, AVPacket *packet)
{
    if (!demuxer->found->size)
        return read_packet(demuxer, packet);
    av_packet_move_ref(packet, demuxer->found);
    return 0;
}

static bool seeks_by_bytes(const Coded *coded)
{
    return vx_is_format(coded, "mpegts,ivf,h264,hevc");
}

bool vx_demuxer_can_seek(const Coded *coded)
{
    return seeks_by_bytes(coded) || vx_is_format(coded, "mov,matroska,mxf,avi");
}

/* Reads on to the packet. An edit list may show one twice, so in MP4 its time tells too. */
static int arrive(Demuxer *demuxer, const Place *place)
{
    const bool by_time = vx_is_format(demuxer->coded, "mov");
    const AVPacket *packet = demuxer->found;
    for (;;) {
        const int code = read_packet(demuxer, demuxer->found);
        if (code)
            return code;
        if (packet->pos == place->position && packet->size == place->size &&
            (!by_time || packet->dts == place->dts))
            return 0;
        if (by_time ? packet->dts > place->dts : packet->pos > place->position)
            return AVERROR_EOF;
    }
}

static int jump(Demuxer *demuxer, int64_t target, int flags, const Place *place)
{
    forget_surveyed(demuxer);
    const int code = av_seek_frame(demuxer->container, demuxer->coded->stream_index, target, flags);
    return code < 0 ? code : arrive(demuxer, place);
}

int vx_demuxer_seek(Demuxer *demuxer, const Place *place)
{
    if (!vx_demuxer_can_seek(demuxer->coded) || place->position < 0)
        return AVERROR(ENOSYS);
    /* The first packet settles how FFmpeg numbers the streams and unwraps the clock. */
    int code = demuxer->begun ? 0 : read_packet(demuxer, demuxer->found);
    if (code)
        return code;
    if (seeks_by_bytes(demuxer->coded))
        return jump(demuxer, place->position, AVSEEK_FLAG_BYTE, place);
    /* Formats differ in which of the two times they seek by. */
    code = AVERROR(ENOSYS);
    if (place->pts != AV_NOPTS_VALUE)
        code = jump(demuxer, place->pts, AVSEEK_FLAG_BACKWARD, place);
    if (code && place->dts != AV_NOPTS_VALUE)
        code = jump(demuxer, place->dts, AVSEEK_FLAG_BACKWARD, place);
    return code;
}
