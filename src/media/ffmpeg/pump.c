#include "media/ffmpeg/pump.h"

#include "media/ffmpeg/nvdec.h"

enum {
    MOST_FAILURES = 1000, /* between two frames */
    QUEUED_PACKETS = 4, /* in a codec, besides one for each thread; a second field is one of them */
};

_Static_assert(MOST_THREADS + QUEUED_PACKETS < WATCHED_PACKETS, "the watch would lose a packet");

void vx_pump_init(Pump *pump, const Coded *coded)
{
    pump->coded = coded;
    pump->first_fault = VX_NO_FAULT;
    vx_feed_init(&pump->feed, coded);
}

void vx_pump_close(Pump *pump)
{
    vx_trial_leave(pump->coded->trial, pump, true);
    vx_packet_list_free(&pump->for_trial);
    vx_codec_close(&pump->codec);
    vx_feed_close(&pump->feed);
    av_packet_free(&pump->packet);
    vx_key_free(&pump->start);
    for (size_t i = 0; i < REMEMBERED_PACKETS; i++)
        vx_key_free(&pump->sent[i].key);
}

/* What a damaged picture shows depends on the codec's past, so a careful one is always new. */
static bool can_reuse_codec(const Pump *pump, const Key *key, const Mode *mode)
{
    const Mode *old = &pump->codec.mode;
    return pump->codec.context && !mode->careful && !old->careful && old->device == mode->device &&
           old->threads == mode->threads && old->lenient == mode->lenient &&
           pump->first_fault == VX_NO_FAULT && key->packets && key->headers == pump->headers;
}

static int prepare_codec(Pump *pump, const Key *key, const Mode *mode)
{
    Codec *codec = &pump->codec;
    if (!can_reuse_codec(pump, key, mode))
        return vx_codec_open(codec, pump->coded, mode);
    /* After a flush H.264 would create the card's decoder anew, which is slow. An IDR picture needs
     * none: the frames that still wait come out before it, and their tags give them away. */
    const bool idr = codec->context->codec_id == AV_CODEC_ID_H264 && !key->open;
    if (!mode->device || !idr || pump->drained)
        avcodec_flush_buffers(codec->context);
    vx_watch_clear(&codec->watch);
    return 0;
}

int vx_pump_begin(Pump *pump, const Key *key, const Mode *mode)
{
    vx_trial_leave(pump->coded->trial, pump, false);
    vx_packet_list_free(&pump->for_trial);
    pump->on_trial = mode->device;
    if (!pump->packet && !(pump->packet = av_packet_alloc()))
        return AVERROR(ENOMEM);
    int code = key == &pump->start ? 0 : vx_key_copy(&pump->start, key);
    key = &pump->start;
    if (!code)
        code = vx_feed_go(&pump->feed, key);
    if (code)
        return code;
    code = prepare_codec(pump, key, mode);
    /* Near the end, H.264 would take the frames after an open key for incomplete and drop them. */
    if (!code && key->packets && pump->feed.syntax.codec == AV_CODEC_ID_H264)
        pump->codec.context->flags |= AV_CODEC_FLAG_OUTPUT_CORRUPT;
    pump->needs_primer = key->primer;
    pump->lead_end = key->before.packets + key->packets;
    pump->first_tag = pump->next_tag;
    pump->first_fault = VX_NO_FAULT;
    pump->drained = pump->cut_short = false;
    pump->alarm = ALARM_REFUSAL;
    return code && mode->device ? VX_ALARM : code;
}

int vx_pump_pass(Pump *pump, const Key *key)
{
    vx_feed_forget(&pump->feed, key->before.packets);
    return vx_key_copy(&pump->start, key);
}

/* One that is not remembered counts as the latest. */
static Sent *sent_as(Pump *pump, int64_t tag)
{
    const bool known =
        tag >= 0 && tag < pump->next_tag && pump->next_tag - tag <= REMEMBERED_PACKETS;
    return &pump->sent[(known ? tag : VX_MAX(pump->next_tag - 1, 0)) % REMEMBERED_PACKETS];
}

static int note_fault(Pump *pump, int64_t tag, Alarm alarm)
{
    Sent *sent = sent_as(pump, tag);
    const bool careful = pump->codec.mode.careful;
    if (careful && sent->excused)
        return 0;
    pump->first_fault = VX_MIN(pump->first_fault, sent->key.before.packets);
    pump->alarm = alarm;
    sent->faulty = true;
    if (tag > pump->first_tag && sent_as(pump, tag - 1)->half)
        sent_as(pump, tag - 1)->faulty = true;
    return careful || !vx_feed_reaches(&pump->feed, &pump->start) ? 0 : VX_ALARM;
}

static int check_until(Pump *pump, int64_t tag)
{
    int code = 0;
    for (int64_t faulty; !code && vx_watch_finds_fault(&pump->codec.watch, tag, &faulty);)
        code = note_fault(pump, faulty, ALARM_DAMAGE);
    return code;
}

/* The unit's packet under its tag, after the headers if it is the first. */
static int make_packet(Pump *pump, const Unit *unit, int64_t tag)
{
    AVPacket *packet = pump->packet;
    const AVBufferRef *primer = pump->needs_primer ? pump->start.primer : NULL;
    pump->needs_primer = false;
    av_packet_unref(packet);
    int code = primer ? av_new_packet(packet, (int)primer->size + unit->packet->size)
                      : av_packet_ref(packet, unit->packet);
    if (code >= 0 && primer) {
        memcpy(packet->data, primer->data, primer->size);
        memcpy(packet->data + primer->size, unit->packet->data, (size_t)unit->packet->size);
        code = av_packet_copy_props(packet, unit->packet);
    }
    packet->pts = tag;
    packet->dts = AV_NOPTS_VALUE;
    return VX_MIN(code, 0);
}

static void count_bytes(Pump *pump, Sent *sent, const Unit *unit, bool begins_frame)
{
    Sent *before = sent->tag > pump->first_tag ? sent_as(pump, sent->tag - 1) : NULL;
    sent->bytes = (uint32_t)unit->packet->size;
    if (before && unit->traits.fields && !begins_frame)
        before->bytes += sent->bytes;
    else if (before && before->hidden)
        sent->bytes += before->bytes;
}

static int remember(Pump *pump, const Unit *unit, int64_t tag, bool excused)
{
    Sent *sent = &pump->sent[tag % REMEMBERED_PACKETS];
    const bool begins_frame =
        unit->traits.fields && (unit->key.before.fields - pump->start.before.fields) % 2 == 0;
    vx_key_free(&sent->key);
    *sent = (Sent){.tag = tag,
                   .is_key = unit->is_key,
                   .half = unit->traits.fields == 1 && unit->is_key,
                   .hidden = !unit->traits.fields,
                   .excused = excused,
                   .due = begins_frame && !excused && !(unit->packet->flags & AV_PKT_FLAG_DISCARD),
                   .fields_before_if_first = unit->fields_before_if_first,
                   .signal = unit->traits.signal};
    count_bytes(pump, sent, unit, begins_frame);
    Expectation expected = vx_codec_expectation(&pump->feed.syntax, unit);
    expected.tag = tag;
    expected.ignored |= excused;
    vx_watch_expect(&pump->codec.watch, &expected);
    pump->headers = unit->key.headers;
    return vx_key_copy(&sent->key, &unit->key);
}

/* What the codec says of a packet is in `verdict`; the result is about all else. */
static int send_next(Pump *pump, int *verdict)
{
    const Unit *unit;
    int code = vx_feed_next(&pump->feed, &unit);
    *verdict = 0;
    if (code == AVERROR_EXIT || code == AVERROR(ENOMEM))
        return code;
    const Sent *first = sent_as(pump, pump->first_tag);
    pump->cut_short = !code && pump->peeks && !pump->codec.mode.careful &&
                      pump->next_tag > pump->first_tag && first->is_key &&
                      unit->key.before.packets == first->key.before.packets + first->key.packets;
    if (code || pump->cut_short) {
        *verdict = pump->drained ? AVERROR_EOF : vx_codec_send(&pump->codec, NULL);
        pump->drained = true;
        return 0;
    }
    /* Only in H.264 do later pictures count on the leading ones having been there. */
    const bool excused = unit->leading && unit->key.before.packets < pump->lead_end;
    if (excused && pump->feed.syntax.codec != AV_CODEC_ID_H264)
        return 0;
    const int64_t tag = pump->next_tag++;
    if ((code = remember(pump, unit, tag, excused)) || (code = make_packet(pump, unit, tag)))
        return code;
    if (pump->codec.mode.device && vx_nvdec_obstacle_in_headers(&pump->feed.syntax) &&
        (code = note_fault(pump, tag, ALARM_HEADERS)))
        return code;
    const bool follows_loss = unit->traits.follows_loss && unit->after_key;
    const bool has_hole =
        pump->codec.mode.device && vx_nvdec_has_hole(pump->feed.syntax.codec, unit->packet);
    if ((follows_loss || has_hole || unit->packet->flags & AV_PKT_FLAG_CORRUPT) &&
        (code = note_fault(pump, tag, ALARM_DAMAGE)))
        return code;
    if (pump->on_trial && !vx_packet_list_add(&pump->for_trial, pump->packet))
        return AVERROR(ENOMEM);
    *verdict = vx_codec_send(&pump->codec, pump->packet);
    return 0;
}

/* A frame depends on no packet after its own, and all up to that one are decoded by now. */
static int check_frame(Pump *pump, const AVFrame *frame, Sent *sent)
{
    sent->due = false;
    int code = check_until(pump, sent->tag);
    if (!code && (frame->decode_error_flags || frame->flags & AV_FRAME_FLAG_CORRUPT))
        code = note_fault(pump, sent->tag, ALARM_DAMAGE);
    if (code || !pump->codec.mode.device)
        return code;
    if (!vx_nvdec_fits(pump->coded, pump->codec.context, frame))
        return note_fault(pump, sent->tag, ALARM_FORMAT) ? VX_ALARM : AVERROR_INPUT_CHANGED;
    if (pump->on_trial)
        pump->on_trial = vx_trial_offer(pump->coded->trial, pump, &pump->for_trial, frame);
    vx_packet_list_free(&pump->for_trial);
    return 0;
}

static int take_failure(Pump *pump, int code)
{
    if (!pump->codec.mode.device)
        return code == AVERROR(ENOMEM) ? code : note_fault(pump, pump->next_tag - 1, ALARM_DAMAGE);
    return note_fault(pump, pump->next_tag - 1, ALARM_REFUSAL) ? VX_ALARM : code;
}

int vx_pump_next(Pump *pump, AVFrame *frame, const Sent **sent)
{
    for (int failures = 0;;) {
        int verdict = vx_codec_receive(&pump->codec, frame);
        if (!verdict) {
            *sent = sent_as(pump, frame->pts);
            const bool stale = frame->pts >= 0 && frame->pts < pump->first_tag;
            if (!stale && !(*sent)->excused)
                return check_frame(pump, frame, sent_as(pump, frame->pts));
            continue;
        }
        int code = 0;
        if (verdict == AVERROR(EAGAIN)) {
            code = check_until(pump, pump->next_tag - pump->codec.mode.threads - QUEUED_PACKETS);
            if (!code)
                code = send_next(pump, &verdict);
        }
        if (!code && verdict == AVERROR_EOF && pump->cut_short)
            return VX_ALARM;
        if (!code && verdict == AVERROR_EOF && pump->drained)
            return (code = check_until(pump, pump->next_tag)) ? code : pump->feed.end;
        if (!code && verdict)
            code = ++failures == MOST_FAILURES ? verdict : take_failure(pump, verdict);
        if (code)
            return code == AVERROR_EOF ? AVERROR_INVALIDDATA : code;
    }
}

bool vx_pump_is_past_break(Pump *pump, const Sent *sent)
{
    const Sent *last = sent_as(pump, pump->next_tag - 1);
    const int64_t due = last->key.place.pts;
    const bool overtakes = last->due && vx_has_own_times(pump->coded) && due != AV_NOPTS_VALUE &&
                           sent->key.place.pts > due;
    return last->faulty && (sent == last || overtakes) &&
           vx_feed_ends_with(&pump->feed, last->key.before.packets);
}

bool vx_pump_has_skipped(const Pump *pump, const Sent *sent)
{
    const int64_t now = sent ? sent->key.place.pts : 0;
    for (int64_t tag = VX_MAX(pump->first_tag, pump->next_tag - REMEMBERED_PACKETS);
         tag < pump->next_tag; tag++) {
        const Sent *other = &pump->sent[tag % REMEMBERED_PACKETS];
        const int64_t then = other->key.place.pts;
        if (!other->due)
            continue;
        /* More than a second is a jump of the clock. */
        if (!sent || (then != AV_NOPTS_VALUE && then < now && vx_has_own_times(pump->coded) &&
                      ((double)now - (double)then) * av_q2d(pump->coded->time_base) < 1))
            return true;
    }
    return false;
}
