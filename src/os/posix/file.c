#include "os/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/select.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include "base/common.h"

static int facts_from(int result, const struct stat *found, FileFacts *facts)
{
    *facts = (FileFacts){.kind = KIND_OTHER};
    if (result != 0)
        return errno;
    const FileKind kind = S_ISREG(found->st_mode)    ? KIND_REGULAR
                          : S_ISDIR(found->st_mode)  ? KIND_FOLDER
                          : S_ISFIFO(found->st_mode) ? KIND_PIPE
                          : S_ISCHR(found->st_mode)  ? KIND_DEVICE
                                                     : KIND_OTHER;
    *facts = (FileFacts){kind, (uint64_t)found->st_size, found->st_dev, found->st_ino,
                         found->st_mode & 0777};
    return 0;
}

int vx_file_facts(int fd, FileFacts *facts)
{
    struct stat found;
    return facts_from(fstat(fd, &found), &found, facts);
}

int vx_path_facts(const char *path, FileFacts *facts)
{
    struct stat found;
    return facts_from(stat(path, &found), &found, facts);
}

int vx_file_open(const char *path, OpenMode mode, int *fd)
{
    static const int flags[] = {
        [OPEN_TO_READ] = O_RDONLY | O_NONBLOCK,
        [OPEN_TO_REPLACE] = O_WRONLY | O_CREAT | O_TRUNC,
        [OPEN_TO_APPEND] = O_WRONLY | O_APPEND,
        [OPEN_TO_CREATE] = O_WRONLY | O_CREAT | O_EXCL,
        [OPEN_TO_CONTROL] = O_RDWR,
    };
    *fd = open(path, flags[mode] | O_CLOEXEC | O_NOCTTY, 0666);
    return *fd < 0 ? errno : 0;
}

int vx_file_temporary(const char *folder, int *fd)
{
    char path[PATH_MAX];
    *fd = VX_NO_FILE;
    if (snprintf(path, sizeof path, "%s/vmafx-XXXXXX", folder) >= (int)sizeof path)
        return ENAMETOOLONG;
    *fd = mkostemp(path, O_CLOEXEC);
    if (*fd < 0)
        return errno;
    unlink(path);
    return 0;
}

int vx_file_duplicate(int original, int *fd)
{
    *fd = fcntl(original, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    return *fd < 0 ? errno : 0;
}

int vx_file_close(int fd)
{
    return fd >= 0 && close(fd) != 0 ? errno : 0;
}

bool vx_file_is_at_start(int fd)
{
    return lseek(fd, 0, SEEK_CUR) == 0;
}

void vx_file_set_permissions(int fd, unsigned permissions)
{
    fchmod(fd, permissions);
}

int vx_file_read_at(int fd, void *buffer, size_t bytes, uint64_t offset, size_t *got)
{
    for (*got = 0; *got < bytes;) {
        const ssize_t count =
            pread(fd, (char *)buffer + *got, bytes - *got, (off_t)(offset + *got));
        if (!count)
            break;
        if (count < 0 && errno != EINTR)
            return errno;
        *got += (size_t)VX_MAX(count, 0);
    }
    return 0;
}

static int read_pieces(int fd, struct iovec *piece, int count, uint64_t offset, bool *whole)
{
    while (count) {
        const ssize_t got = preadv(fd, piece, count, (off_t)offset);
        if (got < 0 && errno == EINTR)
            continue;
        if (got <= 0) {
            *whole = false;
            return got ? errno : 0;
        }
        offset += (uint64_t)got;
        size_t left = (size_t)got;
        for (; count && left >= piece->iov_len; count--, piece++)
            left -= piece->iov_len;
        if (count)
            *piece = (struct iovec){(uint8_t *)piece->iov_base + left, piece->iov_len - left};
    }
    return 0;
}

int vx_file_read_rows(int fd, uint64_t offset, size_t stored_bytes, uint8_t *data, ptrdiff_t stride,
                      size_t row_bytes, int rows, bool *whole)
{
    enum { BATCH = 256 };
    const size_t kept = VX_MIN(row_bytes, stored_bytes);
    *whole = true;
    if (!kept || rows <= 0)
        return 0;
    if (kept == stored_bytes && stride == (ptrdiff_t)stored_bytes)
        return read_pieces(fd, &(struct iovec){data, kept * (size_t)rows}, 1, offset, whole);

    /* Gaps that fit are read and thrown away; longer ones cost a call for each row. */
    uint8_t gap[4096];
    const size_t gap_bytes = stored_bytes - kept;
    const int batch = gap_bytes <= sizeof gap ? BATCH : 1;
    struct iovec pieces[2 * BATCH];
    int cause = 0;
    for (int top = 0; top < rows && !cause && *whole; top += batch) {
        int count = 0;
        for (int y = top; y < VX_MIN(top + batch, rows); y++) {
            if (y > top && gap_bytes)
                pieces[count++] = (struct iovec){gap, gap_bytes};
            pieces[count++] = (struct iovec){data + y * stride, kept};
        }
        cause = read_pieces(fd, pieces, count, offset + stored_bytes * (size_t)top, whole);
    }
    return cause;
}

enum { AT_POSITION = -1 };

static int write_until_done(int fd, const char *data, size_t bytes, off_t offset)
{
    for (size_t done = 0; done < bytes;) {
        const ssize_t count = offset == AT_POSITION
                                  ? write(fd, data + done, bytes - done)
                                  : pwrite(fd, data + done, bytes - done, offset + (off_t)done);
        if (count > 0)
            done += (size_t)count;
        else if (count < 0 && errno == EAGAIN) /* whoever shares it made it non-blocking */
            poll(&(struct pollfd){.fd = fd, .events = POLLOUT}, 1, -1);
        else if (!count || errno != EINTR)
            return count ? errno : EIO;
    }
    return 0;
}

#ifdef __APPLE__
/* Here the signal would go to the process, so no thread could hold it back. */
static int write_without_signals(int fd, const void *data, size_t bytes, off_t offset)
{
    const int before = fcntl(fd, F_GETNOSIGPIPE);
    fcntl(fd, F_SETNOSIGPIPE, 1);
    const int cause = write_until_done(fd, data, bytes, offset);
    fcntl(fd, F_SETNOSIGPIPE, before);
    return cause;
}
#else
static int write_without_signals(int fd, const void *data, size_t bytes, off_t offset)
{
    sigset_t signals;
    sigset_t previous;
    sigset_t pending;
    sigemptyset(&signals);
    sigaddset(&signals, SIGPIPE);
    sigaddset(&signals, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &signals, &previous);
    sigpending(&pending);
    const int cause = write_until_done(fd, data, bytes, offset);

    /* A signal that was pending before is the program's own, and stays. */
    const int raised = cause == EPIPE ? SIGPIPE : SIGXFSZ;
    if ((cause == EPIPE || cause == EFBIG) && !sigismember(&pending, raised)) {
        sigemptyset(&signals);
        sigaddset(&signals, raised);
        sigtimedwait(&signals, NULL, &(struct timespec){0});
    }
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    return cause;
}
#endif

int vx_write_all(int fd, const void *data, size_t bytes)
{
    return write_without_signals(fd, data, bytes, AT_POSITION);
}

int vx_file_write_at(int fd, const void *data, size_t bytes, uint64_t offset)
{
    return write_without_signals(fd, data, bytes, (off_t)offset);
}

void vx_file_discard(int fd, uint64_t offset, uint64_t bytes)
{
#ifdef __APPLE__
    (void)fcntl(fd, F_PUNCHHOLE,
                &(fpunchhole_t){.fp_offset = (off_t)offset, .fp_length = (off_t)bytes});
#else
    (void)fallocate(fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, (off_t)offset, (off_t)bytes);
#endif
}

void vx_pipe_enlarge(int fd, size_t bytes)
{
#ifdef F_SETPIPE_SZ
    (void)fcntl(fd, F_SETPIPE_SZ, (int)bytes);
#else
    (void)fd, (void)bytes;
#endif
}

static bool becomes_readable(int fd, int wait_ms)
{
#ifdef __APPLE__
    /* Its poll does not tell that a FIFO's last writer has gone. */
    if (fd < FD_SETSIZE) {
        fd_set files;
        FD_ZERO(&files);
        FD_SET(fd, &files);
        struct timeval wait = {wait_ms / 1000, wait_ms % 1000 * 1000};
        return select(fd + 1, &files, NULL, NULL, &wait) > 0;
    }
#endif
    return poll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, wait_ms) > 0;
}

int vx_pipe_read(int fd, void *buffer, size_t bytes, int wait_ms, size_t *got, bool *ended)
{
    *got = 0;
    *ended = false;
    if (!becomes_readable(fd, wait_ms))
        return 0;
    const ssize_t count = read(fd, buffer, bytes);
    if (count < 0)
        return errno == EAGAIN || errno == EINTR ? 0 : errno;
    *ended = !count;
    *got = (size_t)count;
    return 0;
}

static ssize_t write_to_sink(void *user, const char *data, size_t bytes)
{
    FileSink *sink = user;
    if (!sink->cause)
        sink->cause = vx_write_all(sink->fd, data, bytes);
    return sink->cause ? 0 : (ssize_t)bytes;
}

static int close_sink(void *user)
{
    return close(((const FileSink *)user)->fd);
}

#ifdef __APPLE__
static int write_to_bsd_sink(void *user, const char *data, int bytes)
{
    return write_to_sink(user, data, (size_t)bytes) ? bytes : -1;
}
#endif

int vx_sink_open(FileSink *sink, FILE **stream)
{
#ifdef __APPLE__
    *stream = funopen(sink, NULL, write_to_bsd_sink, NULL, close_sink);
#else
    *stream = fopencookie(sink, "w",
                          (cookie_io_functions_t){.write = write_to_sink, .close = close_sink});
#endif
    return *stream ? 0 : errno;
}

int vx_sink_cause(const FileSink *sink)
{
    return sink->cause;
}

int vx_stdio_open(const char *path, FILE **stream, FileFacts *facts)
{
    *stream = fopen(path, "rbe");
    if (!*stream)
        return errno;
    if (facts)
        vx_file_facts(fileno(*stream), facts);
    return 0;
}
