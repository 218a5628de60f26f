/* Tells the frames of a file of JPEG images from what cameras append to a photograph: gain maps,
 * depth maps, previews and whole videos. */
#pragma once

#include "base/common.h"

/* It begins as zeros. */
typedef struct JpegSieve {
    uint64_t frames;
    uint32_t first_size;
    uint32_t appended; /* images that the last frame has announced and that are yet to come */
    bool lone;         /* the first image is the only frame */
} JpegSieve;

/* For each image of the file, in order. */
bool vx_jpeg_is_frame(JpegSieve *sieve, const uint8_t *data, size_t size);
