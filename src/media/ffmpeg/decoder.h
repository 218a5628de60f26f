/* One reader's way through a coded video: where it begins, and what it does about damage. */
#pragma once

#include <libswscale/swscale.h>

#include "media/ffmpeg/pump.h"

typedef struct Decoded {
    AVFrame *frame;
    int64_t pts;
    bool damaged;
    Coding coding;
} Decoded;

typedef struct Decoder {
    Coded *coded;
    Pump pump;
    Mode preferred;
    const char *fallback; /* why it has left the device */
    struct SwsContext *converter;
    bool packs_floats;
    bool as_decoded;
    Decoded first; /* frame 0, if it described the video */

    bool placed;           /* the rest is valid */
    uint64_t number;       /* of the frame that comes out next */
    uint64_t start_number; /* of the frame of the pump's `start` */
    uint64_t entered_at;   /* the serial number of the packet from which it counts */
    bool awaits_key;
    bool broke_off;             /* the file stops inside the frame that is due */
    bool reported;              /* some frame since `start` was called damaged */
    uint64_t reports_damage_at; /* a frame that reports damage which no earlier one did */
    uint64_t alarm_at;          /* the frame that was due at the last alarm */
    unsigned quiet;             /* frames since then that were sound after all */
    uint64_t banned_from;       /* keys that have proved false; their packets' serial numbers */
    uint64_t banned_end;
} Decoder;

/* NULL if memory is short. */
Decoder *vx_decoder_create(Coded *coded);
void vx_decoder_destroy(Decoder *decoder);

/* Both fill in what `coded` has to know of the frames before the first. One gives what vx_sketch
 * does, and if that is NULL, the other fills in `first`. */
AVFrame *vx_decoder_sketch_first(Decoder *decoder, Codec *codec);
VmafxStatus vx_decoder_decode_first(Decoder *decoder, VmafxError *error);

void vx_decoder_set_up(Decoder *decoder, const ReaderSetup *setup);

/* As MediaKind's `fetch`. The frame's `owner` is an AVFrame. */
VmafxStatus vx_decoder_fetch(Decoder *decoder, Frame *frame, bool sought, bool *ended,
                             VmafxError *error);
