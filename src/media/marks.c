#include "media/marks.h"

#include <inttypes.h>
#include <string.h>

#include "base/text.h"
#include "media/elements.h"

#define HAS(stream, at, text) (!memcmp((stream)->head + (at), text, sizeof(text) - 1))

static bool is_mp4(const Stream *stream)
{
    return HAS(stream, 4, "ftyp") || HAS(stream, 4, "styp") || HAS(stream, 4, "moov") ||
           (!stream->head[0] && (HAS(stream, 4, "mdat") || HAS(stream, 4, "wide")));
}

static bool is_matroska(const Stream *stream)
{
    return HAS(stream, 0, "\x1A\x45\xDF\xA3");
}

static bool is_tiff(const Stream *stream)
{
    return HAS(stream, 0, "II*\0") || HAS(stream, 0, "MM\0*");
}

bool vx_needs_a_file(const Stream *stream)
{
    return (is_mp4(stream) && !vx_holds_text(stream->head, stream->head_size, "moov")) ||
           is_tiff(stream) || HAS(stream, 0, "v/1\x01");
}

bool vx_has_sync_bytes(const Stream *stream)
{
    const uint8_t *head = stream->head;
    return (head[0] == 'G' && (head[VX_TS_PACKET] == 'G' || head[VX_TS_PACKET + 16] == 'G')) ||
           (head[4] == 'G' && head[VX_TS_PACKET + 8] == 'G');
}

bool vx_has_container_mark(const Stream *stream)
{
    return is_mp4(stream) || is_matroska(stream) || HAS(stream, 0, "DKIF\0") ||
           HAS(stream, 0, "\x89PNG\r\n") || HAS(stream, 0, "FLV\x01") || HAS(stream, 0, "OggS\0") ||
           HAS(stream, 0, "nut/multi") || HAS(stream, 0, "\x06\x0E\x2B\x34\x02\x05") ||
           HAS(stream, 0, "GIF87a") || HAS(stream, 0, "GIF89a") ||
           (HAS(stream, 0, "RIFF") && (HAS(stream, 8, "AVI ") || HAS(stream, 8, "WEBP"))) ||
           (HAS(stream, 0, "\xFF\xD8\xFF") &&
            (HAS(stream, 6, "JFIF") || HAS(stream, 6, "Exif") || HAS(stream, 6, "Lavc")));
}

static bool element_at(Stream *stream, Grammar grammar, uint64_t at, Element *element)
{
    uint8_t header[VX_LONGEST_HEADER];
    size_t got;
    return !vx_stream_read(stream, &at, header, sizeof header, &got, NULL) &&
           vx_read_element(grammar, (Bytes){header, got}, element) &&
           element->body_bytes != VX_ENDLESS;
}

static uint64_t mp4_length(Stream *stream)
{
    uint64_t at = 0;
    for (Element box; at < stream->size && element_at(stream, GRAMMAR_MP4, at, &box);) {
        at += box.header_bytes + box.body_bytes;
        if (at > stream->size && box.type != VX_BOX("mdat") && box.type != VX_BOX("moov") &&
            box.type != VX_BOX("moof"))
            return 0;
    }
    return at;
}

/* The EBML header, then the segment. What follows its clusters, such as the cues, may be lost. */
static uint64_t matroska_length(Stream *stream, uint64_t size)
{
    Element element = {0};
    uint64_t at = 0;
    for (int i = 0; i < 2; i++) {
        at += element.body_bytes;
        if (at >= stream->head_size ||
            !vx_read_element(GRAMMAR_MATROSKA, (Bytes){stream->head + at, stream->head_size - at},
                             &element) ||
            !element.body_bytes || element.body_bytes == VX_ENDLESS)
            return 0;
        at += element.header_bytes;
    }
    const uint64_t length = at + element.body_bytes;
    for (bool after_cluster = false; length > size && stream->seekable && at < size &&
                                     element_at(stream, GRAMMAR_MATROSKA, at, &element);) {
        if (after_cluster && element.type == MATROSKA_CUES)
            return 0;
        after_cluster |= element.type == MATROSKA_CLUSTER;
        at = element.body_bytes ? at + element.header_bytes + element.body_bytes : size;
    }
    return length;
}

VmafxStatus vx_refuse_if_cut(Stream *stream, uint64_t seen, uint64_t frames, VmafxError *error)
{
    const uint64_t now = vx_stream_length(stream, UINT64_MAX);
    if (now == UINT64_MAX)
        return VMAFX_OK;
    const uint64_t size = VX_MIN(now, seen);
    const uint64_t length = is_mp4(stream)        ? mp4_length(stream)
                            : is_matroska(stream) ? matroska_length(stream, size)
                                                  : 0;
    if (length <= size)
        return VMAFX_OK;
    return vx_fail(error, VMAFX_ERROR_FRAME,
                   "\"%s\" is cut at frame %" PRIu64 ": at least %" PRIu64 " bytes are missing. "
                   "Write or copy it again",
                   stream->name, frames, length - size);
}
