/* Numbers and the order of fields are those of ITU-T H.264 and H.265, section 7.3, and of the
 * decoder configuration records of ISO/IEC 14496-15. */
#include "media/ffmpeg/nal.h"

#include "media/ffmpeg/bits.h"

enum {
    H264_SLICE = 1,
    H264_PARTITION = 2,
    H264_IDR = 5,
    H264_SEI = 6,
    H264_SPS = 7,
    H264_PPS = 8,
};

enum {
    HEVC_FIRST_LEADING = 6,
    HEVC_LAST_LEADING = 9,
    HEVC_FIRST_BLA = 16,
    HEVC_FIRST_IDR = 19,
    HEVC_CRA = 21,
    HEVC_VPS = 32,
    HEVC_SPS = 33,
    HEVC_PPS = 34,
    HEVC_END_OF_SEQUENCE = 36,
    HEVC_END_OF_STREAM = 37,
    HEVC_SEI = 39,
};

enum { SEI_USER_DATA = 5, SEI_RECOVERY_POINT = 6, SEI_FILM_GRAIN = 19 };
enum { MOST_REFERENCES = 16 };

/* One NAL unit, and what its packet has shown so far. */
typedef struct Nal {
    Syntax *syntax;
    const uint8_t *data;
    size_t size;
    Bits bits;
    bool in_extradata;
    Traits traits;
    unsigned pictures;
    bool recovers_at_once;
} Nal;

static void keep(Nal *nal, HeaderKind kind, unsigned id)
{
    Syntax *syntax = nal->syntax;
    if (nal->in_extradata || id >= H264_PICTURE_SETS)
        return;
    size_t size = nal->size;
    while (size > 1 && !nal->data[size - 1])
        size--;
    vx_headers_keep(&syntax->headers, kind, id, nal->data, size, syntax->length_bytes);
    nal->traits.has_parameter_sets |= kind == HEADER_SEQUENCE;
}

static void skip_numbers(Bits *bits, uint32_t count)
{
    while (count-- && !bits->overrun)
        vx_exp_golomb(bits);
}

static unsigned sei_number(Bits *bits)
{
    unsigned sum = 0;
    for (unsigned byte = 255; byte == 255; sum += byte)
        byte = vx_bits(bits, 8);
    return sum;
}

static bool names_x264(Bits bits)
{
    vx_bits(&bits, 128);
    for (const char *letter = "x264 - core"; *letter; letter++) {
        if (vx_bits(&bits, 8) != (unsigned)*letter)
            return false;
    }
    return true;
}

static void read_sei(Nal *nal)
{
    Syntax *syntax = nal->syntax;
    const bool h264 = syntax->codec == AV_CODEC_ID_H264;
    Bits *bits = &nal->bits;
    while (bits->end - bits->next > 2) {
        const unsigned type = sei_number(bits);
        const unsigned size = sei_number(bits);
        Bits payload = *bits;
        if (type == SEI_FILM_GRAIN)
            syntax->film_grain = syntax->spare_pictures = true;
        else if (h264 && type == SEI_USER_DATA && names_x264(payload))
            keep(nal, HEADER_ENCODER, 0);
        else if (h264 &&
                 type == SEI_RECOVERY_POINT) /* no frames to wait, exact, and no broken link */
            nal->recovers_at_once = !vx_exp_golomb(&payload) && vx_bits(&payload, 2) == 2;
        vx_bits(bits, 8 * size);
    }
}

static void skip_scaling_list(Bits *bits, int entries)
{
    for (uint32_t scale = 8; entries-- && scale;) {
        const uint32_t code = vx_exp_golomb(bits);
        scale = (code & 1 ? scale + (code + 1) / 2 : scale - code / 2) & 255;
    }
}

/* Gives whether the colour planes are coded apart. */
static bool read_h264_high_profile(Syntax *syntax, Bits *bits)
{
    const bool full_chroma = vx_exp_golomb(bits) == 3;
    const bool separate_planes = full_chroma && vx_bit(bits);
    skip_numbers(bits, 2);
    syntax->may_be_lossless |= vx_bit(bits);
    const int lists = !vx_bit(bits) ? 0 : full_chroma ? 12 : 8;
    for (int list = 0; list < lists; list++) {
        if (vx_bit(bits))
            skip_scaling_list(bits, list < 6 ? 16 : 64);
    }
    return separate_planes;
}

/* From the flag for cropping on. */
static uint32_t read_h264_signal(Bits *bits)
{
    enum { EXTENDED_ASPECT = 255 };
    skip_numbers(bits, 4 * vx_bit(bits));
    if (!vx_bit(bits))
        return 0;
    if (vx_bit(bits) && vx_bits(bits, 8) == EXTENDED_ASPECT)
        vx_bits(bits, 32);
    vx_bits(bits, vx_bit(bits));
    if (!vx_bit(bits))
        return 0;
    const uint32_t signal = SIGNAL_STATED | (vx_bits(bits, 5) & 3) * SIGNAL_COLOURS;
    return signal & SIGNAL_COLOURS ? signal | vx_bits(bits, 24) : signal;
}

static void read_h264_sps(Nal *nal)
{
    Syntax *syntax = nal->syntax;
    Bits *bits = &nal->bits;
    const unsigned profile = vx_bits(bits, 24) >> 16;
    const unsigned id = vx_exp_golomb(bits);
    const bool high = profile != 66 && profile != 77 && profile != 88;
    const unsigned plane_bits = high && read_h264_high_profile(syntax, bits) ? 2 : 0;
    const unsigned frame_number_bits = (vx_exp_golomb(bits) & 15) + 4;
    const unsigned order_type = vx_exp_golomb(bits);
    if (order_type == 0) {
        vx_exp_golomb(bits);
    } else if (order_type == 1) {
        vx_bit(bits);
        skip_numbers(bits, 2);
        skip_numbers(bits, vx_exp_golomb(bits));
    }
    const unsigned references = vx_exp_golomb(bits);
    syntax->references = VX_CLAMP(references, syntax->references, MOST_REFERENCES);
    const bool may_have_gaps = vx_bit(bits);
    skip_numbers(bits, 2);
    const bool may_have_fields = !vx_bit(bits);
    syntax->may_have_fields |= may_have_fields;
    vx_bits(bits, 1 + may_have_fields);
    if (id < H264_SEQUENCES)
        syntax->sequences[id] = (H264Sequence){plane_bits, frame_number_bits, may_have_gaps,
                                               may_have_fields, read_h264_signal(bits)};
    keep(nal, HEADER_SEQUENCE, id);
}

/* Reference pictures are numbered without gaps. The count may begin again, and whoever cuts a
 * stream at an open key may drop the leading pictures. */
static void check_h264_numbering(Nal *nal, const H264Sequence *sequence, unsigned number)
{
    Syntax *syntax = nal->syntax;
    const unsigned step = (number - syntax->reference_number) % (1U << sequence->frame_number_bits);
    const bool key = nal->traits.key;
    nal->traits.follows_loss |=
        syntax->follows_reference && !sequence->may_have_gaps && !key && step > 1 && number > 1;
    if (nal->data[0] >> 5 & 3) {
        syntax->follows_reference = key ? !nal->traits.open : syntax->follows_reference || step;
        syntax->reference_number = number;
    }
}

static void read_h264_slice(Nal *nal, bool idr)
{
    enum { B = 1, I = 2 };
    Bits *bits = &nal->bits;
    Traits *traits = &nal->traits;
    const bool begins_picture = !vx_exp_golomb(bits);
    const unsigned type = vx_exp_golomb(bits) % 5;
    if (begins_picture) {
        const Syntax *syntax = nal->syntax;
        const unsigned set = vx_exp_golomb(bits) % H264_PICTURE_SETS;
        const H264Sequence *sequence = &syntax->sequences[syntax->sequence_of[set]];
        vx_bits(bits, sequence->plane_bits);
        const unsigned number = vx_bits(bits, sequence->frame_number_bits);
        traits->fields += sequence->may_have_fields && vx_bit(bits) ? 1 : 2;
        if (!nal->pictures++) {
            traits->key = idr || nal->recovers_at_once;
            traits->open = !idr;
            traits->signal = sequence->signal;
        }
        check_h264_numbering(nal, sequence, number);
    }
    traits->key &= type == I || nal->pictures > 1;
    traits->backward |= type == B;
}

static void read_h264(Nal *nal)
{
    Bits *bits = &nal->bits;
    const unsigned type = vx_bits(bits, 8) & 31;
    if (type == H264_SLICE || type == H264_IDR) {
        read_h264_slice(nal, type == H264_IDR);
    } else if (type == H264_SEI) {
        read_sei(nal);
    } else if (type == H264_SPS) {
        read_h264_sps(nal);
    } else if (type == H264_PPS) {
        const unsigned id = vx_exp_golomb(bits);
        nal->syntax->sequence_of[id % H264_PICTURE_SETS] = vx_exp_golomb(bits) % H264_SEQUENCES;
        keep(nal, HEADER_PICTURE, id);
    }
    nal->traits.irregular |= type == H264_PARTITION;
}

static void skip_hevc_profiles(Bits *bits, unsigned sub_layers)
{
    enum { PROFILE_BITS = 88, LEVEL_BITS = 8 };
    vx_bits(bits, PROFILE_BITS + LEVEL_BITS);
    const unsigned present = sub_layers ? vx_bits(bits, 16) : 0;
    for (unsigned i = 0; i < sub_layers; i++)
        vx_bits(bits, (present >> (15 - 2 * i) & 1) * PROFILE_BITS +
                          (present >> (14 - 2 * i) & 1) * LEVEL_BITS);
}

static void read_hevc_sps(Nal *nal)
{
    Syntax *syntax = nal->syntax;
    Bits *bits = &nal->bits;
    const unsigned sub_layers = vx_bits(bits, 8) >> 1 & 7;
    skip_hevc_profiles(bits, sub_layers);
    keep(nal, HEADER_SEQUENCE, vx_exp_golomb(bits));
    if (vx_exp_golomb(bits) == 3)
        vx_bit(bits);
    skip_numbers(bits, 2);
    skip_numbers(bits, 4 * vx_bit(bits));
    skip_numbers(bits, 3);
    skip_numbers(bits, 3 * sub_layers * vx_bit(bits));
    const unsigned references = vx_exp_golomb(bits);
    syntax->references = VX_CLAMP(references, syntax->references, MOST_REFERENCES);
}

static void read_hevc_slice(Nal *nal, unsigned type)
{
    Syntax *syntax = nal->syntax;
    Traits *traits = &nal->traits;
    if (!vx_bit(&nal->bits))
        return;
    traits->fields += 2;
    traits->backward = type >= HEVC_FIRST_LEADING && type <= HEVC_LAST_LEADING;
    traits->key = type >= HEVC_FIRST_BLA;
    traits->open = type < HEVC_FIRST_IDR || type == HEVC_CRA;
    /* After a splice a decoder drops leading pictures, and it may drop those that wait. */
    const bool spliced = traits->open && (type != HEVC_CRA || syntax->sequence_ended);
    const bool drops_waiting = vx_bit(&nal->bits) && type != HEVC_CRA;
    traits->irregular |= syntax->hidden_pictures || (traits->key && (spliced || drops_waiting));
    syntax->sequence_ended = false;
}

static void read_hevc(Nal *nal)
{
    Syntax *syntax = nal->syntax;
    Bits *bits = &nal->bits;
    const unsigned header = vx_bits(bits, 16);
    const unsigned type = header >> 9 & 63;
    if (header >> 3 & 63) { /* another layer: alpha, or a second view */
        syntax->spare_pictures = true;
    } else if (type <= HEVC_LAST_LEADING || (type >= HEVC_FIRST_BLA && type <= HEVC_CRA)) {
        read_hevc_slice(nal, type);
    } else if (type == HEVC_VPS) {
        keep(nal, HEADER_VIDEO, vx_bits(bits, 4));
    } else if (type == HEVC_SPS) {
        read_hevc_sps(nal);
    } else if (type == HEVC_PPS) {
        keep(nal, HEADER_PICTURE, vx_exp_golomb(bits));
        vx_exp_golomb(bits);
        syntax->hidden_pictures |= vx_bits(bits, 2) & 1;
    } else if (type == HEVC_SEI) {
        read_sei(nal);
    } else if (type == HEVC_END_OF_SEQUENCE || type == HEVC_END_OF_STREAM) {
        syntax->sequence_ended = true;
    }
}

static void read_unit(Nal *nal)
{
    nal->bits = (Bits){.next = nal->data, .end = nal->data + nal->size, .escaped = true};
    if (nal->size)
        (nal->syntax->codec == AV_CODEC_ID_H264 ? read_h264 : read_hevc)(nal);
}

static void read_after_start_codes(Nal *nal, const uint8_t *at, const uint8_t *end)
{
    while (vx_next_coded_unit(&at, end, &nal->data, &nal->size))
        read_unit(nal);
}

/* Gives where they end. */
static const uint8_t *read_after_lengths(Nal *nal, const uint8_t *at, const uint8_t *end,
                                         int length_bytes, size_t count)
{
    for (; count && end - at >= length_bytes; count--, at += nal->size) {
        nal->size = 0;
        for (int i = 0; i < length_bytes; i++)
            nal->size = nal->size << 8 | *at++;
        if (nal->size > (size_t)(end - at)) {
            nal->traits.irregular = true;
            return end;
        }
        nal->data = at;
        read_unit(nal);
    }
    return at;
}

void vx_nal_read_extradata(Syntax *syntax, const uint8_t *data, size_t size)
{
    enum { H264_RECORD = 5, HEVC_RECORD = 23 };
    if (size <= H264_RECORD)
        return;
    Nal nal = {.syntax = syntax, .in_extradata = true};
    const uint8_t *end = data + size;
    syntax->length_bytes = 0;
    if (!data[0] && !data[1] && data[2] <= 1) {
        read_after_start_codes(&nal, data, end);
    } else if (syntax->codec == AV_CODEC_ID_H264) {
        syntax->length_bytes = (data[H264_RECORD - 1] & 3) + 1;
        const uint8_t *at = data + H264_RECORD;
        at = read_after_lengths(&nal, at + 1, end, 2, *at & 31);
        if (at < end)
            read_after_lengths(&nal, at + 1, end, 2, *at);
    } else if (size >= HEVC_RECORD) {
        syntax->length_bytes = (data[HEVC_RECORD - 2] & 3) + 1;
        for (const uint8_t *at = data + HEVC_RECORD; end - at >= 3;)
            at = read_after_lengths(&nal, at + 3, end, 2, (size_t)at[1] << 8 | at[2]);
    }
}

Traits vx_nal_read_packet(Syntax *syntax, const uint8_t *data, size_t size)
{
    Nal nal = {.syntax = syntax};
    if (syntax->length_bytes)
        read_after_lengths(&nal, data, data + size, syntax->length_bytes, SIZE_MAX);
    else
        read_after_start_codes(&nal, data, data + size);
    return nal.traits;
}
