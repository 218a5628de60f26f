/* The module vmafx_ffmpeg.so, which alone is linked to FFmpeg's libraries. */
#pragma once

#include "base/error.h"
#include "media/video.h"

typedef struct Decoder Decoder;
typedef struct Scaler Scaler;

typedef struct DecoderInput {
    const char *name;
    unsigned threads;
    uint64_t size;
    VmafxStatus (*read)(void *user, void *buffer, size_t bytes, size_t *got, VmafxError *error);
    void (*seek)(void *user, uint64_t position); /* NULL for a pipe */
    void *user;
} DecoderInput;

typedef struct Decoded {
    void *picture; /* for `drop`; NULL at the end */
    Plane plane[3];
    bool damaged;    /* the decoder met errors on the way to it */
    bool reshaped;   /* its size or format was not the first frame's */
    double bit_rate; /* at the end: that of the video's packets, or 0 */
} Decoded;

typedef enum ScaleMethod { SCALE_BICUBIC, SCALE_BILINEAR, SCALE_LANCZOS, SCALE_NONE } ScaleMethod;

typedef struct Scaling {
    int from_width;
    int from_height;
    int to_width;
    int to_height;
    int depth;
    ScaleMethod method;
} Scaling;

typedef struct Ffmpeg {
    const char *version; /* of vmafx; the rest of the table is valid only for the same one */

    /* Describes the video, and goes on reading its `range` and `matrix` if it is RGB. The decoder
     * is for `close` even after a failure. */
    VmafxStatus (*open)(Decoder **decoder, const DecoderInput *input, Video *video,
                        VmafxError *error);
    VmafxStatus (*next)(Decoder *decoder, Decoded *decoded, VmafxError *error);
    void (*drop)(void *picture);
    void (*close)(Decoder *decoder);

    /* For one plane, on one thread at a time. Rows need 64 spare bytes after them. */
    Scaler *(*open_scaler)(const Scaling *scaling);
    bool (*scale)(Scaler *scaler, Plane from, int rows, uint8_t *to, ptrdiff_t stride);
    void (*close_scaler)(Scaler *scaler);
} Ffmpeg;

/* Loads the module. `need` completes "FILE ... needs FFmpeg's libraries". */
VmafxStatus vx_ffmpeg(const Ffmpeg **ffmpeg, const char *file, const char *need, VmafxError *error);
