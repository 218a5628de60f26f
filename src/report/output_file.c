#include "report/output_file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "os/signals.h"

static VmafxStatus refuse(const OutputFile *file, int cause, VmafxError *error)
{
    const char *remedy = cause == ENOENT ? "; create its folder first" : "";
    return vx_fail(error, VMAFX_ERROR_OUTPUT, "cannot write %s: %s%s",
                   strcmp(file->path, "-") == 0 ? "standard output" : file->path,
                   vx_errno_text(cause ? cause : EIO).text, remedy);
}

/* Standard output or error if the path leads there: reopening would lose its position. */
static int standard_descriptor(const char *path)
{
    if (strcmp(path, "-") == 0)
        return STDOUT_FILENO;
    struct stat named;
    struct stat open_file;
    for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO && stat(path, &named) == 0; fd++) {
        if (fstat(fd, &open_file) == 0 && named.st_dev == open_file.st_dev &&
            named.st_ino == open_file.st_ino)
            return fd;
    }
    return -1;
}

/* Beside the target, so that renaming is atomic. */
static int create_draft(OutputFile *file)
{
    const char *slash = strrchr(file->target, '/');
    const int folder_length = slash ? (int)(slash + 1 - file->target) : 0;
    int fd = -1;
    for (unsigned attempt = 0; attempt < 1000; attempt++) {
        vx_format(file->draft, PATH_MAX, "%.*s.vmafx-%d-%u.tmp", folder_length, file->target,
                  (int)gettid(), attempt);
        fd = open(file->draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (fd >= 0 || errno != EEXIST)
            break;
    }
    if (fd < 0)
        file->draft[0] = '\0';
    return fd;
}

static void remove_draft(OutputFile *file)
{
    if (file->draft && file->draft[0]) {
        unlink(file->draft);
        file->draft[0] = '\0';
    }
}

/* An empty write is enough to make a device such as /dev/full speak up. */
static VmafxStatus probe_device(const OutputFile *file, VmafxError *error)
{
    const int fd = open(file->path, O_WRONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    const int cause = fd < 0 || write(fd, "", 0) < 0 ? errno : 0;
    if (fd >= 0)
        close(fd);
    return cause ? refuse(file, cause, error) : VMAFX_OK;
}

/* For a file that is not there yet, which realpath refuses. */
static void follow_links(const char *path, char resolved[PATH_MAX])
{
    enum { MOST_LINKS = 40 };
    char link[PATH_MAX];
    vx_format(resolved, PATH_MAX, "%s", path);
    for (int i = 0; i < MOST_LINKS; i++) {
        const ssize_t length = readlink(resolved, link, sizeof link);
        if (length <= 0)
            return;
        const char *slash = strrchr(resolved, '/');
        const size_t kept = slash && link[0] != '/' ? (size_t)(slash + 1 - resolved) : 0;
        vx_format(resolved + kept, PATH_MAX - kept, "%.*s", (int)length, link);
    }
}

VmafxStatus vx_output_prepare(OutputFile *file, const char *path, VmafxError *error)
{
    *file = (OutputFile){0};
    file->path = vx_arena_string(&file->arena, path);
    file->draft = vx_arena_alloc(&file->arena, PATH_MAX);
    char *resolved = vx_arena_alloc(&file->arena, PATH_MAX);
    if (!file->path || !file->draft || !resolved)
        return vx_out_of_memory(error);
    if (!*path)
        return vx_fail(error, VMAFX_ERROR_OUTPUT, "the output's path is empty");
    if (standard_descriptor(path) >= 0)
        return VMAFX_OK;

    struct stat facts;
    const bool exists = stat(path, &facts) == 0;
    if (!exists && errno != ENOENT)
        return refuse(file, errno, error);
    if (exists && S_ISDIR(facts.st_mode))
        return refuse(file, EISDIR, error);
    if (exists && faccessat(AT_FDCWD, path, W_OK, AT_EACCESS) != 0)
        return refuse(file, errno, error);
    if (exists && !S_ISREG(facts.st_mode))
        return S_ISCHR(facts.st_mode) ? probe_device(file, error) : VMAFX_OK;
    if (exists && !realpath(path, resolved))
        return VMAFX_OK; /* open but nameless, as under /dev/fd */

    if (!exists)
        follow_links(path, resolved);
    file->target = resolved;
    const int fd = create_draft(file);
    if (fd < 0 && !exists)
        return refuse(file, errno, error);
    if (fd < 0)
        file->target = NULL; /* the file is writable though its folder is not */
    else
        close(fd);
    remove_draft(file);
    return VMAFX_OK;
}

static ssize_t write_block(void *user, const char *data, size_t bytes)
{
    OutputFile *file = user;
    if (!file->cause)
        file->cause = vx_write_all(file->fd, data, bytes);
    return file->cause ? 0 : (ssize_t)bytes;
}

static int close_descriptor(void *user)
{
    return close(((const OutputFile *)user)->fd);
}

VmafxStatus vx_output_begin(OutputFile *file, bool in_place, VmafxError *error)
{
    int fd = standard_descriptor(file->path);
    struct stat old;
    if (fd >= 0) {
        fflush(fd == STDOUT_FILENO ? stdout : stderr);
        fd = fcntl(fd, F_DUPFD_CLOEXEC, 0);
    } else if (in_place || !file->target) {
        fd = open(file->path, O_WRONLY | O_CREAT | O_TRUNC | O_NOCTTY | O_CLOEXEC, 0666);
    } else {
        fd = create_draft(file);
        if (fd >= 0 && stat(file->target, &old) == 0)
            fchmod(fd, old.st_mode & 0777);
    }
    const cookie_io_functions_t functions = {.write = write_block, .close = close_descriptor};
    file->fd = fd;
    file->stream = fd < 0 ? NULL : fopencookie(file, "w", functions);
    if (file->stream)
        return VMAFX_OK;
    const int cause = errno;
    if (fd >= 0)
        close(fd);
    return refuse(file, cause, error);
}

VmafxStatus vx_output_flush(OutputFile *file, VmafxError *error)
{
    return fflush(file->stream) != 0 || ferror(file->stream) ? refuse(file, file->cause, error)
                                                             : VMAFX_OK;
}

/* A file that is itself a mount point, as containers often have, cannot be renamed over. */
static VmafxStatus copy_draft_in_place(OutputFile *file, VmafxError *error)
{
    FILE *draft = fopen(file->draft, "re");
    if (!draft)
        return refuse(file, errno, error);
    remove_draft(file);
    VmafxStatus status = vx_output_begin(file, true, error);
    char block[4096];
    for (size_t bytes; status == VMAFX_OK && (bytes = fread(block, 1, sizeof block, draft));)
        fwrite(block, 1, bytes, file->stream);
    if (status == VMAFX_OK)
        status = ferror(draft) ? refuse(file, errno, error) : vx_output_flush(file, error);
    fclose(draft);
    return status;
}

VmafxStatus vx_output_commit(OutputFile *file, VmafxError *error)
{
    VX_TRY(vx_output_flush(file, error));
    const int closed = fclose(file->stream);
    file->stream = NULL;
    if (closed != 0)
        return refuse(file, errno, error);
    if (file->draft[0] && rename(file->draft, file->target) != 0)
        return errno == EBUSY ? copy_draft_in_place(file, error) : refuse(file, errno, error);
    file->draft[0] = '\0';
    return VMAFX_OK;
}

void vx_output_close(OutputFile *file)
{
    if (file->stream)
        fclose(file->stream);
    remove_draft(file);
    vx_arena_free(&file->arena);
    *file = (OutputFile){0};
}
