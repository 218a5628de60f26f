#include "media/ffmpeg/times.h"

#include "base/memory.h"
#include "media/ffmpeg/feed.h"

enum {
    MOST_REORDERED = 64,  /* packets */
    LONGEST_PAUSE_S = 10, /* in a transport stream; a longer one is a jump of its clock */
};

#define NANOSECOND ((AVRational){1, VX_NANOSECONDS})

typedef struct Stamps {
    int64_t *list; /* in the stream's unit, rising */
    size_t count;
    size_t capacity;
    int64_t step;     /* of one frame at the stated rate */
    int64_t shift;    /* that takes the clock's jumps out */
    int64_t last_dts; /* shifted */
    unsigned fields;
} Stamps;

/* MP4 lists its packets' times, so a constant rate shows without reading them. */
static bool has_even_table(const Feed *feed)
{
    AVStream *stream = feed->demuxer.container->streams[feed->coded->stream_index];
    const int rows = avformat_index_get_entries_count(stream);
    if (!vx_is_format(feed->coded, "mov") || stream->nb_frames <= 0)
        return false;
    uint64_t step = 0;
    for (int i = 1; i < rows; i++) {
        const uint64_t before = (uint64_t)avformat_index_get_entry(stream, i - 1)->timestamp;
        const uint64_t gap = (uint64_t)avformat_index_get_entry(stream, i)->timestamp - before;
        if (i > 1 && gap != step)
            return false;
        step = gap;
    }
    return true;
}

static void follow_clock(Stamps *stamps, const Coded *coded, int64_t dts)
{
    if (dts == AV_NOPTS_VALUE || !(coded->format->flags & AVFMT_TS_DISCONT))
        return;
    const int64_t gap = av_sat_sub64(av_sat_add64(dts, stamps->shift), stamps->last_dts);
    if (stamps->count && (gap < 0 || (double)gap * av_q2d(coded->time_base) > LONGEST_PAUSE_S))
        stamps->shift = av_sat_sub64(av_sat_add64(stamps->last_dts, stamps->step), dts);
    stamps->last_dts = av_sat_add64(dts, stamps->shift);
}

static bool add(Stamps *stamps, const Coded *coded, const Unit *unit)
{
    const AVPacket *packet = unit->packet;
    follow_clock(stamps, coded, packet->dts);
    if (packet->flags & AV_PKT_FLAG_DISCARD || !unit->traits.fields)
        return true;
    const bool second_field = stamps->fields % 2;
    stamps->fields += unit->traits.fields;
    if (second_field)
        return true;
    if (!vx_reserve(&stamps->list, &stamps->capacity, stamps->count, sizeof *stamps->list))
        return false;
    size_t at = stamps->count++;
    const int64_t stamp = packet->pts != AV_NOPTS_VALUE ? av_sat_add64(packet->pts, stamps->shift)
                          : at ? av_sat_add64(stamps->list[at - 1], stamps->step)
                               : 0;
    const size_t lowest = at - VX_MIN(at, MOST_REORDERED);
    for (; at > lowest && stamps->list[at - 1] > stamp; at--)
        stamps->list[at] = stamps->list[at - 1];
    stamps->list[at] = at ? VX_MAX(stamp, stamps->list[at - 1]) : stamp;
    return true;
}

static int64_t time_between(const Coded *coded, int64_t first, int64_t stamp)
{
    const int64_t time =
        av_rescale_q_rnd(av_sat_sub64(stamp, first), coded->time_base, NANOSECOND, AV_ROUND_DOWN);
    return time < 0 ? VX_LATEST_TIME : VX_MIN(time, VX_LATEST_TIME);
}

/* Returns 0 once it has read past `until`, or else FFmpeg's reason for ending. */
static int collect(Stamps *stamps, Feed *feed, size_t unshown, int64_t until, VmafxError *error)
{
    const Coded *coded = feed->coded;
    const Unit *unit;
    int code = vx_feed_go(feed, &(Key){0});
    for (bool first = true; !code && !(code = vx_feed_next(feed, &unit)); first = false) {
        if (first && has_even_table(feed))
            return 0;
        if (coded->calls->check(coded->media->stream->group, error) != VMAFX_OK)
            return AVERROR_EXIT;
        if (!add(stamps, coded, unit))
            return AVERROR(ENOMEM);
        if (stamps->count > unshown + MOST_REORDERED &&
            time_between(coded, stamps->list[unshown],
                         stamps->list[stamps->count - MOST_REORDERED]) > until)
            return 0;
    }
    return code;
}

/* Damage ends the times where it ends the frames, and is the decoder's to report. */
static VmafxStatus judge(const Feed *feed, int code, VmafxError *error)
{
    const VmafxError *cause = &feed->demuxer.read_error;
    if (cause->status != VMAFX_OK)
        return vx_fail(error, cause->status, "%s", cause->message);
    if (code == AVERROR(ENOMEM))
        return vx_out_of_memory(error);
    return code == AVERROR_EXIT ? VMAFX_ERROR_CANCELLED : VMAFX_OK;
}

VmafxStatus vx_read_times(const Coded *coded, int64_t until, Times *times, VmafxError *error)
{
    const VmafxRatio rate = coded->media->video.frame_rate;
    if (!vx_has_own_times(coded) || vx_is_format(coded, "mxf") || !rate.numerator)
        return VMAFX_OK;
    const AVRational frame = {(int)rate.denominator, (int)rate.numerator};
    const size_t unshown = (size_t)VX_MAX(coded->unshown_fields, 0) / 2;
    Stamps stamps = {.step = av_rescale_q(1, frame, coded->time_base)};
    Feed feed = {0};
    vx_feed_init(&feed, coded);
    const int code = collect(&stamps, &feed, unshown, until, error);
    const VmafxStatus status = judge(&feed, code, error);
    vx_feed_close(&feed);
    if (status != VMAFX_OK || stamps.count <= unshown) {
        vx_free(stamps.list);
        return status;
    }
    const int64_t first = stamps.list[unshown];
    *times = (Times){stamps.list, stamps.count - unshown, .whole = code == AVERROR_EOF};
    for (size_t i = 0; i < times->count; i++)
        times->list[i] = time_between(coded, first, stamps.list[unshown + i]);
    return VMAFX_OK;
}
