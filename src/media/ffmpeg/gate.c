#include "media/ffmpeg/gate.h"

#include <libavutil/avstring.h>
#include <libavutil/opt.h>

#include "base/memory.h"
#include "base/url.h"
#include "media/ffmpeg/own_io.h"
#include "os/path.h"

enum { MOST_LISTS = 1000, MOST_SEGMENTS = 1 << 20 };
enum { BUFFER_BYTES = 1 << 12, FILLER_BYTES = VX_TS_PACKET, PROTOCOLS_BYTES = 64 };

#define SEGMENT_FORMATS "mov,mpegts,matroska,aac,ac3,eac3,mp3,flac,ogg,webvtt"

/* What the HLS demuxer has open. */
typedef struct Opened {
    Gate *gate;
    size_t index;
    SegmentReader reader;
    bool begun;
    bool is_key;
    bool filled; /* it is given a filler */
    size_t filler_given;
} Opened;

static bool has_failed(const Gate *gate)
{
    return gate->fault.status != VMAFX_OK;
}

static void refuse(Gate *gate, const char *clause)
{
    if (!has_failed(gate))
        vx_set_error(&gate->fault, VMAFX_ERROR_INPUT, "the playlist \"%s\" %s",
                     gate->client.stream->name, clause);
}

static void refuse_live(Gate *gate)
{
    refuse(gate, gate->dash ? "is live (its type is dynamic): score a recording of it"
                            : "is live (it lacks #EXT-X-ENDLIST): score it once it has ended");
}

static void note_activity(Gate *gate)
{
    gate->idle_polls = 0;
    gate->active_at = vx_seconds();
}

/* ---- Bounds ---- */

static char *refuse_name(Gate *gate, const char *name, const char *why)
{
    vx_set_error(&gate->fault, VMAFX_ERROR_INPUT, "the playlist \"%s\" names \"%s\"%s",
                 gate->client.stream->name, vx_shown_name(name).text, why);
    return NULL;
}

static bool is_under(const char *folder, const char *path)
{
    const char *rest;
    return av_strstart(path, folder, &rest) && (*rest == '/' || rest[-1] == '/');
}

static char *admit_file(Gate *gate, const char *name)
{
    static const char outside[] = ", but may open only files under its own folder";
    const char *folder = gate->playlist->folder;
    const char *path = name;
    av_strstart(name, "file:", &path);
    const bool absolute = vx_is_absolute_path(path);
    if (absolute ? vx_is_network_path(path) && !is_under(folder, path)
                 : gate->dash || path[strcspn(path, ":/")] == ':')
        return refuse_name(gate, name, outside);
    char joined[VX_PATH_BYTES];
    char resolved[VX_PATH_BYTES];
    const int length = snprintf(joined, sizeof joined, "%s%s%s", absolute ? "" : folder,
                                absolute ? "" : "/", path);
    if (length >= (int)sizeof joined || vx_path_resolve(joined, resolved)) {
        return av_asprintf(VX_MISSING "%s", name);
    }
    if (!is_under(folder, resolved) || !vx_is_regular_file(resolved))
        return refuse_name(gate, name, outside);
    return av_asprintf("file:%s", resolved);
}

/* The URL by which it may be opened, for av_free; or NULL. */
static char *admit(Gate *gate, const char *name)
{
    if (*gate->playlist->folder)
        return admit_file(gate, name);
    if (!vx_is_web_url(name))
        return refuse_name(gate, name, ", but a remote one may name only http:// and https://");
    return av_strdup(name);
}

static bool was_list(const Gate *gate, const char *url)
{
    for (size_t i = 0; i < gate->count && gate->asked[i].is_list; i++) {
        if (!strcmp(gate->asked[i].segment.url, url))
            return true;
    }
    return false;
}

/* NULL after a fault. */
static Asked *ask(Gate *gate, const char *name)
{
    const AVFormatContext *container = gate->container;
    /* The HLS demuxer makes its programs between reading the lists and opening any segment. */
    const bool is_list = !gate->dash && !container->nb_programs;
    if (!is_list && container->duration == AV_NOPTS_VALUE)
        refuse_live(gate);
    if (is_list && gate->count == MOST_LISTS)
        refuse(gate, "leads to more than 1000 playlists: check whether one names itself");
    if (gate->count == MOST_SEGMENTS)
        refuse(gate, "has more than a million segments");
    char *url = has_failed(gate) ? NULL : admit(gate, name);
    if (url && !is_list && was_list(gate, url))
        refuse_live(gate);
    if (!has_failed(gate) &&
        (!url || !vx_reserve(&gate->asked, &gate->capacity, gate->count, sizeof *gate->asked)))
        (void)vx_out_of_memory(&gate->fault);
    if (has_failed(gate)) {
        av_free(url);
        return NULL;
    }
    note_activity(gate);
    Asked *asked = &gate->asked[gate->count++];
    *asked = (Asked){.segment = {.url = url, .end = VX_UNKNOWN, .length = VX_UNKNOWN},
                     .first_stream = container->nb_streams,
                     .is_list = is_list};
    return asked;
}

/* ---- HLS, which asks before it opens ---- */

/* A packet or a box that its demuxer passes over. */
static int give_filler(Opened *opened, uint8_t *buffer, int bytes)
{
    static const uint8_t packet[FILLER_BYTES] = {'G', 0x1F, 0xFF, 0x10};
    static const uint8_t box[FILLER_BYTES] = {0, 0, 0, FILLER_BYTES, 'f', 'r', 'e', 'e'};
    const size_t count = VX_MIN((size_t)bytes, FILLER_BYTES - opened->filler_given);
    memcpy(buffer, (opened->gate->skimmed == PACKING_TS ? packet : box) + opened->filler_given,
           count);
    opened->filler_given += count;
    return count ? (int)count : AVERROR_EOF;
}

/* Only the size of the first read tells a key from a segment. */
static void become_key(Opened *opened)
{
    opened->is_key = opened->gate->awaits_encrypted = true;
    opened->reader.link.position = 0;
    opened->reader.link.end = VX_UNKNOWN;
    opened->gate->count--;
}

static int read_opened(void *user, uint8_t *buffer, int bytes)
{
    Opened *opened = user;
    Gate *gate = opened->gate;
    SegmentReader *reader = &opened->reader;
    if (has_failed(gate))
        return AVERROR_EXIT;
    if (!opened->begun && bytes == VX_KEY_BYTES && opened->index == gate->count - 1)
        become_key(opened);
    opened->begun = true;
    if (opened->filled && !opened->is_key)
        return give_filler(opened, buffer, bytes);
    size_t got = 0;
    if (opened->is_key || gate->asked[opened->index].is_list) {
        vx_link_read(&reader->link, buffer, (size_t)bytes, &got, &gate->fault);
    } else {
        vx_segment_read(reader, buffer, (size_t)bytes, &got, &gate->fault);
        gate->asked[opened->index].packing = reader->packing;
    }
    if (opened->is_key && got < VX_KEY_BYTES)
        refuse(gate, "names a key of fewer than 16 bytes");
    note_activity(gate);
    return has_failed(gate) ? AVERROR_EXIT : got ? (int)got : AVERROR_EOF;
}

/* The demuxer seeks only to the beginning of a range, where the reader stands already. */
static int64_t seek_opened(void *user, int64_t offset, int whence)
{
    (void)user;
    return whence == SEEK_SET ? offset : AVERROR(ENOSYS);
}

/* Through it, the demuxer learns where a nested playlist was redirected to. */
static void *next_child(void *io, void *previous)
{
    return previous ? NULL : ((Opened *)((AVIOContext *)io)->opaque)->reader.link.io;
}

static bool take_bytes(const AVDictionary *options, const char *name, uint8_t bytes[VX_KEY_BYTES])
{
    const AVDictionaryEntry *entry = av_dict_get(options, name, NULL, 0);
    if (!entry || strlen(entry->value) != (size_t)2 * VX_KEY_BYTES)
        return false;
    for (size_t i = 0; i < VX_KEY_BYTES; i++) {
        const char digits[] = {entry->value[2 * i], entry->value[2 * i + 1], '\0'};
        bytes[i] = (uint8_t)strtoul(digits, NULL, 16);
    }
    return true;
}

static uint64_t take_number(const AVDictionary *options, const char *name, uint64_t otherwise)
{
    const AVDictionaryEntry *entry = av_dict_get(options, name, NULL, 0);
    return entry ? strtoull(entry->value, NULL, 10) : otherwise;
}

static Asked *ask_with_options(Gate *gate, const char *name, const AVDictionary *options)
{
    MediaSegment segment = {.offset = take_number(options, "offset", 0),
                            .end = take_number(options, "end_offset", VX_UNKNOWN),
                            .length = VX_UNKNOWN};
    segment.encrypted =
        take_bytes(options, "key", segment.key) && take_bytes(options, "iv", segment.iv) &&
        (av_strstart(name, "crypto:", &name) || av_strstart(name, "crypto+", &name));
    if (gate->awaits_encrypted && !segment.encrypted)
        refuse(gate, "is encrypted by samples, but only whole segments (AES-128) are decrypted");
    gate->awaits_encrypted = false;
    Asked *asked = ask(gate, name);
    if (asked) {
        segment.url = asked->segment.url;
        asked->segment = segment;
    }
    return asked;
}

static int open_for_hls(AVFormatContext *container, AVIOContext **io, const char *name, int flags,
                        AVDictionary **options)
{
    static const AVClass class = {.class_name = "vmafx",
                                  .item_name = av_default_item_name,
                                  .version = LIBAVUTIL_VERSION_INT,
                                  .child_next = next_child};
    (void)flags;
    Gate *gate = container->opaque;
    const Asked *asked = ask_with_options(gate, name, options ? *options : NULL);
    if (!asked)
        return AVERROR_EXIT;
    Opened *opened = vx_alloc(sizeof *opened);
    if (!opened || !(*io = vx_io_create(BUFFER_BYTES, opened, read_opened, seek_opened))) {
        vx_free(opened);
        (void)vx_out_of_memory(&gate->fault);
        return AVERROR(ENOMEM);
    }
    *opened = (Opened){.gate = gate,
                       .index = gate->count - 1,
                       .reader = vx_segment_reader(gate->client, &asked->segment, PACKING_UNSEEN),
                       .filled = gate->skimmed == PACKING_TS || gate->skimmed == PACKING_MP4};
    (*io)->av_class = &class;
    (*io)->direct = 1;
    gate->open_count++;
    if (asked->is_list)
        vx_link_connect(&opened->reader.link, &gate->fault);
    return 0;
}

static int close_for_hls(AVFormatContext *container, AVIOContext *io)
{
    Opened *opened = io->opaque;
    ((Gate *)container->opaque)->open_count--;
    vx_segment_close(&opened->reader);
    if (opened->is_key)
        av_free(opened->reader.segment.url);
    vx_free(opened);
    vx_io_free(&io);
    return 0;
}

/* ---- DASH, which only logs what it is about to open ---- */

/* No protocol is allowed but for a request that was heard, so silence opens nothing. */
static bool let_dash_open(Gate *gate, const char *name)
{
    AVFormatContext *container = gate->container;
    av_strlcpy(container->protocol_whitelist, "none", PROTOCOLS_BYTES);
    av_strlcpy(container->format_whitelist, SEGMENT_FORMATS, sizeof SEGMENT_FORMATS);
    Asked *asked = ask(gate, name);
    if (!asked || gate->skimming)
        return false;
    /* Its own request would verify no certificate, and report no failure. */
    Link link = vx_link_to(gate->client, asked->segment.url);
    const bool allowed = vx_link_connect(&link, &gate->fault) == VMAFX_OK;
    if (allowed)
        av_strlcpy(container->protocol_whitelist,
                   vx_is_web_url(link.url) ? vx_web_protocols() : "file", PROTOCOLS_BYTES);
    vx_link_close(&link);
    note_activity(gate);
    return allowed;
}

static void hear(void *user, const char *format, va_list arguments)
{
    Gate *gate = user;
    if (gate->dash && av_strstart(format, "DASH request for url '%s'", NULL)) {
        /* Older demuxers ignore the list of protocols, but open the very buffer that they log. */
        char *name = va_arg(arguments, char *);
        if (!let_dash_open(gate, name))
            *name = '\0';
    } else if (gate->dash && gate->count &&
               av_strstart(format, "Downloading an initialization section", NULL)) {
        gate->asked[gate->count - 1].initialises = true;
    } else if (av_strstart(format, "Failed to open", NULL) && !(gate->dash && gate->skimming)) {
        refuse(gate, gate->dash ? "names a segment that cannot be opened"
                                : "names a segment by a protocol that is not allowed");
    } else if (av_strstart(format, "Unable to open key", NULL)) {
        refuse(gate, "names a key by a protocol that is not allowed");
    } else if (av_strstart(format, "Empty segment", NULL) ||
               av_strstart(format, "parse_playlist error", NULL)) {
        refuse(gate, "has a rendition that is damaged or has no segments");
    }
}

/* ---- The demuxer ---- */

/* HLS idles only to wait for new segments; DASH also while it waits for a server. */
static int interrupt(void *user)
{
    enum { POLLS = 10, HLS_SECONDS = 1, DASH_SECONDS = 30 };
    Gate *gate = user;
    if (!has_failed(gate))
        gate->client.calls->check(gate->client.stream->group, &gate->fault);
    const double idle = ++gate->idle_polls > POLLS ? vx_seconds() - gate->active_at : 0;
    if (!gate->dash && idle > HLS_SECONDS)
        refuse_live(gate);
    if (idle > DASH_SECONDS)
        refuse(gate, "names a server that does not answer");
    return has_failed(gate);
}

static int read_text(void *user, uint8_t *buffer, int bytes)
{
    Gate *gate = user;
    const size_t count = VX_MIN((size_t)bytes, gate->playlist->size - gate->text_position);
    memcpy(buffer, gate->playlist->text + gate->text_position, count);
    gate->text_position += count;
    return count ? (int)count : AVERROR_EOF;
}

/* Names in a local HLS playlist stay relative, since a folder's name is no URL. */
static char *base_url(const Gate *gate)
{
    const Playlist *playlist = gate->playlist;
    if (!*playlist->folder)
        return av_strdup(playlist->stream->fetcher->location);
    return gate->dash ? av_asprintf("%s/manifest.mpd", playlist->folder) : av_strdup("list.m3u8");
}

static int read_header(Gate *gate, const AVInputFormat *format)
{
    AVFormatContext *container = gate->container = avformat_alloc_context();
    if (!container || !(gate->text = vx_io_create(BUFFER_BYTES, gate, read_text, NULL)) ||
        !(container->protocol_whitelist = av_mallocz(PROTOCOLS_BYTES)) ||
        !(container->format_whitelist = av_asprintf("%s," SEGMENT_FORMATS, format->name)))
        return AVERROR(ENOMEM);
    av_strlcpy(container->protocol_whitelist, "none", PROTOCOLS_BYTES);
    container->pb = gate->text;
    container->opaque = gate;
    container->interrupt_callback = (AVIOInterruptCB){interrupt, gate};
    if (!gate->dash) {
        container->io_open = open_for_hls;
        container->io_close2 = close_for_hls;
    }
    AVDictionary *options = NULL;
    char *base = base_url(gate);
    int code = av_dict_parse_string(&options,
                                    "allowed_extensions=ALL extension_picky=0 http_persistent=0 "
                                    "http_multiple=0 live_start_index=0",
                                    "=", " ", 0);
    /* Skimming refuses every segment, which newer demuxers would otherwise soon give up on. */
    if (code >= 0 && gate->dash)
        code = av_dict_set_int(&options, "max_reload", MOST_SEGMENTS, 0);
    if (code >= 0)
        code =
            base ? avformat_open_input(&gate->container, base, format, &options) : AVERROR(ENOMEM);
    av_free(base);
    av_dict_free(&options);
    return code;
}

VmafxStatus vx_gate_status(const Gate *gate, int code, VmafxError *error)
{
    if (has_failed(gate))
        return vx_fail(error, gate->fault.status, "%s", gate->fault.message);
    if (code == AVERROR(ENOMEM))
        return vx_out_of_memory(error);
    if (code < 0)
        return vx_fail(error, VMAFX_ERROR_INPUT,
                       "the playlist \"%s\" or one of its first segments is damaged (%s)",
                       gate->client.stream->name, av_err2str(code));
    return VMAFX_OK;
}

/* The DASH demuxer frees libxml2's global state after each manifest. */
static Mutex xml_lock;

static void make_xml_lock(void)
{
    xml_lock = VX_MUTEX;
}

VmafxStatus vx_gate_open(Gate *gate, const Playlist *playlist, const StreamCalls *calls,
                         VmafxError *error)
{
    *gate = (Gate){.playlist = playlist,
                   .client = {playlist->stream, calls},
                   .dash = !strcmp(playlist->format, "dash"),
                   .listener = {.hear = hear, .user = gate}};
    vx_overhear_begin(&gate->listener);
    note_activity(gate);
    const AVInputFormat *format = av_find_input_format(playlist->format);
    if (!format)
        refuse(gate, "is of a kind that this machine's FFmpeg was built without");
    static Once once = VX_ONCE;
    vx_once(&once, make_xml_lock);
    if (gate->dash)
        vx_lock(&xml_lock);
    const int code = format ? read_header(gate, format) : 0;
    if (gate->dash)
        vx_unlock(&xml_lock);
    return vx_gate_status(gate, code, error);
}

VmafxStatus vx_gate_drain(Gate *gate, VmafxError *error)
{
    AVPacket *packet = av_packet_alloc();
    int code = packet ? 0 : AVERROR(ENOMEM);
    while (code >= 0 && !has_failed(gate)) {
        note_activity(gate);
        code = av_read_frame(gate->container, packet);
        av_packet_unref(packet);
    }
    av_packet_free(&packet);
    /* A demuxer that has come to the end of its list has nothing open. */
    if (code == AVERROR_EOF)
        code = gate->open_count ? AVERROR_INVALIDDATA : 0;
    return vx_gate_status(gate, code, error);
}

void vx_gate_close(Gate *gate)
{
    avformat_close_input(&gate->container);
    vx_overhear_end(&gate->listener);
    vx_io_free(&gate->text);
    for (size_t i = 0; i < gate->count; i++)
        av_free(gate->asked[i].segment.url);
    vx_free(gate->asked);
}
