/* One segment of a playlist: its bytes, decrypted, and whether they are whole. */
#pragma once

#include "media/elements.h"
#include "media/ffmpeg/link.h"

enum { VX_KEY_BYTES = 16 };

typedef enum Packing { PACKING_UNSEEN, PACKING_TS, PACKING_MP4, PACKING_OTHER } Packing;

typedef struct MediaSegment {
    char *url; /* for av_free */
    uint64_t offset;
    uint64_t end;    /* VX_UNKNOWN: the file's */
    uint64_t length; /* of the file; may be VX_UNKNOWN */
    bool encrypted;
    uint8_t key[VX_KEY_BYTES];
    uint8_t iv[VX_KEY_BYTES];
} MediaSegment;

/* It may not move once it has been read from. */
typedef struct SegmentReader {
    MediaSegment segment;
    Link link;
    Packing expected;
    Packing packing;
    uint64_t position; /* in what it gives */
    ElementWalk boxes;
    uint8_t *clear; /* all of an encrypted segment */
    size_t clear_bytes;
} SegmentReader;

SegmentReader vx_segment_reader(Client client, const MediaSegment *segment, Packing expected);

/* Fewer bytes than asked for mean the end. A segment that is cut, empty or not packed as expected
 * fails there, since a demuxer would pass over it. */
VmafxStatus vx_segment_read(SegmentReader *reader, uint8_t *buffer, size_t bytes, size_t *got,
                            VmafxError *error);

/* The same check for an unencrypted file, of which it reads next to nothing. */
VmafxStatus vx_segment_check(SegmentReader *reader, VmafxError *error);

void vx_segment_close(SegmentReader *reader);
