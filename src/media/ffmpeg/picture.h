/* From what a decoder puts out to upright, planar YCbCr. */
#pragma once

#include <libavutil/frame.h>
#include <libswscale/swscale.h>

#include "media/ffmpeg.h"

typedef struct Shaper {
    const Video *video;
    int width; /* of the first frame, before turning */
    int height;
    enum AVPixelFormat first_format;
    enum AVPixelFormat format;
    bool transpose; /* comes before the flips */
    bool flip_x;
    bool flip_y;
    struct SwsContext *converter;
} Shaper;

/* Fills in the video's format and colours. `matrix` is a display matrix, or NULL. */
VmafxStatus vx_shaper_init(Shaper *shaper, const AVFrame *first, const int32_t *matrix,
                           Video *video, VmafxError *error);

/* May replace the frame. Returns 0 or one of FFmpeg's errors. */
int vx_shape(Shaper *shaper, AVFrame **frame, bool *reshaped);

Scaler *vx_scaler_open(const Scaling *scaling);
bool vx_scale(Scaler *scaler, Plane from, int rows, uint8_t *to, ptrdiff_t stride);
void vx_scaler_close(Scaler *scaler);
