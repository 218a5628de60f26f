/*
 * Stands between libavformat's playlist demuxers and all that they want to open. It keeps them
 * within bounds, notes each segment that they ask for, and keeps the failures that they would pass
 * over.
 */
#pragma once

#include <libavformat/avformat.h>

#include "media/ffmpeg/overhear.h"
#include "media/ffmpeg/segment.h"

typedef struct Asked {
    MediaSegment segment;
    unsigned first_stream; /* of its rendition; right only while the header is read */
    Packing packing;       /* as far as it was read */
    bool is_list;          /* not a segment, but a nested playlist */
    bool initialises;      /* known for DASH only */
} Asked;

/* It may not move while it is open, and belongs to one thread. */
typedef struct Gate {
    const Playlist *playlist;
    Client client;
    bool dash;
    AVFormatContext *container;
    AVIOContext *text;
    size_t text_position;
    LogListener listener;
    VmafxError fault; /* the first */

    Asked *asked;
    size_t count;
    size_t capacity;

    /* Set once the header is read, to go through the rest of a rendition without fetching it. */
    bool skimming;
    Packing skimmed;

    unsigned open_count;
    bool awaits_encrypted;
    unsigned idle_polls;
    double active_at;
} Gate;

/* Reads the playlist's header, and with it the beginning of each rendition. Close it even if this
 * fails. */
VmafxStatus vx_gate_open(Gate *gate, const Playlist *playlist, const StreamCalls *calls,
                         VmafxError *error);
void vx_gate_close(Gate *gate);

/* Reads on to the end. */
VmafxStatus vx_gate_drain(Gate *gate, VmafxError *error);

/* The first fault, or else one for the demuxer's result, if that is negative. */
VmafxStatus vx_gate_status(const Gate *gate, int code, VmafxError *error);
