#include "media/ffmpeg/feed.h"

#include "base/memory.h"

enum {
    LONGEST_LEAD = 64, /* packets */
    SPLICE_PACKETS = 3,
    FILE_KEEPS = 8, /* so that going back a little needs no seek */
};

static const PacketCount no_packets = {.start_time = INFINITY, .end_time = -INFINITY};

int vx_key_copy(Key *to, const Key *from)
{
    AVBufferRef *primer = from->primer ? av_buffer_ref(from->primer) : NULL;
    if (from->primer && !primer)
        return AVERROR(ENOMEM);
    av_buffer_unref(&to->primer);
    *to = *from;
    to->primer = primer;
    return 0;
}

void vx_key_free(Key *key)
{
    av_buffer_unref(&key->primer);
}

uint64_t vx_key_number(const Coded *coded, const Key *key)
{
    const int64_t fields =
        (int64_t)(key->before.fields + key->leading_fields) - coded->unshown_fields;
    const bool sure = coded->unshown_fields >= 0 && !key->before.doubtful && fields >= 0;
    return sure && fields % 2 == 0 ? (uint64_t)fields / 2 : VX_NO_ENTRY;
}

size_t vx_feed_most_bytes(const Coded *coded)
{
    enum { BYTES_PER_PIXEL = 48, LEAST = 16 << 20, MOST = 256 << 20 };
    const size_t pixels = (size_t)coded->shape.width * (size_t)coded->shape.height;
    return pixels ? VX_CLAMP(BYTES_PER_PIXEL * pixels, LEAST, MOST) : MOST;
}

static size_t unit_bytes(const Unit *unit)
{
    enum { OVERHEAD = 512 };
    return (size_t)unit->packet->size + OVERHEAD;
}

static void drop_first(Feed *feed, size_t count)
{
    if (!count)
        return;
    for (Unit *unit = feed->units; unit < feed->units + count; unit++) {
        feed->kept_bytes -= unit_bytes(unit);
        av_packet_free(&unit->packet);
        vx_key_free(&unit->key);
    }
    feed->count -= count;
    feed->next -= VX_MIN(count, feed->next);
    memmove(feed->units, feed->units + count, feed->count * sizeof *feed->units);
}

static uint64_t first_kept(const Feed *feed)
{
    return feed->tally.packets - feed->count;
}

void vx_feed_forget(Feed *feed, uint64_t serial)
{
    if (serial > first_kept(feed))
        drop_first(feed, VX_MIN(serial - first_kept(feed), feed->next));
}

static void stand_at(Feed *feed, const Key *key)
{
    drop_first(feed, feed->count);
    vx_syntax_reset(&feed->syntax, feed->coded->parameters, key->primer);
    feed->tally = key->before.packets ? key->before : no_packets;
    feed->fields_before_first_key = key->before.packets ? 0 : -1;
    feed->last_dts = AV_NOPTS_VALUE;
    feed->end = 0;
    feed->cut = false;
}

void vx_feed_init(Feed *feed, const Coded *coded)
{
    feed->coded = feed->demuxer.coded = coded;
}

void vx_feed_close(Feed *feed)
{
    drop_first(feed, feed->count);
    vx_free(feed->units);
    vx_syntax_free(&feed->syntax);
    vx_demuxer_close(&feed->demuxer);
}

static void count(Feed *feed, const Unit *unit)
{
    const AVPacket *packet = unit->packet;
    PacketCount *tally = &feed->tally;
    tally->packets++;
    tally->bytes += (uint64_t)packet->size;
    tally->fields += packet->flags & AV_PKT_FLAG_DISCARD ? 0 : unit->traits.fields;
    /* What a first key does to the pictures before it does not matter. */
    tally->doubtful |= unit->traits.irregular && !(unit->traits.key && !unit->after_key);
    if (packet->flags & AV_PKT_FLAG_CORRUPT && !tally->last_corrupt)
        tally->last_corrupt = tally->packets;
    if (packet->pts == AV_NOPTS_VALUE)
        return;
    const double tick = av_q2d(feed->coded->time_base);
    const double time = (double)packet->pts * tick;
    tally->start_time = fmin(tally->start_time, time);
    const int64_t duration = vx_has_own_durations(feed->coded) ? packet->duration : 0;
    tally->end_time = fmax(tally->end_time, time + (double)duration * tick);
}

/* Frames may be lost after a corrupt packet. But where transport streams were joined, the last
 * packets before a closed key are only called corrupt. */
static void weigh_corruption(PacketCount *tally, const Traits *key)
{
    const bool joint = !key->open && tally->packets - tally->last_corrupt < SPLICE_PACKETS;
    tally->doubtful |= tally->last_corrupt && !joint;
    tally->last_corrupt = 0;
}

static void describe_unit(Feed *feed, Unit *unit)
{
    const AVPacket *packet = unit->packet;
    unit->traits = vx_syntax_read(&feed->syntax, packet);
    if (unit->traits.key) {
        weigh_corruption(&feed->tally, &unit->traits);
        unit->key.primer = vx_headers_primer(&feed->syntax.headers);
    }
    unit->key.place = (Place){packet->pos, packet->size, packet->dts, packet->pts};
    unit->key.before = feed->tally;
    unit->key.open = unit->traits.open;
    unit->key.headers = feed->syntax.headers.checksum;
    unit->previous_dts = feed->last_dts;
    unit->after_key = feed->fields_before_first_key >= 0;
    /* If an edit list hides the first frames, they are not counted either. */
    unit->fields_before_if_first = !feed->tally.packets || !feed->fields_before_first_key ? 0 : -1;
    if (unit->traits.key && !unit->after_key)
        feed->fields_before_first_key = (int64_t)feed->tally.fields;
    if (packet->dts != AV_NOPTS_VALUE)
        feed->last_dts = packet->dts;
}

static int read_unit(Feed *feed)
{
    Demuxer *demuxer = &feed->demuxer;
    if (!feed->end && !demuxer->io)
        feed->end = vx_demuxer_open(demuxer, feed->coded);
    if (feed->end)
        return feed->end;
    Unit unit = {.packet = av_packet_alloc()};
    if (!unit.packet || !vx_reserve(&feed->units, &feed->capacity, feed->count, sizeof unit))
        feed->end = AVERROR(ENOMEM);
    else
        feed->end = vx_demuxer_read(demuxer, unit.packet);
    if (feed->end) {
        av_packet_free(&unit.packet);
        return feed->end;
    }
    describe_unit(feed, &unit);
    count(feed, &unit);
    feed->cut = unit.packet->flags & AV_PKT_FLAG_CORRUPT && avio_feof(demuxer->io) &&
                !vx_states_no_length(feed->coded);
    feed->kept_bytes += unit_bytes(&unit);
    feed->units[feed->count++] = unit;
    if (feed->syntax.headers.out_of_memory)
        feed->end = AVERROR(ENOMEM);
    return feed->end;
}

static bool clock_jumps_at(const Feed *feed, const Unit *unit)
{
    const int64_t dts = unit->packet->dts;
    if (!(feed->coded->format->flags & AVFMT_TS_DISCONT) || dts == AV_NOPTS_VALUE ||
        unit->previous_dts == AV_NOPTS_VALUE)
        return false;
    const double seconds =
        ((double)dts - (double)unit->previous_dts) * av_q2d(feed->coded->time_base);
    return seconds < 0 || seconds > 1;
}

/* Whether a picture after a key is shown before it. Only in H.264 does that take time stamps. */
static bool leads(const Feed *feed, const Unit *key, const Unit *unit, bool *sure)
{
    if (feed->syntax.codec != AV_CODEC_ID_H264)
        return unit->traits.backward;
    const int64_t pts = unit->packet->pts;
    if (pts == AV_NOPTS_VALUE || key->packet->pts == AV_NOPTS_VALUE || clock_jumps_at(feed, unit)) {
        *sure &= !key->traits.open && !unit->traits.backward;
        return false;
    }
    /* Where the stamps only count the packets, a B picture gives them away. */
    *sure &= pts < key->packet->pts || !unit->traits.backward || !key->traits.open;
    return pts < key->packet->pts;
}

/* Marks the leading pictures of the key at `next`. False if they cannot be told for sure. */
static bool find_leading(Feed *feed)
{
    bool sure = true;
    bool leading = false;
    unsigned fields = feed->units[feed->next].traits.fields;
    for (size_t ahead = 1; ahead < LONGEST_LEAD; ahead++) {
        if (feed->next + ahead == feed->count && read_unit(feed))
            return sure && feed->end == AVERROR_EOF;
        Unit *key = &feed->units[feed->next];
        Unit *unit = key + ahead;
        if (unit->traits.fields && fields % 2 == 0) {
            leading = !unit->traits.key && leads(feed, key, unit, &sure);
            if (!leading)
                return sure;
        }
        fields += unit->traits.fields;
        key->key.packets++;
        unit->leading = leading;
        if (!leading)
            continue;
        unit->fields_before_if_first = (int64_t)key->key.before.fields;
        if (!(unit->packet->flags & AV_PKT_FLAG_DISCARD))
            key->key.leading_fields += unit->traits.fields;
    }
    return false;
}

static void settle_key(Feed *feed)
{
    const bool reorders = feed->units[feed->next].traits.open ||
                          feed->syntax.codec == AV_CODEC_ID_H264 ||
                          feed->syntax.codec == AV_CODEC_ID_HEVC;
    feed->units[feed->next].key.packets = 1;
    const bool sure = !reorders || find_leading(feed);
    Unit *unit = &feed->units[feed->next];
    Key *key = &unit->key;
    unit->settled = true;
    unit->is_key = sure && !(unit->packet->flags & (AV_PKT_FLAG_DISCARD | AV_PKT_FLAG_CORRUPT));
    if (sure)
        unit->fields_before_if_first = (int64_t)(key->before.fields + key->leading_fields);

    /* After a splice, leading pictures refer to others than they were made for. */
    const bool spliced = unit->traits.open && key->leading_fields && clock_jumps_at(feed, unit);
    if (unit->after_key && (spliced || unit->traits.irregular)) {
        for (Unit *later = unit; later < feed->units + feed->count; later++)
            later->key.before.doubtful = true;
        feed->tally.doubtful = true;
    }
}

/* Until the video is described, the demuxer that probed it has to stay. */
static bool can_seek(const Feed *feed)
{
    return feed->coded->media->stream->seekable && feed->coded->shape.width;
}

int vx_feed_next(Feed *feed, const Unit **unit)
{
    if (can_seek(feed) ? feed->next > FILE_KEEPS
                       : feed->kept_bytes > vx_feed_most_bytes(feed->coded))
        drop_first(feed, feed->next);
    if (feed->next == feed->count && read_unit(feed))
        return feed->end;
    if (feed->units[feed->next].traits.key && !feed->units[feed->next].settled)
        settle_key(feed);
    *unit = &feed->units[feed->next++];
    return 0;
}

bool vx_feed_ends_with(Feed *feed, uint64_t serial)
{
    return feed->tally.packets == serial + 1 && read_unit(feed) == AVERROR_EOF;
}

static bool has_kept(const Feed *feed, const Key *key)
{
    return key->before.packets >= first_kept(feed) && key->before.packets < feed->tally.packets;
}

bool vx_feed_reaches(const Feed *feed, const Key *key)
{
    return can_seek(feed) || has_kept(feed, key);
}

/* Slow, but it needs nothing of the format. */
static int count_from_start(Feed *feed, uint64_t packets)
{
    const Coded *coded = feed->coded;
    Demuxer *demuxer = &feed->demuxer;
    vx_demuxer_close(demuxer);
    int code = vx_demuxer_open(demuxer, coded);
    AVPacket *packet = av_packet_alloc();
    if (!packet)
        return AVERROR(ENOMEM);
    for (; !code && packets; packets--) {
        code = vx_demuxer_read(demuxer, packet);
        av_packet_unref(packet);
        if (coded->calls->check(coded->media->stream->group, &demuxer->read_error) != VMAFX_OK)
            code = AVERROR_EXIT;
    }
    av_packet_free(&packet);
    return code;
}

int vx_feed_go(Feed *feed, const Key *key)
{
    const bool broken = feed->end && feed->end != AVERROR_EOF;
    if (has_kept(feed, key) && !(broken && can_seek(feed))) {
        feed->next = key->before.packets - first_kept(feed);
        return 0;
    }
    const bool untouched = !feed->tally.packets && !feed->end;
    stand_at(feed, key);
    if (untouched && !key->before.packets)
        return 0;
    int code = broken || !key->before.packets ? AVERROR(ENOSYS) : 0;
    if (!code && !feed->demuxer.io)
        code = vx_demuxer_open(&feed->demuxer, feed->coded);
    if (!code)
        code = vx_demuxer_seek(&feed->demuxer, &key->place);
    feed->end = code ? count_from_start(feed, key->before.packets) : 0;
    return feed->end;
}
