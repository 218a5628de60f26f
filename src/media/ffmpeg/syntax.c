#include "media/ffmpeg/syntax.h"

#include "media/ffmpeg/bits.h"
#include "media/ffmpeg/nal.h"

/* A key frame needs a sequence header of its own, which resets the quantiser matrices. */
static Traits read_mpeg2(const uint8_t *at, const uint8_t *end)
{
    enum { PICTURE = 0, SEQUENCE = 0xB3, EXTENSION = 0xB5, PICTURE_CODING = 8, FRAME = 3 };
    enum { I = 1, B = 3 };
    Traits traits = {.open = true};
    bool sequence = false;
    const uint8_t *unit;
    for (size_t size; vx_next_coded_unit(&at, end, &unit, &size);) {
        if (size < 4)
            continue;
        sequence |= unit[0] == SEQUENCE;
        if (unit[0] == PICTURE && !traits.fields) {
            traits.key = sequence && (unit[2] >> 3 & 7) == I;
            traits.backward = (unit[2] >> 3 & 7) == B;
        }
        if (unit[0] == PICTURE)
            traits.fields += 2;
        else if (unit[0] == EXTENSION && unit[1] >> 4 == PICTURE_CODING && (unit[3] & 3) != FRAME)
            traits.fields -= traits.fields > 0;
    }
    return traits;
}

static Traits read_mpeg4(Syntax *syntax, const uint8_t *at, const uint8_t *end)
{
    enum { LAYER = 0x20, USER_DATA = 0xB2, PLANE = 0xB6, I = 0, B = 2, LONGEST_UNCODED = 5 };
    Traits traits = {.open = true};
    const uint8_t *unit;
    for (size_t size; vx_next_coded_unit(&at, end, &unit, &size);) {
        if (size < 2)
            continue;
        if ((unit[0] & 0xF0) == LAYER) {
            vx_headers_keep(&syntax->headers, HEADER_SEQUENCE, 0, unit, size, 0);
            traits.has_parameter_sets = true;
        } else if (unit[0] == USER_DATA) {
            vx_headers_keep(&syntax->headers, HEADER_ENCODER, unit[1], unit, size, 0);
        } else if (unit[0] == PLANE) {
            traits.fields += 2;
            traits.irregular |= size <= LONGEST_UNCODED;
            traits.key = unit[1] >> 6 == I && !traits.irregular;
            traits.backward = unit[1] >> 6 == B;
        }
    }
    return traits;
}

static void read_vp9_frame(Traits *traits, const uint8_t *data, size_t size, bool first)
{
    Bits bits = {.next = data, .end = data + size};
    if ((vx_bits(&bits, 4) & 3) == 3)
        vx_bit(&bits);
    const bool repeats = vx_bit(&bits);
    const bool key = !repeats && !vx_bit(&bits);
    const bool shown = repeats || vx_bit(&bits);
    traits->fields += 2 * shown;
    traits->key |= first && key && shown;
}

/* Several frames in a packet are followed by the list of their sizes. */
static Traits read_vp9(const uint8_t *data, size_t size)
{
    Traits traits = {0};
    const uint8_t marker = data[size - 1];
    const size_t frames = (marker & 7) + 1;
    const size_t size_bytes = (marker >> 3 & 3) + 1;
    const size_t list_bytes = 2 + frames * size_bytes;
    if (marker >> 5 != 6 || size < list_bytes || data[size - list_bytes] != marker) {
        read_vp9_frame(&traits, data, size, true);
        return traits;
    }
    const uint8_t *list = data + size - list_bytes + 1;
    for (size_t i = 0, at = 0; i < frames && at < size; i++) {
        read_vp9_frame(&traits, data + at, size - at, !i);
        for (size_t byte = 0; byte < size_bytes; byte++)
            at += (size_t)*list++ << 8 * byte;
    }
    return traits;
}

/* The flag is a sequence header's last; a one and zeros follow it. */
static bool announces_film_grain(const uint8_t *header, size_t size)
{
    while (size && !header[size - 1])
        size--;
    if (size < 2)
        return false;
    const unsigned tail = (unsigned)header[size - 2] << 8 | header[size - 1];
    return tail >> (__builtin_ctz(tail) + 1) & 1;
}

static Traits read_av1(Syntax *syntax, const uint8_t *data, size_t bytes)
{
    enum { SEQUENCE = 1, FRAME_HEADER = 3, FRAME = 6, REPEATS = 0x80, SHOWN = 0x10 };
    Traits traits = {0};
    bool sequence = false;
    bool still = false;
    unsigned frames = 0;
    for (Bits bits = {.next = data, .end = data + bytes}; bits.next < bits.end;) {
        const unsigned header = vx_bits(&bits, 8);
        traits.irregular |= header & 4 && vx_bits(&bits, 8) >> 3 & 3; /* a spatial layer */
        size_t size = header & 2 ? 0 : (size_t)(bits.end - bits.next);
        for (unsigned shift = 0, more = header & 2; more && shift < 56; shift += 7) {
            more = vx_bit(&bits);
            size |= (size_t)vx_bits(&bits, 7) << shift;
        }
        if (size > (size_t)(bits.end - bits.next))
            return (Traits){.irregular = true};
        const unsigned type = size ? header >> 3 & 15 : 0;
        if (type == SEQUENCE) {
            sequence = true;
            still = bits.next[0] & 8;
            syntax->film_grain |= announces_film_grain(bits.next, size);
        } else if (type == FRAME_HEADER || type == FRAME) {
            traits.key |= !frames++ && sequence && (still || (bits.next[0] & 0xF0) == SHOWN);
            traits.fields += still || bits.next[0] & (REPEATS | SHOWN) ? 2 : 0;
        }
        bits.next += size;
    }
    return traits;
}

static bool frames_stand_alone(enum AVCodecID id)
{
    const AVCodecDescriptor *codec = avcodec_descriptor_get(id);
    return id == AV_CODEC_ID_FFV1 || id == AV_CODEC_ID_PNG ||
           (codec && codec->props & AV_CODEC_PROP_INTRA_ONLY && id != AV_CODEC_ID_CFHD);
}

static bool has_nal_units(enum AVCodecID id)
{
    return id == AV_CODEC_ID_H264 || id == AV_CODEC_ID_HEVC;
}

bool vx_syntax_is_known(const AVCodecParameters *parameters)
{
    const enum AVCodecID id = parameters->codec_id;
    return has_nal_units(id) || id == AV_CODEC_ID_MPEG1VIDEO || id == AV_CODEC_ID_MPEG2VIDEO ||
           id == AV_CODEC_ID_MPEG4 || id == AV_CODEC_ID_VP8 || id == AV_CODEC_ID_VP9 ||
           id == AV_CODEC_ID_AV1 || frames_stand_alone(id);
}

static Traits read_data(Syntax *syntax, const uint8_t *data, size_t size, bool marked_key)
{
    switch (syntax->codec) {
    case AV_CODEC_ID_H264:
    case AV_CODEC_ID_HEVC:
        return vx_nal_read_packet(syntax, data, size);
    case AV_CODEC_ID_MPEG1VIDEO:
    case AV_CODEC_ID_MPEG2VIDEO:
        return read_mpeg2(data, data + size);
    case AV_CODEC_ID_MPEG4:
        return read_mpeg4(syntax, data, data + size);
    case AV_CODEC_ID_VP8:
        return (Traits){.fields = data[0] & 0x10 ? 2 : 0, .key = (data[0] & 0x11) == 0x10};
    case AV_CODEC_ID_VP9:
        return read_vp9(data, size);
    case AV_CODEC_ID_AV1:
        return read_av1(syntax, data, size);
    default:
        return (Traits){.fields = 2, .key = marked_key && frames_stand_alone(syntax->codec)};
    }
}

Traits vx_syntax_read(Syntax *syntax, const AVPacket *packet)
{
    size_t size;
    const uint8_t *extradata = av_packet_get_side_data(packet, AV_PKT_DATA_NEW_EXTRADATA, &size);
    if (extradata && has_nal_units(syntax->codec))
        vx_nal_read_extradata(syntax, extradata, size);
    Traits traits =
        read_data(syntax, packet->data, (size_t)packet->size, packet->flags & AV_PKT_FLAG_KEY);
    /* Only VP9's decoder takes a packet of several frames apart. */
    if (traits.fields > 2 && syntax->codec != AV_CODEC_ID_VP9)
        traits.irregular = true;
    traits.key &= traits.fields <= 2;
    return traits;
}

void vx_syntax_reset(Syntax *syntax, const AVCodecParameters *parameters, const AVBufferRef *primer)
{
    vx_syntax_free(syntax);
    *syntax = (Syntax){.codec = parameters->codec_id};
    if (has_nal_units(syntax->codec))
        vx_nal_read_extradata(syntax, parameters->extradata, (size_t)parameters->extradata_size);
    if (primer)
        read_data(syntax, primer->data, primer->size, false);
}

void vx_syntax_free(Syntax *syntax)
{
    vx_headers_free(&syntax->headers);
}
