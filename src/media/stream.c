#include "media/stream.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "os/file.h"

enum {
    PIPE_BYTES = 1 << 20,
    STALL_MS = 50,
    BACKLOG_PER_STALL = 16 << 20,
};

static VmafxStatus refuse_shared_pipe(const Stream *stream, VmafxError *error)
{
    for (const Stream *other = stream->group->list; other < stream; other++) {
        if (other->device == stream->device && other->inode == stream->inode)
            return vx_fail(error, VMAFX_ERROR_USAGE,
                           "\"%s\" is a pipe and can serve only one input: use one for each",
                           stream->name);
    }
    return VMAFX_OK;
}

VmafxStatus vx_streams_add(Streams *group, const char *path, VmafxError *error)
{
    if (!path)
        return vx_fail(error, VMAFX_ERROR_USAGE, "an input has no path");
    const bool standard = !strcmp(path, "-") || !strcmp(path, "/dev/stdin");
    const int fd = standard ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3)
                            : open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC | O_NOCTTY);
    if (fd < 0)
        return vx_fail(error, VMAFX_ERROR_INPUT, "cannot open \"%s\": %s", path,
                       vx_errno_text(errno).text);
    Stream *stream = &group->list[group->count++];
    *stream = (Stream){.group = group, .name = path, .fd = fd, .backlog = -1};
    pthread_mutex_init(&stream->lock, NULL);

    struct stat facts;
    if (fstat(fd, &facts))
        return vx_stream_failure(stream, errno, error);
    if (S_ISDIR(facts.st_mode))
        return vx_fail(error, VMAFX_ERROR_INPUT, "\"%s\" is a folder: name a video file", path);
    stream->device = facts.st_dev;
    stream->inode = facts.st_ino;
    stream->seekable = S_ISREG(facts.st_mode) && lseek(fd, 0, SEEK_CUR) == 0;
    stream->reopens = stream->seekable;
    if (stream->seekable) {
        stream->size = (uint64_t)facts.st_size;
        return VMAFX_OK;
    }
    (void)fcntl(fd, F_SETPIPE_SZ, PIPE_BYTES); /* fewer wake-ups, where it is allowed */
    return S_ISCHR(facts.st_mode) ? VMAFX_OK : refuse_shared_pipe(stream, error);
}

void vx_streams_close(Streams *group)
{
    for (Stream *stream = group->list; stream < group->list + group->count; stream++) {
        close(stream->fd);
        if (stream->backlog >= 0)
            close(stream->backlog);
        pthread_mutex_destroy(&stream->lock);
        free(stream->peeked);
    }
    group->count = 0;
}

VmafxStatus vx_streams_check(Streams *group, VmafxError *error)
{
    if (!group->stopped && group->go_on && pthread_equal(pthread_self(), group->caller) &&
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
    return vx_fail(error, VMAFX_ERROR_INPUT, "cannot read \"%s\": %s", stream->name,
                   vx_errno_text(number).text);
}

/* Takes what the pipe holds, waiting for at most `wait_ms`. */
static VmafxStatus take_ready(Stream *stream, void *buffer, size_t bytes, int wait_ms, size_t *got,
                              VmafxError *error)
{
    struct pollfd request = {.fd = stream->fd, .events = POLLIN};
    *got = 0;
    if (stream->ended || poll(&request, 1, wait_ms) <= 0)
        return VMAFX_OK;
    const ssize_t count = read(stream->fd, buffer, bytes);
    if (count < 0)
        return errno == EAGAIN || errno == EINTR ? VMAFX_OK
                                                 : vx_stream_failure(stream, errno, error);
    stream->ended = !count;
    *got = (size_t)count;
    return VMAFX_OK;
}

static VmafxStatus add_to_backlog(Stream *stream, const uint8_t *data, size_t bytes,
                                  VmafxError *error)
{
    const char *folder = stream->group->backlog_folder;
    if (stream->backlog < 0) {
        char path[4096];
        vx_format(path, sizeof path, "%s/vmafx-XXXXXX", folder);
        stream->backlog = mkostemp(path, O_CLOEXEC);
        if (stream->backlog >= 0)
            unlink(path);
    }
    const int cause = stream->backlog < 0 ? errno : vx_write_all(stream->backlog, data, bytes);
    if (cause)
        return vx_fail(error, VMAFX_ERROR_INPUT,
                       "cannot keep the pipe \"%s\" in %s: %s. Set TMPDIR to a folder with room",
                       stream->name, folder, vx_errno_text(cause).text);
    stream->backlog_end += bytes;
    return VMAFX_OK;
}

static VmafxStatus drain(Stream *stream, uint64_t limit, bool *moved, VmafxError *error)
{
    uint8_t buffer[1 << 16];
    for (size_t taken = 0, got = 1; got && taken < PIPE_BYTES; taken += got) {
        if (stream->backlog_end - stream->backlog_start >= limit)
            break;
        VX_TRY(take_ready(stream, buffer, sizeof buffer, 0, &got, error));
        if (got) {
            VX_TRY(add_to_backlog(stream, buffer, got, error));
            *moved = true;
        }
    }
    return VMAFX_OK;
}

/* A pipe whose lock is taken is being read anyway. */
static VmafxStatus drain_others(const Stream *waiting, uint64_t limit, bool *moved,
                                VmafxError *error)
{
    Streams *group = waiting->group;
    for (Stream *other = group->list; other < group->list + group->count; other++) {
        if (other == waiting || other->seekable || pthread_mutex_trylock(&other->lock))
            continue;
        const VmafxStatus status = drain(other, limit, moved, error);
        pthread_mutex_unlock(&other->lock);
        VX_TRY(status);
    }
    return VMAFX_OK;
}

/*
 * A silent pipe may be silent because its writer is stuck on another one. So the others are
 * drained meanwhile, up to a limit that grows with the longest silence: a writer that is merely
 * slow does not make us store a faster one's whole video.
 */
static VmafxStatus wait_for_bytes(Stream *stream, void *buffer, size_t bytes, size_t *got,
                                  VmafxError *error)
{
    Streams *group = stream->group;
    int silent_ms = 0;
    bool moved = false;
    for (;;) {
        const uint64_t limit = group->backlog_limit;
        const int wait_ms = moved ? 0 : limit && silent_ms < STALL_MS ? 1 : STALL_MS;
        VX_TRY(take_ready(stream, buffer, bytes, wait_ms, got, error));
        if (*got || stream->ended)
            return VMAFX_OK;
        VX_TRY(vx_streams_check(group, error));
        silent_ms += wait_ms;
        const uint64_t earned = (uint64_t)(silent_ms / STALL_MS) * BACKLOG_PER_STALL;
        if (earned > limit)
            group->backlog_limit = earned;
        moved = false;
        VX_TRY(drain_others(stream, VX_MAX(limit, earned), &moved, error));
    }
}

static VmafxStatus read_pipe(Stream *stream, void *buffer, size_t bytes, size_t *got,
                             VmafxError *error)
{
    const uint64_t start = stream->backlog_start;
    if (start == stream->backlog_end)
        return wait_for_bytes(stream, buffer, bytes, got, error);
    const ssize_t count = pread(stream->backlog, buffer, bytes, (off_t)start);
    if (count <= 0)
        return vx_stream_failure(stream, count ? errno : 0, error);
    *got = (size_t)count;
    stream->backlog_start += *got;
    const off_t from = (off_t)(start / PIPE_BYTES * PIPE_BYTES);
    const off_t to = (off_t)(stream->backlog_start / PIPE_BYTES * PIPE_BYTES);
    if (to > from)
        (void)fallocate(stream->backlog, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, from,
                        to - from);
    return VMAFX_OK;
}

static VmafxStatus read_some(Stream *stream, void *buffer, size_t bytes, size_t *got,
                             VmafxError *error)
{
    if (stream->position < stream->head_size) {
        *got = VX_MIN(bytes, stream->head_size - stream->position);
        memcpy(buffer, stream->head + stream->position, *got);
        return VMAFX_OK;
    }
    if (stream->position >= stream->peeked_start && stream->position < stream->peeked_end) {
        *got = VX_MIN(bytes, stream->peeked_end - stream->position);
        memcpy(buffer, stream->peeked + (stream->position - stream->peeked_start), *got);
        return VMAFX_OK;
    }
    if (!stream->seekable) {
        pthread_mutex_lock(&stream->lock);
        const VmafxStatus status = read_pipe(stream, buffer, bytes, got, error);
        pthread_mutex_unlock(&stream->lock);
        return status;
    }
    const ssize_t count = pread(stream->fd, buffer, bytes, (off_t)stream->position);
    if (count < 0 || (!count && stream->position < stream->size))
        return vx_stream_failure(stream, count ? errno : 0, error);
    *got = (size_t)count;
    return VMAFX_OK;
}

VmafxStatus vx_stream_read(Stream *stream, void *buffer, size_t bytes, size_t *got,
                           VmafxError *error)
{
    *got = 0;
    for (size_t count = 1; count && *got < bytes;) {
        VX_TRY(read_some(stream, (uint8_t *)buffer + *got, bytes - *got, &count, error));
        *got += count;
        stream->position += count;
    }
    return VMAFX_OK;
}

VmafxStatus vx_stream_read_head(Stream *stream, VmafxError *error)
{
    size_t got = stream->head_size;
    if (!got)
        VX_TRY(vx_stream_read(stream, stream->head, sizeof stream->head, &got, error));
    stream->head_size = got;
    stream->position = 0;
    return VMAFX_OK;
}

VmafxStatus vx_stream_peek(Stream *stream, size_t bytes, const uint8_t **data, size_t *got,
                           VmafxError *error)
{
    free(stream->peeked);
    stream->peeked_end = 0;
    *data = stream->peeked = malloc(bytes);
    if (!stream->peeked)
        return vx_out_of_memory(error);
    stream->peeked_start = stream->position;
    VX_TRY(vx_stream_read(stream, stream->peeked, bytes, got, error));
    stream->peeked_end = stream->position;
    stream->position = stream->peeked_start;
    return VMAFX_OK;
}

VmafxStatus vx_stream_spool(Stream *stream, VmafxError *error)
{
    if (stream->seekable)
        return VMAFX_OK;
    Stream copy = {.group = stream->group, .name = stream->name, .backlog = -1};
    uint8_t buffer[1 << 16];
    VmafxStatus status = VMAFX_OK;
    for (size_t got = sizeof buffer; status == VMAFX_OK && got == sizeof buffer;) {
        status = vx_stream_read(stream, buffer, sizeof buffer, &got, error);
        if (status == VMAFX_OK)
            status = add_to_backlog(&copy, buffer, got, error);
        if (status == VMAFX_OK)
            status = vx_streams_check(stream->group, error);
    }
    if (copy.backlog >= 0) {
        close(stream->fd);
        stream->fd = copy.backlog;
        stream->seekable = true;
        stream->size = copy.backlog_end;
        stream->position = 0;
    }
    return status;
}

VmafxStatus vx_streams_spool(Streams *group, VmafxError *error)
{
    group->backlog_limit = UINT64_MAX;
    for (size_t i = 0; i < group->count; i++)
        VX_TRY(vx_stream_spool(&group->list[i], error));
    return VMAFX_OK;
}
