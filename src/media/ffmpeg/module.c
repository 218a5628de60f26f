/* The kind of media that FFmpeg reads, for its versions 5 to 8. */
#include "base/memory.h"
#include "media/ffmpeg/costs.h"
#include "media/ffmpeg/describe.h"
#include "media/ffmpeg/fetcher.h"
#include "media/ffmpeg/index.h"
#include "media/ffmpeg/overhear.h"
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

static VmafxStatus probe(Coded *coded, Feed *feed, VmafxError *error)
{
    const Media *media = coded->media;
    const VmafxStatus status = vx_demuxer_probe(&feed->demuxer, coded, error);
    if (status != VMAFX_OK && status != VMAFX_ERROR_CANCELLED && status != VMAFX_ERROR_MEMORY)
        VX_TRY(coded->calls->refuse_if_cut(media->stream, 0, error));
    VX_TRY(status);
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
    VX_TRY(probe(coded, &decoder->pump.feed, error));
    VX_TRY(vx_decoder_decode_first(decoder, error));
    return vx_describe_media(coded, decoder, error);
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
};
