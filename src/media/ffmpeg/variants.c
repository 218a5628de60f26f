/*
 * libavformat's demuxers only say which segments a rendition has. They would skip one that fails,
 * and cannot seek exactly, so the segments are then read in a row like any other file.
 */
#include "media/ffmpeg/variants.h"

#include <libavutil/avstring.h>

#include "base/memory.h"
#include "media/ffmpeg/fetcher.h"
#include "media/ffmpeg/gate.h"

typedef struct Video {
    AVStream *stream;
    size_t first; /* of what its rendition asked for while the header was read */
    size_t end;
    unsigned place; /* among that rendition's video streams */
} Video;

typedef struct VariantSurvey {
    Gate gate;
    bool whole_files; /* stand for the ranges of them that the manifest names */
    Video *videos;
    size_t count;
    size_t asked_in_header;
    MediaSegment *segments; /* of the chosen one; their URLs are the gate's */
    size_t segment_count;
} VariantSurvey;

static void close_survey(VariantSurvey *survey)
{
    vx_gate_close(&survey->gate);
    vx_free(survey->videos);
    vx_free(survey->segments);
}

static Video video_of(const Gate *gate, AVStream *stream)
{
    Video video = {.stream = stream};
    for (size_t i = 0; i < gate->count; i++) {
        const Asked *asked = &gate->asked[i];
        if (asked->is_list || asked->first_stream > (unsigned)stream->index)
            continue;
        if (!video.end || asked->first_stream != gate->asked[video.first].first_stream)
            video.first = i;
        video.end = i + 1;
    }
    for (int i = video.end ? (int)gate->asked[video.first].first_stream : 0; i < stream->index; i++)
        video.place += gate->container->streams[i]->codecpar->codec_type == AVMEDIA_TYPE_VIDEO;
    return video;
}

/* In HLS, a stream's id is the number of its nested playlist. NULL if it has none. */
static const char *list_of(const Gate *gate, const Video *video)
{
    const size_t number = (size_t)video->stream->id;
    return number < gate->count && gate->asked[number].is_list ? gate->asked[number].segment.url
                                                               : NULL;
}

/* HLS lists a video once for each group of sound tracks that goes with it. */
static bool is_repeated(const VariantSurvey *survey, const Video *video)
{
    const char *list = list_of(&survey->gate, video);
    for (size_t i = 0; list && i < survey->count; i++) {
        const char *other = list_of(&survey->gate, &survey->videos[i]);
        if (other && !strcmp(list, other) && survey->videos[i].place == video->place)
            return true;
    }
    return false;
}

static bool has_several_periods(const char *manifest)
{
    const char *first = strstr(manifest, "</Period");
    return first && strstr(first + 1, "</Period");
}

/* Makes each such name, up to `end`, one that means nothing. */
static void mask(char *text, const char *end, const char *name)
{
    while ((text = av_strnstr(text, name, (size_t)(end - text))))
        *text = '_';
}

/* libavformat skips as many segments of a list as the first one's number, and hangs on the byte
 * ranges of a local file. So it gets to see neither, and files are taken whole. */
static bool hide_ranges(const Playlist *playlist)
{
    char *text = playlist->text;
    const char *end = text + playlist->size;
    const bool ranged = strstr(text, "mediaRange");
    for (char *tag = text; (tag = av_stristr(tag, "SegmentList")); tag++)
        mask(tag, tag + strcspn(tag, ">"), "startNumber");
    for (char *tag = text; (tag = av_stristr(tag, "Initialization")); tag++) {
        for (char *at = tag; (at = av_strnstr(at, "range", strcspn(at, ">"))); at++)
            *at = av_isspace(at[-1]) ? '_' : *at;
    }
    mask(text, end, "mediaRange");
    if (ranged && !strstr(text, "media="))
        mask(text, end, "SegmentList");
    return ranged;
}

/* Close it even if this fails. */
static VmafxStatus open_survey(VariantSurvey *survey, const Playlist *playlist,
                               const StreamCalls *calls, VmafxError *error)
{
    *survey =
        (VariantSurvey){.whole_files = !strcmp(playlist->format, "dash") && hide_ranges(playlist)};
    Gate *gate = &survey->gate;
    const char *name = playlist->stream->name;
    VX_TRY(vx_gate_open(gate, playlist, calls, error));
    if (gate->dash && has_several_periods(playlist->text))
        return vx_fail(error, VMAFX_ERROR_INPUT,
                       "the playlist \"%s\" has several periods, of which FFmpeg would read only "
                       "one: write a manifest for each",
                       name);
    const AVFormatContext *container = gate->container;
    survey->asked_in_header = gate->count;
    if (!(survey->videos = vx_alloc((container->nb_streams + 1) * sizeof *survey->videos)))
        return vx_out_of_memory(error);
    for (unsigned i = 0; i < container->nb_streams; i++) {
        AVStream *stream = container->streams[i];
        const Video video = video_of(gate, stream);
        if (stream->codecpar->codec_type == AVMEDIA_TYPE_VIDEO && video.end &&
            !(stream->disposition & AV_DISPOSITION_ATTACHED_PIC) && !is_repeated(survey, &video))
            survey->videos[survey->count++] = video;
    }
    if (!survey->count)
        return vx_fail(error, VMAFX_ERROR_INPUT, "the playlist \"%s\" holds no video", name);
    return VMAFX_OK;
}

static VmafxStatus describe(VariantSurvey *survey, PlaylistVideo **variants, VmafxError *error)
{
    Gate *gate = &survey->gate;
    if (survey->count > 1 && !survey->videos->stream->codecpar->width)
        VX_TRY(vx_gate_status(gate, avformat_find_stream_info(gate->container, NULL), error));
    if (!(*variants = vx_alloc(survey->count * sizeof **variants)))
        return vx_out_of_memory(error);
    for (size_t i = 0; i < survey->count; i++) {
        const AVStream *stream = survey->videos[i].stream;
        const AVDictionaryEntry *rate = av_dict_get(stream->metadata, "variant_bitrate", NULL, 0);
        (*variants)[i] = (PlaylistVideo){stream->codecpar->width, stream->codecpar->height,
                                         rate ? (double)strtoll(rate->value, NULL, 10) : 0};
    }
    return VMAFX_OK;
}

VmafxStatus vx_list_variants(const Playlist *playlist, const StreamCalls *calls,
                             PlaylistVideo **variants, size_t *count, VmafxError *error)
{
    VariantSurvey survey;
    VmafxStatus status = open_survey(&survey, playlist, calls, error);
    if (status == VMAFX_OK)
        status = describe(&survey, variants, error);
    *count = survey.count;
    close_survey(&survey);
    return status;
}

/* Ranges that follow one another in a file become one. */
static void append(VariantSurvey *survey, const MediaSegment *segment)
{
    MediaSegment *next = &survey->segments[survey->segment_count];
    MediaSegment *last = survey->segment_count ? next - 1 : NULL;
    if (last && !strcmp(last->url, segment->url) && !last->encrypted && !segment->encrypted &&
        (survey->whole_files || last->end == segment->offset)) {
        last->end = segment->end;
        return;
    }
    *next = *segment;
    survey->segment_count++;
}

static VmafxStatus collect(VariantSurvey *survey, const Video *video, VmafxError *error)
{
    Gate *gate = &survey->gate;
    const char *text = gate->playlist->text;
    for (unsigned i = 0; i < gate->container->nb_streams; i++) {
        if (gate->container->streams[i] != video->stream)
            gate->container->streams[i]->discard = AVDISCARD_ALL;
    }
    gate->skimming = true;
    gate->skimmed = gate->asked[video->first].packing;
    if (!gate->dash || strstr(text, "SegmentTemplate") || strstr(text, "SegmentList"))
        VX_TRY(vx_gate_drain(gate, error));
    if (!(survey->segments = vx_alloc((gate->count + 1) * sizeof *survey->segments)))
        return vx_out_of_memory(error);
    /* The DASH demuxer fetches an initialisation that all renditions share only once. */
    if (gate->asked->initialises && !gate->asked[video->first].initialises)
        append(survey, &gate->asked->segment);
    for (size_t i = video->first; i < gate->count; i++) {
        if (i < video->end || i >= survey->asked_in_header)
            append(survey, &gate->asked[i].segment);
    }
    return VMAFX_OK;
}

static bool is_missing(Client client, const MediaSegment *segment)
{
    Link link = vx_link_to(client, segment->url);
    vx_link_connect(&link, NULL);
    vx_link_close(&link);
    return link.failure == AVERROR(ENOENT) || link.failure == AVERROR_HTTP_NOT_FOUND ||
           link.failure == AVERROR_HTTP_FORBIDDEN;
}

/* libavformat drops the fraction of the manifest's duration. */
static double stated_seconds(const Gate *gate)
{
    const char *at = strstr(gate->playlist->text, "mediaPresentationDuration");
    double seconds = (double)gate->container->duration / AV_TIME_BASE;
    at = at ? at + strcspn(at, "T") : "";
    at += strspn(at, "THM0123456789");
    if (*at != '.')
        return seconds;
    for (double unit = 1; av_isdigit(*++at);)
        seconds += (*at - '0') * (unit /= 10);
    return seconds;
}

/* The duration may be that of the sound, which often outlasts the video. */
static double allowed_shortfall(const Gate *gate)
{
    for (unsigned i = 0; i < gate->container->nb_streams; i++) {
        if (gate->container->streams[i]->codecpar->codec_type == AVMEDIA_TYPE_AUDIO)
            return 0.75;
    }
    return 0.15;
}

/* Where DASH only numbers its segments, libavformat's count may be one too high, or too low. So may
 * a list that ends at its first segment. Then the manifest's duration decides. */
static void settle_end(VariantSurvey *survey, Stream *stream)
{
    const Gate *gate = &survey->gate;
    const char *text = gate->playlist->text;
    const bool went_on = gate->count > survey->asked_in_header;
    const bool numbered = strstr(text, "SegmentTemplate") && !strstr(text, "SegmentTimeline");
    if (numbered && went_on &&
        is_missing(gate->client, &survey->segments[survey->segment_count - 1]))
        survey->segment_count--;
    if (numbered || (!went_on && survey->segment_count > 1))
        stream->least_seconds = stated_seconds(gate) - allowed_shortfall(gate);
}

static VmafxStatus open_chosen(VariantSurvey *survey, unsigned *number, Stream *stream,
                               VmafxError *error)
{
    if (*number > survey->count)
        return vx_fail(error, VMAFX_ERROR_USAGE,
                       "the playlist \"%s\" has no video stream %u: it has 0 to %zu", stream->name,
                       *number - 1, survey->count - 1);
    const Video *video = &survey->videos[VX_MAX(*number, 1) - 1];
    *number = video->place + 1;
    VX_TRY(collect(survey, video, error));
    if (survey->gate.dash)
        settle_end(survey, stream);
    return vx_fetch_segments((Client){stream, survey->gate.client.calls}, survey->segments,
                             survey->segment_count, error);
}

VmafxStatus vx_open_variant(const Playlist *playlist, const StreamCalls *calls, unsigned *number,
                            size_t *count, Stream *stream, VmafxError *error)
{
    VariantSurvey survey;
    VmafxStatus status = open_survey(&survey, playlist, calls, error);
    if (status == VMAFX_OK)
        status = open_chosen(&survey, number, stream, error);
    *count = survey.count;
    close_survey(&survey);
    return status;
}
