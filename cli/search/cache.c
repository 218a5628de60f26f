/* Finished probes, one small file each, named by all that decides them. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "os/cache.h"
#include "os/file.h"
#include "os/interrupt.h"
#include "os/path.h"
#include "os/thread.h"
#include "search.h"

static uint64_t mixed(uint64_t state, const uint8_t bytes[8])
{
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    state = (state ^ word) * UINT64_C(0x9E3779B97F4A7C15) + 1;
    return state ^ state >> 29;
}

void fingerprint_add(Fingerprint *fingerprint, const void *data, size_t bytes)
{
    const uint8_t *at = data;
    const uint8_t *end = at + bytes;
    Fingerprint own = *fingerprint;
    while (at < end) {
        if (own.bytes % 8 == 0 && end - at >= 8) {
            own.state = mixed(own.state, at);
            own.bytes += 8;
            at += 8;
            continue;
        }
        own.rest[own.bytes++ % 8] = *at++;
        if (own.bytes % 8 == 0) {
            own.state = mixed(own.state, own.rest);
            memset(own.rest, 0, sizeof own.rest);
        }
    }
    *fingerprint = own;
}

void fingerprint_text(Fingerprint *fingerprint, const char *text)
{
    fingerprint_add(fingerprint, text ? text : "", text ? strlen(text) + 1 : 1);
}

uint64_t fingerprint_value(const Fingerprint *fingerprint)
{
    return mixed(fingerprint->state + fingerprint->bytes, fingerprint->rest);
}

VmafxStatus open_cache(char folder[VX_PATH_BYTES], const char *asked, VmafxError *error)
{
    if (!asked)
        return vx_cache_folder("search", folder)
                   ? VMAFX_OK
                   : vx_fail(
                         error, VMAFX_ERROR_OUTPUT,
                         "cannot make a folder in your cache: give --cache FOLDER or --cache none");
    snprintf(folder, VX_PATH_BYTES, "%s", strcmp(asked, "none") ? asked : "");
    const int cause = *folder ? vx_folder_create(folder) : 0;
    return cause ? vx_fail(error, VMAFX_ERROR_OUTPUT,
                           "cannot make the folder \"%s\": %s; give --cache another, or none",
                           folder, strerror(cause))
                 : VMAFX_OK;
}

static char *entry_path(const char *folder, uint64_t key)
{
    return new_text("%s/%016" PRIx64 ".json", folder, key);
}

json_t *recall(const char *folder, uint64_t key)
{
    char *path = *folder ? entry_path(folder, key) : NULL;
    FILE *file = NULL;
    json_t *entry = NULL;
    if (path && !vx_stdio_open(path, &file, NULL)) {
        entry = json_loadf(file, 0, NULL);
        fclose(file);
    }
    free(path);
    return entry;
}

VmafxStatus remember(const char *folder, uint64_t key, const json_t *entry, VmafxError *error)
{
    if (!*folder)
        return VMAFX_OK;
    char *path = entry_path(folder, key);
    char *text = json_dumps(entry, JSON_COMPACT);
    const VmafxStatus status =
        path && text ? write_whole(path, text, error) : vx_out_of_memory(error);
    free(path);
    free(text);
    return status;
}

VmafxStatus write_whole(const char *path, const char *text, VmafxError *error)
{
    char *draft = new_text("%s.%u", path, vx_thread_number());
    if (!draft)
        return vx_out_of_memory(error);
    const unsigned held = vx_hold_interrupts();
    int file;
    int cause = vx_file_open(draft, OPEN_TO_CREATE, &file);
    if (!cause) {
        cause = vx_write_all(file, text, strlen(text));
        const int closing = vx_file_close(file);
        cause = cause ? cause : closing ? closing : vx_path_replace(draft, path);
        if (cause)
            vx_path_remove(draft);
    }
    vx_release_interrupts(held);
    free(draft);
    return cause ? vx_fail(error, VMAFX_ERROR_OUTPUT, "cannot write \"%s\": %s", path,
                           strerror(cause))
                 : VMAFX_OK;
}
