#include "media/origin.h"

#include <stdlib.h>
#include <string.h>

#include "base/url.h"
#include "media/container.h"
#include "media/pattern.h"
#include "os/path.h"

Origin vx_origin_of(const char *name)
{
    if (!name || vx_path_exists(name))
        return ORIGIN_FILE;
    if (vx_is_url(name))
        return ORIGIN_URL;
    Pattern pattern;
    return vx_pattern_parse(&pattern, name) ? ORIGIN_SEQUENCE : ORIGIN_FILE;
}

static VmafxStatus add_url(Streams *group, const char *url, VmafxError *error)
{
    const ShownName shown = vx_shown_name(url);
    if (!vx_is_web_url(url))
        return vx_fail(error, VMAFX_ERROR_INPUT,
                       "cannot open \"%s\": No such file, and of URLs only http:// and https:// "
                       "are read. For an object store, make a signed link",
                       shown.text);
    Stream *stream = &group->list[group->count++];
    char *name = strdup(shown.text);
    vx_stream_init(stream, group, name);
    stream->own_name = name;
    if (!name)
        return vx_out_of_memory(error);
    const Ffmpeg *ffmpeg;
    VX_TRY(vx_container_load(&ffmpeg, stream, "is a URL, which", error));
    return ffmpeg->fetch_url(stream, &vx_stream_calls, url, error);
}

VmafxStatus vx_streams_add_any(Streams *group, const char *name, bool plain_files,
                               VmafxError *error)
{
    const Origin origin = vx_origin_of(name);
    if (origin == ORIGIN_FILE)
        return vx_streams_add(group, name, error);
    if (plain_files)
        return vx_fail(error, VMAFX_ERROR_INPUT,
                       "\"%s\" is %s, but only plain files are read here: name a video file",
                       vx_shown_name(name).text,
                       origin == ORIGIN_URL ? "a URL" : "an image sequence");
    if (origin == ORIGIN_URL)
        return add_url(group, name, error);
    Stream *stream = &group->list[group->count++];
    vx_stream_init(stream, group, name);
    stream->is_sequence = stream->reopens = true;
    stream->seekable = true;
    return VMAFX_OK;
}
