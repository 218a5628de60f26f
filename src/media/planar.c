/* The frames of Y4M and raw input: left in the file, mapped, or read from a pipe. */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include "media/source.h"

enum {
    WINDOW_BYTES = 128 << 20,
    HUGE_PAGE = 2 << 20,
    LONGEST_MARKER = 1 << 16,
};

/* Frames share a mapping, since making one stops all threads that are faulting pages in. */
typedef struct Window {
    atomic_uint holders;
    uint8_t *data;
    uint64_t offset;
    size_t bytes;
} Window;

typedef struct Planar {
    Layout layout;
    Recycler buffers; /* for a pipe */
    Window *window;
} Planar;

Layout vx_layout_of(const Video *video, size_t chroma_row_bytes)
{
    Layout layout = {
        .row_bytes = {vx_stored_row_bytes(video, 0), chroma_row_bytes, chroma_row_bytes}};
    for (int plane = 0; plane < 3; plane++) {
        layout.start[plane] = layout.frame_bytes;
        layout.frame_bytes += layout.row_bytes[plane] * (size_t)vx_stored_height(video, plane);
    }
    return layout;
}

static void drop_window(Window *window)
{
    if (!window || --window->holders)
        return;
    munmap(window->data, window->bytes);
    free(window);
}

static Window *map_window(const Stream *stream, uint64_t offset, size_t frame_bytes)
{
    const uint64_t start = offset / HUGE_PAGE * HUGE_PAGE;
    const uint64_t end = VX_MIN(offset + frame_bytes + WINDOW_BYTES, stream->size);
    void *data = mmap(NULL, end - start, PROT_READ, MAP_SHARED, stream->fd, (off_t)start);
    if (data == MAP_FAILED)
        return NULL;
    Window *window = malloc(sizeof *window);
    if (window)
        *window = (Window){.holders = 1, .data = data, .offset = start, .bytes = end - start};
    else
        munmap(data, end - start);
    return window;
}

static void point_at(Frame *frame, const Layout *layout, const uint8_t *data)
{
    for (int i = 0; i < 3; i++)
        frame->plane[i] = (Plane){data + layout->start[i], (ptrdiff_t)layout->row_bytes[i]};
}

/* Where mapping fails the frame stays in the file, to be read. */
static void map_frame(Source *source, Frame *frame)
{
    Planar *planar = source->state;
    const size_t bytes = planar->layout.frame_bytes;
    Window *window = planar->window;
    if (!window || frame->offset + bytes > window->offset + window->bytes) {
        drop_window(window);
        window = planar->window = map_window(source->stream, frame->offset, bytes);
    }
    source->map = window != NULL;
    if (!window)
        return;
    window->holders++;
    frame->owner = window;
    point_at(frame, &planar->layout, window->data + (frame->offset - window->offset));
}

static void drop(Frame *frame)
{
    Planar *planar = frame->source->state;
    if (!frame->source->in_place) {
        vx_recycler_return(&planar->buffers, frame->owner);
        return;
    }
    /* Mapped pages count as our memory, so give them back frame by frame. A fault may map a whole
     * huge page, so the one that the next frame shares goes with that frame. */
    Window *window = frame->owner;
    const size_t start = frame->offset - window->offset;
    const size_t from = start / HUGE_PAGE * HUGE_PAGE;
    const size_t to = (start + planar->layout.frame_bytes) / HUGE_PAGE * HUGE_PAGE;
    if (to > from)
        (void)madvise(window->data + from, to - from, MADV_DONTNEED);
    drop_window(window);
}

static VmafxStatus refuse_cut(const Source *source, uint64_t present, VmafxError *error)
{
    const Layout *layout = &((const Planar *)source->state)->layout;
    return vx_fail(error, VMAFX_ERROR_FRAME,
                   "\"%s\" is cut inside frame %" PRIu64 ": %" PRIu64 " of its %zu bytes are "
                   "missing. %s, or score the whole frames with --frame_cnt",
                   source->name, source->frames_read, layout->frame_bytes - present,
                   layout->frame_bytes,
                   layout->marked ? "Write or copy it again" : "Check the size and format given");
}

static VmafxStatus read_marker(Source *source, bool *ended, VmafxError *error)
{
    char marker[6];
    size_t got;
    VX_TRY(vx_stream_read(source->stream, marker, sizeof marker, &got, error));
    *ended = got < sizeof marker;
    if (*ended)
        return VMAFX_OK;
    const bool named = !memcmp(marker, "FRAME", 5);
    for (int length = 0; named && marker[5] != '\n' && length < LONGEST_MARKER; length++) {
        VX_TRY(vx_stream_read(source->stream, &marker[5], 1, &got, error));
        if (!got)
            return refuse_cut(source, 0, error);
    }
    if (!named || marker[5] != '\n')
        return vx_fail(error, VMAFX_ERROR_FRAME,
                       "\"%s\" has no FRAME line before frame %" PRIu64 ": it is damaged, or its "
                       "header states the wrong size or format. Write it again",
                       source->name, source->frames_read);
    return VMAFX_OK;
}

/* Steps over a frame of a file, and tells how much of it is there. */
static VmafxStatus locate(Source *source, Frame *frame, size_t *present, VmafxError *error)
{
    Stream *stream = source->stream;
    const size_t bytes = ((Planar *)source->state)->layout.frame_bytes;
    struct stat now;
    if (stream->position + bytes > stream->size && !fstat(stream->fd, &now))
        stream->size = VX_MAX(stream->size, (uint64_t)now.st_size);
    if (stream->position > stream->size)
        return vx_stream_failure(stream, 0, error);
    *present = VX_MIN(bytes, stream->size - stream->position);
    frame->offset = stream->position;
    stream->position += *present;
    if (source->map && *present == bytes)
        map_frame(source, frame);
    return VMAFX_OK;
}

static VmafxStatus receive(Source *source, Frame *frame, size_t *present, VmafxError *error)
{
    Planar *planar = source->state;
    frame->owner = vx_recycler_take(&planar->buffers);
    if (!frame->owner)
        return vx_out_of_memory(error);
    point_at(frame, &planar->layout, frame->owner);
    return vx_stream_read(source->stream, frame->owner, planar->layout.frame_bytes, present, error);
}

static VmafxStatus next(Source *source, Frame *frame, bool *ended, VmafxError *error)
{
    const Layout *layout = &((const Planar *)source->state)->layout;
    if (layout->marked)
        VX_TRY(read_marker(source, ended, error));
    if (*ended)
        return VMAFX_OK;
    size_t present = 0;
    VX_TRY((source->in_place ? locate : receive)(source, frame, &present, error));
    *ended = !present && !layout->marked;
    return *ended || present == layout->frame_bytes ? VMAFX_OK : refuse_cut(source, present, error);
}

static void close_planar(Source *source)
{
    Planar *planar = source->state;
    drop_window(planar->window);
    vx_recycler_free(&planar->buffers, NULL);
    vx_free(planar);
}

VmafxStatus vx_planar_open(Source *source, const Layout *layout, VmafxError *error)
{
    static const Reader reader = {next, drop, close_planar};
    Planar *planar = vx_alloc(sizeof *planar);
    if (!planar)
        return vx_out_of_memory(error);
    planar->layout = *layout;
    vx_recycler_init(&planar->buffers, layout->frame_bytes + VX_ALIGNMENT); /* a scaler reads on */
    source->state = planar;
    source->reader = &reader;

    const Stream *stream = source->stream;
    Video *video = &source->video;
    source->in_place = stream->seekable;
    if (stream->seekable)
        video->frame_count =
            (stream->size - stream->position) / (layout->frame_bytes + (layout->marked ? 6 : 0));
    video->bit_rate = 8 * video->frame_rate * (double)layout->frame_bytes;
    return VMAFX_OK;
}

static VmafxStatus read_pieces(const Stream *stream, struct iovec *piece, int count,
                               uint64_t offset, VmafxError *error)
{
    while (count) {
        const ssize_t got = preadv(stream->fd, piece, count, (off_t)offset);
        if (got <= 0)
            return vx_stream_failure(stream, got ? errno : 0, error);
        offset += (uint64_t)got;
        size_t left = (size_t)got;
        for (; count && left >= piece->iov_len; count--, piece++)
            left -= piece->iov_len;
        if (count)
            *piece = (struct iovec){(uint8_t *)piece->iov_base + left, piece->iov_len - left};
    }
    return VMAFX_OK;
}

VmafxStatus vx_planar_read(const Frame *frame, int plane, uint8_t *data, ptrdiff_t stride,
                           size_t row_bytes, int rows, VmafxError *error)
{
    enum { BATCH = 256 };
    const Stream *stream = frame->source->stream;
    const Layout *layout = &((const Planar *)frame->source->state)->layout;
    const size_t stored = layout->row_bytes[plane];
    const uint64_t offset = frame->offset + layout->start[plane];
    if (stored == row_bytes && stride == (ptrdiff_t)stored)
        return read_pieces(stream, &(struct iovec){data, stored * (size_t)rows}, 1, offset, error);

    uint8_t odd_column[2];
    struct iovec pieces[2 * BATCH];
    for (int top = 0; top < rows; top += BATCH) {
        int count = 0;
        for (int y = top; y < VX_MIN(top + BATCH, rows); y++) {
            pieces[count++] = (struct iovec){data + y * stride, VX_MIN(row_bytes, stored)};
            if (stored > row_bytes)
                pieces[count++] = (struct iovec){odd_column, stored - row_bytes};
        }
        VX_TRY(read_pieces(stream, pieces, count, offset + stored * (size_t)top, error));
    }
    return VMAFX_OK;
}
