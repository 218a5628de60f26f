#include "os/library.h"

#include <stdio.h>
#include <string.h>

#include "os/windows/native.h"

static _Thread_local char failure[512];

static void remember_failure(const char *name, DWORD code)
{
    const char *cause = code == ERROR_MOD_NOT_FOUND    ? "it, or a DLL that it needs, is missing"
                        : code == ERROR_PROC_NOT_FOUND ? "a function is missing"
                        : code == ERROR_BAD_EXE_FORMAT ? "it is no DLL for 64-bit Windows"
                                                       : "it cannot be loaded";
    snprintf(failure, sizeof failure, "%s: %s (error %lu)", name, cause, code);
}

bool vx_own_file(char path[VX_PATH_BYTES])
{
    static const char anchor;
    HMODULE self;
    WidePath wide;
    return GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS |
                                  GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT,
                              (const void *)&anchor, &self) &&
           GetModuleFileNameW(self, wide.text, VX_PATH_BYTES) && !vx_narrow_path(wide.text, path);
}

/* Windows guards a program's folder as a whole, by its access rights. */
bool vx_is_trusted(const char *path, const char *own_file)
{
    (void)own_file;
    return vx_path_exists(path);
}

/* Never the working folder or the PATH, where anyone may have put a DLL. */
Library *vx_library_open(const char *name)
{
    char beside[VX_PATH_BYTES];
    const char *path = vx_path_name(name) != name ? name : NULL;
    if (!path && vx_own_file(beside)) {
        const size_t folder = (size_t)(vx_path_name(beside) - beside);
        snprintf(beside + folder, sizeof beside - folder, "%s", name);
        path = vx_is_regular_file(beside) ? beside : NULL;
    }
    wchar_t *wide = path ? vx_path_for_system(path) : vx_wide_text(name);
    const DWORD places = LOAD_LIBRARY_SEARCH_APPLICATION_DIR | LOAD_LIBRARY_SEARCH_SYSTEM32 |
                         (path ? LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR : 0);
    DWORD mode;
    SetThreadErrorMode(SEM_FAILCRITICALERRORS, &mode); /* no dialog */
    HMODULE library = wide ? LoadLibraryExW(wide, NULL, places) : NULL;
    if (!library)
        remember_failure(name, GetLastError());
    SetThreadErrorMode(mode, NULL);
    free(wide);
    return (Library *)library;
}

void *vx_library_find(Library *library, const char *symbol)
{
    void *address = (void *)GetProcAddress((HMODULE)library, symbol);
    if (!address)
        remember_failure(symbol, GetLastError());
    return address;
}

const char *vx_library_failure(void)
{
    return *failure ? failure : "no reason given";
}
