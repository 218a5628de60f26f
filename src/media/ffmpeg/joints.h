/*
 * Files that were joined from several, as a playlist's segments are. FFmpeg skips all headers but
 * the first, and would decode every part by the first one's parameter sets. So the later headers
 * are taken from the bytes that it reads.
 */
#pragma once

#include "media/elements.h"

typedef struct LaterHeader {
    uint64_t position;
    uint8_t *data; /* the body of MP4's `moov`, or of Matroska's `Tracks` */
    size_t size;
    size_t filled;
} LaterHeader;

/* Starts as {0}. */
typedef struct Joints {
    ElementWalk walk;
    unsigned headers;
    LaterHeader *later;
    size_t count;
    size_t capacity;
    uint64_t segment_end; /* Matroska's; 0 if it is open */
    bool fragmented;      /* otherwise a second `moov` is only a stale copy */
    bool awaits_fragment; /* a later MP4 file has begun */
    bool loses_frames;    /* such a file has frames that only its own header lists */
} Joints;

/* Show it all that is read, beginning with the file's first bytes. False if memory is short. */
bool vx_joints_follow(Joints *joints, uint64_t start, Bytes bytes);
void vx_joints_free(Joints *joints);

/* The H.264 or HEVC parameter sets for a track's packet at that position. Empty where the first
 * header's hold. */
Bytes vx_later_parameter_sets(const Joints *joints, int64_t position, unsigned track);
