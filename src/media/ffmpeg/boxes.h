/* Follows MP4's boxes through bytes that are being read anyway. */
#pragma once

#include "base/common.h"

enum { VX_BOX_HEADER = 8 };

/* Starts as {0}. It waits for the bytes of the next header, wherever the reads are meanwhile. */
typedef struct BoxWalk {
    uint64_t next; /* where the next box begins */
    uint64_t body; /* of the latest box */
    uint8_t header[2 * VX_BOX_HEADER];
    size_t header_bytes; /* of the next box, so far */
} BoxWalk;

/* Whether the bytes from `start` on complete another header. Call it until they do not. */
bool vx_next_box(BoxWalk *walk, uint64_t start, const uint8_t *data, size_t bytes);

/* Finds where fragmented files were joined: FFmpeg decodes all parts by the first one's header.
 * Starts as {0}. */
typedef struct Joints {
    BoxWalk walk;
    unsigned headers;
    bool in_video;
    uint64_t summed_until;
    uint32_t description; /* a checksum of how the latest header describes its video */
    uint32_t first_description;
} Joints;

/* Whether these bytes begin a fragment whose header describes other video than the first. */
bool vx_video_changes(Joints *joints, uint64_t start, const uint8_t *data, size_t bytes);
