/* The kernel that copies a caller's device planes into the layout that the metrics expect, and
 * checks their range. */
#pragma once

#include "gpu/kernel.h"

/* A group takes INGEST_ROWS rows of one plane: its position is (rows, plane). */
enum { INGEST_THREADS = 256, INGEST_ROWS = 4, INGEST_PLANES = 6 };

typedef struct IngestPlane {
    const uint8_t *from; /* at any address */
    int64_t from_stride;
    uint8_t *to;      /* if it is `from`, nothing is written */
    uint32_t *excess; /* raised to any sample that exceeds the depth */
    int to_stride;
    int row_bytes; /* of `to` */
    int height;
    int depth;
    int components; /* 2 if Cb and Cr take turns, else 1 */
    int component;
    int shift; /* unused low bits of a deep sample */
} IngestPlane;

typedef struct IngestArguments {
    IngestPlane plane[INGEST_PLANES];
} IngestArguments;
