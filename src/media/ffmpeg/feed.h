/* The video's packets, counted, with the points at which a decoder can start. */
#pragma once

#include "media/ffmpeg/demuxer.h"
#include "media/ffmpeg/syntax.h"

/* Of all packets before some point. */
typedef struct PacketCount {
    uint64_t packets;
    uint64_t fields; /* that are shown */
    uint64_t bytes;
    double start_time;
    double end_time;
    uint64_t last_corrupt; /* plus 1; 0: none since the last key */
    bool doubtful;         /* a decoder may have made another number of frames of them */
} PacketCount;

/* A packet at which a decoder can start. All zeros stand for the start of the stream. */
typedef struct Key {
    Place place;
    PacketCount before;
    unsigned packets;        /* its own, and those of the leading pictures that follow it */
    unsigned leading_fields; /* shown before it, though they follow it */
    bool open;
    uint32_t headers;    /* the checksum of... */
    AVBufferRef *primer; /* ...the headers in force; or NULL */
} Key;

typedef struct Unit {
    AVPacket *packet;
    Traits traits;
    Key key;        /* `before` and `headers` hold for any unit */
    bool is_key;    /* a decoder can start here */
    bool leading;   /* it is shown before the key that it follows */
    bool after_key; /* some key came before it, so it can be decoded */
    bool settled;
    int64_t previous_dts;
    int64_t fields_before_if_first; /* that were not shown if it is frame 0; negative: unknown */
} Unit;

/* It begins as zeros, and may not move. An `int` result is 0 or one of FFmpeg's errors. */
typedef struct Feed {
    const Coded *coded;
    Demuxer demuxer;
    Syntax syntax;
    PacketCount tally;
    int64_t last_dts;
    int64_t fields_before_first_key; /* negative until there is one */
    int end;                         /* why the demuxer gives no more */
    bool cut;                        /* the file ends inside a packet, and should not */

    /* Those looked at ahead, and for a pipe also those that may be needed again. */
    Unit *units;
    size_t count;
    size_t capacity;
    size_t next;
    size_t kept_bytes;
} Feed;

/* It has to go somewhere first. A demuxer that is open already is used, else one is opened when
 * needed. */
void vx_feed_init(Feed *feed, const Coded *coded);
void vx_feed_close(Feed *feed);

/* The unit lasts until the next call. */
int vx_feed_next(Feed *feed, const Unit **unit);

/* Whether the packet of that serial number is the last. It may read one ahead. */
bool vx_feed_ends_with(Feed *feed, uint64_t serial);

/* A pipe reaches only those packets that it has kept. */
bool vx_feed_reaches(const Feed *feed, const Key *key);
int vx_feed_go(Feed *feed, const Key *key);

/* No packet before this one will be needed again. */
void vx_feed_forget(Feed *feed, uint64_t serial);

/* The most that a pipe's feed keeps. */
size_t vx_feed_most_bytes(const Coded *coded);

int vx_key_copy(Key *to, const Key *from);
void vx_key_free(Key *key);

/* The number of its frame, by the count of the packets; VX_NO_ENTRY if that is in doubt. */
uint64_t vx_key_number(const Coded *coded, const Key *key);
