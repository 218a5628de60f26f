#include "media/ffmpeg/tracks.h"

#include "base/text.h"

static bool is_video(const AVStream *stream)
{
    return stream->codecpar->codec_type == AVMEDIA_TYPE_VIDEO;
}

static bool is_cover(const AVStream *stream)
{
    return stream->disposition & AV_DISPOSITION_ATTACHED_PIC;
}

static bool moves(const AVStream *stream, const Survey *survey)
{
    if (stream->disposition & (AV_DISPOSITION_TIMED_THUMBNAILS | AV_DISPOSITION_STILL_IMAGE))
        return false;
    if (stream->nb_frames > 0)
        return stream->nb_frames > 1;
    return !survey || stream->index >= MOST_SURVEYED || survey->packets[stream->index] > 1;
}

/* Muxers mark the first stream whatever it is, and an animation's poster is its primary item. */
static int rank(const AVStream *stream, const Survey *survey)
{
    if (is_cover(stream))
        return 0;
    return 1 + 2 * moves(stream, survey) + !!(stream->disposition & AV_DISPOSITION_DEFAULT);
}

AVStream *vx_choose_track(const AVFormatContext *container, const Coded *coded,
                          const Survey *survey)
{
    const unsigned wanted = coded->media->setup.stream;
    AVStream *best = NULL;
    for (unsigned i = 0, count = 0; i < container->nb_streams; i++) {
        AVStream *stream = container->streams[i];
        if (is_video(stream) &&
            (wanted ? ++count == wanted : rank(stream, survey) > (best ? rank(best, survey) : 0)))
            best = stream;
    }
    return best;
}

bool vx_needs_survey(const AVFormatContext *container, const Coded *coded, const Survey *survey)
{
    unsigned candidates = 0;
    for (unsigned i = 0; i < container->nb_streams; i++)
        candidates += is_video(container->streams[i]) && !is_cover(container->streams[i]);
    if (candidates < 2 || coded->media->setup.stream)
        return false;
    const AVStream *favourite = vx_choose_track(container, coded, NULL);
    return moves(favourite, NULL) && !moves(favourite, survey);
}

void vx_list_tracks(const AVFormatContext *container, const AVStream *chosen, Media *media)
{
    enum { LONGEST_ENTRY = 80 };
    size_t length = 0;
    bool full = false;
    for (unsigned i = 0; i < container->nb_streams; i++) {
        const AVStream *stream = container->streams[i];
        const AVCodecParameters *parameters = stream->codecpar;
        if (!is_video(stream))
            continue;
        const unsigned number = media->stream_count++;
        char *end = media->streams + length;
        const size_t room = sizeof media->streams - length;
        if (stream == chosen)
            media->stream_number = number;
        char size[32] = "";
        if (parameters->width)
            vx_format(size, sizeof size, ", %dx%d", parameters->width, parameters->height);
        if (room > LONGEST_ENTRY)
            length += vx_format(end, room, "%s%u (%s%s%s)", number ? ", " : "", number,
                                avcodec_get_name(parameters->codec_id), size,
                                is_cover(stream) || stream->nb_frames == 1 ? ", a still" : "");
        else if (!full)
            vx_format(end, room, " and more");
        full = room <= LONGEST_ENTRY;
    }
}
