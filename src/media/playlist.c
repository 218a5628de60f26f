#include "media/playlist.h"

#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "media/container.h"
#include "os/path.h"

enum { LONGEST_PREAMBLE = 1 << 13, LARGEST = 64 << 20 };

static size_t order_mark_bytes(const Stream *stream)
{
    return memcmp(stream->head, "\xEF\xBB\xBF", 3) ? 0 : 3;
}

const char *vx_playlist_format(Stream *stream)
{
    const uint8_t *text = stream->head + order_mark_bytes(stream);
    if (!memcmp(text, "#EXTM3U", 7))
        return "hls";
    size_t size;
    const bool xml =
        !memcmp(text, "<?xml", 5) || !memcmp(text, "<!--", 4) || !memcmp(text, "<MPD", 4);
    if (!xml || vx_stream_peek(stream, 0, LONGEST_PREAMBLE, &text, &size, NULL) != VMAFX_OK)
        return NULL;
    return vx_holds_text(text, size, "<MPD") ? "dash" : NULL;
}

static VmafxStatus find_folder(const Stream *stream, char folder[VX_PATH_BYTES], VmafxError *error)
{
    const char *name = stream->name;
    char given[VX_PATH_BYTES];
    vx_format(given, sizeof given, "%.*s.", (int)(vx_path_name(name) - name), name);
    if (!stream->reopens || !strcmp(name, "-") || !strncmp(name, "/dev/std", 8) ||
        vx_path_resolve(given, folder))
        return vx_fail(error, VMAFX_ERROR_INPUT,
                       "\"%s\" is a playlist, but a pipe has no folder in which its segments could "
                       "lie: name its file or URL",
                       name);
    return VMAFX_OK;
}

/* Its text is for vx_free, even after a failure. */
static VmafxStatus load(Playlist *playlist, Stream *stream, const char *format, VmafxError *error)
{
    *playlist = (Playlist){.stream = stream, .format = format};
    if (!stream->fetcher)
        VX_TRY(find_folder(stream, playlist->folder, error));
    VX_TRY(vx_stream_spool(stream, error));
    if (stream->size > LARGEST)
        return vx_fail(error, VMAFX_ERROR_INPUT, "\"%s\" is too large for a playlist",
                       stream->name);
    const size_t size = stream->size;
    if (!(playlist->text = vx_alloc(size + 1)))
        return vx_out_of_memory(error);
    return vx_stream_read(stream, &(uint64_t){order_mark_bytes(stream)}, playlist->text, size,
                          &playlist->size, error);
}

VmafxStatus vx_playlist_list(Stream *stream, const char *format, PlaylistVideo **variants,
                             size_t *count, VmafxError *error)
{
    const Ffmpeg *ffmpeg;
    VX_TRY(vx_container_load(&ffmpeg, stream, "is a playlist, which", error));
    Playlist playlist;
    VmafxStatus status = load(&playlist, stream, format, error);
    if (status == VMAFX_OK)
        status = ffmpeg->list_variants(&playlist, &vx_stream_calls, variants, count, error);
    vx_free(playlist.text);
    return status;
}

VmafxStatus vx_playlist_enter(Media *media, const char *format, size_t *count, VmafxError *error)
{
    Stream *outer = media->stream;
    if (media->setup.plain_files)
        return vx_fail(
            error, VMAFX_ERROR_INPUT,
            "\"%s\" is a playlist, but only plain files are read here: name a video file",
            media->name);
    const Ffmpeg *ffmpeg;
    VX_TRY(vx_container_load(&ffmpeg, outer, "is a playlist, which", error));
    Stream *inner = vx_alloc(sizeof *inner);
    if (!inner)
        return vx_out_of_memory(error);
    vx_stream_init(inner, outer->group, outer->name);
    media->stream = media->segments = inner;

    Playlist playlist;
    VmafxStatus status = load(&playlist, outer, format, error);
    if (status == VMAFX_OK)
        status = ffmpeg->open_variant(&playlist, &vx_stream_calls, &media->setup.stream, count,
                                      inner, error);
    vx_free(playlist.text);
    VX_TRY(status);
    return outer->group->spooled ? vx_stream_spool(inner, error) : VMAFX_OK;
}
