/* The inputs that a path stands for. */
#include <string.h>

#include "base/environment.h"
#include "base/text.h"
#include "base/url.h"
#include "media/origin.h"
#include "media/playlist.h"
#include "os/path.h"

enum { SUFFIX_BYTES = 80 };

static bool ends_with(const char *text, const char *end)
{
    return strlen(text) >= strlen(end) && !strcmp(text + strlen(text) - strlen(end), end);
}

/* A pipe must not be touched, and a link may be good for one reading only. */
static bool may_be_playlist(const char *path, const char *shown)
{
    if (vx_origin_of(path) == ORIGIN_URL)
        return ends_with(shown, ".m3u8") || ends_with(shown, ".m3u") || ends_with(shown, ".mpd");
    return strcmp(path, "-") != 0 && vx_is_regular_file(path);
}

/* Other faults are left for scoring to report. */
static VmafxStatus list_if_playlist(Streams *streams, const char *path, PlaylistVideo **variants,
                                    size_t *count, VmafxError *error)
{
    Stream *stream = streams->list;
    VmafxStatus status = vx_streams_add_any(streams, path, false, error);
    if (status == VMAFX_OK && (stream->seekable || stream->fetcher))
        status = vx_stream_read_head(stream, error);
    if (status != VMAFX_OK)
        return vx_origin_of(path) == ORIGIN_URL ? status : VMAFX_OK;
    const char *format = vx_playlist_format(stream);
    return format ? vx_playlist_list(stream, format, variants, count, error) : VMAFX_OK;
}

static VmafxStatus find_variants(const char *path, PlaylistVideo **variants, size_t *count,
                                 VmafxError *error)
{
    Arena arena = {0};
    Environment environment;
    Streams *streams = vx_arena_alloc(&arena, sizeof *streams);
    VmafxStatus status = VMAFX_OK;
    if (streams && vx_environment_read(&environment, &arena)) {
        vx_streams_init(streams);
        streams->backlog_folder = vx_temporary_folder(&environment);
        streams->certificates = environment.certificates;
        status = list_if_playlist(streams, path, variants, count, error);
        vx_streams_close_from(streams, 0);
    } else {
        status = vx_out_of_memory(error);
    }
    vx_arena_free(&arena);
    return status;
}

static void write_label(char *label, size_t size, const char *name, size_t number,
                        const PlaylistVideo *variant)
{
    size_t length = vx_format(label, size, "%s#%zu", name, number);
    if (variant->width)
        length +=
            vx_format(label + length, size - length, "-%dx%d", variant->width, variant->height);
    if (variant->bandwidth)
        vx_format(label + length, size - length, "-%.0fk", variant->bandwidth / 1000);
}

/* In one block. `variants` is NULL unless there are several. */
static VmafxInput **make_list(const char *path, const char *name, const PlaylistVideo *variants,
                              size_t count)
{
    const size_t label_bytes = strlen(name) + SUFFIX_BYTES;
    VmafxInput **list =
        vx_alloc(count * (sizeof(void *) + sizeof(VmafxInput) + label_bytes) + strlen(path) + 1);
    if (!list)
        return NULL;
    VmafxInput *inputs = (VmafxInput *)(list + count);
    char *labels = (char *)(inputs + count);
    const char *copy = memcpy(labels + count * label_bytes, path, strlen(path) + 1);
    for (size_t i = 0; i < count; i++) {
        char *label = labels + i * label_bytes;
        if (variants)
            write_label(label, label_bytes, name, i, &variants[i]);
        else
            vx_format(label, label_bytes, "%s", name);
        inputs[i] = VMAFX_INIT(VmafxInput, .path = copy, .label = label,
                               .stream = variants ? (unsigned)i + 1 : 0);
        list[i] = &inputs[i];
    }
    return list;
}

VmafxStatus vmafx_list_inputs(const char *path, VmafxInput ***inputs, size_t *count,
                              VmafxError *error)
{
    if (!path || !inputs || !count)
        return vx_fail(error, VMAFX_ERROR_USAGE, "vmafx_list_inputs was given NULL");
    *inputs = NULL;
    *count = 0;
    const ShownName shown = vx_shown_name(path);
    const char *name = vx_origin_of(path) == ORIGIN_URL ? shown.text : path;
    PlaylistVideo *variants = NULL;
    size_t found = 1;
    if (may_be_playlist(path, name))
        VX_TRY(find_variants(path, &variants, &found, error));
    *inputs = make_list(path, name, found > 1 ? variants : NULL, found);
    vx_free(variants);
    if (!*inputs)
        return vx_out_of_memory(error);
    *count = found;
    return VMAFX_OK;
}
