#include "media/marks.h"

#include <inttypes.h>
#include <string.h>

#include "base/text.h"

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

static uint64_t big_endian(const uint8_t *bytes, size_t count)
{
    uint64_t value = 0;
    while (count--)
        value = value << 8 | *bytes++;
    return value;
}

static uint64_t mp4_length(Stream *stream)
{
    uint64_t at = 0;
    uint8_t box[16] = {0};
    size_t got;
    while (at < stream->size &&
           !vx_stream_read(stream, &(uint64_t){at}, box, sizeof box, &got, NULL) && got >= 8) {
        const uint64_t size = big_endian(box, 4) == 1 ? big_endian(box + 8, 8) : big_endian(box, 4);
        const bool known = !memcmp(box + 4, "mdat", 4) || !memcmp(box + 4, "moo", 3);
        if (size < 8 || size >> 62 || (!known && size > stream->size - at))
            return 0;
        at += size;
    }
    return at;
}

/* Of an element whose identifier has 4 bytes. 0 if its length is unknown. */
static uint64_t element_end(const uint8_t bytes[12], uint64_t at, uint64_t *body)
{
    const size_t count = (size_t)__builtin_clz(bytes[4] | 1) - 23;
    const uint64_t unknown = (UINT64_C(1) << 7 * count) - 1;
    const uint64_t length = big_endian(bytes + 4, count) & unknown;
    *body = at + 4 + count;
    return bytes[4] && length != unknown ? *body + length : 0;
}

/* The EBML header, then the segment. What follows its clusters, such as the cues, may be lost. */
static uint64_t matroska_length(Stream *stream, uint64_t size)
{
    uint64_t at;
    const uint64_t segment = element_end(stream->head, 0, &at);
    if (!segment || segment + 12 > stream->head_size)
        return 0;
    const uint64_t length = element_end(stream->head + segment, segment, &at);
    for (bool after_cluster = false; length > size && stream->seekable && at && at < size;) {
        uint8_t bytes[15] = {0};
        size_t got;
        if (vx_stream_read(stream, &(uint64_t){at}, bytes + 3, 12, &got, NULL))
            break;
        if (after_cluster && !memcmp(bytes + 3, "\x1C\x53\xBB\x6B", 4))
            return 0;
        after_cluster |= !memcmp(bytes + 3, "\x1F\x43\xB6\x75", 4);
        const size_t shorter = bytes[3] & 0x80 ? 3 : 0; /* padding and checksums */
        at = element_end(bytes + 3 - shorter, at - shorter, &(uint64_t){0});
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
