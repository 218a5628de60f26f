/* Moves packets into a codec from a key on, and tells of each frame which packet it came from. */
#pragma once

#include "media/ffmpeg/codec.h"
#include "media/ffmpeg/trial.h"

/* Something is amiss, and the frames from `start` on need another mode. */
#define VX_ALARM FFERRTAG('V', 'X', 'A', 'L')
#define VX_NO_FAULT UINT64_MAX

/* A packet that went in. */
typedef struct Sent {
    int64_t tag;
    Key key; /* `place` and `before` hold for any packet */
    bool is_key;
    bool half;    /* of a frame */
    bool hidden;  /* it shows no frame */
    bool excused; /* it leads the key at which the codec began, so it cannot be decoded */
    bool faulty;
    bool due; /* its frame has yet to come out */
    int64_t fields_before_if_first;
    uint32_t signal;
    uint32_t bytes; /* with its second field, and the hidden pictures before it */
} Sent;

enum { REMEMBERED_PACKETS = 256 };

typedef enum Alarm { ALARM_DAMAGE, ALARM_REFUSAL, ALARM_FORMAT, ALARM_HEADERS } Alarm;

/* It begins as zeros, and may not move. An `int` result is 0 or one of FFmpeg's errors. */
typedef struct Pump {
    const Coded *coded;
    Feed feed;
    Codec codec;
    Key start;            /* where it would begin again */
    uint64_t first_fault; /* the serial number of a packet since then */
    Alarm alarm;

    /* Only the first frame is wanted, so the codec is drained as soon as it has its packets. Once
     * it is `cut_short`, it has to begin again. */
    bool peeks;
    bool cut_short;

    AVPacket *packet;
    bool needs_primer;
    uint64_t lead_end; /* the serial number after the excused packets */
    uint32_t headers;  /* the codec has seen */
    bool drained;
    int64_t first_tag;
    int64_t next_tag;
    Sent sent[REMEMBERED_PACKETS];

    bool on_trial;
    PacketList for_trial;
} Pump;

void vx_pump_init(Pump *pump, const Coded *coded);
void vx_pump_close(Pump *pump);

/* The first frame will be the key's, unless the key or the stream is bad. */
int vx_pump_begin(Pump *pump, const Key *key, const Mode *mode);

/* Makes a key whose frame has come out the new `start`. */
int vx_pump_pass(Pump *pump, const Key *key);

/* Also gives AVERROR_EOF and VX_ALARM. A careful codec notes its faults and goes on, like the
 * ffmpeg program, and so does any that could not begin again. `sent` lasts until the next call. */
int vx_pump_next(Pump *pump, AVFrame *frame, const Sent **sent);

/* Whether the file's last packet is incomplete, and this frame is its own or is shown after it. */
bool vx_pump_is_past_break(Pump *pump, const Sent *sent);

/* Whether a frame that should have come before this one has not. NULL stands for the end. */
bool vx_pump_has_skipped(const Pump *pump, const Sent *sent);
