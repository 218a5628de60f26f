/*
 * Notices the damage that FFmpeg's decoders keep quiet about, or whose report their threads lose.
 * It hands them their buffers, and so sees two things: a picture whose marks were not all painted
 * over is incomplete, and a packet that took a second buffer made up a lost reference.
 */
#pragma once

#include <libavcodec/avcodec.h>

#include "base/common.h"
#include "os/thread.h"

/* A packet's tag is its `pts`. Tags count up by one. */
typedef struct Expectation {
    int64_t tag;
    bool ignored;
    bool needs_buffer;
    bool spare_buffers; /* further ones are no sign of loss */
    bool last_is_picture;
} Expectation;

typedef struct Watched {
    Expectation expected;
    int buffers;
    AVBufferRef *picture;
    const uint8_t *luma;
    ptrdiff_t stride;
    int width;
    int height;
    int depth;
} Watched;

enum { WATCHED_PACKETS = 32 };

typedef struct Duties {
    bool marks;         /* pictures */
    bool clears;        /* buffers, so that what is not painted does not depend on their past */
    bool guards_slices; /* of H.264: an error fails the call only while they are decoded */
} Duties;

typedef struct Watch {
    Duties duties;
    Mutex lock;
    Watched ring[WATCHED_PACKETS];
    int64_t oldest;
    int64_t end;
} Watch;

/* Before the codec is opened. The watch may not move, and is freed after the codec. */
void vx_watch_init(Watch *watch, AVCodecContext *context, Duties duties);
void vx_watch_free(Watch *watch);

/* Before each packet is sent. Those that are WATCHED_PACKETS older must have been checked. */
void vx_watch_expect(Watch *watch, const Expectation *expected);

/* Goes through the packets up to `tag`, which must be decoded, and stops after one that is faulty.
 */
bool vx_watch_finds_fault(Watch *watch, int64_t tag, int64_t *faulty);

/* Forgets the packets that have not been checked. */
void vx_watch_clear(Watch *watch);
