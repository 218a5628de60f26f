#include "media/container.h"

#include <string.h>

#include "base/memory.h"
#include "media/marks.h"
#include "os/module.h"

VmafxStatus vx_blame_machine_for_module(const char *reason, VmafxError *error)
{
    /* The loader gives no code, only its words. */
    if (strstr(reason, "failed to map") || strstr(reason, "cannot map") ||
        strstr(reason, "annot allocate") || strstr(reason, "Too many open files"))
        return vx_fail(error, VMAFX_ERROR_MEMORY,
                       "too little memory or too few descriptors to load FFmpeg's libraries: %s",
                       reason);
    return VMAFX_OK;
}

const StreamCalls vx_stream_calls = {vx_stream_read, vx_streams_check, vx_refuse_if_cut};

VmafxStatus vx_container_load(const Ffmpeg **ffmpeg, const Stream *stream, const char *why,
                              VmafxError *error)
{
    char reason[400] = "the module vmafx_ffmpeg.so belongs to another version of vmafx";
    void *table = NULL;
    vx_module_open("ffmpeg", "vx_module_ffmpeg", &table, reason, sizeof reason);
    *ffmpeg = table;
    if (*ffmpeg && !strcmp((*ffmpeg)->version, VX_VERSION))
        return VMAFX_OK;
    VX_TRY(vx_blame_machine_for_module(reason, error));
    return vx_fail(
        error, VMAFX_ERROR_INPUT,
        "\"%s\" %s needs FFmpeg's libraries, but %s. Install them and build vmafx again, "
        "or convert the file to Y4M with ffmpeg",
        stream->name, why, reason);
}

VmafxStatus vx_container_probe(Media *media, bool *recognised, VmafxError *error)
{
    const size_t bytes = media->stream->seekable ? 1 << 20 : 1 << 14;
    const Ffmpeg *ffmpeg;
    VmafxError failure;
    const VmafxStatus status = vx_container_load(&ffmpeg, media->stream, "", &failure);
    *recognised = false;
    if (status != VMAFX_OK)
        return status == VMAFX_ERROR_MEMORY ? vx_fail(error, status, "%s", failure.message)
                                            : VMAFX_OK;
    const uint8_t *start;
    size_t got;
    VX_TRY(vx_stream_peek(media->stream, 0, bytes, &start, &got, error));
    uint8_t *padded = vx_alloc(got + VX_PROBE_PADDING);
    if (!padded)
        return vx_out_of_memory(error);
    *recognised = ffmpeg->recognises(memcpy(padded, start, got), got);
    vx_free(padded);
    return VMAFX_OK;
}

VmafxStatus vx_container_open(Media *media, VmafxError *error)
{
    const char *why = vx_has_container_mark(media->stream) || vx_has_sync_bytes(media->stream)
                          ? "is a container or an image, which"
                          : "is not Y4M. " RAW_HINT ". Any other format";
    const Ffmpeg *ffmpeg;
    VX_TRY(vx_container_load(&ffmpeg, media->stream, why, error));
    if (vx_needs_a_file(media->stream))
        VX_TRY(vx_stream_spool(media->stream, error));
    return ffmpeg->open(media, &vx_stream_calls, error);
}
