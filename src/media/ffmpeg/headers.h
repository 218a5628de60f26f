/* The headers that a stream has sent among its packets, and that stay in force: parameter sets, and
 * the encoder's name, by which FFmpeg works around its faults. */
#pragma once

#include <libavutil/buffer.h>

#include "base/common.h"

/* In the order in which a decoder needs them. */
typedef enum HeaderKind {
    HEADER_VIDEO,
    HEADER_SEQUENCE,
    HEADER_PICTURE,
    HEADER_ENCODER,
    HEADER_KINDS,
} HeaderKind;

typedef struct Header {
    HeaderKind kind;
    unsigned id;
    AVBufferRef *bytes; /* with its start code or length */
} Header;

typedef struct Headers {
    Header *list;
    int count;
    AVBufferRef *primer;
    uint32_t checksum; /* of them all, in any order */
    bool out_of_memory;
} Headers;

/* Replaces the one of that kind and id. A `length_bytes` of 0 stands for a start code. */
void vx_headers_keep(Headers *headers, HeaderKind kind, unsigned id, const uint8_t *data,
                     size_t size, int length_bytes);

/* A new reference to all of them in a row, to go before a key frame; NULL if there are none. */
AVBufferRef *vx_headers_primer(Headers *headers);

void vx_headers_free(Headers *headers);
