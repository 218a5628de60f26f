/* The header of YUV4MPEG2. */
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "media/planar.h"

enum { LONGEST_HEADER = 1 << 16 };

typedef struct Header {
    long width;
    long height;
    char scan;
    const char *colour;
    const char *old_colour; /* from XYSCSS, which mjpegtools wrote before there was a C tag */
} Header;

static VmafxStatus read_line(Media *media, uint64_t *position, char *line, VmafxError *error)
{
    for (size_t length = 0; length < LONGEST_HEADER; length++) {
        size_t got;
        VX_TRY(vx_stream_read(media->stream, position, &line[length], 1, &got, error));
        if (!got)
            return vx_fail(error, VMAFX_ERROR_INPUT,
                           "\"%s\" ends inside its Y4M header: write it again", media->name);
        if (line[length] == '\n') {
            line[length] = '\0';
            return VMAFX_OK;
        }
    }
    return vx_fail(error, VMAFX_ERROR_INPUT,
                   "\"%s\" has a Y4M header above the limit of 64 KiB: write it again without the "
                   "long tags",
                   media->name);
}

/* "N:D"; 0 stands for unknown, also in the file. */
static VmafxRatio ratio(const char *text)
{
    char *end;
    long long numerator = strtoll(text, &end, 10);
    long long denominator = *end == ':' ? strtoll(end + 1, NULL, 10) : 1;
    for (; VX_MAX(numerator, denominator) > INT_MAX; denominator /= 2)
        numerator /= 2;
    if (numerator <= 0 || denominator <= 0)
        return (VmafxRatio){0};
    return (VmafxRatio){(unsigned)numerator, (unsigned)denominator};
}

static long side(const char *text)
{
    char *end;
    const long value = strtol(text, &end, 10);
    return end == text || *end ? -1 : value;
}

static void take_tag(const char *tag, Header *header, VmafxVideo *video)
{
    if (tag[0] == 'W')
        header->width = side(tag + 1);
    else if (tag[0] == 'H')
        header->height = side(tag + 1);
    else if (tag[0] == 'C')
        header->colour = tag + 1;
    else if (tag[0] == 'F')
        video->frame_rate = ratio(tag + 1);
    else if (tag[0] == 'A')
        video->sample_aspect = ratio(tag + 1);
    else if (tag[0] == 'I')
        header->scan = tag[1];
    else if (!strncmp(tag, "XYSCSS=", 7))
        header->old_colour = tag + 7;
    else if (!strncmp(tag, "XCOLORRANGE=", 12))
        video->range = strcasecmp(tag + 12, "FULL") ? VMAFX_RANGE_LIMITED : VMAFX_RANGE_FULL;
}

static bool take_colour(const char *text, VmafxVideo *video, bool *alpha)
{
    static const struct {
        const char *name;
        VmafxChroma chroma;
    } layouts[] = {{"420", VMAFX_CHROMA_420},
                   {"422", VMAFX_CHROMA_422},
                   {"411", VMAFX_CHROMA_411},
                   {"444", VMAFX_CHROMA_444},
                   {"mono", VMAFX_CHROMA_400}};
    size_t i = 0;
    while (i < VX_COUNT(layouts) &&
           strncasecmp(text, layouts[i].name, strlen(layouts[i].name)) != 0)
        i++;
    if (i == VX_COUNT(layouts))
        return false;
    video->format.chroma = layouts[i].chroma;
    video->format.depth = 8;
    *alpha = !strcasecmp(text, "444alpha");

    const char *rest = text + strlen(layouts[i].name);
    static const char *const sitings[] = {"", "mpeg2", "jpeg", "paldv"};
    for (unsigned siting = 0; siting < VX_COUNT(sitings); siting++) {
        if (*alpha || !strcasecmp(rest, sitings[siting])) {
            video->siting = video->format.chroma == VMAFX_CHROMA_420 ? siting : 0;
            return true;
        }
    }
    const long depth = side(rest + (*rest == 'p' || *rest == 'P'));
    video->format.depth = (unsigned)depth;
    return depth >= 8 && depth <= (video->format.chroma == VMAFX_CHROMA_411 ? 8 : 16);
}

static VmafxStatus parse(Media *media, char *line, bool *alpha, VmafxError *error)
{
    VmafxVideo *video = &media->video;
    Header header = {.width = -1, .height = -1, .old_colour = "420"};
    char *rest;
    strtok_r(line, " ", &rest);
    for (const char *tag; (tag = strtok_r(NULL, " \r", &rest));)
        take_tag(tag, &header, video);
    video->interlaced = header.scan && strchr("tbm", header.scan);
    if (video->interlaced && header.scan != 'm')
        media->field_order = header.scan == 't' ? FIELDS_TOP_FIRST : FIELDS_BOTTOM_FIRST;
    if (header.width < 0 || header.height < 0)
        return vx_fail(error, VMAFX_ERROR_INPUT,
                       "\"%s\" has no valid %s tag in its Y4M header: write it again", media->name,
                       header.width < 0 ? "width (W)" : "height (H)");
    VX_TRY(vx_check_video_size(media->name, header.width, header.height, error));
    video->format.width = (unsigned)header.width;
    video->format.height = (unsigned)header.height;
    const char *colour = header.colour ? header.colour : header.old_colour;
    if (!take_colour(colour, video, alpha))
        return vx_fail(error, VMAFX_ERROR_INPUT,
                       "\"%s\" has the unknown Y4M colour format C%.32s: convert it to 420, 422, "
                       "444 or mono, at 8 to 16 bits",
                       media->name, colour);
    return VMAFX_OK;
}

/* FFmpeg up to 5.1 halves a deep row's bytes, not its samples, so at an odd width it leaves half of
 * the last chroma sample out. Where the second frame begins tells. */
static VmafxStatus notice_short_chroma(Media *media, uint64_t start, VmafxError *error)
{
    VmafxVideo *video = &media->video;
    const VmafxFormat *format = &video->format;
    if (format->depth == 8 || format->width % 2 == 0 || format->width < 3 || format->height < 5 ||
        format->chroma > VMAFX_CHROMA_422)
        return VMAFX_OK;
    const VmafxVideo shortened = {.format = *format, .chroma_width = format->width / 2};
    const size_t end = 6 + vx_layout_of(&shortened, 1).frame_bytes;
    const uint8_t *data;
    size_t got;
    VX_TRY(vx_stream_peek(media->stream, start, end + 6, &data, &got, error));
    if (got == end || (got >= end + 6 && !memcmp(data + end, "FRAME\n", 6)))
        video->chroma_width = shortened.chroma_width;
    return VMAFX_OK;
}

VmafxStatus vx_y4m_open(Media *media, VmafxError *error)
{
    VmafxVideo *video = &media->video;
    vx_format(media->container, sizeof media->container, "y4m");
    char *line = vx_alloc(LONGEST_HEADER);
    if (!line)
        return vx_out_of_memory(error);
    bool alpha = false;
    uint64_t start = 0;
    VmafxStatus status = read_line(media, &start, line, error);
    if (status == VMAFX_OK)
        status = parse(media, line, &alpha, error);
    media->range_assumed = !video->range;
    video->range = video->range ? video->range : VMAFX_RANGE_LIMITED;
    vx_free(line);
    VX_TRY(status);

    VX_TRY(notice_short_chroma(media, start, error));
    Layout layout = vx_layout_of(video, video->chroma_width != 0);
    layout.first_frame = start;
    layout.marked = true;
    if (alpha)
        layout.frame_bytes += layout.start[1];
    return vx_planar_open(media, &layout, error);
}
