/* Each picture is copied out of its decoder, so a reader has one file open at most. */
#include "media/sequence.h"

#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "media/pattern.h"
#include "media/planar.h"
#include "os/recycler.h"

typedef struct Sequence {
    const MediaCalls *calls;
    Pattern pattern;
    uint64_t first;
    Layout layout;
    size_t decoder_bytes;
} Sequence;

typedef struct Cursor {
    Media *media;
    ReaderSetup setup;
    Recycler buffers;
} Cursor;

typedef struct Image {
    char path[VX_PATH_BYTES];
    Stream stream;
    Media media;
    Reader *reader;
    Frame *picture;
} Image;

/* Close it even if this fails. */
static VmafxStatus open_image(Image *image, const Media *whole, uint64_t index, unsigned threads,
                              VmafxError *error)
{
    const Sequence *sequence = whole->state;
    *image = (Image){0};
    vx_pattern_name(&sequence->pattern, sequence->first + index, image->path);
    VX_TRY(vx_stream_open(&image->stream, whole->stream->group, image->path, error));
    if (!image->stream.seekable)
        return vx_fail(error, VMAFX_ERROR_INPUT, "\"%s\" is not a file", image->path);
    const MediaSetup setup = {.raw = whole->setup.raw,
                              .threads = threads,
                              .stream = whole->setup.stream,
                              .plain_files = true};
    return sequence->calls->open(&image->media, &image->stream, &setup, error);
}

static void close_image(Image *image, const Sequence *sequence)
{
    vx_frame_drop(image->picture);
    vx_reader_close(image->reader);
    sequence->calls->close(&image->media);
    vx_stream_close(&image->stream);
}

static VmafxStatus check_format(const Media *whole, const Media *image, VmafxError *error)
{
    const VmafxVideo *first = &whole->video;
    const VmafxVideo *own = &image->video;
    const VmafxFormat *a = &first->format;
    const VmafxFormat *b = &own->format;
    if (a->width == b->width && a->height == b->height && a->depth == b->depth &&
        a->chroma == b->chroma && first->rgb == own->rgb && whole->floating == image->floating &&
        first->orientation == own->orientation)
        return VMAFX_OK;
    return vx_fail(error, VMAFX_ERROR_FRAME,
                   "\"%s\" (%ux%u, %u bits) differs from the first picture of its sequence (%ux%u, "
                   "%u bits) in size, pixel format or rotation: write them all alike",
                   image->name, b->width, b->height, b->depth, a->width, a->height, a->depth);
}

static VmafxStatus copy_picture(const Layout *layout, const Frame *from, Frame *to,
                                VmafxError *error)
{
    const VmafxFrame *surface = &from->surface;
    void *planes[3];
    for (int i = 0; i < 3; i++) {
        uint8_t *plane = (uint8_t *)to->owner + layout->start[i];
        to->surface.data[i] = planes[i] = layout->stride[i] ? plane : NULL;
        to->surface.stride[i] = (ptrdiff_t)layout->stride[i];
        for (int y = 0; planes[i] && !surface->read && y < layout->stored.height[i]; y++)
            memcpy(plane + y * layout->stride[i],
                   (const uint8_t *)surface->data[i] + y * surface->stride[i], layout->stride[i]);
    }
    return surface->read ? surface->read(surface->user, planes, to->surface.stride, error)
                         : VMAFX_OK;
}

static VmafxStatus read_image(Cursor *cursor, Image *image, Frame *frame, VmafxError *error)
{
    const Sequence *sequence = cursor->media->state;
    VX_TRY(check_format(cursor->media, &image->media, error));
    const ReaderSetup setup = {.threads = 1,
                               .packs_floats = cursor->setup.packs_floats,
                               .as_decoded = cursor->setup.as_decoded};
    VX_TRY(vx_reader_open(&image->reader, &image->media, &setup, error));
    VX_TRY(vx_reader_next(image->reader, &image->picture, error));
    if (!image->picture)
        return vx_fail(error, VMAFX_ERROR_FRAME, "\"%s\" holds no picture", image->path);
    frame->damaged = image->picture->damaged;
    if (!setup.as_decoded) {
        if (!(frame->owner = vx_recycler_take(&cursor->buffers)))
            return vx_out_of_memory(error);
        VX_TRY(copy_picture(&sequence->layout, image->picture, frame, error));
    }
    Frame *picture;
    VX_TRY(vx_reader_next(image->reader, &picture, error));
    if (!picture)
        return VMAFX_OK;
    vx_frame_drop(picture);
    return vx_fail(error, VMAFX_ERROR_FRAME,
                   "\"%s\" holds several frames, but each file of a sequence must be one picture",
                   image->path);
}

static VmafxStatus fetch(void *state, Frame *frame, bool sought, bool *ended, VmafxError *error)
{
    (void)sought;
    Cursor *cursor = state;
    const Media *media = cursor->media;
    *ended = frame->number >= media->frame_count;
    if (*ended) {
        frame->number = media->frame_count;
        return VMAFX_OK;
    }
    Image *image = vx_alloc(sizeof *image);
    if (!image)
        return vx_out_of_memory(error);
    VmafxStatus status = open_image(image, media, frame->number, cursor->setup.threads, error);
    if (status == VMAFX_OK)
        status = read_image(cursor, image, frame, error);
    /* Filters take the decoder's own picture, with its alpha and its floats, and drop it at once.
     */
    if (status == VMAFX_OK && cursor->setup.as_decoded) {
        frame->owner = image;
        frame->inner = image->picture;
        return VMAFX_OK;
    }
    close_image(image, media->state);
    vx_free(image);
    return status;
}

static void drop(void *state, Frame *frame)
{
    Cursor *cursor = state;
    if (!frame->inner) {
        vx_recycler_return(&cursor->buffers, frame->owner);
        return;
    }
    close_image(frame->owner, cursor->media->state);
    vx_free(frame->owner);
}

static size_t cursor_bytes(const Media *media, const ReaderSetup *setup)
{
    const Sequence *sequence = media->state;
    return sequence->decoder_bytes + setup->held * sequence->layout.frame_bytes;
}

static VmafxStatus open_cursor(void **state, Media *media, const ReaderSetup *setup,
                               VmafxError *error)
{
    Cursor *cursor = *state = vx_alloc(sizeof *cursor);
    if (!cursor)
        return vx_out_of_memory(error);
    *cursor = (Cursor){.media = media, .setup = *setup};
    vx_recycler_init(&cursor->buffers, ((const Sequence *)media->state)->layout.frame_bytes);
    return VMAFX_OK;
}

static void close_cursor(void *state)
{
    vx_recycler_free(&((Cursor *)state)->buffers, NULL);
    vx_free(state);
}

static uint64_t entry_until(Media *media, uint64_t frame)
{
    return VX_MIN(frame, media->frame_count - 1);
}

static uint64_t entry_from(Media *media, uint64_t frame)
{
    return frame < media->frame_count ? frame : VX_NO_ENTRY;
}

static void totals(Media *media, uint64_t *frames, double *bit_rate)
{
    *frames = media->frame_count;
    *bit_rate = 0;
}

static void close_sequence(Media *media)
{
    vx_free(media->state);
}

static void describe(Media *media, const Media *first)
{
    Sequence *sequence = media->state;
    media->video = first->video;
    vx_format(media->container, sizeof media->container, "sequence");
    memcpy(media->codec, first->codec, sizeof media->codec);
    memcpy(media->decoded_as, first->decoded_as, sizeof media->decoded_as);
    memcpy(media->library, first->library, sizeof media->library);
    media->image = first->image;
    media->floating = first->floating;
    media->frame_seconds = first->frame_seconds;
    media->hardware_obstacle = "it is an image sequence";
    sequence->layout = vx_layout_of(&media->video, 0);
    sequence->decoder_bytes = vx_reader_bytes(first, &(ReaderSetup){.threads = 1});
}

VmafxStatus vx_sequence_open(Media *media, const MediaCalls *calls, VmafxError *error)
{
    static const MediaKind kind = {
        .entry_until = entry_until,
        .entry_from = entry_from,
        .totals = totals,
        .close = close_sequence,
        .cursor_bytes = cursor_bytes,
        .open_cursor = open_cursor,
        .fetch = fetch,
        .drop = drop,
        .close_cursor = close_cursor,
    };
    Sequence *sequence = vx_alloc(sizeof *sequence);
    if (!sequence)
        return vx_out_of_memory(error);
    media->state = sequence;
    media->kind = &kind;
    sequence->calls = calls;
    vx_pattern_parse(&sequence->pattern, media->name);
    VX_TRY(vx_pattern_find(&sequence->pattern, media->name, &sequence->first, &media->frame_count,
                           error));
    Image first;
    const VmafxStatus status = open_image(&first, media, 0, media->setup.threads, error);
    if (status == VMAFX_OK)
        describe(media, &first.media);
    close_image(&first, sequence);
    return status;
}
