/* A fuzzer's own folder, which goes with all that it holds when the process ends. */
#pragma once

#include <unistd.h>

#include "base/text.h"
#include "fuzz.h"

typedef struct Path {
    char text[VX_PATH_BYTES];
} Path;

static inline Path path_in(const char *folder, const char *name)
{
    Path path;
    vx_format(path.text, sizeof path.text, "%s/%s", folder, name);
    return path;
}

static inline void remove_entry(void *folder, const char *name)
{
    Path path = path_in(folder, name);
    if (!strcmp(name, ".") || !strcmp(name, "..") || !vx_path_remove(path.text))
        return;
    vx_folder_list(path.text, remove_entry, path.text);
    rmdir(path.text);
}

static char own_folder_name[] = "fuzz-XXXXXX";

static inline void remove_own_folder(void)
{
    remove_entry(".", own_folder_name);
}

static inline char *own_folder(void)
{
    static Path path;
    if (!*path.text)
        REQUIRE(mkdtemp(own_folder_name) && !vx_path_resolve(own_folder_name, path.text) &&
                !atexit(remove_own_folder));
    return path.text;
}

/* False if no file can have that name. */
static inline bool write_file(const char *path, const void *data, size_t size)
{
    int fd;
    if (vx_file_open(path, OPEN_TO_REPLACE, &fd) != 0)
        return false;
    REQUIRE(!vx_write_all(fd, data, size) && !vx_file_close(fd));
    return true;
}
