/* The video's packets in the order of the file, and the way back to one of them. */
#pragma once

#include "media/ffmpeg/coded.h"
#include "media/ffmpeg/joints.h"
#include "media/ffmpeg/jpeg.h"

/* Tells a packet from all others in its file. */
typedef struct Place {
    int64_t position;
    int size;
    int64_t dts;
    int64_t pts;
} Place;

/* It may not move while it is open. An `int` result is 0 or one of FFmpeg's errors. */
typedef struct Demuxer {
    const Coded *coded;
    uint64_t position;
    VmafxError read_error;
    AVIOContext *io;
    AVFormatContext *container;
    AVPacket *found;        /* by a seek; it is the next one */
    AVBufferRef *extradata; /* the latest, if it has changed on the way */
    bool begun;
    AVPacket **surveyed; /* they were read to choose the stream, and come first */
    size_t surveyed_count;
    size_t surveyed_capacity;
    size_t surveyed_taken;
    JpegSieve sieve;
    Joints joints;
    int64_t last_position; /* of a packet */
    bool met_end;          /* with its last read */
    bool broke_off;        /* FFmpeg could make no packet of the last bytes */
} Demuxer;

/* The first demuxer recognises the format, chooses the stream and notes both in `coded`. */
VmafxStatus vx_demuxer_probe(Demuxer *demuxer, Coded *coded, VmafxError *error);
int vx_demuxer_open(Demuxer *demuxer, const Coded *coded);
void vx_demuxer_close(Demuxer *demuxer);

int vx_demuxer_read(Demuxer *demuxer, AVPacket *packet);
bool vx_demuxer_can_seek(const Coded *coded);

/* After a failure it stands anywhere. */
int vx_demuxer_seek(Demuxer *demuxer, const Place *place);

/* Puts a failure into words. `frames` were whole before it. */
VmafxStatus vx_demuxer_refuse(const Demuxer *demuxer, int code, uint64_t frames, VmafxError *error);
