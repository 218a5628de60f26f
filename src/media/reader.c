/* A reader: a place in the input, the frames that it lends, and the thread that works ahead. */
#include "media/hash.h"
#include "media/kind.h"
#include "os/recycler.h"

enum { DEPTH = 2, PATIENCE_MS = 50 };

/* Why no further frame comes before the next seek. */
typedef struct Stop {
    bool met;
    uint64_t number;
    bool damaged;
    VmafxStatus status;
    VmafxError error;
} Stop;

struct Reader {
    Media *media;
    void *cursor;
    Recycler frames;
    bool ahead;
    uint64_t position; /* of the frame that the caller gets next */
    bool ended_damaged;
    const char *fallback;

    bool started;
    Thread thread;
    Mutex lock; /* of all that follows */
    Condition changed;
    Frame *queue[DEPTH];
    uint64_t added;
    uint64_t taken;
    uint64_t wanted; /* the frame that is fetched next */
    uint64_t end;
    uint64_t seeks;
    bool sought;
    bool closing;
    Stop stop;
};

Frame *vx_frame_hold(Frame *frame)
{
    frame->holders++;
    return frame;
}

void vx_frame_drop(void *frame)
{
    Frame *held = frame;
    if (!held || --held->holders)
        return;
    Reader *reader = held->reader;
    if (held->owner)
        reader->media->kind->drop(reader->cursor, held);
    vx_recycler_return(&reader->frames, held);
}

uint64_t vx_frame_hash(const Frame *frame)
{
    const Media *media = frame->reader->media;
    if (!*media->codec || frame->surface.on_device)
        return 0;
    const Format stored = vx_stored_format(&media->video);
    return vx_hash_planes(frame->surface.data, frame->surface.stride, &stored);
}

/* NULL if it fills in `stop`. */
static Frame *fetch(Reader *reader, uint64_t number, bool sought, Stop *stop)
{
    Frame *frame = vx_recycler_take(&reader->frames);
    if (!frame) {
        *stop = (Stop){.met = true, .number = number};
        stop->status = vx_out_of_memory(&stop->error);
        return NULL;
    }
    *frame = (Frame){
        .surface = {.size = sizeof frame->surface, .release = vx_frame_drop, .user = frame},
        .number = number,
        .time_stamp = INT64_MIN,
        .reader = reader,
        .holders = 1,
    };
    bool ended = false;
    stop->status = reader->media->kind->fetch(reader->cursor, frame, sought, &ended, &stop->error);
    stop->met = ended || stop->status != VMAFX_OK;
    if (!stop->met)
        return frame;
    stop->number = frame->number;
    stop->damaged = frame->damaged;
    vx_frame_drop(frame);
    return NULL;
}

/* With the lock, which it lets go meanwhile. */
static void queue_one(Reader *reader)
{
    const uint64_t number = reader->wanted;
    const uint64_t seeks = reader->seeks;
    const bool sought = reader->sought;
    reader->sought = false;
    vx_unlock(&reader->lock);
    Stop stop;
    Frame *frame = fetch(reader, number, sought, &stop);
    vx_lock(&reader->lock);
    if (seeks != reader->seeks) {
        vx_frame_drop(frame);
    } else if (frame) {
        reader->queue[reader->added++ % DEPTH] = frame;
        reader->wanted++;
    } else {
        reader->stop = stop;
    }
}

static void *work_ahead(void *argument)
{
    Reader *reader = argument;
    vx_lock(&reader->lock);
    while (!reader->closing) {
        if (reader->stop.met || reader->wanted >= reader->end ||
            reader->added - reader->taken == DEPTH) {
            vx_wait(&reader->changed, &reader->lock);
            continue;
        }
        queue_one(reader);
        vx_wake_all(&reader->changed);
    }
    vx_unlock(&reader->lock);
    return NULL;
}

/* Not when the reader opens, since it may be about to seek. */
static VmafxStatus start_thread(Reader *reader, VmafxError *error)
{
    if (!reader->ahead || reader->started)
        return VMAFX_OK;
    if (vx_thread_start(&reader->thread, work_ahead, reader))
        return vx_fail(error, VMAFX_ERROR_MEMORY, "cannot start a thread to read \"%s\"",
                       reader->media->name);
    reader->started = true;
    return VMAFX_OK;
}

static ReaderSetup cursor_setup(const Media *media, const ReaderSetup *given)
{
    ReaderSetup setup = *given;
    setup.ahead &= !media->in_place;
    setup.held = VX_MAX(setup.held, 1) + (setup.ahead ? DEPTH : 0);
    return setup;
}

size_t vx_reader_bytes(const Media *media, const ReaderSetup *setup)
{
    const ReaderSetup own = cursor_setup(media, setup);
    return media->kind->cursor_bytes(media, &own);
}

VmafxStatus vx_reader_open(Reader **reader, Media *media, const ReaderSetup *setup,
                           VmafxError *error)
{
    const ReaderSetup own = cursor_setup(media, setup);
    Reader *made = *reader = vx_alloc(sizeof *made);
    if (!made)
        return vx_out_of_memory(error);
    *made = (Reader){.media = media,
                     .ahead = own.ahead,
                     .lock = VX_MUTEX,
                     .changed = VX_CONDITION,
                     .end = UINT64_MAX};
    vx_recycler_init(&made->frames, sizeof(Frame));
    const VmafxStatus status = media->kind->open_cursor(&made->cursor, media, &own, error);
    if (status != VMAFX_OK) {
        vx_reader_close(made);
        *reader = NULL;
    }
    return status;
}

static void drop_queued(Reader *reader, uint64_t count)
{
    for (; count && reader->taken < reader->added; count--)
        vx_frame_drop(reader->queue[reader->taken++ % DEPTH]);
}

void vx_reader_close(Reader *reader)
{
    if (!reader)
        return;
    if (reader->started) {
        Stream *stream = reader->media->stream;
        vx_lock(&reader->lock);
        reader->closing = true;
        vx_wake_all(&reader->changed);
        vx_unlock(&reader->lock);
        stream->abandoned = !stream->seekable;
        vx_thread_join(reader->thread);
    }
    drop_queued(reader, DEPTH);
    if (reader->cursor)
        reader->media->kind->close_cursor(reader->cursor);
    vx_recycler_free(&reader->frames, NULL);
    vx_condition_free(&reader->changed);
    vx_mutex_free(&reader->lock);
    vx_free(reader);
}

VmafxStatus vx_reader_seek(Reader *reader, uint64_t first, uint64_t end, VmafxError *error)
{
    const bool seekable = reader->media->stream->seekable;
    if (first < reader->position && !seekable)
        return vx_fail(error, VMAFX_ERROR_USAGE, "\"%s\" is a pipe and cannot be read again",
                       reader->media->name);
    vx_lock(&reader->lock);
    const bool on_the_way = first >= reader->position && first <= reader->wanted;
    drop_queued(reader, on_the_way ? first - reader->position : DEPTH);
    if (!on_the_way) {
        reader->wanted = first;
        reader->seeks++;
        reader->stop.met &= !seekable;
    }
    reader->sought |= first == reader->wanted;
    reader->position = first;
    reader->end = end;
    vx_wake_all(&reader->changed);
    vx_unlock(&reader->lock);
    return start_thread(reader, error);
}

/* False if nothing came for a while. */
static bool take(Reader *reader, Frame **frame)
{
    vx_lock(&reader->lock);
    if (reader->taken == reader->added && !reader->stop.met) {
        if (reader->end <= reader->position) {
            reader->end = reader->position + 1;
            vx_wake_all(&reader->changed);
        }
        if (reader->ahead)
            vx_wait_briefly(&reader->changed, &reader->lock, PATIENCE_MS);
        else
            queue_one(reader);
    }
    if (reader->taken < reader->added) {
        *frame = reader->queue[reader->taken++ % DEPTH];
        vx_wake_all(&reader->changed);
    }
    const bool answered = *frame || reader->stop.met;
    vx_unlock(&reader->lock);
    return answered;
}

VmafxStatus vx_reader_next(Reader *reader, Frame **frame, VmafxError *error)
{
    *frame = NULL;
    VX_TRY(start_thread(reader, error));
    while (!take(reader, frame))
        VX_TRY(vx_streams_check(reader->media->stream->group, error));
    if (*frame) {
        reader->position++;
        reader->fallback = (*frame)->fallback;
        return VMAFX_OK;
    }
    const Stop *stop = &reader->stop;
    reader->position = stop->number;
    reader->ended_damaged = stop->damaged;
    if (stop->status == VMAFX_OK)
        return VMAFX_OK;
    return vx_fail(error, stop->status, "%s", stop->error.message);
}

uint64_t vx_reader_position(const Reader *reader)
{
    return reader->position;
}

bool vx_reader_ended_damaged(const Reader *reader)
{
    return reader->ended_damaged;
}

const char *vx_reader_fallback(const Reader *reader)
{
    return reader->fallback;
}
