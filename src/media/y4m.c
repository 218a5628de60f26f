/* The header of YUV4MPEG2. */
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "media/source.h"

enum { LONGEST_HEADER = 1 << 16 };

typedef struct Header {
    long width;
    long height;
    const char *colour;
    const char *old_colour; /* from XYSCSS, which mjpegtools wrote before there was a C tag */
} Header;

static VmafxStatus read_line(Source *source, char *line, VmafxError *error)
{
    for (size_t length = 0; length < LONGEST_HEADER; length++) {
        size_t got;
        VX_TRY(vx_stream_read(source->stream, &line[length], 1, &got, error));
        if (!got)
            return vx_fail(error, VMAFX_ERROR_INPUT,
                           "\"%s\" ends inside its Y4M header: write it again", source->name);
        if (line[length] == '\n') {
            line[length] = '\0';
            return VMAFX_OK;
        }
    }
    return vx_fail(error, VMAFX_ERROR_INPUT,
                   "\"%s\" has a Y4M header above the limit of 64 KiB: write it again without the "
                   "long tags",
                   source->name);
}

/* "N:D"; 0 stands for unknown, also in the file. */
static double ratio(const char *text)
{
    char *end;
    const long numerator = strtol(text, &end, 10);
    const long denominator = *end == ':' ? strtol(end + 1, NULL, 10) : 1;
    return numerator > 0 && denominator > 0 ? (double)numerator / (double)denominator : 0;
}

static long side(const char *text)
{
    char *end;
    const long value = strtol(text, &end, 10);
    return end == text || *end ? -1 : value;
}

static void take_tag(const char *tag, Header *header, Video *video)
{
    if (tag[0] == 'W')
        header->width = side(tag + 1);
    else if (tag[0] == 'H')
        header->height = side(tag + 1);
    else if (tag[0] == 'C')
        header->colour = tag + 1;
    else if (tag[0] == 'F')
        video->frame_rate = ratio(tag + 1);

    else if (tag[0] == 'I')
        video->interlaced = tag[1] && strchr("tbm", tag[1]);
    else if (!strncmp(tag, "XYSCSS=", 7))
        header->old_colour = tag + 7;
    else if (!strncmp(tag, "XCOLORRANGE=", 12))
        video->range = strcasecmp(tag + 12, "FULL") ? RANGE_LIMITED : RANGE_FULL;
}

static bool take_colour(const char *text, Video *video, bool *alpha)
{
    static const struct {
        const char *name;
        VmafxChroma chroma;
    } layouts[] = {{"420", VMAFX_CHROMA_420},
                   {"422", VMAFX_CHROMA_422},
                   {"411", VMAFX_CHROMA_422},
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
    video->quarter_chroma = !strncmp(text, "411", 3);
    *alpha = !strcasecmp(text, "444alpha");

    const char *rest = text + strlen(layouts[i].name);
    if (!*rest || *alpha || !strcasecmp(rest, "jpeg") || !strcasecmp(rest, "mpeg2") ||
        !strcasecmp(rest, "paldv"))
        return true;
    const long depth = side(rest + (*rest == 'p' || *rest == 'P'));
    video->format.depth = (unsigned)depth;
    return depth >= 8 && depth <= (video->quarter_chroma ? 8 : 16);
}

static VmafxStatus parse(Source *source, char *line, bool *alpha, VmafxError *error)
{
    Video *video = &source->video;
    Header header = {.width = -1, .height = -1, .old_colour = "420"};
    char *rest;
    strtok_r(line, " ", &rest);
    for (const char *tag; (tag = strtok_r(NULL, " \r", &rest));)
        take_tag(tag, &header, video);
    if (header.width < 0 || header.height < 0)
        return vx_fail(error, VMAFX_ERROR_INPUT,
                       "\"%s\" has no valid %s tag in its Y4M header: write it again", source->name,
                       header.width < 0 ? "width (W)" : "height (H)");
    VX_TRY(vx_check_video_size(source->name, header.width, header.height, error));
    video->format.width = (unsigned)header.width;
    video->format.height = (unsigned)header.height;
    const char *colour = header.colour ? header.colour : header.old_colour;
    if (!take_colour(colour, video, alpha))
        return vx_fail(error, VMAFX_ERROR_INPUT,
                       "\"%s\" has the unknown Y4M colour format C%.32s: convert it to 420, 422, "
                       "444 or mono, at 8 to 16 bits",
                       source->name, colour);
    return VMAFX_OK;
}

/* FFmpeg up to 5.1 halves a deep row's bytes, not its samples, so at an odd width it leaves half of
 * the last chroma sample out. Where the second frame begins tells. */
static VmafxStatus notice_short_chroma(Source *source, VmafxError *error)
{
    Video *video = &source->video;
    const VmafxFormat *format = &video->format;
    if (format->depth == 8 || format->width % 2 == 0 || format->width < 3 || format->height < 5 ||
        format->chroma > VMAFX_CHROMA_422)
        return VMAFX_OK;
    const size_t end = 6 + vx_layout_of(video, format->width).frame_bytes;
    const uint8_t *data;
    size_t got;
    VX_TRY(vx_stream_peek(source->stream, end + 6, &data, &got, error));
    video->short_chroma = got == end || (got >= end + 6 && !memcmp(data + end, "FRAME\n", 6));
    return VMAFX_OK;
}

VmafxStatus vx_y4m_open(Source *source, VmafxError *error)
{
    Video *video = &source->video;
    *video = (Video){.container = "y4m", .range = RANGE_LIMITED};
    char *line = vx_alloc(LONGEST_HEADER);
    if (!line)
        return vx_out_of_memory(error);
    bool alpha = false;
    VmafxStatus status = read_line(source, line, error);
    if (status == VMAFX_OK)
        status = parse(source, line, &alpha, error);
    vx_free(line);
    VX_TRY(status);

    VX_TRY(notice_short_chroma(source, error));
    Layout layout = vx_layout_of(video, vx_stored_row_bytes(video, 1) + video->short_chroma);
    layout.marked = true;
    if (alpha)
        layout.frame_bytes += layout.start[1];
    return vx_planar_open(source, &layout, error);
}
