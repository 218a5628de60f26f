#include "media/stream.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "os/machine.h"

enum {
    PIPE_BYTES = 1 << 20,
    STALL_MS = 50,
    BACKLOG_PER_STALL = 16 << 20,
    DEADLOCK_MS = 10 * 60 * 1000,
};

#define LARGEST_BACKLOG (UINT64_C(2) << 30)

/* What the machine lacks is not the file's fault. */
static VmafxStatus status_of(int cause)
{
    return cause == ENOMEM || cause == EMFILE || cause == ENFILE ? VMAFX_ERROR_MEMORY
                                                                 : VMAFX_ERROR_INPUT;
}

void vx_streams_init(Streams *group)
{
    group->caller = vx_this_thread();
}

static VmafxStatus refuse_shared_pipe(const Stream *stream, VmafxError *error)
{
    for (const Stream *other = stream->group->list; other < stream; other++) {
        if (vx_same_file(&other->facts, &stream->facts))
            return vx_fail(error, VMAFX_ERROR_USAGE,
                           "\"%s\" is a pipe and can serve only one input: use one for each",
                           stream->name);
    }
    return VMAFX_OK;
}

void vx_stream_init(Stream *stream, Streams *group, const char *name)
{
    *stream = (Stream){
        .group = group, .name = name, .fd = VX_NO_FILE, .lock = VX_MUTEX, .backlog = VX_NO_FILE};
}

VmafxStatus vx_stream_open(Stream *stream, Streams *group, const char *path, VmafxError *error)
{
    vx_stream_init(stream, group, path);
    const bool standard = !strcmp(path, "-") || !strcmp(path, "/dev/stdin");
    int cause = standard ? vx_file_duplicate(VX_STANDARD_INPUT, &stream->fd)
                         : vx_file_open(path, OPEN_TO_READ, &stream->fd);
    if (cause)
        return vx_fail(error, status_of(cause), "cannot open \"%s\": %s", path,
                       vx_errno_text(cause).text);
    const FileFacts *facts = &stream->facts;
    if ((cause = vx_file_facts(stream->fd, &stream->facts)))
        return vx_stream_failure(stream, cause, error);
    if (facts->kind == KIND_FOLDER)
        return vx_fail(error, VMAFX_ERROR_INPUT, "\"%s\" is a folder: name a video file", path);
    stream->reopens = facts->kind == KIND_REGULAR && vx_file_is_at_start(stream->fd);
    stream->seekable = stream->reopens;
    stream->size = stream->seekable ? facts->size : 0;
    return VMAFX_OK;
}

void vx_stream_close(Stream *stream)
{
    if (stream->fetcher)
        stream->fetcher->close(stream->fetcher);
    vx_file_close(stream->fd);
    vx_file_close(stream->backlog);
    vx_mutex_free(&stream->lock);
    free(stream->peeked);
    free(stream->own_name);
}

VmafxStatus vx_streams_add(Streams *group, const char *path, VmafxError *error)
{
    if (!path)
        return vx_fail(error, VMAFX_ERROR_USAGE, "an input has no path");
    Stream *stream = &group->list[group->count++];
    VX_TRY(vx_stream_open(stream, group, path, error));
    if (stream->seekable)
        return VMAFX_OK;
    vx_pipe_enlarge(stream->fd, PIPE_BYTES);
    return stream->facts.kind == KIND_DEVICE ? VMAFX_OK : refuse_shared_pipe(stream, error);
}

void vx_streams_close_from(Streams *group, size_t first)
{
    for (Stream *stream = group->list + first; stream < group->list + group->count; stream++)
        vx_stream_close(stream);
    group->count = first;
}

VmafxStatus vx_streams_check(Streams *group, VmafxError *error)
{
    if (!group->stopped && group->go_on && vx_is_this_thread(group->caller) &&
        !group->go_on(group->user))
        group->stopped = true;
    return group->stopped ? vx_fail(error, VMAFX_ERROR_CANCELLED, "interrupted") : VMAFX_OK;
}

VmafxStatus vx_stream_failure(const Stream *stream, int number, VmafxError *error)
{
    if (!number)
        return vx_fail(error, VMAFX_ERROR_FRAME,
                       "\"%s\" shrank while it was being read: wait until it is written",
                       stream->name);
    return vx_fail(error, status_of(number), "cannot read \"%s\": %s", stream->name,
                   vx_errno_text(number).text);
}

/* Takes what the pipe holds, waiting for at most `wait_ms`. */
static VmafxStatus take_ready(Stream *stream, void *buffer, size_t bytes, int wait_ms, size_t *got,
                              VmafxError *error)
{
    *got = 0;
    const int cause =
        stream->ended ? 0 : vx_pipe_read(stream->fd, buffer, bytes, wait_ms, got, &stream->ended);
    stream->received += *got;
    return cause ? vx_stream_failure(stream, cause, error) : VMAFX_OK;
}

static VmafxStatus add_to_backlog(Stream *stream, const uint8_t *data, size_t bytes,
                                  VmafxError *error)
{
    const char *folder = stream->group->backlog_folder;
    int cause = stream->backlog == VX_NO_FILE ? vx_file_temporary(folder, &stream->backlog) : 0;
    if (!cause)
        cause = vx_file_write_at(stream->backlog, data, bytes, stream->backlog_end);
    if (cause)
        return vx_fail(error, status_of(cause),
                       "cannot keep the pipe \"%s\" in %s: %s. Set TMPDIR to a folder with room",
                       stream->name, folder, vx_errno_text(cause).text);
    stream->backlog_end += bytes;
    return VMAFX_OK;
}

/* What draining the other pipes came to. */
typedef struct Drained {
    bool moved;
    const Stream *full; /* one that may not be kept any further */
} Drained;

/* A backlog takes at most a quarter of the room that it finds. */
static VmafxStatus drain(Stream *stream, uint64_t limit, Drained *drained, VmafxError *error)
{
    const uint64_t kept = stream->backlog_end - stream->backlog_start;
    if (kept && !stream->ended &&
        (kept >= limit ? limit >= LARGEST_BACKLOG
                       : kept >= vx_disk_available(stream->group->backlog_folder) / 3))
        drained->full = stream;
    uint8_t buffer[1 << 16];
    for (size_t taken = 0, got = 1; got && taken < PIPE_BYTES; taken += got) {
        if (drained->full == stream || kept + taken >= limit)
            break;
        VX_TRY(take_ready(stream, buffer, sizeof buffer, 0, &got, error));
        if (got) {
            VX_TRY(add_to_backlog(stream, buffer, got, error));
            drained->moved = true;
        }
    }
    return VMAFX_OK;
}

/* A pipe whose lock is taken is being read anyway. */
static VmafxStatus drain_others(const Stream *waiting, uint64_t limit, Drained *drained,
                                VmafxError *error)
{
    Streams *group = waiting->group;
    for (Stream *other = group->list; other < group->list + group->count; other++) {
        if (other == waiting || other->seekable || other->fetcher || !vx_try_lock(&other->lock))
            continue;
        const VmafxStatus status = drain(other, limit, drained, error);
        vx_unlock(&other->lock);
        VX_TRY(status);
    }
    return VMAFX_OK;
}

/*
 * A silent pipe may be silent because its writer is stuck on another one. So the others are
 * drained meanwhile, up to a limit that grows with the longest silence: a writer that is merely
 * slow does not make us store a faster one's whole video. Nor does one that never writes.
 */
static VmafxStatus wait_for_bytes(Stream *stream, void *buffer, size_t bytes, size_t *got,
                                  VmafxError *error)
{
    Streams *group = stream->group;
    int silent_ms = 0;
    Drained drained = {0};
    for (;;) {
        const uint64_t limit = group->backlog_limit;
        const int wait_ms = drained.moved ? 0 : limit && silent_ms < STALL_MS ? 1 : STALL_MS;
        VX_TRY(take_ready(stream, buffer, bytes, wait_ms, got, error));
        if (*got || stream->ended)
            return VMAFX_OK;
        VX_TRY(vx_streams_check(group, error));
        if (stream->abandoned)
            return vx_fail(error, VMAFX_ERROR_CANCELLED, "interrupted");
        silent_ms = VX_MIN(silent_ms + wait_ms, DEADLOCK_MS);
        if (drained.full && silent_ms == DEADLOCK_MS)
            return vx_fail(error, VMAFX_ERROR_INPUT,
                           "the pipe \"%s\" has been silent for ten minutes, and no more of \"%s\" "
                           "can be kept in %s: write both at once, or save one to a file",
                           stream->name, drained.full->name, group->backlog_folder);
        const uint64_t earned =
            VX_MIN((uint64_t)(silent_ms / STALL_MS) * BACKLOG_PER_STALL, LARGEST_BACKLOG);
        if (earned > limit)
            group->backlog_limit = earned;
        drained = (Drained){0};
        VX_TRY(drain_others(stream, VX_MAX(limit, earned), &drained, error));
    }
}

static VmafxStatus read_pipe(Stream *stream, void *buffer, size_t bytes, size_t *got,
                             VmafxError *error)
{
    const uint64_t start = stream->backlog_start;
    if (start == stream->backlog_end)
        return wait_for_bytes(stream, buffer, bytes, got, error);
    const int cause = vx_file_read_at(stream->backlog, buffer, bytes, start, got);
    if (cause || !*got)
        return vx_stream_failure(stream, cause, error);
    stream->backlog_start += *got;
    const uint64_t from = start / PIPE_BYTES * PIPE_BYTES;
    const uint64_t to = stream->backlog_start / PIPE_BYTES * PIPE_BYTES;
    if (to > from)
        vx_file_discard(stream->backlog, from, to - from);
    return VMAFX_OK;
}

static VmafxStatus fetch(Stream *stream, uint64_t position, void *buffer, size_t bytes, size_t *got,
                         VmafxError *error)
{
    VX_TRY(stream->fetcher->read(stream->fetcher, position, buffer, bytes, got, error));
    if (!stream->seekable) {
        vx_lock(&stream->lock);
        stream->received += *got;
        stream->ended = !*got;
        vx_unlock(&stream->lock);
    }
    return VMAFX_OK;
}

static VmafxStatus read_some(Stream *stream, uint64_t position, void *buffer, size_t bytes,
                             size_t *got, VmafxError *error)
{
    if (position < stream->head_size) {
        *got = VX_MIN(bytes, stream->head_size - position);
        memcpy(buffer, stream->head + position, *got);
        return VMAFX_OK;
    }
    if (position >= stream->peeked_start && position < stream->peeked_end) {
        *got = VX_MIN(bytes, stream->peeked_end - position);
        memcpy(buffer, stream->peeked + (position - stream->peeked_start), *got);
        return VMAFX_OK;
    }
    if (stream->fetcher && stream->fd == VX_NO_FILE)
        return fetch(stream, position, buffer, bytes, got, error);
    if (!stream->seekable) {
        vx_lock(&stream->lock);
        const VmafxStatus status = read_pipe(stream, buffer, bytes, got, error);
        vx_unlock(&stream->lock);
        return status;
    }
    const uint64_t size = stream->size;
    const int cause = vx_file_read_at(stream->fd, buffer, bytes, position, got);
    return cause || (!*got && position < size) ? vx_stream_failure(stream, cause, error) : VMAFX_OK;
}

VmafxStatus vx_stream_read(Stream *stream, uint64_t *position, void *buffer, size_t bytes,
                           size_t *got, VmafxError *error)
{
    *got = 0;
    for (size_t count = 1; count && *got < bytes;) {
        VX_TRY(read_some(stream, *position, (uint8_t *)buffer + *got, bytes - *got, &count, error));
        *got += count;
        *position += count;
    }
    return VMAFX_OK;
}

VmafxStatus vx_stream_read_head(Stream *stream, VmafxError *error)
{
    size_t got = stream->head_size;
    if (!got)
        VX_TRY(
            vx_stream_read(stream, &(uint64_t){0}, stream->head, sizeof stream->head, &got, error));
    stream->head_size = got;
    return VMAFX_OK;
}

VmafxStatus vx_stream_peek(Stream *stream, uint64_t position, size_t bytes, const uint8_t **data,
                           size_t *got, VmafxError *error)
{
    free(stream->peeked);
    stream->peeked_end = 0;
    *data = stream->peeked = malloc(bytes);
    if (!stream->peeked)
        return vx_out_of_memory(error);
    stream->peeked_start = position;
    VX_TRY(vx_stream_read(stream, &position, stream->peeked, bytes, got, error));
    stream->peeked_end = position;
    return VMAFX_OK;
}

uint64_t vx_stream_length(Stream *stream, uint64_t wanted)
{
    if (stream->seekable && wanted <= stream->size)
        return stream->size;
    vx_lock(&stream->lock);
    FileFacts now;
    if (stream->seekable && !vx_file_facts(stream->fd, &now) && now.size > stream->size)
        stream->size = now.size;
    const uint64_t piped = stream->ended ? stream->received : UINT64_MAX;
    vx_unlock(&stream->lock);
    return stream->seekable ? stream->size : piped;
}

VmafxStatus vx_stream_spool(Stream *stream, VmafxError *error)
{
    if (stream->seekable)
        return VMAFX_OK;
    Stream copy = {.group = stream->group, .name = stream->name, .backlog = VX_NO_FILE};
    uint8_t buffer[1 << 16];
    uint64_t position = 0;
    VmafxStatus status = VMAFX_OK;
    for (size_t got = sizeof buffer; status == VMAFX_OK && got == sizeof buffer;) {
        status = vx_stream_read(stream, &position, buffer, sizeof buffer, &got, error);
        if (status == VMAFX_OK)
            status = add_to_backlog(&copy, buffer, got, error);
        if (status == VMAFX_OK)
            status = vx_streams_check(stream->group, error);
    }
    if (status != VMAFX_OK) {
        vx_file_close(copy.backlog);
        return status;
    }
    vx_lock(&stream->lock);
    vx_file_close(stream->fd);
    stream->fd = copy.backlog;
    stream->size = copy.backlog_end;
    stream->seekable = true;
    vx_unlock(&stream->lock);
    return VMAFX_OK;
}

VmafxStatus vx_streams_spool(Streams *group, VmafxError *error)
{
    group->backlog_limit = UINT64_MAX;
    group->spooled = true;
    for (size_t i = 0; i < group->count; i++)
        VX_TRY(vx_stream_spool(&group->list[i], error));
    return VMAFX_OK;
}
