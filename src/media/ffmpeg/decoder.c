/*
 * A stretch runs from one sound key to the next. It is first decoded in the reader's own mode, in
 * which damage raises an alarm before any frame that it could have touched comes out. Then a new
 * codec decodes the stretch again, on one thread, and conceals the damage. Every reader takes the
 * same steps from the same key, wherever it began, so all give the same frames.
 */
#include "media/ffmpeg/decoder.h"

#include <inttypes.h>

#include "base/memory.h"
#include "media/ffmpeg/ending.h"
#include "media/ffmpeg/index.h"
#include "media/ffmpeg/nvdec.h"
#include "media/ffmpeg/picture.h"
#include "media/ffmpeg/sketch.h"
#include "media/ffmpeg/tags.h"

/* More than a damaged frame can be held back. If so many are sound, the alarms were for nothing. */
enum { QUIET_FRAMES = 24 };

enum { MOST_FIRST_THREADS = 4 };

/* The frame was dropped, and will come again. */
#define AGAIN FFERRTAG('V', 'X', 'A', 'G')

Decoder *vx_decoder_create(Coded *coded)
{
    Decoder *decoder = vx_alloc(sizeof *decoder);
    if (!decoder)
        return NULL;
    decoder->coded = coded;
    decoder->preferred.threads = 1;
    decoder->reports_damage_at = VX_NO_ENTRY;
    vx_pump_init(&decoder->pump, coded);
    return decoder;
}

void vx_decoder_destroy(Decoder *decoder)
{
    if (!decoder)
        return;
    av_frame_free(&decoder->first.frame);
    sws_freeContext(decoder->converter);
    vx_pump_close(&decoder->pump);
    av_buffer_unref(&decoder->preferred.device);
    vx_free(decoder);
}

void vx_decoder_set_up(Decoder *decoder, const ReaderSetup *setup)
{
    Mode *mode = &decoder->preferred;
    mode->threads = vx_codec_threads(decoder->coded, setup->threads);
    mode->held = setup->held;
    decoder->packs_floats = setup->packs_floats;
    decoder->as_decoded = setup->as_decoded;
    if (!setup->cuda_context)
        return;
    decoder->fallback = decoder->coded->media->hardware_obstacle;
    if (!decoder->fallback && !(mode->device = vx_nvdec_device(setup)))
        decoder->fallback = "FFmpeg cannot use the card";
}

static void leave_device(Decoder *decoder, const char *why)
{
    decoder->fallback = why;
    av_buffer_unref(&decoder->preferred.device);
}

static const char *why_alarm(const Pump *pump)
{
    switch (pump->alarm) {
    case ALARM_DAMAGE:
        return "it is damaged";
    case ALARM_FORMAT:
        return "its frames on the card differ from the first in size or format";
    case ALARM_HEADERS:
        return vx_nvdec_obstacle_in_headers(&pump->feed.syntax);
    default:
        return "the card refuses it, or has too little memory";
    }
}

static Mode mode_from(const Decoder *decoder, bool careful)
{
    Mode mode = careful ? (Mode){.threads = 1, .careful = true} : decoder->preferred;
    if (mode.device)
        mode.threads = 1;
    return mode;
}

static bool runs_as_preferred(const Decoder *decoder)
{
    const Mode *mode = &decoder->pump.codec.mode;
    const Mode preferred = mode_from(decoder, false);
    return !mode->careful && mode->threads == preferred.threads && mode->device == preferred.device;
}

static int begin(Decoder *decoder, const Key *key, uint64_t number, bool careful)
{
    Pump *pump = &decoder->pump;
    Mode mode = mode_from(decoder, careful);
    int code = vx_pump_begin(pump, key, &mode);
    if (code == VX_ALARM) {
        leave_device(decoder, why_alarm(pump));
        mode = mode_from(decoder, careful);
        code = vx_pump_begin(pump, &pump->start, &mode);
    }
    decoder->number = decoder->start_number = number;
    decoder->awaits_key = pump->start.packets;
    decoder->reported = decoder->broke_off = false;
    return code;
}

static int begin_again(Decoder *decoder, bool careful)
{
    return begin(decoder, &decoder->pump.start, decoder->start_number, careful);
}

/* At the last entry up to that frame, if it is `least` or later. */
static int enter(Decoder *decoder, uint64_t frame, uint64_t least)
{
    Key key = {0};
    const uint64_t number = vx_index_until(decoder->coded->index, frame, &key);
    int code = 0;
    if (number >= least) {
        decoder->entered_at = key.before.packets;
        code = begin(decoder, &key, number, false);
    }
    vx_key_free(&key);
    return code;
}

static int answer_alarm(Decoder *decoder)
{
    const bool on_device = decoder->pump.codec.mode.device;
    if (on_device)
        leave_device(decoder, why_alarm(&decoder->pump));
    decoder->alarm_at = decoder->number;
    return begin_again(decoder, !on_device);
}

/* The key is damaged or false, so its stretch takes the frames before it. */
static int step_back(Decoder *decoder)
{
    const Key *key = &decoder->pump.start;
    const uint64_t serial = key->before.packets;
    vx_index_reject(decoder->coded->index, key);
    decoder->banned_end = serial < decoder->banned_from ? decoder->banned_end : serial + 1;
    decoder->banned_from = serial;
    return enter(decoder, decoder->start_number - (decoder->start_number > 0), 0);
}

/* After a seek to an open key, a sound stretch must lose no frame: it might not have, if decoding
 * had come from further back. `sent` is NULL at the end. */
static bool lost_by_seeking(const Decoder *decoder, const Sent *sent)
{
    const Pump *pump = &decoder->pump;
    return decoder->entered_at && decoder->entered_at == pump->start.before.packets &&
           pump->start.open && pump->first_fault == VX_NO_FAULT && vx_pump_has_skipped(pump, sent);
}

/* The key's frame must come first, and be sound. */
static bool entry_is_sound(const Decoder *decoder, const Sent *sent)
{
    if (decoder->awaits_key)
        return sent->key.before.packets == decoder->pump.start.before.packets && !sent->faulty;
    return !lost_by_seeking(decoder, sent);
}

static int settle_entry(Decoder *decoder, bool sound)
{
    const Pump *pump = &decoder->pump;
    decoder->awaits_key = false;
    if (sound)
        return 0;
    int code;
    if (pump->codec.mode.device) {
        code = answer_alarm(decoder);
    } else if (decoder->coded->media->stream->seekable && decoder->placed) {
        code = step_back(decoder);
    } else {
        decoder->reports_damage_at = decoder->number;
        return 0;
    }
    return code ? code : AGAIN;
}

static bool begins_stretch(const Decoder *decoder, const Sent *sent)
{
    const uint64_t serial = sent->key.before.packets;
    return sent->is_key && !sent->faulty && serial > decoder->pump.start.before.packets &&
           (serial < decoder->banned_from || serial >= decoder->banned_end);
}

static int pass_key(Decoder *decoder, const Key *key)
{
    const Coded *coded = decoder->coded;
    Pump *pump = &decoder->pump;
    if (decoder->number && vx_key_number(coded, key) != decoder->number)
        vx_index_doubt(coded->index, key);
    const bool faults_before = pump->first_fault < key->before.packets + key->packets;
    if (faults_before && !decoder->reported) {
        decoder->reports_damage_at = decoder->number;
        vx_index_reject(coded->index, key);
    }
    int code = vx_pump_pass(pump, key);
    decoder->start_number = decoder->number;
    decoder->reported = false;
    if (code || (runs_as_preferred(decoder) && !faults_before))
        return code;
    if (!vx_feed_reaches(&pump->feed, &pump->start))
        return 0;
    code = begin_again(decoder, false);
    return code ? code : AGAIN;
}

/* Some streams break a small rule in every frame. They need not lose their threads by it. */
static int weigh_alarms(Decoder *decoder)
{
    const Pump *pump = &decoder->pump;
    if (!pump->codec.mode.careful || decoder->preferred.lenient ||
        decoder->number < decoder->alarm_at)
        return 0;
    decoder->quiet = pump->first_fault == VX_NO_FAULT ? decoder->quiet + 1 : 0;
    if (decoder->quiet < QUIET_FRAMES || !vx_feed_reaches(&pump->feed, &pump->start))
        return 0;
    decoder->preferred.lenient = true;
    const int code = begin_again(decoder, false);
    return code ? code : AGAIN;
}

static int try_frame(Decoder *decoder, AVFrame *frame, const Sent **sent)
{
    if (decoder->broke_off)
        return AVERROR_EOF;
    int code = vx_pump_next(&decoder->pump, frame, sent);
    if (code == VX_ALARM)
        return (code = answer_alarm(decoder)) ? code : AGAIN;
    if (code == AVERROR_EOF) {
        code = settle_entry(decoder, !decoder->awaits_key && !lost_by_seeking(decoder, NULL));
        return code ? code : AVERROR_EOF;
    }
    /* Later frames may be whole, but would take the places of those that are missing. */
    const Coded *coded = decoder->coded;
    decoder->broke_off = !code && vx_states_no_length(coded) &&
                         (decoder->number || !coded->image) &&
                         vx_pump_is_past_break(&decoder->pump, *sent);
    if (decoder->broke_off)
        return AVERROR_EOF;
    if (!code)
        code = settle_entry(decoder, entry_is_sound(decoder, *sent));
    if (!code && begins_stretch(decoder, *sent))
        code = pass_key(decoder, &(*sent)->key);
    return code ? code : weigh_alarms(decoder);
}

static char type_of(const AVFrame *frame, const Sent *sent)
{
#ifdef AV_FRAME_FLAG_KEY
    const bool key = frame->flags & AV_FRAME_FLAG_KEY;
#else
    const bool key = frame->key_frame;
#endif
    if (key || sent->is_key)
        return 'K';
    return (char)(frame->pict_type == AV_PICTURE_TYPE_I   ? 'I'
                  : frame->pict_type == AV_PICTURE_TYPE_B ? 'B'
                                                          : 'P');
}

/* Decodes on to that frame. */
static int decode(Decoder *decoder, uint64_t number, Decoded *decoded, const Sent **sent)
{
    const Coded *coded = decoder->coded;
    Pump *pump = &decoder->pump;
    if (!(decoded->frame = av_frame_alloc()))
        return AVERROR(ENOMEM);
    for (;;) {
        const int code = try_frame(decoder, decoded->frame, sent);
        if (code && code != AGAIN)
            return code;
        if (!code) {
            const bool touched = (*sent)->key.before.packets >= pump->first_fault;
            decoder->reported |= touched;
            decoded->damaged = touched || decoder->number == decoder->reports_damage_at;
            decoded->pts = (*sent)->key.place.pts;
            decoded->coding = (Coding){(*sent)->bytes, type_of(decoded->frame, *sent)};
            vx_correct_tags(coded, (*sent)->signal, decoded->frame);
            if (decoder->number++ == number)
                return 0;
        }
        av_frame_unref(decoded->frame);
        if (coded->calls->check(coded->media->stream->group, &pump->feed.demuxer.read_error))
            return AVERROR_EXIT;
    }
}

static VmafxStatus refuse(const Decoder *decoder, int code, VmafxError *error)
{
    const Coded *coded = decoder->coded;
    const Feed *feed = &decoder->pump.feed;
    const VmafxStatus status = vx_demuxer_refuse(&feed->demuxer, code, decoder->number, error);
    if (status == VMAFX_ERROR_CANCELLED || status == VMAFX_ERROR_MEMORY)
        return status;
    VX_TRY(vx_check_ending(feed, decoder->number, error));
    if (!feed->cut || feed->demuxer.read_error.status != VMAFX_OK)
        return status;
    return vx_fail(error, VMAFX_ERROR_FRAME,
                   "\"%s\" is cut inside frame %" PRIu64 ": write or copy it again",
                   coded->media->name, decoder->number - (decoder->number > 0));
}

AVFrame *vx_decoder_sketch_first(Decoder *decoder, Codec *codec)
{
    Coded *coded = decoder->coded;
    Feed *feed = &decoder->pump.feed;
    const Unit *unit;
    if (vx_feed_go(feed, &(Key){0}) || vx_feed_next(feed, &unit) || !unit->is_key ||
        unit->key.packets != 1 || unit->traits.fields != 2)
        return NULL;
    coded->unshown_fields = unit->fields_before_if_first;
    coded->start_time = feed->tally.start_time;
    coded->signal = unit->traits.signal;
    AVFrame *frame = vx_sketch(codec, coded, &feed->syntax, unit);
    if (frame && begin(decoder, &(Key){0}, 0, false))
        av_frame_free(&frame);
    decoder->placed = frame;
    return frame;
}

VmafxStatus vx_decoder_decode_first(Decoder *decoder, VmafxError *error)
{
    const Sent *sent = NULL;
    /* Only dav1d's threads work together on one frame by themselves. */
    if (decoder->coded->parameters->codec_id == AV_CODEC_ID_AV1)
        decoder->preferred.threads = vx_codec_threads(
            decoder->coded, VX_MIN(decoder->coded->media->setup.threads, MOST_FIRST_THREADS));
    int code = begin(decoder, &(Key){0}, 0, false);
    decoder->pump.peeks = true;
    if (!code)
        code = decode(decoder, 0, &decoder->first, &sent);
    decoder->pump.peeks = false;
    if (code)
        return refuse(decoder, code, error);
    decoder->placed = true;
    decoder->coded->unshown_fields = sent->fields_before_if_first;
    decoder->coded->signal = sent->signal;
    decoder->coded->start_time = decoder->pump.feed.tally.start_time;
    return VMAFX_OK;
}

/* Makes sure that decoding on leads to that frame, and soon. */
static int approach(Decoder *decoder, uint64_t number, bool sought)
{
    const Coded *coded = decoder->coded;
    const Pump *pump = &decoder->pump;
    const bool seekable = coded->media->stream->seekable;
    const bool miscounted = sought && vx_index_doubts(coded->index, decoder->entered_at);
    if (!decoder->placed || miscounted || number < decoder->start_number) {
        decoder->placed = true;
        decoder->banned_from = decoder->banned_end = 0;
        return seekable ? enter(decoder, number, 0) : AVERROR(ESPIPE);
    }
    if (number > decoder->number && seekable) {
        const int code = enter(decoder, number, decoder->number + 1);
        if (code)
            return code;
    }
    const char *fault = decoder->preferred.device ? vx_trial_fault_so_far(coded->trial) : NULL;
    if (fault)
        leave_device(decoder, fault);
    /* The codec that described the video serves on if a key or the end comes next. */
    const bool brief = !coded->media->predicted || coded->media->frame_count == 1;
    const bool waits = pump->codec.mode.careful || (brief && !decoder->preferred.device);
    const bool changes = !runs_as_preferred(decoder) && !waits && !pump->drained &&
                         vx_feed_reaches(&pump->feed, &pump->start);
    return number < decoder->number || changes || pump->cut_short ? begin_again(decoder, false) : 0;
}

static VmafxStatus finish(Decoder *decoder, Frame *frame, VmafxError *error)
{
    Coded *coded = decoder->coded;
    const Pump *pump = &decoder->pump;
    if (pump->feed.cut || !decoder->number)
        return refuse(decoder, AVERROR_EOF, error);
    VX_TRY(vx_check_ending(&pump->feed, decoder->number, error));
    const double seconds = vx_seconds_played(&pump->feed, decoder->number);
    VX_TRY(vx_check_duration(coded->media, seconds, error));
    frame->damaged =
        (pump->first_fault != VX_NO_FAULT || vx_breaks_off(&pump->feed)) && !decoder->reported;
    if (!vx_index_doubts(coded->index, decoder->entered_at)) {
        coded->total_frames = decoder->number;
        coded->total_bit_rate = seconds ? 8 * (double)pump->feed.tally.bytes / seconds : 0;
    }
    return VMAFX_OK;
}

static int hand_over(Decoder *decoder, Decoded *decoded, Frame *frame)
{
    const Coded *coded = decoder->coded;
    frame->repeats_field = decoded->frame->repeat_pict == 1;
    vx_complete_tags(coded, decoded->frame);
    frame->retagged = vx_is_retagged(&coded->media->video, decoded->frame);
    if (decoded->frame->hw_frames_ctx) {
        vx_nvdec_describe(coded, decoded->frame, &frame->surface);
    } else if (decoder->as_decoded) {
        frame->as_decoded = true;
    } else {
        const int code = vx_give_first_format(coded, decoder->packs_floats, &decoder->converter,
                                              &decoded->frame, &frame->reshaped);
        if (code)
            return code;
    }
    for (int plane = 0; plane < 3; plane++) {
        frame->surface.data[plane] = decoded->frame->data[plane];
        frame->surface.stride[plane] = decoded->frame->linesize[plane];
    }
    frame->time_stamp = vx_has_own_times(coded) ? decoded->pts : INT64_MIN;
    frame->damaged = decoded->damaged;
    frame->coding = decoded->coding;
    frame->fallback = decoder->fallback;
    frame->owner = decoded->frame;
    decoded->frame = NULL;
    return 0;
}

static VmafxStatus fetch_assembled(Decoder *decoder, Frame *frame, bool *ended, VmafxError *error)
{
    *ended = frame->number > 0;
    frame->number = *ended;
    if (*ended)
        return VMAFX_OK;
    Decoded decoded = {.frame = av_frame_clone(decoder->coded->assembled)};
    const int code = decoded.frame ? hand_over(decoder, &decoded, frame) : AVERROR(ENOMEM);
    av_frame_free(&decoded.frame);
    return code ? vx_demuxer_refuse(&decoder->pump.feed.demuxer, code, 0, error) : VMAFX_OK;
}

VmafxStatus vx_decoder_fetch(Decoder *decoder, Frame *frame, bool sought, bool *ended,
                             VmafxError *error)
{
    if (decoder->coded->assembled)
        return fetch_assembled(decoder, frame, ended, error);
    Decoded decoded = decoder->first;
    decoder->first = (Decoded){0};
    int code = 0;
    if (!decoded.frame || frame->number || decoder->preferred.device) {
        const Sent *sent;
        av_frame_free(&decoded.frame);
        code = approach(decoder, frame->number, sought);
        if (!code)
            code = decode(decoder, frame->number, &decoded, &sent);
    }
    if (!code)
        code = hand_over(decoder, &decoded, frame);
    av_frame_free(&decoded.frame);
    if (!code)
        return VMAFX_OK;
    frame->number = decoder->number;
    *ended = code == AVERROR_EOF;
    decoder->placed = *ended;
    return *ended ? finish(decoder, frame, error) : refuse(decoder, code, error);
}
