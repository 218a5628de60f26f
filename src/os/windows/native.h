/* Between our UTF-8, errno and descriptors, and Windows' own. */
#pragma once

#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include <errno.h>
#include <io.h>
#include <stdbool.h>
#include <stdlib.h>

#include "os/path.h"

/* The errno for GetLastError. */
static inline int vx_last_cause(void)
{
    switch (GetLastError()) {
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
    case ERROR_INVALID_NAME:
    case ERROR_INVALID_DRIVE:
    case ERROR_BAD_PATHNAME:
    case ERROR_BAD_NETPATH:
    case ERROR_BAD_NET_NAME:
    case ERROR_NOT_READY:
        return ENOENT;
    case ERROR_DIRECTORY:
        return ENOTDIR;
    case ERROR_ACCESS_DENIED:
    case ERROR_LOGON_FAILURE:
        return EACCES;
    case ERROR_WRITE_PROTECT:
        return EROFS;
    case ERROR_SHARING_VIOLATION:
    case ERROR_LOCK_VIOLATION:
    case ERROR_USER_MAPPED_FILE:
    case ERROR_PIPE_BUSY:
        return EBUSY;
    case ERROR_FILE_EXISTS:
    case ERROR_ALREADY_EXISTS:
        return EEXIST;
    case ERROR_DISK_FULL:
    case ERROR_HANDLE_DISK_FULL:
    case ERROR_DISK_QUOTA_EXCEEDED:
        return ENOSPC;
    case ERROR_NOT_ENOUGH_MEMORY:
    case ERROR_OUTOFMEMORY:
    case ERROR_COMMITMENT_LIMIT:
        return ENOMEM;
    case ERROR_TOO_MANY_OPEN_FILES:
        return EMFILE;
    case ERROR_BROKEN_PIPE:
    case ERROR_NO_DATA:
    case ERROR_PIPE_NOT_CONNECTED:
        return EPIPE;
    case ERROR_FILENAME_EXCED_RANGE:
    case ERROR_INSUFFICIENT_BUFFER:
        return ENAMETOOLONG;
    case ERROR_INVALID_HANDLE:
        return EBADF;
    case ERROR_NO_UNICODE_TRANSLATION:
        return EILSEQ;
    case ERROR_BAD_EXE_FORMAT:
        return ENOEXEC;
    default:
        return EIO;
    }
}

/* The C library would end the process for a negative one. */
static inline HANDLE vx_handle_of(int fd)
{
    return fd < 0 ? INVALID_HANDLE_VALUE : (HANDLE)_get_osfhandle(fd);
}

/* For free; NULL on failure. */
static inline wchar_t *vx_wide_text(const char *text)
{
    const int length = MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, text, -1, NULL, 0);
    wchar_t *wide = length ? malloc(sizeof *wide * (size_t)length) : NULL;
    if (wide)
        MultiByteToWideChar(CP_UTF8, 0, text, -1, wide, length);
    return wide;
}

static inline char *vx_narrow_text(const wchar_t *wide)
{
    const int bytes = WideCharToMultiByte(CP_UTF8, 0, wide, -1, NULL, 0, NULL, NULL);
    char *text = bytes ? malloc((size_t)bytes) : NULL;
    if (text)
        WideCharToMultiByte(CP_UTF8, 0, wide, -1, text, bytes, NULL, NULL);
    return text;
}

/* An absolute path, in the form that is free of the limit of 260 characters where it needs that. */
typedef struct WidePath {
    wchar_t text[VX_PATH_BYTES + 8];
} WidePath;

int vx_wide_path(const char *path, WidePath *wide);

/* The other way: with forward slashes, and without that form's prefix. */
int vx_narrow_path(const wchar_t *wide, char path[VX_PATH_BYTES]);

/* Others may read, write, rename and remove the file meanwhile, as on other systems. */
int vx_open_handle(const char *path, DWORD access, DWORD disposition, DWORD flags, HANDLE *handle);

/* Whether it is \\.\pipe\NAME. To open one, even for a look, uses up its writer's connection. */
bool vx_is_pipe_name(const char *path);

/* Undoes what vx_start_program did to the console, which outlives the program. */
void vx_restore_console(void);
