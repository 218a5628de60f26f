#include "os/path.h"

#include <stdio.h>
#include <string.h>
#include <wchar.h>

#include "os/windows/native.h"

static bool is_separator(char letter)
{
    return letter == '/' || letter == '\\';
}

int vx_wide_path(const char *path, WidePath *wide)
{
    enum { SHORT = MAX_PATH - 12 };
    wchar_t given[VX_PATH_BYTES];
    wchar_t full[VX_PATH_BYTES];
    if (!MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS,
                             strcmp(path, "/dev/null") ? path : "NUL", -1, given, VX_PATH_BYTES))
        return vx_last_cause();
    const DWORD length = GetFullPathNameW(given, VX_PATH_BYTES, full, NULL);
    if (!length || length >= VX_PATH_BYTES)
        return length ? ENAMETOOLONG : ENOENT;
    const bool shared = full[0] == '\\';
    const bool stays = length < SHORT || (shared && (full[2] == '?' || full[2] == '.'));
    wcscpy(wide->text, stays ? L"" : shared ? L"\\\\?\\UNC" : L"\\\\?\\");
    wcscat(wide->text, full + (!stays && shared));
    return 0;
}

int vx_narrow_path(const wchar_t *wide, char path[VX_PATH_BYTES])
{
    const bool shared = !wcsncmp(wide, L"\\\\?\\UNC\\", 8);
    const bool on_drive = !wcsncmp(wide, L"\\\\?\\", 4) && wide[4] && wide[5] == ':';
    wide += shared ? 6 : on_drive ? 4 : 0;
    if (!WideCharToMultiByte(CP_UTF8, 0, wide, -1, path, VX_PATH_BYTES, NULL, NULL))
        return vx_last_cause();
    if (shared)
        path[0] = '/';
    for (char *at = path; (at = strchr(at, '\\'));)
        *at = '/';
    return 0;
}

int vx_open_handle(const char *path, DWORD access, DWORD disposition, DWORD flags, HANDLE *handle)
{
    WidePath wide;
    *handle = INVALID_HANDLE_VALUE;
    const int cause = vx_wide_path(path, &wide);
    if (cause)
        return cause;
    *handle = CreateFileW(wide.text, access, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
                          NULL, disposition, flags, NULL);
    return *handle == INVALID_HANDLE_VALUE ? vx_last_cause() : 0;
}

bool vx_is_pipe_name(const char *path)
{
    return vx_is_network_path(path) && path[2] == '.' && is_separator(path[3]) &&
           !_strnicmp(path + 4, "pipe", 4) && is_separator(path[8]);
}

/* Opens and closes it. */
static int try_access(const char *path, DWORD access)
{
    HANDLE file = INVALID_HANDLE_VALUE;
    const int cause = vx_is_pipe_name(path) ? 0
                                            : vx_open_handle(path, access, OPEN_EXISTING,
                                                             FILE_FLAG_BACKUP_SEMANTICS, &file);
    if (file != INVALID_HANDLE_VALUE)
        CloseHandle(file);
    return cause;
}

bool vx_path_exists(const char *path)
{
    return try_access(path, 0) == 0;
}

static DWORD attributes_of(const char *path)
{
    WidePath wide;
    const bool is_device = vx_wide_path(path, &wide) || !wcsncmp(wide.text, L"\\\\.\\", 4);
    return is_device ? INVALID_FILE_ATTRIBUTES : GetFileAttributesW(wide.text);
}

bool vx_is_regular_file(const char *path)
{
    return !(attributes_of(path) & FILE_ATTRIBUTE_DIRECTORY); /* which a failure has too */
}

bool vx_is_forbidden(const char *path)
{
    return try_access(path, GENERIC_READ | GENERIC_WRITE) == EACCES;
}

int vx_path_check_writable(const char *path)
{
    return try_access(path, GENERIC_WRITE);
}

int vx_path_resolve(const char *path, char resolved[VX_PATH_BYTES])
{
    HANDLE file;
    int cause = vx_is_pipe_name(path)
                    ? EINVAL
                    : vx_open_handle(path, 0, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, &file);
    if (cause)
        return cause;
    WidePath wide;
    const DWORD length = GetFinalPathNameByHandleW(file, wide.text, VX_PATH_BYTES, 0);
    CloseHandle(file);
    if (!length) /* some RAM disks and mounted clouds cannot tell */
        cause = vx_wide_path(path, &wide);
    return cause                     ? cause
           : length >= VX_PATH_BYTES ? ENAMETOOLONG
                                     : vx_narrow_path(wide.text, resolved);
}

/* A link that leads nowhere is itself replaced. */
void vx_path_follow_links(const char *path, char followed[VX_PATH_BYTES])
{
    snprintf(followed, VX_PATH_BYTES, "%s", path);
}

static bool starts_with_drive(const char *text)
{
    return (*text | 32) >= 'a' && (*text | 32) <= 'z' && text[1] == ':';
}

const char *vx_path_name(const char *path)
{
    const char *name = starts_with_drive(path) ? path + 2 : path;
    for (const char *at = name; *at; at++)
        name = is_separator(*at) ? at + 1 : name;
    return name;
}

size_t vx_path_drive_length(const char *text)
{
    const size_t prefix = strncmp(text, "\\\\?\\", 4) ? 0 : 4;
    return starts_with_drive(text + prefix) && is_separator(text[prefix + 2]) ? prefix + 2 : 0;
}

bool vx_is_absolute_path(const char *path)
{
    return is_separator(*path) || vx_path_drive_length(path);
}

bool vx_is_network_path(const char *path)
{
    return is_separator(path[0]) && (is_separator(path[1]) || path[1] == '?');
}

void *vx_path_for_system(const char *path)
{
    WidePath wide;
    return vx_wide_path(path, &wide) ? NULL : _wcsdup(wide.text);
}

const char *vx_authorities_file(void)
{
    return NULL;
}

int vx_folder_list(const char *path, void (*visit)(void *user, const char *name), void *user)
{
    char name[VX_PATH_BYTES];
    WidePath wide;
    snprintf(name, sizeof name, "%s/*", path);
    int cause = vx_wide_path(name, &wide);
    if (cause)
        return cause;
    WIN32_FIND_DATAW entry;
    HANDLE search = FindFirstFileExW(wide.text, FindExInfoBasic, &entry, FindExSearchNameMatch,
                                     NULL, FIND_FIRST_EX_LARGE_FETCH);
    if (search == INVALID_HANDLE_VALUE)
        return GetLastError() == ERROR_FILE_NOT_FOUND ? 0 : vx_last_cause();
    do {
        if (!vx_narrow_path(entry.cFileName, name))
            visit(user, name);
    } while (FindNextFileW(search, &entry));
    cause = GetLastError() == ERROR_NO_MORE_FILES ? 0 : vx_last_cause();
    FindClose(search);
    return cause;
}

int vx_folder_create(const char *path)
{
    WidePath wide;
    int cause = vx_wide_path(path, &wide);
    if (!cause && !CreateDirectoryW(wide.text, NULL))
        cause = vx_last_cause();
    return cause && vx_path_exists(path) ? 0 : cause;
}

int vx_path_remove(const char *path)
{
    WidePath wide;
    const int cause = vx_wide_path(path, &wide);
    return cause || DeleteFileW(wide.text) ? cause : vx_last_cause();
}

/* A file that is open cannot be replaced, and virus scanners open every new one for a moment. */
int vx_path_replace(const char *from, const char *to)
{
    WidePath wide_from;
    WidePath wide_to;
    int cause = vx_wide_path(from, &wide_from);
    if (cause || (cause = vx_wide_path(to, &wide_to)))
        return cause;
    for (DWORD pause_ms = 1; pause_ms < 1000; pause_ms *= 4) {
        if (MoveFileExW(wide_from.text, wide_to.text, MOVEFILE_REPLACE_EXISTING))
            return 0;
        cause = vx_last_cause();
        if (cause != EBUSY && cause != EACCES)
            return cause;
        Sleep(pause_ms);
    }
    return EBUSY;
}
