/* One of FFmpeg's decoders, set up to give the same samples everywhere. */
#pragma once

#include "media/ffmpeg/feed.h"
#include "media/ffmpeg/watch.h"

enum { MOST_THREADS = 16 };

typedef struct Mode {
    unsigned threads;
    bool careful;        /* one thread that conceals damage; otherwise damage only has to show */
    bool lenient;        /* not every oddity fails the call */
    AVBufferRef *device; /* NVDEC's; or NULL */
    unsigned held;       /* of its frames, at once */
} Mode;

/* It begins as zeros, and may not move. An `int` result is 0 or one of FFmpeg's errors. */
typedef struct Codec {
    AVCodecContext *context;
    Mode mode;
    Watch watch;
} Codec;

/* How many of so many threads the codec would use. */
unsigned vx_codec_threads(const Coded *coded, unsigned threads);

/* AVERROR(EAGAIN) if a thread cannot start. */
int vx_codec_open(Codec *codec, const Coded *coded, const Mode *mode);
void vx_codec_close(Codec *codec);

/* A NULL packet ends the stream. */
int vx_codec_send(Codec *codec, const AVPacket *packet);
int vx_codec_receive(Codec *codec, AVFrame *frame);

/* What the watch is to expect of a unit. */
Expectation vx_codec_expectation(const Syntax *syntax, const Unit *unit);
