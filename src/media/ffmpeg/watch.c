#include "media/ffmpeg/watch.h"

#include <libavutil/pixdesc.h>
#include <string.h>

/* One mark in each macroblock, clear of the edges that a neighbour's filter changes. */
enum { BLOCK = 16, MARK_SAMPLES = 8, MARK_LEFT = 4 };

/* They fit any depth, since they may be left in a damaged picture. */
static const uint8_t shallow_mark[MARK_SAMPLES] = {3, 251, 29, 199, 241, 7, 157, 61};
static const uint16_t deep_mark[MARK_SAMPLES] = {3, 509, 29, 467, 401, 7, 317, 61};

/* Even and odd rows take turns, so that each field has some. */
static const uint8_t *marked_row(const Watched *watched, int block_row)
{
    return watched->luma + (block_row * BLOCK + 8 - block_row % 2) * watched->stride;
}

VX_INLINE void put_marks(const Watched *watched, const void *mark, size_t sample_bytes)
{
    for (int y = 0; y < (watched->height + BLOCK - 9) / BLOCK; y++) {
        uint8_t *row = (uint8_t *)marked_row(watched, y);
        for (int x = MARK_LEFT; x + MARK_SAMPLES <= watched->width; x += BLOCK)
            memcpy(row + x * sample_bytes, mark, MARK_SAMPLES * sample_bytes);
    }
}

VX_INLINE bool has_mark(const Watched *watched, const void *mark, size_t sample_bytes)
{
    bool found = false;
    for (int y = 0; y < (watched->height + BLOCK - 9) / BLOCK; y++) {
        const uint8_t *row = marked_row(watched, y);
        for (int x = MARK_LEFT; x + MARK_SAMPLES <= watched->width; x += BLOCK)
            found |= !memcmp(row + x * sample_bytes, mark, MARK_SAMPLES * sample_bytes);
    }
    return found;
}

static int mark_picture(Watched *watched, const AVCodecContext *context, const AVFrame *frame)
{
    const AVComponentDescriptor *luma = &av_pix_fmt_desc_get(frame->format)->comp[0];
    av_buffer_unref(&watched->picture);
    if (luma->plane || luma->depth < 8 || luma->depth > 16 || luma->step != 1 + (luma->depth > 8))
        return 0;
    watched->picture = av_buffer_ref(frame->buf[0]);
    watched->luma = frame->data[0];
    watched->stride = frame->linesize[0];
    watched->width = VX_MIN(context->width, frame->width);
    watched->height = VX_MIN(context->height, frame->height);
    watched->depth = luma->depth;
    if (watched->depth > 8)
        put_marks(watched, deep_mark, sizeof *deep_mark);
    else
        put_marks(watched, shallow_mark, sizeof *shallow_mark);
    return watched->picture ? 0 : AVERROR(ENOMEM);
}

static void clear_buffers(const AVFrame *frame)
{
    for (size_t i = 0; i < VX_COUNT(frame->buf) && frame->buf[i]; i++)
        memset(frame->buf[i]->data, 0, frame->buf[i]->size);
}

/* With the lock. */
static Watched *watched_as(Watch *watch, const AVFrame *frame)
{
    const bool known = frame->pts >= watch->oldest && frame->pts < watch->end;
    return known ? &watch->ring[frame->pts % WATCHED_PACKETS] : NULL;
}

/* Between pictures H.264 would also fail on a camera's sloppy messages, and on releasing references
 * from before an open key. `context` is that of the thread which decodes the picture. */
static void guard(AVCodecContext *context, const Watched *watched, bool within_slices)
{
    if (within_slices && watched && !watched->expected.ignored)
        context->err_recognition |= AV_EF_EXPLODE;
    else
        context->err_recognition &= ~AV_EF_EXPLODE;
}

static void note_rows(AVCodecContext *context, const AVFrame *frame,
                      int offsets[AV_NUM_DATA_POINTERS], int top, int structure, int rows)
{
    (void)offsets, (void)structure;
    Watch *watch = context->opaque;
    vx_lock(&watch->lock);
    guard(context, watched_as(watch, frame), top + rows < context->height);
    vx_unlock(&watch->lock);
}

static int get_buffer(AVCodecContext *context, AVFrame *frame, int flags)
{
    Watch *watch = context->opaque;
    int code = avcodec_default_get_buffer2(context, frame, flags);
    if (code < 0)
        return code;
    if (watch->duties.clears)
        clear_buffers(frame);
    vx_lock(&watch->lock);
    Watched *watched = watched_as(watch, frame);
    if (watch->duties.guards_slices)
        guard(context, watched, true);
    if (watched) {
        const bool is_picture = !watched->buffers++ || watched->expected.last_is_picture;
        if (watch->duties.marks && is_picture && !watched->expected.ignored)
            code = mark_picture(watched, context, frame);
    }
    vx_unlock(&watch->lock);
    if (code < 0)
        av_frame_unref(frame);
    return code;
}

void vx_watch_init(Watch *watch, AVCodecContext *context, Duties duties)
{
    *watch = (Watch){.duties = duties, .lock = VX_MUTEX};
    context->opaque = watch;
    context->get_buffer2 = get_buffer;
    if (duties.guards_slices) {
        context->draw_horiz_band = note_rows;
        context->slice_flags = SLICE_FLAG_ALLOW_FIELD;
        context->thread_type = FF_THREAD_FRAME;
    }
#if LIBAVCODEC_VERSION_MAJOR < 60
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
    context->thread_safe_callbacks = 1;
#pragma GCC diagnostic pop
#endif
}

void vx_watch_clear(Watch *watch)
{
    vx_lock(&watch->lock);
    for (; watch->oldest < watch->end; watch->oldest++)
        av_buffer_unref(&watch->ring[watch->oldest % WATCHED_PACKETS].picture);
    vx_unlock(&watch->lock);
}

void vx_watch_free(Watch *watch)
{
    vx_watch_clear(watch);
    vx_mutex_free(&watch->lock);
}

void vx_watch_expect(Watch *watch, const Expectation *expected)
{
    vx_lock(&watch->lock);
    if (watch->oldest == watch->end)
        watch->oldest = expected->tag;
    watch->end = expected->tag + 1;
    watch->ring[expected->tag % WATCHED_PACKETS] = (Watched){.expected = *expected};
    vx_unlock(&watch->lock);
}

static bool is_faulty(const Watched *watched)
{
    const Expectation *expected = &watched->expected;
    if (expected->ignored)
        return false;
    if (watched->buffers ? watched->buffers > 1 && !expected->spare_buffers
                         : expected->needs_buffer)
        return true;
    return watched->picture &&
           (watched->depth > 8 ? has_mark(watched, deep_mark, sizeof *deep_mark)
                               : has_mark(watched, shallow_mark, sizeof *shallow_mark));
}

bool vx_watch_finds_fault(Watch *watch, int64_t tag, int64_t *faulty)
{
    bool found = false;
    while (!found && watch->oldest < watch->end && watch->oldest <= tag) {
        vx_lock(&watch->lock);
        *faulty = watch->oldest++;
        Watched watched = watch->ring[*faulty % WATCHED_PACKETS];
        vx_unlock(&watch->lock);
        found = is_faulty(&watched);
        av_buffer_unref(&watched.picture);
    }
    return found;
}
