/* What the headers in a packet say about it, and what has to be remembered to read them. */
#pragma once

#include <libavcodec/codec_id.h>
#include <string.h>

#include "media/ffmpeg/headers.h"

typedef struct Traits {
    unsigned fields;   /* that it shows: two for a frame */
    bool key;          /* neither it nor any picture shown after it needs an earlier one */
    bool open;         /* but pictures that follow it and are shown before it may */
    bool backward;     /* it may be shown before the picture that it follows */
    bool irregular;    /* how many frames a decoder makes of it cannot be told */
    bool follows_loss; /* of a picture that others refer to */
    bool has_parameter_sets;
    uint32_t signal; /* of H.264: what its sequence says of colours, in SIGNAL_ bits */
} Traits;

/* Below these lie the primaries, the transfer and the matrix, a byte each. */
enum { SIGNAL_COLOURS = 1 << 24, SIGNAL_FULL = 1 << 25, SIGNAL_STATED = 1 << 26 };

enum { H264_SEQUENCES = 32, H264_PICTURE_SETS = 256 };

typedef struct H264Sequence {
    uint8_t plane_bits;
    uint8_t frame_number_bits;
    bool may_have_gaps;
    bool may_have_fields;
    uint32_t signal;
} H264Sequence;

typedef struct Syntax {
    enum AVCodecID codec;
    int length_bytes; /* before each NAL unit; 0: start codes */
    Headers headers;

    /* These hold once any header has said so. */
    bool film_grain;
    bool may_have_fields;
    bool may_be_lossless;
    bool spare_pictures;  /* a decoder makes more than it shows, without any loss */
    bool hidden_pictures; /* only a slice's whole header would tell which */
    unsigned references;

    bool sequence_ended;
    bool follows_reference; /* which had this number: */
    unsigned reference_number;
    H264Sequence sequences[H264_SEQUENCES];
    uint8_t sequence_of[H264_PICTURE_SETS];
} Syntax;

/* Finds the next start code, and gives what lies between it and the one after. */
static inline bool vx_next_coded_unit(const uint8_t **at, const uint8_t *end, const uint8_t **unit,
                                      size_t *size)
{
    *unit = NULL;
    for (const uint8_t *one = *at;
         end - one > 2 && (one = memchr(one + 2, 1, (size_t)(end - one - 2))); one--) {
        if (one[-1] || one[-2])
            continue;
        if (*unit) {
            end = one - 2;
            break;
        }
        *unit = one + 1;
        one += 2;
    }
    *at = end;
    *size = *unit ? (size_t)(end - *unit) : 0;
    return *unit;
}
