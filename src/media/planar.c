/* The frames of Y4M and raw input: left in the file, mapped, or read from a pipe. */
#include "media/planar.h"

#include <inttypes.h>
#include <string.h>

#include "os/pages.h"
#include "os/recycler.h"

#define PLAIN_MARKER "FRAME\n"

enum {
    WINDOW_BYTES = 128 << 20,
    MARKER_BYTES = sizeof PLAIN_MARKER - 1,
    LONGEST_MARKER = 1 << 16,
};

typedef struct Planar {
    Layout layout;
    bool even; /* the file's size says that all frames lie equally far apart */
    _Atomic uint64_t total;
} Planar;

/* Frames share a mapping, since making one stops all threads that are faulting pages in. */
typedef struct Window {
    atomic_uint holders;
    uint8_t *data;
    uint64_t offset;
    size_t bytes;
} Window;

typedef struct Cursor {
    Media *media;
    const Layout *layout;
    uint64_t number; /* of the frame at `position` */
    uint64_t position;
    bool map;
    Window *window;
    Recycler buffers; /* for a pipe */
} Cursor;

Layout vx_layout_of(const VmafxVideo *video, size_t spare_bytes)
{
    Layout layout = {.stored = vx_stored_format(video)};
    for (int plane = 0; plane < 3; plane++) {
        layout.stride[plane] = vx_row_bytes(&layout.stored, plane) + (plane ? spare_bytes : 0);
        layout.start[plane] = layout.frame_bytes;
        layout.frame_bytes += layout.stride[plane] * (size_t)layout.stored.height[plane];
    }
    return layout;
}

static size_t spacing(const Layout *layout)
{
    return layout->frame_bytes + (layout->marked ? MARKER_BYTES : 0);
}

static void drop_window(Window *window)
{
    if (!window || --window->holders)
        return;
    vx_pages_unmap(window->data, window->bytes);
    vx_free(window);
}

static Window *map_window(const Stream *stream, uint64_t offset, size_t frame_bytes)
{
    const uint64_t start = offset / VX_HUGE_PAGE * VX_HUGE_PAGE;
    const uint64_t size = stream->size;
    const size_t bytes = VX_MIN(offset + frame_bytes + WINDOW_BYTES, size) - start;
    void *data = vx_pages_map_file(stream->fd, start, bytes);
    Window *window = data ? vx_alloc(sizeof *window) : NULL;
    if (window)
        *window = (Window){.holders = 1, .data = data, .offset = start, .bytes = bytes};
    else
        vx_pages_unmap(data, bytes);
    return window;
}

static void point_at(Frame *frame, const Layout *layout, const uint8_t *data)
{
    for (int i = 0; i < 3; i++) {
        frame->surface.data[i] = data + layout->start[i];
        frame->surface.stride[i] = (ptrdiff_t)layout->stride[i];
    }
}

static bool map_frame(Cursor *cursor, Frame *frame)
{
    const size_t bytes = cursor->layout->frame_bytes;
    Window *window = cursor->window;
    if (!window || frame->offset < window->offset ||
        frame->offset + bytes > window->offset + window->bytes) {
        drop_window(window);
        window = cursor->window = map_window(cursor->media->stream, frame->offset, bytes);
    }
    if (!window)
        return false;
    window->holders++;
    frame->owner = window;
    point_at(frame, cursor->layout, window->data + (frame->offset - window->offset));
    return true;
}

static void drop(void *state, Frame *frame)
{
    Cursor *cursor = state;
    if (!cursor->media->in_place) {
        vx_recycler_return(&cursor->buffers, frame->owner);
        return;
    }
    if (frame->surface.read)
        return;
    /* Mapped pages count as our memory, so give them back frame by frame. A fault may map a whole
     * huge page, so the one that the next frame shares goes with that frame. */
    Window *window = frame->owner;
    const size_t start = frame->offset - window->offset;
    const size_t from = start / VX_HUGE_PAGE * VX_HUGE_PAGE;
    const size_t to = (start + cursor->layout->frame_bytes) / VX_HUGE_PAGE * VX_HUGE_PAGE;
    if (to > from)
        vx_pages_evict(window->data + from, to - from);
    drop_window(window);
}

/* VmafxFrame's `read`. */
static VmafxStatus read_planes(void *user, void *const data[3], const ptrdiff_t stride[3],
                               VmafxError *error)
{
    const Frame *frame = user;
    const Cursor *cursor = frame->owner;
    const Layout *layout = cursor->layout;
    const Stream *stream = cursor->media->stream;
    for (int i = 0; i < 3; i++) {
        if (!data[i])
            continue;
        bool whole;
        const int cause = vx_file_read_rows(
            stream->fd, frame->offset + layout->start[i], layout->stride[i], data[i], stride[i],
            vx_row_bytes(&layout->stored, i), layout->stored.height[i], &whole);
        if (cause || !whole)
            return vx_stream_failure(stream, cause, error);
    }
    return VMAFX_OK;
}

static VmafxStatus refuse_cut(const Cursor *cursor, uint64_t present, VmafxError *error)
{
    const Layout *layout = cursor->layout;
    return vx_fail(error, VMAFX_ERROR_FRAME,
                   "\"%s\" is cut inside frame %" PRIu64 ": %" PRIu64 " of its %zu bytes are "
                   "missing. %s, or score the whole frames with --frame_cnt",
                   cursor->media->name, cursor->number, layout->frame_bytes - present,
                   layout->frame_bytes,
                   layout->marked ? "Write or copy it again" : "Check the size and format given");
}

static VmafxStatus read_marker(const Cursor *cursor, uint64_t *position, bool *ended,
                               VmafxError *error)
{
    Stream *stream = cursor->media->stream;
    char marker[MARKER_BYTES];
    size_t got;
    VX_TRY(vx_stream_read(stream, position, marker, sizeof marker, &got, error));
    *ended = got < sizeof marker;
    if (*ended)
        return VMAFX_OK;
    const bool named = !memcmp(marker, "FRAME", 5);
    for (int length = 0; named && marker[5] != '\n' && length < LONGEST_MARKER; length++) {
        VX_TRY(vx_stream_read(stream, position, &marker[5], 1, &got, error));
        if (!got)
            return refuse_cut(cursor, 0, error);
    }
    if (!named || marker[5] != '\n')
        return vx_fail(error, VMAFX_ERROR_FRAME,
                       "\"%s\" has no FRAME line before frame %" PRIu64 ": it is damaged, or its "
                       "header states the wrong size or format. Write it again",
                       stream->name, cursor->number);
    return VMAFX_OK;
}

/* Steps over a frame of a file, and tells how much of it is there. */
static VmafxStatus locate(const Cursor *cursor, uint64_t *position, size_t *present,
                          VmafxError *error)
{
    Stream *stream = cursor->media->stream;
    const size_t bytes = cursor->layout->frame_bytes;
    const uint64_t size = vx_stream_length(stream, *position + bytes);
    if (*position > size)
        return vx_stream_failure(stream, 0, error);
    *present = VX_MIN(bytes, size - *position);
    *position += *present;
    return VMAFX_OK;
}

static VmafxStatus receive(Cursor *cursor, Frame *frame, uint64_t *position, size_t *present,
                           VmafxError *error)
{
    if (!frame->owner && !(frame->owner = vx_recycler_take(&cursor->buffers)))
        return vx_out_of_memory(error);
    point_at(frame, cursor->layout, frame->owner);
    return vx_stream_read(cursor->media->stream, position, frame->owner,
                          cursor->layout->frame_bytes, present, error);
}

/* The cursor moves only over a whole frame. */
static VmafxStatus step(Cursor *cursor, Frame *frame, bool *ended, VmafxError *error)
{
    const Layout *layout = cursor->layout;
    uint64_t position = cursor->position;
    if (layout->marked)
        VX_TRY(read_marker(cursor, &position, ended, error));
    if (*ended)
        return VMAFX_OK;
    frame->offset = position;
    size_t present = 0;
    VX_TRY(cursor->media->in_place ? locate(cursor, &position, &present, error)
                                   : receive(cursor, frame, &position, &present, error));
    *ended = !present && !layout->marked;
    if (*ended)
        return VMAFX_OK;
    if (present < layout->frame_bytes)
        return refuse_cut(cursor, present, error);
    cursor->position = position;
    cursor->number++;
    return VMAFX_OK;
}

/* By arithmetic, if a plain marker is where it says; otherwise to where stepping has to begin. */
static void jump(Cursor *cursor, uint64_t number)
{
    const Media *media = cursor->media;
    const Layout *layout = cursor->layout;
    if (number < cursor->number) {
        cursor->number = 0;
        cursor->position = layout->first_frame;
    }
    if (!((const Planar *)media->state)->even || !media->frame_count)
        return;
    number = VX_MIN(number, media->frame_count - 1);
    const uint64_t position = layout->first_frame + number * spacing(layout);
    char marker[MARKER_BYTES] = {0};
    size_t got;
    if (number <= cursor->number ||
        (layout->marked &&
         (vx_stream_read(media->stream, &(uint64_t){position}, marker, sizeof marker, &got, NULL) ||
          memcmp(marker, PLAIN_MARKER, sizeof marker) != 0)))
        return;
    cursor->number = number;
    cursor->position = position;
}

static VmafxStatus fetch(void *state, Frame *frame, bool sought, bool *ended, VmafxError *error)
{
    (void)sought;
    Cursor *cursor = state;
    Media *media = cursor->media;
    if (media->stream->seekable)
        jump(cursor, frame->number);
    VmafxStatus status = step(cursor, frame, ended, error);
    while (status == VMAFX_OK && !*ended && cursor->number <= frame->number) {
        status = vx_streams_check(media->stream->group, error);
        if (status == VMAFX_OK)
            status = step(cursor, frame, ended, error);
    }
    if (*ended)
        ((Planar *)media->state)->total = cursor->number;
    if (status != VMAFX_OK || *ended) {
        frame->number = cursor->number;
        return status;
    }
    /* Where mapping fails the frame stays in the file, to be read. */
    cursor->map = cursor->map && map_frame(cursor, frame);
    if (media->in_place && !cursor->map) {
        frame->owner = cursor;
        frame->surface.read = read_planes;
    }
    return VMAFX_OK;
}

static size_t cursor_bytes(const Media *media, const ReaderSetup *setup)
{
    const size_t frames = setup->held * ((const Planar *)media->state)->layout.frame_bytes;
    if (!media->in_place)
        return frames;
    return setup->map ? frames + (size_t)2 * VX_HUGE_PAGE : 0;
}

static VmafxStatus open_cursor(void **state, Media *media, const ReaderSetup *setup,
                               VmafxError *error)
{
    const Layout *layout = &((const Planar *)media->state)->layout;
    Cursor *cursor = *state = vx_alloc(sizeof *cursor);
    if (!cursor)
        return vx_out_of_memory(error);
    *cursor = (Cursor){.media = media,
                       .layout = layout,
                       .position = layout->first_frame,
                       .map = setup->map && media->in_place};
    vx_recycler_init(&cursor->buffers, layout->frame_bytes);
    return VMAFX_OK;
}

static void close_cursor(void *state)
{
    Cursor *cursor = state;
    drop_window(cursor->window);
    vx_recycler_free(&cursor->buffers, NULL);
    vx_free(cursor);
}

static uint64_t entry_until(Media *media, uint64_t frame)
{
    return VX_MIN(frame, VX_MAX(media->frame_count, 1) - 1);
}

static uint64_t entry_from(Media *media, uint64_t frame)
{
    return frame < media->frame_count ? frame : VX_NO_ENTRY;
}

static void totals(Media *media, uint64_t *frames, double *bit_rate)
{
    *frames = ((Planar *)media->state)->total;
    *bit_rate = 0;
}

static void close_planar(Media *media)
{
    vx_free(media->state);
}

VmafxStatus vx_planar_open(Media *media, const Layout *layout, VmafxError *error)
{
    static const MediaKind kind = {
        .entry_until = entry_until,
        .entry_from = entry_from,
        .totals = totals,
        .close = close_planar,
        .cursor_bytes = cursor_bytes,
        .open_cursor = open_cursor,
        .fetch = fetch,
        .drop = drop,
        .close_cursor = close_cursor,
    };
    static const double pipe_bytes_per_second = 2e9;
    VX_TRY(vx_check_stream_number(media, error));
    Planar *planar = vx_alloc(sizeof *planar);
    if (!planar)
        return vx_out_of_memory(error);
    planar->layout = *layout;
    media->state = planar;
    media->kind = &kind;

    const Stream *stream = media->stream;
    media->in_place = stream->seekable && stream->fd != VX_NO_FILE;
    if (stream->seekable) {
        const uint64_t bytes = vx_stream_length(media->stream, layout->first_frame);
        const uint64_t body = bytes - VX_MIN(bytes, layout->first_frame);
        media->frame_count = body / spacing(layout);
        planar->even = !layout->marked || body % spacing(layout) == 0;
    }
    if (!media->in_place)
        media->frame_seconds = (double)layout->frame_bytes / pipe_bytes_per_second;
    if (!media->video.frame_rate.numerator)
        media->video.frame_rate = media->setup.rate;
    media->bit_rate = 8 * vx_ratio_value(media->video.frame_rate) * (double)layout->frame_bytes;
    media->hardware_obstacle = "it is not compressed";
    return VMAFX_OK;
}
