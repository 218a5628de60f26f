/* A file is named by its key, and holds the binary and then the binary's SHA-256. */
#include "gpu/opencl/store.h"

#include <string.h>

#include "base/memory.h"
#include "base/sha256.h"
#include "base/text.h"
#include "os/cache.h"
#include "os/file.h"
#include "os/thread.h"

enum { SUM_BYTES = STORE_KEY_BYTES - 1, MOST_BYTES = 1 << 28 };

typedef struct StorePath {
    char text[VX_PATH_BYTES + 128];
} StorePath;

static bool locate(const char *key, StorePath *path)
{
    char folder[VX_PATH_BYTES];
    return vx_cache_folder("opencl", folder) &&
           vx_format(path->text, sizeof path->text, "%s/%s", folder, key);
}

bool vx_store_has(const char *key)
{
    StorePath path;
    return locate(key, &path) && vx_is_regular_file(path.text);
}

static uint8_t *read_whole(int fd, size_t *bytes)
{
    FileFacts facts;
    if (vx_file_facts(fd, &facts) != 0 || facts.size <= SUM_BYTES || facts.size > MOST_BYTES)
        return NULL;
    uint8_t *binary = vx_alloc((size_t)facts.size);
    size_t got = 0;
    *bytes = (size_t)facts.size - SUM_BYTES;
    if (binary && vx_file_read_at(fd, binary, (size_t)facts.size, 0, &got) == 0 &&
        got == facts.size) {
        char sum[STORE_KEY_BYTES];
        vx_sha256(binary, *bytes, sum);
        if (memcmp(sum, binary + *bytes, SUM_BYTES) == 0)
            return binary;
    }
    vx_free(binary);
    return NULL;
}

uint8_t *vx_store_read(const char *key, size_t *bytes)
{
    StorePath path;
    int fd;
    if (!locate(key, &path) || vx_file_open(path.text, OPEN_TO_READ, &fd) != 0)
        return NULL;
    uint8_t *binary = read_whole(fd, bytes);
    vx_file_close(fd);
    return binary;
}

/* Under a name of its own first, so that no reader meets half a file. Containers repeat the numbers
 * of threads, and a killed run leaves its draft, so the name has the time too. */
void vx_store_write(const char *key, const uint8_t *binary, size_t bytes)
{
    StorePath path, draft;
    int fd;
    if (!locate(key, &path))
        return;
    vx_format(draft.text, sizeof draft.text, "%s.%u.%.6f.tmp", path.text, vx_thread_number(),
              vx_seconds());
    if (vx_file_open(draft.text, OPEN_TO_CREATE, &fd) != 0)
        return;
    char sum[STORE_KEY_BYTES];
    vx_sha256(binary, bytes, sum);
    const bool written = !vx_write_all(fd, binary, bytes) && !vx_write_all(fd, sum, SUM_BYTES);
    if (vx_file_close(fd) != 0 || !written || vx_path_replace(draft.text, path.text) != 0)
        vx_path_remove(draft.text);
}
