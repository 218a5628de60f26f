/* The headers of MP4's boxes and of Matroska's elements, in memory or in bytes that pass by. */
#pragma once

#include "base/common.h"

#define VX_ENDLESS (UINT64_C(1) << 62) /* the size of what cannot be followed */
#define VX_BOX(name) ((uint32_t)((name)[0] << 24 | (name)[1] << 16 | (name)[2] << 8 | (name)[3]))

enum { VX_BOX_HEADER = 8, VX_LONGEST_HEADER = 16 };

enum {
    MATROSKA_FILE = 0x1A45DFA3,
    MATROSKA_SEGMENT = 0x18538067,
    MATROSKA_TRACKS = 0x1654AE6B,
    MATROSKA_TRACK = 0xAE,
    MATROSKA_CODEC_PRIVATE = 0x63A2,
    MATROSKA_CLUSTER = 0x1F43B675,
    MATROSKA_CUES = 0x1C53BB6B,
};

typedef enum Grammar { GRAMMAR_MP4, GRAMMAR_MATROSKA } Grammar;

typedef struct Bytes {
    const uint8_t *data;
    size_t size;
} Bytes;

typedef struct Element {
    uint32_t type;
    size_t header_bytes;
    uint64_t body_bytes; /* 0 also where Matroska leaves it open */
} Element;

/* False if the header is incomplete. */
bool vx_read_element(Grammar grammar, Bytes at, Element *element);

/* The body of the child of that type which has `skipped` of them before it. Type 0 is any. Empty
 * if there is none. */
Bytes vx_child_element(Grammar grammar, Bytes parent, uint32_t type, unsigned skipped);

/* Starts as {grammar}. It waits for the next header's bytes, wherever the reads are meanwhile. */
typedef struct ElementWalk {
    Grammar grammar;
    uint32_t type; /* of the latest element */
    uint64_t body; /* where its body begins */
    uint64_t next; /* its end, or its body if Matroska leaves the size open */
    uint8_t header[VX_LONGEST_HEADER];
    size_t header_bytes; /* of the next element, so far */
} ElementWalk;

/* Whether the bytes at `start` complete another header. Call it until they do not. */
bool vx_next_element(ElementWalk *walk, uint64_t start, Bytes bytes);
