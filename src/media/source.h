/* One input as a sequence of frames, whatever its format. */
#pragma once

#include "media/stream.h"
#include "media/video.h"
#include "os/recycler.h"

typedef struct Source Source;

typedef struct Frame {
    Source *source;
    atomic_uint holders;
    uint64_t number;
    Plane plane[3];  /* without data if the frame is only in the file, */
    uint64_t offset; /* at this place */
    void *owner;     /* of the data; the reader's business */
    bool damaged;    /* the decoder met errors on the way to it */
    bool reshaped;   /* it was brought to the first frame's size and format */
} Frame;

typedef struct Reader {
    /* Fills in a frame, unless it sets `ended`. */
    VmafxStatus (*next)(Source *source, Frame *frame, bool *ended, VmafxError *error);
    void (*drop)(Frame *frame); /* from any thread */
    void (*close)(Source *source);
} Reader;

struct Source {
    Stream *stream;
    const char *name;
    Video video;
    const Reader *reader;
    void *state; /* the reader's */
    Recycler frames;
    uint64_t frames_read;
    double bit_rate_read; /* these two are known at the end */
    bool damaged_end;

    bool map;         /* map a seekable file's frames; may be set until the first is read */
    bool in_place;    /* frames lie in a file as they are, so `next` costs next to nothing */
    unsigned threads; /* for a decoder */
};

/* Recognises the stream by its content. `raw` has a width of 0 if none was given. */
VmafxStatus vx_source_open(Source *source, Stream *stream, const VmafxFormat *raw, unsigned threads,
                           VmafxError *error);
void vx_source_close(Source *source);

/* The next frame, for vx_frame_drop; NULL at the end. */
VmafxStatus vx_source_next(Source *source, Frame **frame, VmafxError *error);

static inline Frame *vx_frame_hold(Frame *frame)
{
    frame->holders++;
    return frame;
}

void vx_frame_drop(Frame *frame);

/* ---- The readers ---- */

bool vx_has_container_mark(const Stream *stream, bool doubtful_too);
VmafxStatus vx_container_open(Source *source, VmafxError *error);

VmafxStatus vx_y4m_open(Source *source, VmafxError *error);
bool vx_raw_fits(const Stream *stream, const VmafxFormat *format);
VmafxStatus vx_raw_open(Source *source, const VmafxFormat *format, VmafxError *error);

/* How frames lie in Y4M and raw input. */
typedef struct Layout {
    size_t row_bytes[3];
    size_t start[3];
    size_t frame_bytes;
    bool marked; /* each frame follows a FRAME line */
} Layout;

Layout vx_layout_of(const Video *video, size_t chroma_row_bytes);
VmafxStatus vx_planar_open(Source *source, const Layout *layout, VmafxError *error);

/* Reads the top left of a plane of a frame that is only in the file. From any thread. */
VmafxStatus vx_planar_read(const Frame *frame, int plane, uint8_t *data, ptrdiff_t stride,
                           size_t row_bytes, int rows, VmafxError *error);
