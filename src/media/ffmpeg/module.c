/* The kind of media that FFmpeg reads, for its versions 5 to 8. */
#include "base/memory.h"
#include "media/ffmpeg/costs.h"
#include "media/ffmpeg/decoder.h"
#include "media/ffmpeg/describe.h"
#include "media/ffmpeg/fetcher.h"
#include "media/ffmpeg/heif.h"
#include "media/ffmpeg/index.h"
#include "media/ffmpeg/overhear.h"
#include "media/ffmpeg/tiles.h"
#include "media/ffmpeg/times.h"
#include "media/ffmpeg/variants.h"

/* Its decoder comes with its first frame, so that one which is never used takes no memory. */
typedef struct Cursor {
    Coded *coded;
    ReaderSetup setup;
    Decoder *decoder;
} Cursor;

static uint64_t entry_until(Media *media, uint64_t frame)
{
    return vx_index_until(((Coded *)media->state)->index, frame, NULL);
}

static uint64_t entry_from(Media *media, uint64_t frame)
{
    return vx_index_from(((Coded *)media->state)->index, frame);
}

static void totals(Media *media, uint64_t *frames, double *bit_rate)
{
    const Coded *coded = media->state;
    *frames = coded->total_frames;
    *bit_rate = coded->total_bit_rate;
}

static const char *hardware_fault(Media *media)
{
    return vx_trial_fault(((Coded *)media->state)->trial);
}

static VmafxStatus read_times(Media *media, int64_t until, Times *times, VmafxError *error)
{
    return vx_read_times(media->state, until, times, error);
}

static void close_media(Media *media)
{
    Coded *coded = media->state;
    vx_decoder_destroy(coded->spare);
    vx_trial_destroy(coded->trial);
    vx_index_destroy(coded->index);
    avcodec_parameters_free(&coded->parameters);
    av_frame_free(&coded->assembled);
    vx_free(coded);
}

static size_t cursor_bytes(const Media *media, const ReaderSetup *setup)
{
    return vx_decoder_bytes(media->state, setup);
}

static VmafxStatus open_cursor(void **state, Media *media, const ReaderSetup *setup,
                               VmafxError *error)
{
    Cursor *cursor = *state = vx_alloc(sizeof *cursor);
    if (!cursor)
        return vx_out_of_memory(error);
    *cursor = (Cursor){.coded = media->state, .setup = *setup};
    return VMAFX_OK;
}

static VmafxStatus fetch(void *state, Frame *frame, bool sought, bool *ended, VmafxError *error)
{
    Cursor *cursor = state;
    if (!cursor->decoder) {
        Decoder *spare = atomic_exchange(&cursor->coded->spare, NULL);
        cursor->decoder = spare ? spare : vx_decoder_create(cursor->coded);
        if (!cursor->decoder)
            return vx_out_of_memory(error);
        vx_decoder_set_up(cursor->decoder, &cursor->setup);
    }
    return vx_decoder_fetch(cursor->decoder, frame, sought, ended, error);
}

static void drop(void *state, Frame *frame)
{
    (void)state;
    AVFrame *picture = frame->owner;
    av_frame_free(&picture);
}

static void close_cursor(void *state)
{
    vx_decoder_destroy(((Cursor *)state)->decoder);
    vx_free(state);
}

static VmafxStatus refuse_heif(const Media *media, const char *what, VmafxError *error)
{
    return vx_fail(error, VMAFX_ERROR_INPUT,
                   "\"%s\" is %s, which needs FFmpeg 7.1 or later, but this machine has %s: build "
                   "vmafx with a newer one, or convert the image to PNG",
                   media->name, what, av_version_info());
}

static VmafxStatus probe(Coded *coded, Feed *feed, Heif *heif, VmafxError *error)
{
    const Media *media = coded->media;
    const VmafxStatus status = vx_demuxer_probe(&feed->demuxer, coded, error);
    if (status == VMAFX_ERROR_CANCELLED || status == VMAFX_ERROR_MEMORY)
        return status;
    if (status != VMAFX_OK && status != VMAFX_ERROR_USAGE)
        VX_TRY(coded->calls->refuse_if_cut(media->stream, UINT64_MAX, 0, error));
    if (coded->format)
        VX_TRY(vx_heif_read(coded, heif, error));
    if (!VX_ASSEMBLES_TILES && heif->tiled)
        return refuse_heif(media, "a tiled AVIF or HEIC image", error);
    if (!VX_ASSEMBLES_TILES && heif->still && status != VMAFX_OK && status != VMAFX_ERROR_USAGE)
        return refuse_heif(media, "a HEIC or AVIF image", error);
    VX_TRY(status);
    coded->still = heif->still;
    const AVCodecParameters *parameters = coded->parameters;
    VX_TRY(vx_check_video_size(media->name, VX_MAX(parameters->width, 1),
                               VX_MAX(parameters->height, 1), error));
    if (!avcodec_find_decoder(parameters->codec_id))
        return vx_fail(error, VMAFX_ERROR_INPUT,
                       "\"%s\" is coded as %s, which this machine's FFmpeg cannot decode: convert "
                       "it to Y4M with the codec's own tools",
                       media->name, avcodec_get_name(parameters->codec_id));
    return VMAFX_OK;
}

static VmafxStatus describe_tiles(Coded *coded, Feed *feed, const Heif *heif, VmafxError *error)
{
    const int code = vx_assemble_tiles(&feed->demuxer, &coded->assembled);
    if (code)
        return vx_demuxer_refuse(&feed->demuxer, code, 0, error);
    coded->unshown_fields = -1;
    coded->total_frames = 1;
    coded->media->stream_count = 1;
    const Witness witness = {feed, coded->assembled, .matrix = heif->matrix};
    return vx_describe_media(coded, &witness, error);
}

/* The frame that described a predicted video would be decoded again, by other threads. */
static VmafxStatus describe_frames(Coded *coded, Decoder *decoder, const Heif *heif,
                                   VmafxError *error)
{
    Codec codec = {0};
    AVFrame *sketch = vx_decoder_sketch_first(decoder, &codec);
    VmafxStatus status = sketch ? VMAFX_OK : vx_decoder_decode_first(decoder, error);
    const Witness witness = {&decoder->pump.feed, sketch ? sketch : decoder->first.frame,
                             sketch ? codec.context : decoder->pump.codec.context,
                             heif->still && !coded->media->setup.stream ? heif->matrix : NULL};
    if (status == VMAFX_OK)
        status = vx_describe_media(coded, &witness, error);
    av_frame_free(&sketch);
    vx_codec_close(&codec);
    return status;
}

static VmafxStatus open_media(Media *media, const StreamCalls *calls, VmafxError *error)
{
    static const MediaKind kind = {
        .entry_until = entry_until,
        .entry_from = entry_from,
        .totals = totals,
        .hardware_fault = hardware_fault,
        .read_times = read_times,
        .close = close_media,
        .cursor_bytes = cursor_bytes,
        .open_cursor = open_cursor,
        .fetch = fetch,
        .drop = drop,
        .close_cursor = close_cursor,
    };
    Coded *coded = vx_alloc(sizeof *coded);
    if (!coded)
        return vx_out_of_memory(error);
    *coded = (Coded){.media = media, .calls = calls};
    media->state = coded;
    media->kind = &kind;
    coded->trial = vx_trial_create(coded);
    coded->index = vx_index_create(coded);
    Decoder *decoder = coded->trial && coded->index ? vx_decoder_create(coded) : NULL;
    if (!decoder)
        return vx_out_of_memory(error);
    coded->spare = decoder;
    Heif heif = {0};
    VX_TRY(probe(coded, &decoder->pump.feed, &heif, error));
    if (heif.tiled && !media->setup.stream)
        return describe_tiles(coded, &decoder->pump.feed, &heif, error);
    return describe_frames(coded, decoder, &heif, error);
}

/* A name's ending alone would score so much. FFmpeg is less sure of an image that it sees in part.
 */
static bool recognises(const uint8_t *data, size_t size)
{
    const AVProbeData start = {.filename = "", .buf = (uint8_t *)data, .buf_size = (int)size};
    int score;
    const AVInputFormat *format = av_probe_input_format3(&start, 1, &score);
    return format && score >= AVPROBE_SCORE_EXTENSION / (strstr(format->name, "_pipe") ? 4 : 1);
}

/* FFmpeg has one log level for the process. A host that has chosen one keeps it. */
__attribute__((constructor)) static void silence(void)
{
    if (av_log_get_level() == AV_LOG_INFO)
        av_log_set_level(AV_LOG_QUIET);
}

VMAFX_API const Ffmpeg vx_module_ffmpeg = {
    .version = VX_VERSION,
    .open = open_media,
    .fetch_url = vx_fetch_url,
    .list_variants = vx_list_variants,
    .open_variant = vx_open_variant,
    .complaints = vx_complaints,
    .recognises = recognises,
};
