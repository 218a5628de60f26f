#include "media/ffmpeg/ending.h"

#include <libavutil/opt.h>
#include <libavutil/parseutils.h>
#include <math.h>

/* A fragmented file lists only some of its frames at first. */
static bool has_all_listed_frames(AVStream *stream, uint64_t size)
{
    const int rows = avformat_index_get_entries_count(stream);
    for (int i = 0; i < rows; i++) {
        const AVIndexEntry *row = avformat_index_get_entry(stream, i);
        if ((uint64_t)row->pos + (uint64_t)row->size > size)
            return false;
    }
    return rows && rows <= stream->nb_frames;
}

/* The count shows a missing frame that would be shown before the last one. */
static bool fills_stated_time(const Feed *feed, const AVStream *stream, uint64_t frames)
{
    const AVDictionaryEntry *own = av_dict_get(stream->metadata, "DURATION", NULL, 0);
    int64_t stated;
    if (!own || av_parse_time(&stated, own->value, 1) < 0)
        stated = feed->demuxer.container->duration;
    const double end = (double)stated / AV_TIME_BASE;
    const double rate = vx_ratio_value(feed->coded->media->video.frame_rate);
    return stated > 0 && rate && (end - feed->tally.end_time) * rate < 1.5 &&
           (end - feed->coded->start_time) * rate < (double)frames + 0.5;
}

VmafxStatus vx_check_ending(const Feed *feed, uint64_t frames, VmafxError *error)
{
    const Coded *coded = feed->coded;
    const Demuxer *demuxer = &feed->demuxer;
    Stream *file = coded->media->stream;
    /* The file may have grown since, and may have been sought beyond its end. */
    const uint64_t seen = demuxer->met_end ? demuxer->position : UINT64_MAX;
    if (frames && demuxer->container && !feed->cut && feed->end == AVERROR_EOF) {
        AVStream *stream = demuxer->container->streams[coded->stream_index];
        if (vx_is_format(coded, "mov") && has_all_listed_frames(stream, VX_MIN(seen, file->size)))
            return VMAFX_OK;
        if (vx_is_format(coded, "matroska") && fills_stated_time(feed, stream, frames))
            return VMAFX_OK;
    }
    return coded->calls->refuse_if_cut(file, seen, frames, error);
}

double vx_seconds_played(const Feed *feed, uint64_t frames)
{
    const double rate = vx_ratio_value(feed->coded->media->video.frame_rate);
    if (!rate)
        return 0;
    const double even = (double)frames / rate;
    const double last = vx_has_own_durations(feed->coded) ? 0 : 1 / rate;
    const double stamped = feed->tally.end_time + last - feed->tally.start_time;
    /* Time stamps are rounded, so they count only where the rate varies. */
    const bool varies =
        !vx_is_bare(feed->coded) && stamped > 0 && fabs(stamped - even) > 1.5 / rate;
    return varies ? stamped : even;
}

VmafxStatus vx_check_duration(const Media *media, double seconds, VmafxError *error)
{
    if (!seconds || seconds >= media->stream->least_seconds)
        return VMAFX_OK;
    return vx_fail(error, VMAFX_ERROR_FRAME,
                   "\"%s\" ends after %.2f seconds, before the duration that it states: a segment "
                   "is missing. If only its sound is longer, write it with a SegmentTimeline",
                   media->name, seconds);
}

/* FFmpeg drops part of a transport packet in silence. Its positions are those of a packet's last
 * 188 bytes and whatever would come before them. */
static bool ends_inside_transport_packet(const Demuxer *demuxer)
{
    enum { WITH_PARITY = 204 };
    int64_t bytes = 0;
    if (!vx_is_format(demuxer->coded, "mpegts") || !demuxer->met_end ||
        av_opt_get_int(demuxer->container->priv_data, "ts_packetsize", 0, &bytes) < 0 || bytes <= 0)
        return false;
    const int64_t rest = ((int64_t)demuxer->position - demuxer->last_position) % bytes;
    return rest && !(bytes == WITH_PARITY && rest == WITH_PARITY - VX_TS_PACKET);
}

bool vx_breaks_off(const Feed *feed)
{
    const Demuxer *demuxer = &feed->demuxer;
    /* Its packets are the whole file, and FFmpeg forgets that it could not read the last. */
    if (vx_is_format(feed->coded, "obu") && feed->tally.bytes < demuxer->position)
        return true;
    return demuxer->broke_off || (demuxer->container && ends_inside_transport_packet(demuxer));
}
