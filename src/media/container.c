/* Containers and still images: telling them by their first bytes, and reading them by FFmpeg. */
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "media/ffmpeg.h"
#include "media/source.h"
#include "os/module.h"

typedef struct Container {
    const Ffmpeg *ffmpeg;
    Decoder *decoder;
} Container;

enum { TS_PACKET = 188 };

VmafxStatus vx_ffmpeg(const Ffmpeg **ffmpeg, const char *file, const char *need, VmafxError *error)
{
    char reason[400] = "the module vmafx_ffmpeg.so belongs to another version of vmafx";
    void *table = NULL;
    vx_module_open("ffmpeg", "vx_module_ffmpeg", &table, reason, sizeof reason);
    *ffmpeg = table;
    if (*ffmpeg && !strcmp((*ffmpeg)->version, VX_VERSION))
        return VMAFX_OK;
    return vx_fail(
        error, VMAFX_ERROR_INPUT,
        "\"%s\" %s needs FFmpeg's libraries, but %s. Install them and build vmafx again, "
        "or convert the file to Y4M with ffmpeg",
        file, need, reason);
}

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

/* An MP4 whose index comes last; and TIFF and OpenEXR, whose end FFmpeg knows only by the size. */
static bool needs_a_file(const Stream *stream)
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

static uint64_t mp4_length(const Stream *stream)
{
    uint64_t at = 0;
    uint8_t box[16] = {0};
    while (at < stream->size && pread(stream->fd, box, sizeof box, (off_t)at) >= 8) {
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

/* FFmpeg takes most cut files for short ones, but their own lengths tell. */
static VmafxStatus refuse_if_cut(const Source *source, VmafxError *error)
{
    const Stream *stream = source->stream;
    if (!stream->seekable && !stream->ended)
        return VMAFX_OK;
    const uint64_t size = stream->seekable ? stream->size : stream->position;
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
                   source->name, source->frames_read, length - size);
}

static VmafxStatus explain(const Source *source, VmafxStatus status, VmafxError *error)
{
    if (status != VMAFX_ERROR_CANCELLED)
        VX_TRY(refuse_if_cut(source, error));
    return status;
}

static VmafxStatus next(Source *source, Frame *frame, bool *ended, VmafxError *error)
{
    const Container *container = source->state;
    Decoded decoded = {0};
    const VmafxStatus status = container->ffmpeg->next(container->decoder, &decoded, error);
    *ended = !decoded.picture;
    if (*ended) {
        source->bit_rate_read = decoded.bit_rate;
        source->damaged_end = decoded.damaged;
        return explain(source, status, error);
    }
    frame->owner = decoded.picture;
    frame->damaged = decoded.damaged;
    frame->reshaped = decoded.reshaped;
    memcpy(frame->plane, decoded.plane, sizeof frame->plane);
    return VMAFX_OK;
}

static void drop(Frame *frame)
{
    ((const Container *)frame->source->state)->ffmpeg->drop(frame->owner);
}

static void close_container(Source *source)
{
    Container *container = source->state;
    container->ffmpeg->close(container->decoder);
    vx_free(container);
}

static VmafxStatus read_stream(void *user, void *buffer, size_t bytes, size_t *got,
                               VmafxError *error)
{
    return vx_stream_read(user, buffer, bytes, got, error);
}

static void seek_stream(void *user, uint64_t position)
{
    ((Stream *)user)->position = position;
}

VmafxStatus vx_container_open(Source *source, VmafxError *error)
{
    static const Reader reader = {next, drop, close_container};
    Stream *stream = source->stream;
    const Ffmpeg *ffmpeg;
    VX_TRY(vx_ffmpeg(&ffmpeg, source->name,
                     vx_has_container_mark(stream, true) ? "is a container or an image, which"
                                                         : "is not Y4M. " RAW_HINT
                                                           ". Any other format",
                     error));
    if (needs_a_file(stream))
        VX_TRY(vx_stream_spool(stream, error));
    Container *container = vx_alloc(sizeof *container);
    if (!container)
        return vx_out_of_memory(error);
    container->ffmpeg = ffmpeg;
    source->state = container;
    source->reader = &reader;
    const DecoderInput input = {source->name,
                                source->threads,
                                stream->size,
                                read_stream,
                                stream->seekable ? seek_stream : NULL,
                                stream};
    const VmafxStatus status = ffmpeg->open(&container->decoder, &input, &source->video, error);
    return status == VMAFX_OK ? VMAFX_OK : explain(source, status, error);
}
