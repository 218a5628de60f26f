#include "media/marks.h"

#include <inttypes.h>
#include <string.h>

enum { TS_PACKET = 188 };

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
    return (is_mp4(stream) && !memmem(stream->head, stream->head_size, "moov", 4)) ||
           is_tiff(stream) || HAS(stream, 0, "v/1\x01");
}

/* Three sync bytes alone could be a flat picture, so the first packet must carry a payload too. */
static bool is_transport_stream(const Stream *stream, size_t at, size_t packet)
{
    const uint8_t *head = stream->head + at;
    return head[0] == 'G' && head[packet] == 'G' && head[2 * packet] == 'G' &&
           (head[3] & 0xD0) == 0x10 && !(head[1] & 0x80);
}

bool vx_has_container_mark(const Stream *stream, bool doubtful_too)
{
    if (is_mp4(stream) || is_matroska(stream) || is_transport_stream(stream, 0, TS_PACKET) ||
        is_transport_stream(stream, 4, TS_PACKET + 4) || HAS(stream, 0, "DKIF\0") ||
        HAS(stream, 0, "\x89PNG\r\n") || HAS(stream, 0, "FLV\x01") || HAS(stream, 0, "OggS\0") ||
        HAS(stream, 0, "nut/multi") || HAS(stream, 0, "\x06\x0E\x2B\x34\x02\x05") ||
        HAS(stream, 0, "GIF87a") || HAS(stream, 0, "GIF89a") ||
        (HAS(stream, 0, "RIFF") && (HAS(stream, 8, "AVI ") || HAS(stream, 8, "WEBP"))) ||
        (HAS(stream, 0, "\xFF\xD8\xFF") &&
         (HAS(stream, 6, "JFIF") || HAS(stream, 6, "Exif") || HAS(stream, 6, "Lavc"))))
        return true;
    return doubtful_too &&
           (HAS(stream, 0, "\xFF\xD8\xFF") || HAS(stream, 0, "\0\0\0\x01") ||
            HAS(stream, 0, "\0\0\x01") || HAS(stream, 0, "\x12\0\x0A") || is_tiff(stream) ||
            (HAS(stream, 0, "BM") && HAS(stream, 6, "\0\0\0\0")) || HAS(stream, 0, "P5\n") ||
            HAS(stream, 0, "P6\n") || HAS(stream, 0, "SDPX") || HAS(stream, 0, "XPDS") ||
            HAS(stream, 0, "\x30\x26\xB2\x75"));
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

/* The EBML header, then the segment. Each has an identifier of 4 bytes and a length. */
static uint64_t matroska_length(const Stream *stream)
{
    uint64_t at = 0;
    for (int element = 0; element < 2; element++) {
        if (at + 12 > stream->head_size || !stream->head[at + 4])
            return 0;
        const size_t bytes = (size_t)__builtin_clz(stream->head[at + 4]) - 23;
        const uint64_t unknown = (UINT64_C(1) << 7 * bytes) - 1;
        const uint64_t length = big_endian(stream->head + at + 4, bytes) & unknown;
        if (length == unknown)
            return 0;
        at += 4 + bytes + length;
    }
    return at;
}

VmafxStatus vx_refuse_if_cut(Stream *stream, uint64_t frames, VmafxError *error)
{
    const uint64_t size = vx_stream_length(stream, 0);
    if (size == UINT64_MAX)
        return VMAFX_OK;
    uint64_t length = 0;
    if (is_mp4(stream))
        length = mp4_length(stream);
    else if (is_matroska(stream))
        length = matroska_length(stream);
    else if (is_transport_stream(stream, 0, TS_PACKET))
        length = VX_ROUND_UP(size, TS_PACKET);
    if (length <= size)
        return VMAFX_OK;
    return vx_fail(error, VMAFX_ERROR_FRAME,
                   "\"%s\" is cut at frame %" PRIu64 ": at least %" PRIu64 " bytes are missing. "
                   "Write or copy it again",
                   stream->name, frames, length - size);
}
