/* The bytes of one file or URL, through libavformat's protocols: all of them, or an error. */
#pragma once

#include <libavformat/avio.h>

#include "media/ffmpeg.h"

#define VX_UNKNOWN UINT64_MAX
#define VX_MISSING "missing:" /* begins the URL of a file that was looked for in vain */

/* On whose behalf something is read. */
typedef struct Client {
    Stream *stream;
    const StreamCalls *calls;
} Client;

/* It may not move while it is connected. */
typedef struct Link {
    Client client;
    const char *url; /* HTTP, HTTPS, or "file:" and a path */
    uint64_t position;
    uint64_t end;    /* nothing from here on is read; VX_UNKNOWN: to the end of the file */
    uint64_t length; /* of the file, which may not change; VX_UNKNOWN until a server says it */
    bool has_ranges;
    bool ended;
    int failure; /* FFmpeg's code */
    AVIOContext *io;
} Link;

Link vx_link_to(Client client, const char *url);

/* Both try again after a failure that may pass. Fewer bytes than asked for mean the end. */
VmafxStatus vx_link_connect(Link *link, VmafxError *error);
VmafxStatus vx_link_read(Link *link, void *buffer, size_t bytes, size_t *got, VmafxError *error);

void vx_link_close(Link *link);

/* Fails with `cannot read "URL": CAUSE`, and names the playlist if there is one. */
VmafxStatus vx_link_refuse(const Link *link, const char *cause, VmafxError *error);

/* The protocols that a URL may lead to. */
const char *vx_web_protocols(void);
