/*
 * Where any byte can be had, readers fetch blocks, each by a request of its own, so that no
 * connection idles while frames are scored. Otherwise the segments are read once, like a pipe.
 */
#include "media/ffmpeg/fetcher.h"

#include <libavutil/mem.h>
#include <libavutil/opt.h>
#include <string.h>

#include "base/memory.h"
#include "base/url.h"

enum { BLOCKS = 32, SMALLEST_BLOCK = 1 << 17, LARGEST_BLOCK = 2 << 20 };

typedef struct Block {
    uint64_t start;
    size_t bytes;
    uint8_t *data;
    uint64_t used_at;
} Block;

typedef struct ChainFetcher {
    Fetcher fetcher;
    Client client;
    MediaSegment *segments;
    uint64_t *starts; /* in the stream; one more than segments */
    size_t count;

    Mutex lock; /* of these two */
    Block blocks[BLOCKS];
    uint64_t clock;

    SegmentReader reader; /* of a stream that is read once */
    size_t next;
} ChainFetcher;

static void close_chain(Fetcher *fetcher)
{
    ChainFetcher *chain = (ChainFetcher *)fetcher;
    vx_segment_close(&chain->reader);
    for (size_t i = 0; i < chain->count; i++)
        av_free(chain->segments[i].url);
    for (size_t i = 0; i < BLOCKS; i++)
        av_free(chain->blocks[i].data);
    vx_mutex_free(&chain->lock);
    av_free(fetcher->location);
    vx_free(chain->segments);
    vx_free(chain->starts);
    vx_free(chain);
}

/* ---- Anywhere ---- */

/* Stops at the end of a segment. */
static VmafxStatus request(const ChainFetcher *chain, uint64_t position, void *buffer, size_t bytes,
                           size_t *got, VmafxError *error)
{
    size_t low = 0;
    for (size_t high = chain->count; high - low > 1;) {
        const size_t middle = (low + high) / 2;
        *(chain->starts[middle] <= position ? &low : &high) = middle;
    }
    const MediaSegment *segment = &chain->segments[low];
    Link link = vx_link_to(chain->client, segment->url);
    link.length = segment->length;
    link.position = segment->offset + (position - chain->starts[low]);
    link.end = link.position + VX_MIN(bytes, chain->starts[low + 1] - position);
    const VmafxStatus status = vx_link_read(&link, buffer, bytes, got, error);
    vx_link_close(&link);
    return status;
}

/* If no block has the bytes: the size of the one to fetch. It grows for a reader that goes on from
 * the end of a block, and takes that one's place. */
static size_t look_up(ChainFetcher *chain, uint64_t position, void *buffer, size_t bytes,
                      size_t *got)
{
    Block *before = NULL;
    for (Block *block = chain->blocks; block < chain->blocks + BLOCKS; block++) {
        const uint64_t offset = position - block->start;
        if (offset < block->bytes) {
            *got = VX_MIN(bytes, block->bytes - offset);
            memcpy(buffer, block->data + offset, *got);
            block->used_at = ++chain->clock;
            return 0;
        }
        if (block->bytes && offset == block->bytes)
            before = block;
    }
    if (!before)
        return SMALLEST_BLOCK;
    const size_t size = VX_CLAMP(4 * before->bytes, SMALLEST_BLOCK, LARGEST_BLOCK);
    if (before->bytes > SMALLEST_BLOCK) {
        av_free(before->data);
        *before = (Block){0};
    }
    return size;
}

static void keep(ChainFetcher *chain, Block fetched)
{
    vx_lock(&chain->lock);
    Block *oldest = chain->blocks;
    for (Block *block = oldest; block < chain->blocks + BLOCKS; block++)
        oldest = block->used_at < oldest->used_at ? block : oldest;
    av_free(oldest->data);
    *oldest = fetched;
    oldest->used_at = ++chain->clock;
    vx_unlock(&chain->lock);
}

static VmafxStatus read_anywhere(Fetcher *fetcher, uint64_t position, void *buffer, size_t bytes,
                                 size_t *got, VmafxError *error)
{
    ChainFetcher *chain = (ChainFetcher *)fetcher;
    *got = 0;
    if (position >= chain->starts[chain->count])
        return VMAFX_OK;
    if (!vx_is_web_url(chain->segments->url))
        return request(chain, position, buffer, bytes, got, error);
    vx_lock(&chain->lock);
    const size_t size = look_up(chain, position, buffer, bytes, got);
    vx_unlock(&chain->lock);
    if (!size)
        return VMAFX_OK;
    if (bytes >= LARGEST_BLOCK)
        return request(chain, position, buffer, bytes, got, error);
    Block block = {.start = position, .data = av_malloc(size)};
    const VmafxStatus status = block.data
                                   ? request(chain, position, block.data, size, &block.bytes, error)
                                   : vx_out_of_memory(error);
    if (status != VMAFX_OK) {
        av_free(block.data);
        return status;
    }
    *got = VX_MIN(bytes, block.bytes);
    memcpy(buffer, block.data, *got);
    keep(chain, block);
    return VMAFX_OK;
}

static void open_anywhere(ChainFetcher *chain)
{
    Stream *stream = chain->client.stream;
    chain->fetcher.read = read_anywhere;
    stream->size = chain->starts[chain->count];
    stream->reopens = true;
    stream->seekable = true;
}

/* ---- Once ---- */

static VmafxStatus read_url_once(Fetcher *fetcher, uint64_t position, void *buffer, size_t bytes,
                                 size_t *got, VmafxError *error)
{
    (void)position;
    Link *link = &((ChainFetcher *)fetcher)->reader.link;
    if (link->failure)
        return vx_link_refuse(link, "it broke off before its end", error);
    return vx_link_read(link, buffer, bytes, got, error);
}

static VmafxStatus read_segments_once(Fetcher *fetcher, uint64_t position, void *buffer,
                                      size_t bytes, size_t *got, VmafxError *error)
{
    (void)position;
    ChainFetcher *chain = (ChainFetcher *)fetcher;
    SegmentReader *reader = &chain->reader;
    for (;;) {
        VX_TRY(vx_segment_read(reader, buffer, bytes, got, error));
        if (*got || chain->next == chain->count)
            return VMAFX_OK;
        vx_segment_close(reader);
        *reader =
            vx_segment_reader(chain->client, &chain->segments[chain->next++], reader->packing);
    }
}

/* ---- Opening ---- */

static VmafxStatus make_chain(Client client, const MediaSegment *segments, size_t count,
                              VmafxError *error)
{
    ChainFetcher *chain = vx_alloc(sizeof *chain);
    if (!chain)
        return vx_out_of_memory(error);
    *chain = (ChainFetcher){.fetcher.close = close_chain,
                            .client = client,
                            .segments = vx_alloc(count * sizeof *segments),
                            .starts = vx_alloc((count + 1) * sizeof *chain->starts),
                            .lock = VX_MUTEX,
                            .next = 1};
    client.stream->fetcher = &chain->fetcher;
    if (!chain->segments || !chain->starts)
        return vx_out_of_memory(error);
    for (; chain->count < count; chain->count++) {
        MediaSegment *own = &chain->segments[chain->count];
        *own = segments[chain->count];
        if (!(own->url = av_strdup(own->url)))
            return vx_out_of_memory(error);
    }
    chain->reader = vx_segment_reader(client, chain->segments, PACKING_UNSEEN);
    return VMAFX_OK;
}

VmafxStatus vx_fetch_url(Stream *stream, const StreamCalls *calls, const char *url,
                         VmafxError *error)
{
    const MediaSegment whole = {.url = (char *)url, .end = VX_UNKNOWN};
    VX_TRY(make_chain((Client){stream, calls}, &whole, 1, error));
    ChainFetcher *chain = (ChainFetcher *)stream->fetcher;
    Link *link = &chain->reader.link;
    chain->fetcher.read = read_url_once;
    VX_TRY(vx_link_connect(link, error));
    if (av_opt_get(link->io, "location", AV_OPT_SEARCH_CHILDREN,
                   (uint8_t **)&chain->fetcher.location) < 0)
        return vx_out_of_memory(error);
    if (!link->has_ranges)
        return VMAFX_OK;
    chain->starts[1] = chain->segments->length = link->length;
    open_anywhere(chain);
    Block *head = chain->blocks;
    const VmafxStatus status =
        (head->data = av_malloc(SMALLEST_BLOCK))
            ? vx_link_read(link, head->data, SMALLEST_BLOCK, &head->bytes, error)
            : vx_out_of_memory(error);
    head->used_at = ++chain->clock;
    vx_link_close(link);
    return status;
}

VmafxStatus vx_fetch_segments(Client client, const MediaSegment *segments, size_t count,
                              VmafxError *error)
{
    VX_TRY(make_chain(client, segments, count, error));
    ChainFetcher *chain = (ChainFetcher *)client.stream->fetcher;
    chain->fetcher.read = read_segments_once;
    for (size_t i = 0; i < count; i++) {
        if (segments[i].encrypted || vx_is_web_url(segments[i].url))
            return VMAFX_OK;
    }
    Packing packing = PACKING_UNSEEN;
    for (size_t i = 0; i < count; i++) {
        MediaSegment *segment = &chain->segments[i];
        SegmentReader reader = vx_segment_reader(client, segment, packing);
        const VmafxStatus status = vx_segment_check(&reader, error);
        vx_segment_close(&reader);
        VX_TRY(status);
        packing = reader.packing;
        segment->length = reader.link.length;
        chain->starts[i + 1] = chain->starts[i] + reader.position;
    }
    open_anywhere(chain);
    return VMAFX_OK;
}
