/* A kind of media that reads another, and gives what a filter graph makes of its frames. */
#include "media/filtered.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "media/container.h"
#include "media/filters.h"
#include "os/module.h"

enum { MOST_PIPE_THREADS = 8 };

typedef struct Filtered {
    Media source;
    Chain chain;
    const Filters *filters;
    unsigned yield; /* frames for each of the source's, if the graph keeps its entries; or 0 */
    struct Cursor *_Atomic spare; /* a pipe's only cursor, which has described it */
    _Atomic uint64_t total;
} Filtered;

typedef struct Cursor {
    Filtered *filtered;
    ReaderSetup setup;
    Reader *reader;
    Filtering *filtering; /* NULL before the first frame, and after a failure */
    uint64_t number;      /* of the frame that the graph gives next */
    Frame first;          /* frame 0, as long as it has an owner */
    bool fed;             /* the graph has had a frame */
    unsigned tainted;     /* a damaged frame may stay in the graph until so many more went in */
    bool owes_damage;     /* no frame has reported it yet */
} Cursor;

/* ---- Entries ---- */

/* The frame at which a graph begins lacks its neighbour, so only the next one is right. */
static uint64_t entry_of(const Filtered *filtered, uint64_t source_entry)
{
    const bool stays = !source_entry || source_entry == VX_NO_ENTRY;
    return stays ? source_entry : (source_entry + 1) * filtered->yield;
}

/* The source's frame from which the graph has to run. */
static uint64_t source_start(Filtered *filtered, uint64_t frame)
{
    const uint64_t own = filtered->yield ? frame / filtered->yield : 0;
    return own ? vx_media_entry_until(&filtered->source, own - 1) : 0;
}

static uint64_t entry_until(Media *media, uint64_t frame)
{
    return entry_of(media->state, source_start(media->state, frame));
}

static uint64_t entry_from(Media *media, uint64_t frame)
{
    Filtered *filtered = media->state;
    if (!filtered->yield)
        return VX_NO_ENTRY;
    const uint64_t own = VX_MAX(VX_CEIL_DIV(frame, filtered->yield), 2);
    return entry_of(filtered, vx_media_entry_from(&filtered->source, own - 1));
}

/* ---- Frames ---- */

static void drop(void *state, Frame *frame)
{
    ((Cursor *)state)->filtered->filters->drop(frame->owner);
    frame->owner = NULL;
}

static void stop(Cursor *cursor)
{
    cursor->filtered->filters->destroy(cursor->filtering);
    cursor->filtering = NULL;
}

static VmafxStatus begin(Cursor *cursor, uint64_t start, VmafxError *error)
{
    Filtered *filtered = cursor->filtered;
    stop(cursor);
    cursor->number = start * filtered->yield;
    cursor->tainted = 0;
    cursor->fed = cursor->owes_damage = false;
    VX_TRY(vx_reader_seek(cursor->reader, start, UINT64_MAX, error));
    cursor->filtering = filtered->filters->create(&filtered->chain, cursor->setup.threads);
    return cursor->filtering ? VMAFX_OK : vx_out_of_memory(error);
}

static VmafxStatus feed(Cursor *cursor, VmafxError *error)
{
    const Filtered *filtered = cursor->filtered;
    Frame *frame;
    VX_TRY(vx_streams_check(filtered->source.stream->group, error));
    VX_TRY(vx_reader_next(cursor->reader, &frame, error));
    cursor->tainted -= cursor->tainted > 0;
    if (frame ? frame->damaged : vx_reader_ended_damaged(cursor->reader)) {
        cursor->tainted = filtered->yield ? 3 : filtered->chain.frames_kept;
        cursor->owes_damage = true;
    }
    if (!frame && !cursor->fed)
        cursor->number = vx_reader_position(cursor->reader) * filtered->yield;
    cursor->fed = true;
    const VmafxStatus status = filtered->filters->push(cursor->filtering, frame, error);
    vx_frame_drop(frame);
    return status;
}

static VmafxStatus next(Cursor *cursor, Frame *frame, bool *ended, VmafxError *error)
{
    for (;;) {
        VX_TRY(cursor->filtered->filters->pull(cursor->filtering, frame, ended, error));
        if (*ended || frame->owner)
            break;
        VX_TRY(feed(cursor, error));
    }
    frame->damaged = cursor->owes_damage || (cursor->tainted && !*ended);
    cursor->owes_damage &= *ended;
    cursor->number += !*ended;
    return VMAFX_OK;
}

static VmafxStatus run_to(Cursor *cursor, Frame *frame, bool *ended, VmafxError *error)
{
    Filtered *filtered = cursor->filtered;
    if (!cursor->filtering || frame->number != cursor->number) {
        const uint64_t start = source_start(filtered, frame->number);
        if (!cursor->filtering || frame->number < cursor->number ||
            start > vx_reader_position(cursor->reader))
            VX_TRY(begin(cursor, start, error));
    }
    for (;;) {
        VX_TRY(next(cursor, frame, ended, error));
        if (*ended || cursor->number > frame->number)
            return VMAFX_OK;
        drop(cursor, frame);
        VX_TRY(vx_streams_check(filtered->source.stream->group, error));
    }
}

static VmafxStatus fetch(void *state, Frame *frame, bool sought, bool *ended, VmafxError *error)
{
    (void)sought;
    Cursor *cursor = state;
    VmafxStatus status = VMAFX_OK;
    if (cursor->first.owner && !frame->number) {
        frame->damaged = cursor->first.damaged;
        frame->owner = cursor->first.owner;
        cursor->first.owner = NULL;
    } else {
        drop(cursor, &cursor->first);
        status = run_to(cursor, frame, ended, error);
    }
    if (frame->owner)
        status = cursor->filtered->filters->shape(cursor->filtering, frame,
                                                  cursor->setup.packs_floats, error);
    /* A run that began at an entry counts its time from there. */
    if (cursor->filtered->yield)
        frame->time_stamp = INT64_MIN;
    if (status != VMAFX_OK || *ended)
        frame->number = cursor->number;
    if (status != VMAFX_OK)
        stop(cursor);
    else if (*ended)
        cursor->filtered->total = cursor->number;
    return status;
}

/* ---- Cursors ---- */

/* A pipe's reader is opened before anyone has said how many threads it should have. */
static ReaderSetup source_setup(const Media *media, const ReaderSetup *setup)
{
    const unsigned threads =
        media->stream->seekable ? setup->threads : VX_MIN(media->setup.threads, MOST_PIPE_THREADS);
    return (ReaderSetup){.threads = threads, .held = 1, .as_decoded = true};
}

static void close_cursor(void *state)
{
    Cursor *cursor = state;
    if (!cursor)
        return;
    drop(cursor, &cursor->first);
    stop(cursor);
    vx_reader_close(cursor->reader);
    vx_free(cursor);
}

static VmafxStatus open_cursor(void **state, Media *media, const ReaderSetup *setup,
                               VmafxError *error)
{
    Filtered *filtered = media->state;
    Cursor *spare = atomic_exchange(&filtered->spare, NULL);
    Cursor *cursor = *state = spare ? spare : vx_alloc(sizeof *cursor);
    if (!cursor)
        return vx_out_of_memory(error);
    cursor->filtered = filtered;
    cursor->setup = *setup;
    if (spare)
        return VMAFX_OK;
    const ReaderSetup own = source_setup(media, setup);
    return vx_reader_open(&cursor->reader, &filtered->source, &own, error);
}

static size_t frame_bytes(const Media *media)
{
    enum { PADDING = 64 };
    const Format stored = vx_stored_format(&media->video);
    size_t bytes = 0;
    for (int plane = 0; plane < 3; plane++)
        bytes += (vx_row_bytes(&stored, plane) + PADDING) * (size_t)stored.height[plane];
    return media->floating ? 2 * bytes : bytes;
}

static size_t cursor_bytes(const Media *media, const ReaderSetup *setup)
{
    const Filtered *filtered = media->state;
    const ReaderSetup own = source_setup(media, setup);
    const size_t larger = VX_MAX(frame_bytes(media), frame_bytes(&filtered->source));
    return vx_reader_bytes(&filtered->source, &own) + filtered->chain.frames_kept * larger +
           setup->held * frame_bytes(media);
}

/* ---- The input ---- */

static VmafxStatus list_times(Cursor *cursor, int64_t until, Times *times, VmafxError *error)
{
    size_t capacity = 0;
    for (int64_t latest = 0; latest <= until;) {
        Frame frame = {.number = times->count};
        const VmafxStatus status = run_to(cursor, &frame, &times->whole, error);
        drop(cursor, &frame);
        /* A cut or broken frame is for the reader that needs it to report. */
        if (status != VMAFX_OK || times->whole)
            return status == VMAFX_ERROR_FRAME ? VMAFX_OK : status;
        if (!vx_reserve(&times->list, &capacity, times->count, sizeof *times->list))
            return vx_out_of_memory(error);
        latest = times->list[times->count++] = VX_CLAMP(frame.time_stamp, latest, VX_LATEST_TIME);
    }
    return VMAFX_OK;
}

static bool is_uneven(const Media *media)
{
    const double rate = vx_ratio_value(media->video.frame_rate);
    for (uint64_t i = 0; i < media->times.count; i++) {
        if (fabs((double)media->times.list[i] / VX_NANOSECONDS * rate - (double)i) > 0.5)
            return true;
    }
    return false;
}

/* Only running the graph tells, so that is done only where the stated rate may not hold. */
static VmafxStatus read_times(Media *media, int64_t until, Times *times, VmafxError *error)
{
    enum { MOST_FRAMES_PER_FRAME = 16 }; /* since a graph may loop for ever */
    Filtered *filtered = media->state;
    VX_TRY(vx_media_read_times(&filtered->source, until, error));
    const double rate = vx_ratio_value(filtered->source.video.frame_rate);
    if (!rate || !media->video.frame_rate.numerator ||
        !(filtered->chain.retimes || is_uneven(&filtered->source)))
        return VMAFX_OK;
    const double seconds = MOST_FRAMES_PER_FRAME * (double)filtered->source.frame_count / rate;
    if (seconds && seconds * VX_NANOSECONDS < (double)until)
        until = (int64_t)(seconds * VX_NANOSECONDS);
    void *cursor = NULL;
    VmafxStatus status =
        open_cursor(&cursor, media, &(ReaderSetup){.threads = media->setup.threads}, error);
    if (status == VMAFX_OK)
        status = list_times(cursor, VX_MIN(until, VX_LATEST_TIME - 1), times, error);
    close_cursor(cursor);
    return status;
}

static void totals(Media *media, uint64_t *frames, double *bit_rate)
{
    Filtered *filtered = media->state;
    vx_media_totals(&filtered->source, frames, bit_rate);
    *frames = filtered->total;
}

static void close_media(Media *media)
{
    Filtered *filtered = media->state;
    close_cursor(filtered->spare);
    vx_media_close(&filtered->source);
    vx_free(filtered);
}

static VmafxStatus load(Filtered *filtered, VmafxError *error)
{
    char reason[400] = "the module vmafx_filters.so belongs to another version of vmafx";
    void *table = NULL;
    vx_module_open("filters", "vx_module_filters", &table, reason, sizeof reason);
    filtered->filters = table;
    if (table && !strcmp(filtered->filters->version, VX_VERSION)) {
        const Ffmpeg *ffmpeg;
        VX_TRY(vx_container_load(&ffmpeg, filtered->source.stream, "is filtered, which", error));
        filtered->chain.complaints = ffmpeg->complaints;
        return VMAFX_OK;
    }
    VX_TRY(vx_blame_machine_for_module(reason, error));
    return vx_fail(error, VMAFX_ERROR_INPUT,
                   "%s \"%s\" needs FFmpeg's libavfilter, but %s. Install it and build vmafx "
                   "again, or filter the file with ffmpeg",
                   filtered->chain.media->setup.filter ? "filtering" : "deinterlacing",
                   filtered->source.name, reason);
}

static VmafxStatus describe(Media *media, Cursor *cursor, VmafxError *error)
{
    const Media *source = media->source;
    bool ended = false;
    VX_TRY(run_to(cursor, &cursor->first, &ended, error));
    if (ended)
        return vx_fail(error, VMAFX_ERROR_FRAME,
                       "no frame to score: \"%s\" has %" PRIu64
                       " frames, and the filters give none",
                       media->name, vx_reader_position(cursor->reader));
    memcpy(media->container, source->container, sizeof media->container);
    memcpy(media->codec, source->codec, sizeof media->codec);
    media->predicted = source->predicted;
    media->bit_rate = source->bit_rate;
    media->hardware_obstacle = "it is filtered";

    const double before = vx_ratio_value(source->video.frame_rate);
    const double after = vx_ratio_value(media->video.frame_rate);
    const double yield = before && after ? after / before : VX_MAX(cursor->filtered->yield, 1);
    static const double seconds_per_byte = 1.5e-9;
    media->frame_count = (uint64_t)fmin((double)source->frame_count * yield + 0.5, UINT32_MAX);
    media->frame_seconds =
        source->frame_seconds / yield + seconds_per_byte * (double)frame_bytes(media);
    return VMAFX_OK;
}

static bool begins_with(const char *text, const char *start)
{
    return !strncmp(text, start, strlen(start));
}

VmafxStatus vx_filtered_open(Media *media, Stream *stream, const MediaSetup *setup,
                             VmafxError *error)
{
    static const MediaKind kind = {
        .entry_until = entry_until,
        .entry_from = entry_from,
        .totals = totals,
        .read_times = read_times,
        .close = close_media,
        .cursor_bytes = cursor_bytes,
        .open_cursor = open_cursor,
        .fetch = fetch,
        .drop = drop,
        .close_cursor = close_cursor,
    };
    if (!setup->filter && !setup->deinterlacer)
        return vx_media_open(media, stream, setup, error);
    *media = (Media){
        .stream = stream, .name = stream->name, .setup = *setup, .video.size = sizeof media->video};
    Filtered *filtered = media->state = vx_alloc(sizeof *filtered);
    if (!filtered)
        return vx_out_of_memory(error);
    media->kind = &kind;
    media->source = &filtered->source;
    filtered->chain = (Chain){.media = media, .source = &filtered->source};
    if (!setup->filter)
        filtered->yield = begins_with(setup->deinterlacer, VX_BWDIF_FIELDS)
                              ? 2
                              : begins_with(setup->deinterlacer, VX_BWDIF_FRAMES);
    VX_TRY(vx_media_open(&filtered->source, stream, setup, error));
    media->stream = filtered->source.stream;
    media->name = filtered->source.name;
    VX_TRY(load(filtered, error));
    void *cursor = NULL;
    VmafxStatus status = open_cursor(&cursor, media, &(ReaderSetup){.threads = 1}, error);
    if (status == VMAFX_OK)
        status = describe(media, cursor, error);
    if (media->stream->seekable)
        close_cursor(cursor);
    else
        filtered->spare = cursor;
    return status;
}
