#include "os/file.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <string.h>

#include "base/common.h"
#include "os/windows/native.h"

#include <winioctl.h>

enum { MOST_AT_ONCE = 1 << 30 };

/* Stand in for the volume of what has no number of its own. */
#define BY_NAME UINT64_MAX
#define BY_HANDLE (UINT64_MAX - 1)

static uint64_t hash_of(const char *name)
{
    uint64_t hash = 0xCBF29CE484222325;
    for (; *name; name++)
        hash = (hash ^ (uint8_t)*name) * 0x100000001B3;
    return hash;
}

/* The standard stream of which it is a copy, or else itself. */
static HANDLE original_of(HANDLE file)
{
    BOOL(WINAPI * same)
    (HANDLE, HANDLE) =
        (void *)GetProcAddress(GetModuleHandleW(L"kernelbase.dll"), "CompareObjectHandles");
    for (int fd = VX_STANDARD_INPUT; same && fd <= VX_STANDARD_ERROR; fd++) {
        if (same(file, vx_handle_of(fd)))
            return vx_handle_of(fd);
    }
    return file;
}

static int facts_of(HANDLE file, FileFacts *facts)
{
    *facts = (FileFacts){.kind = KIND_OTHER};
    const DWORD type = GetFileType(file);
    if (type == FILE_TYPE_PIPE || type == FILE_TYPE_CHAR) {
        *facts = (FileFacts){type == FILE_TYPE_PIPE ? KIND_PIPE : KIND_DEVICE, .volume = BY_HANDLE,
                             .number = (uintptr_t)original_of(file)};
        return 0;
    }
    BY_HANDLE_FILE_INFORMATION found;
    if (!GetFileInformationByHandle(file, &found)) { /* not every file system tells that much */
        LARGE_INTEGER size;
        if (!GetFileSizeEx(file, &size))
            return vx_last_cause();
        *facts = (FileFacts){KIND_REGULAR, (uint64_t)size.QuadPart, BY_HANDLE,
                             .number = (uintptr_t)original_of(file)};
        return 0;
    }
    *facts = (FileFacts){.kind = found.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY ? KIND_FOLDER
                                                                                   : KIND_REGULAR,
                         .size = (uint64_t)found.nFileSizeHigh << 32 | found.nFileSizeLow,
                         .volume = found.dwVolumeSerialNumber,
                         .number = (uint64_t)found.nFileIndexHigh << 32 | found.nFileIndexLow};
    if (facts->number && facts->number != UINT64_MAX)
        return 0;

    /* Some network drives give every file the same number. */
    WidePath wide = {0};
    char name[VX_PATH_BYTES] = "";
    GetFinalPathNameByHandleW(file, wide.text, VX_PATH_BYTES, VOLUME_NAME_NT);
    vx_narrow_path(wide.text, name);
    facts->number = hash_of(name);
    return 0;
}

int vx_file_facts(int fd, FileFacts *facts)
{
    return facts_of(vx_handle_of(fd), facts);
}

int vx_path_facts(const char *path, FileFacts *facts)
{
    *facts = (FileFacts){KIND_PIPE, .volume = BY_NAME, .number = hash_of(path)};
    if (vx_is_pipe_name(path))
        return 0;
    HANDLE file;
    int cause = vx_open_handle(path, 0, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, &file);
    if (cause) {
        *facts = (FileFacts){.kind = KIND_OTHER};
        return cause;
    }
    cause = facts_of(file, facts);
    CloseHandle(file);
    return cause;
}

static int adopt(HANDLE file, int *fd)
{
    *fd = _open_osfhandle((intptr_t)file, _O_BINARY | _O_NOINHERIT);
    if (*fd < 0)
        CloseHandle(file);
    return *fd < 0 ? EMFILE : 0;
}

int vx_file_open(const char *path, OpenMode mode, int *fd)
{
    static const struct {
        DWORD access, disposition, flags;
    } ways[] = {
        [OPEN_TO_READ] = {GENERIC_READ, OPEN_EXISTING,
                          FILE_FLAG_BACKUP_SEMANTICS}, /* a folder too */
        [OPEN_TO_REPLACE] = {GENERIC_WRITE, OPEN_ALWAYS,
                             0}, /* CREATE_ALWAYS refuses hidden files */
        [OPEN_TO_APPEND] = {GENERIC_WRITE, OPEN_EXISTING, 0},
        [OPEN_TO_CREATE] = {GENERIC_WRITE, CREATE_NEW, 0},
        [OPEN_TO_CONTROL] = {GENERIC_READ | GENERIC_WRITE, OPEN_EXISTING, 0},
    };
    HANDLE file;
    *fd = VX_NO_FILE;
    int cause =
        vx_open_handle(path, ways[mode].access, ways[mode].disposition, ways[mode].flags, &file);
    if (cause)
        return cause;
    if (mode == OPEN_TO_APPEND)
        SetFilePointerEx(file, (LARGE_INTEGER){0}, NULL, FILE_END);
    if (mode == OPEN_TO_REPLACE && GetFileType(file) == FILE_TYPE_DISK && !SetEndOfFile(file)) {
        cause = vx_last_cause();
        CloseHandle(file);
    }
    return cause ? cause : adopt(file, fd);
}

int vx_file_temporary(const char *folder, int *fd)
{
    static atomic_uint made;
    HANDLE file;
    int cause = EEXIST;
    *fd = VX_NO_FILE;
    while (cause == EEXIST) {
        char path[VX_PATH_BYTES];
        if (snprintf(path, sizeof path, "%s/vmafx-%lu-%u", folder, GetCurrentProcessId(), made++) >=
            (int)sizeof path)
            return ENAMETOOLONG;
        cause = vx_open_handle(path, GENERIC_READ | GENERIC_WRITE, CREATE_NEW,
                               FILE_ATTRIBUTE_TEMPORARY | FILE_FLAG_DELETE_ON_CLOSE, &file);
    }
    return cause ? cause : adopt(file, fd);
}

/* Here a read at an offset moves the position, which a plain copy would share. */
static HANDLE reopen_input(HANDLE input)
{
    LARGE_INTEGER position;
    if (GetFileType(input) != FILE_TYPE_DISK ||
        !SetFilePointerEx(input, (LARGE_INTEGER){0}, &position, FILE_CURRENT))
        return INVALID_HANDLE_VALUE;
    HANDLE file =
        ReOpenFile(input, GENERIC_READ, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, 0);
    if (file != INVALID_HANDLE_VALUE)
        SetFilePointerEx(file, position, NULL, FILE_BEGIN);
    return file;
}

int vx_file_duplicate(int original, int *fd)
{
    HANDLE from = vx_handle_of(original);
    HANDLE self = GetCurrentProcess();
    *fd = VX_NO_FILE;
    if ((intptr_t)from < 0)
        return EBADF;
    HANDLE file = original == VX_STANDARD_INPUT ? reopen_input(from) : INVALID_HANDLE_VALUE;
    if (file == INVALID_HANDLE_VALUE &&
        !DuplicateHandle(self, from, self, &file, 0, FALSE, DUPLICATE_SAME_ACCESS))
        return vx_last_cause();
    return adopt(file, fd);
}

int vx_file_close(int fd)
{
    return fd >= 0 && _close(fd) != 0 ? errno : 0;
}

bool vx_file_is_at_start(int fd)
{
    return _telli64(fd) == 0;
}

/* A new file has its folder's rights. */
void vx_file_set_permissions(int fd, unsigned permissions)
{
    (void)fd, (void)permissions;
}

static OVERLAPPED place_at(uint64_t offset)
{
    return (OVERLAPPED){.Offset = (DWORD)offset, .OffsetHigh = (DWORD)(offset >> 32)};
}

int vx_file_read_at(int fd, void *buffer, size_t bytes, uint64_t offset, size_t *got)
{
    DWORD count = 1;
    for (*got = 0; *got < bytes && count; *got += count) {
        OVERLAPPED place = place_at(offset + *got);
        if (!ReadFile(vx_handle_of(fd), (char *)buffer + *got,
                      (DWORD)VX_MIN(bytes - *got, MOST_AT_ONCE), &count, &place))
            return GetLastError() == ERROR_HANDLE_EOF ? 0 : vx_last_cause();
    }
    return 0;
}

/* Windows scatters only whole pages, so short rows go through a buffer, many at a time. */
int vx_file_read_rows(int fd, uint64_t offset, size_t stored_bytes, uint8_t *data, ptrdiff_t stride,
                      size_t row_bytes, int rows, bool *whole)
{
    uint8_t buffer[1 << 16];
    const size_t kept = VX_MIN(row_bytes, stored_bytes);
    *whole = true;
    if (!kept || rows <= 0)
        return 0;
    const bool packed = kept == stored_bytes && stride == (ptrdiff_t)stored_bytes;
    const int batch = packed ? rows : (int)VX_MAX(sizeof buffer / stored_bytes, 1);
    const bool direct = packed || batch == 1;
    int cause = 0;
    for (int top = 0; top < rows && !cause && *whole; top += batch) {
        const int count = VX_MIN(batch, rows - top);
        const size_t bytes = stored_bytes * (size_t)(count - 1) + kept;
        size_t got;
        cause = vx_file_read_at(fd, direct ? data + top * stride : buffer, bytes,
                                offset + stored_bytes * (size_t)top, &got);
        *whole = got == bytes;
        for (int y = 0; !direct && *whole && y < count; y++)
            memcpy(data + (top + y) * stride, buffer + stored_bytes * (size_t)y, kept);
    }
    return cause;
}

static int write_until_done(int fd, const char *data, size_t bytes, const uint64_t *offset)
{
    DWORD count = 0;
    for (size_t done = 0; done < bytes; done += count) {
        OVERLAPPED place = place_at(offset ? *offset + done : 0);
        if (!WriteFile(vx_handle_of(fd), data + done, (DWORD)VX_MIN(bytes - done, MOST_AT_ONCE),
                       &count, offset ? &place : NULL))
            return vx_last_cause();
        if (!count)
            return EIO;
    }
    return 0;
}

int vx_write_all(int fd, const void *data, size_t bytes)
{
    return write_until_done(fd, data, bytes, NULL);
}

int vx_file_write_at(int fd, const void *data, size_t bytes, uint64_t offset)
{
    return write_until_done(fd, data, bytes, &offset);
}

void vx_file_discard(int fd, uint64_t offset, uint64_t bytes)
{
    FILE_ZERO_DATA_INFORMATION range = {{.QuadPart = (LONGLONG)offset},
                                        {.QuadPart = (LONGLONG)(offset + bytes)}};
    DWORD unused;
    if (DeviceIoControl(vx_handle_of(fd), FSCTL_SET_SPARSE, NULL, 0, NULL, 0, &unused, NULL))
        DeviceIoControl(vx_handle_of(fd), FSCTL_SET_ZERO_DATA, &range, sizeof range, NULL, 0,
                        &unused, NULL);
}

/* Only a pipe's maker can choose its size. */
void vx_pipe_enlarge(int fd, size_t bytes)
{
    (void)fd, (void)bytes;
}

static void CALLBACK give_up(PTP_CALLBACK_INSTANCE instance, void *pipe, PTP_TIMER timer)
{
    (void)instance, (void)timer;
    CancelIoEx(pipe, NULL);
}

/* Nobody can wait for a pipe but by reading it, and to poll would take a tick of the clock for each
 * few kilobytes. The timer repeats, in case it comes before the read. */
static DWORD read_briefly(HANDLE pipe, void *buffer, DWORD bytes, int wait_ms, DWORD *count)
{
    PTP_TIMER timer = CreateThreadpoolTimer(give_up, pipe, NULL);
    if (!timer)
        return GetLastError();
    const int64_t from_now = -10000 * (int64_t)wait_ms;
    SetThreadpoolTimer(timer, &(FILETIME){(DWORD)from_now, (DWORD)(from_now >> 32)}, 1, 0);
    const DWORD result = ReadFile(pipe, buffer, bytes, count, NULL) ? 0 : GetLastError();
    SetThreadpoolTimer(timer, NULL, 0, 0);
    WaitForThreadpoolTimerCallbacks(timer, TRUE);
    CloseThreadpoolTimer(timer);
    return result;
}

int vx_pipe_read(int fd, void *buffer, size_t bytes, int wait_ms, size_t *got, bool *ended)
{
    HANDLE pipe = vx_handle_of(fd);
    const DWORD most = (DWORD)VX_MIN(bytes, MOST_AT_ONCE);
    DWORD ready = 0;
    DWORD count = 0;
    DWORD result = 0;
    const bool known = PeekNamedPipe(pipe, NULL, 0, NULL, &ready, NULL);
    if (ready)
        result = ReadFile(pipe, buffer, VX_MIN(most, ready), &count, NULL) ? 0 : GetLastError();
    else if (wait_ms || !known)
        result = read_briefly(pipe, buffer, most, VX_MAX(wait_ms, 1), &count);
    *got = count;
    *ended = result == ERROR_BROKEN_PIPE || result == ERROR_PIPE_NOT_CONNECTED ||
             result == ERROR_HANDLE_EOF || (!result && !count && !known);
    if (!result || *ended || result == ERROR_OPERATION_ABORTED || result == ERROR_MORE_DATA)
        return 0;
    SetLastError(result);
    return vx_last_cause();
}

/* There are no signals to keep off. */
int vx_sink_open(FileSink *sink, FILE **stream)
{
    *stream = _fdopen(sink->fd, "wb");
    if (!*stream)
        return errno;
    setvbuf(*stream, NULL, _IOFBF, 1 << 16);
    return 0;
}

/* The C library calls a pipe that is being closed an invalid argument. */
int vx_sink_cause(const FileSink *sink)
{
    const int cause = errno;
    return cause == EINVAL && GetFileType(vx_handle_of(sink->fd)) == FILE_TYPE_PIPE ? EPIPE : cause;
}

int vx_stdio_open(const char *path, FILE **stream, FileFacts *facts)
{
    int fd;
    *stream = NULL;
    const int cause = vx_file_open(path, OPEN_TO_READ, &fd);
    if (cause)
        return cause;
    FileFacts found;
    vx_file_facts(fd, &found);
    if (facts)
        *facts = found;
    *stream = found.kind == KIND_FOLDER ? NULL : _fdopen(fd, "rb");
    if (!*stream)
        _close(fd);
    return *stream ? 0 : found.kind == KIND_FOLDER ? EISDIR : EMFILE;
}
