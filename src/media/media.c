#include "media/media.h"

#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "media/container.h"
#include "media/marks.h"
#include "media/planar.h"
#include "media/playlist.h"
#include "media/sequence.h"

static VmafxStatus open_by_content(Media *media, VmafxError *error)
{
    Stream *stream = media->stream;
    const VmafxFormat *raw = &media->setup.raw;
    VX_TRY(vx_stream_read_head(stream, error));
    if (!stream->head_size)
        return vx_fail(error, raw->width ? VMAFX_ERROR_FRAME : VMAFX_ERROR_INPUT,
                       "\"%s\" is empty: check the step that writes it", media->name);
    if (!memcmp(stream->head, "YUV4MPEG", 8))
        return vx_y4m_open(media, error);
    if (!raw->width)
        return vx_container_open(media, error);
    VX_TRY(vx_check_video_size(media->name, raw->width, raw->height, error));
    /* Raw flags that fit win over a weak signature. A pipe has no size that could tell. */
    bool coded = vx_has_container_mark(stream);
    if (!coded && (stream->seekable ? !vx_raw_fits(stream, raw) : vx_has_sync_bytes(stream)))
        VX_TRY(vx_container_probe(media, &coded, error));
    return coded ? vx_container_open(media, error) : vx_raw_open(media, raw, error);
}

static VmafxStatus open_rendition(Media *media, const char *playlist, VmafxError *error)
{
    const unsigned named = media->setup.stream;
    size_t count;
    VX_TRY(vx_playlist_enter(media, playlist, &count, error));
    VX_TRY(open_by_content(media, error));
    media->setup.stream = named;
    media->stream_count = (unsigned)count;
    media->stream_number = VX_MAX(named, 1) - 1;
    vx_format(media->streams, sizeof media->streams, "0 to %zu", count - 1);
    vx_format(media->container, sizeof media->container, "%s", playlist);
    return VMAFX_OK;
}

static VmafxStatus open_by_origin(Media *media, VmafxError *error)
{
    static const MediaCalls calls = {vx_media_open, vx_media_close};
    if (media->stream->is_sequence)
        return vx_sequence_open(media, &calls, error);
    VX_TRY(vx_stream_read_head(media->stream, error));
    const char *playlist = vx_playlist_format(media->stream);
    return playlist ? open_rendition(media, playlist, error) : open_by_content(media, error);
}

VmafxStatus vx_media_open(Media *media, Stream *stream, const MediaSetup *setup, VmafxError *error)
{
    *media = (Media){
        .stream = stream, .name = stream->name, .setup = *setup, .video.size = sizeof media->video};
    VX_TRY(open_by_origin(media, error));
    if (!media->video.frame_rate.numerator)
        media->video.frame_rate = setup->rate;
    return VMAFX_OK;
}

void vx_media_close(Media *media)
{
    if (media->kind)
        media->kind->close(media);
    media->kind = NULL;
    if (media->segments)
        vx_stream_close(media->segments);
    vx_free(media->segments);
    media->segments = NULL;
    vx_free(media->times.list);
    media->times = (Times){0};
}

uint64_t vx_media_entry_until(Media *media, uint64_t frame)
{
    return frame && media->stream->seekable ? media->kind->entry_until(media, frame) : 0;
}

uint64_t vx_media_entry_from(Media *media, uint64_t frame)
{
    if (!frame)
        return 0;
    return media->stream->seekable ? media->kind->entry_from(media, frame) : VX_NO_ENTRY;
}

VmafxStatus vx_media_read_times(Media *media, int64_t until, VmafxError *error)
{
    if (until <= media->times.until || !media->stream->seekable || !media->kind->read_times)
        return VMAFX_OK;
    vx_free(media->times.list);
    media->times = (Times){0};
    VX_TRY(media->kind->read_times(media, until, &media->times, error));
    media->times.until = until;
    return VMAFX_OK;
}

void vx_media_totals(Media *media, uint64_t *frames, double *bit_rate)
{
    media->kind->totals(media, frames, bit_rate);
}

const char *vx_media_hardware_fault(Media *media)
{
    return media->kind->hardware_fault ? media->kind->hardware_fault(media) : NULL;
}
