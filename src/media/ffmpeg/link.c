#include "media/ffmpeg/link.h"

#include <errno.h>
#include <libavformat/avformat.h>
#include <libavutil/avstring.h>
#include <libavutil/time.h>

#include "base/url.h"
#include "media/ffmpeg/overhear.h"
#include "os/path.h"

enum { RETRIES = 4, PAUSE_US = 100000, SILENCE_US = 20000000 };

#define CHANGED FFERRTAG('V', 'X', 'C', 'H')
#define SHORT FFERRTAG('V', 'X', 'S', 'H')

Link vx_link_to(Client client, const char *url)
{
    return (Link){.client = client, .url = url, .end = VX_UNKNOWN, .length = VX_UNKNOWN};
}

void vx_link_close(Link *link)
{
    avio_closep(&link->io);
}

/* With OpenSSL, FFmpeg takes any host's certificate; since version 8 only for a numeric address,
 * to which any server may redirect. */
static bool verifies_certificates(void)
{
    return !strstr(avformat_configuration(), "--enable-openssl");
}

const char *vx_web_protocols(void)
{
    return verifies_certificates() ? "http,https,tcp,tls,httpproxy" : "http,tcp";
}

VmafxStatus vx_link_refuse(const Link *link, const char *cause, VmafxError *error)
{
    const char *name = link->url;
    if (!av_strstart(name, "file:", &name))
        av_strstart(name, VX_MISSING, &name);
    const ShownName shown = vx_shown_name(name);
    const char *input = link->client.stream->name;
    if (!strcmp(shown.text, input))
        return vx_fail(error, VMAFX_ERROR_INPUT, "cannot read \"%s\": %s", input, cause);
    return vx_fail(error, VMAFX_ERROR_INPUT, "cannot read \"%s\", a part of \"%s\": %s", shown.text,
                   input, cause);
}

static int is_cancelled(void *user)
{
    const Client *client = user;
    return client->stream->abandoned || client->calls->check(client->stream->group, NULL);
}

static VmafxStatus refuse(Link *link, int code, VmafxError *error)
{
    const bool secure = av_strstart(link->url, "https:", NULL);
    char cause[200];
    av_strerror(code, cause, sizeof cause);
    link->failure = code;
    if (is_cancelled(&link->client))
        return vx_fail(error, VMAFX_ERROR_CANCELLED, "interrupted");
    if (code == AVERROR(ENOMEM) || code == AVERROR(EMFILE) || code == AVERROR(ENFILE))
        return vx_fail(error, VMAFX_ERROR_MEMORY, "cannot read \"%s\": %s",
                       link->client.stream->name, cause);
    if (code == CHANGED)
        return vx_link_refuse(link, "its length changed while it was being read", error);
    if (code == SHORT)
        return vx_link_refuse(link, "it broke off before its end", error);
    if (secure && !verifies_certificates())
        return vx_link_refuse(link,
                              "this machine's FFmpeg cannot tell whose certificate a server shows. "
                              "Use one built with GnuTLS, as Debian's and Ubuntu's are",
                              error);
    if (code == AVERROR_HTTP_FORBIDDEN)
        av_strlcat(cause, ". A signed link may have expired", sizeof cause);
    if (secure && code == AVERROR(EIO) && link->length == VX_UNKNOWN)
        av_strlcat(cause,
                   ". Its certificate may be untrusted or for another host; SSL_CERT_FILE names "
                   "the authorities to trust",
                   sizeof cause);
    return vx_link_refuse(link, cause, error);
}

static int open_once(Link *link)
{
    if (av_strstart(link->url, VX_MISSING, NULL))
        return AVERROR(ENOENT);
    const bool web = vx_is_web_url(link->url);
    const char *certificates = link->client.stream->group->certificates;
    if (!certificates && web && strstr(avformat_configuration(), "--enable-mbedtls"))
        certificates = vx_authorities_file(); /* it knows none by itself */
    AVDictionary *options = NULL;
    int code = av_dict_set(&options, "protocol_whitelist", web ? vx_web_protocols() : "file", 0);
    code |= av_dict_set(&options, "tls_verify", "1", 0);
    code |= av_dict_set(&options, "icy", "0", 0);
    code |= av_dict_set_int(&options, "rw_timeout", SILENCE_US, 0);
    code |= av_dict_set_int(&options, "offset", (int64_t)link->position, 0);
    if (link->end != VX_UNKNOWN)
        code |= av_dict_set_int(&options, "end_offset", (int64_t)link->end, 0);
    if (certificates)
        code |= av_dict_set(&options, "ca_file", certificates, 0);
    const AVIOInterruptCB interrupt = {is_cancelled, &link->client};
    code = code < 0 ? AVERROR(ENOMEM)
                    : avio_open2(&link->io, link->url, AVIO_FLAG_READ, &interrupt, &options);
    av_dict_free(&options);
    if (code < 0)
        return code;
    const int64_t size = avio_size(link->io);
    if (link->length != VX_UNKNOWN && link->length != (uint64_t)size)
        return CHANGED;
    link->length = size < 0 ? VX_UNKNOWN : (uint64_t)size;
    link->has_ranges = link->io->seekable & AVIO_SEEKABLE_NORMAL && size >= 0;
    return web ? 0 : (int)VX_MIN(avio_seek(link->io, (int64_t)link->position, SEEK_SET), 0);
}

static bool may_pass(const Link *link, int code)
{
    if (!vx_is_web_url(link->url) || code == CHANGED)
        return false;
    return code != AVERROR_HTTP_BAD_REQUEST && code != AVERROR_HTTP_UNAUTHORIZED &&
           code != AVERROR_HTTP_FORBIDDEN && code != AVERROR_HTTP_NOT_FOUND &&
           code != AVERROR(EINVAL) && code != AVERROR_PROTOCOL_NOT_FOUND;
}

/* Drops the connection, and says whether to try again: at once, and then ever more slowly. */
static bool recover(Link *link, int code, int *failures)
{
    const bool resumable = !link->io || !link->position || link->has_ranges;
    vx_link_close(link);
    if (!resumable || !may_pass(link, code) || *failures == RETRIES)
        return false;
    for (int pauses = *failures * *failures; pauses && !is_cancelled(&link->client); pauses--)
        av_usleep(PAUSE_US);
    ++*failures;
    return !is_cancelled(&link->client);
}

VmafxStatus vx_link_connect(Link *link, VmafxError *error)
{
    for (int code, failures = 0; (code = open_once(link));) {
        if (!recover(link, code, &failures))
            return refuse(link, code, error);
    }
    return VMAFX_OK;
}

static void hear_last_chunk(void *user, const char *format, va_list arguments)
{
    if (av_strstart(format, "Chunked encoding data size: %", NULL))
        ((Link *)user)->ended = !va_arg(arguments, uint64_t);
}

/* libavformat reports a chunked answer that breaks off as one that has ended. */
static int read_chunked(Link *link, uint8_t *buffer, int bytes)
{
    LogListener listener = {.hear = hear_last_chunk, .user = link};
    vx_overhear_begin(&listener);
    const int count = link->ended ? AVERROR_EOF : avio_read_partial(link->io, buffer, bytes);
    vx_overhear_end(&listener);
    return count;
}

/* 0 at the end. */
static int read_once(Link *link, uint8_t *buffer, size_t bytes)
{
    const uint64_t end = link->end != VX_UNKNOWN ? link->end : link->length;
    if (link->position >= end)
        return 0;
    const int code = link->io ? 0 : open_once(link);
    if (code)
        return code;
    const int most = (int)VX_MIN(VX_MIN(bytes, end - link->position), INT_MAX);
    const bool open_ended = end == VX_UNKNOWN && link->length == VX_UNKNOWN;
    const int count =
        open_ended ? read_chunked(link, buffer, most) : avio_read_partial(link->io, buffer, most);
    if (count > 0 || count == AVERROR_EXIT)
        return count;
    return (open_ended && link->ended) || (link->end == VX_UNKNOWN && !link->length) ? 0 : SHORT;
}

VmafxStatus vx_link_read(Link *link, void *buffer, size_t bytes, size_t *got, VmafxError *error)
{
    *got = 0;
    for (int failures = 0; *got < bytes;) {
        const int count = read_once(link, (uint8_t *)buffer + *got, bytes - *got);
        if (!count)
            break;
        if (count < 0 && !recover(link, count, &failures))
            return refuse(link, count, error);
        if (count > 0) {
            *got += (size_t)count;
            link->position += (uint64_t)count;
            failures = 0;
        }
    }
    return VMAFX_OK;
}
