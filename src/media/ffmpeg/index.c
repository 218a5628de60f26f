#include "media/ffmpeg/index.h"

#include "base/memory.h"

/* After so many false key frames in a row, the rest of the file is not searched for a true one. */
enum { PATIENCE = 8 };

typedef enum Standing { UNEXAMINED, TRUSTED, REJECTED } Standing;

typedef struct Entry {
    Key key;
    Standing standing;
} Entry;

struct Index {
    const Coded *coded;
    _Atomic uint64_t doubted_from; /* a packet's serial number */

    Mutex lock; /* of all that follows */
    Feed feed;
    bool begun;
    bool complete;
    PacketCount tally;
    unsigned false_keys;
    Entry *entries;
    size_t count;
    size_t capacity;
    uint64_t *rejected;
    size_t rejected_count;
    size_t rejected_capacity;

    /* MP4 lists its packets, so only those at the entries have to be read. */
    AVStream *table;
    int next_row;
    Key first; /* the headers that the stream began with */
    bool sets_in_band;
};

Index *vx_index_create(const Coded *coded)
{
    Index *index = vx_alloc(sizeof *index);
    if (!index)
        return NULL;
    *index = (Index){.coded = coded, .doubted_from = UINT64_MAX, .lock = VX_MUTEX};
    vx_feed_init(&index->feed, coded);
    return index;
}

void vx_index_destroy(Index *index)
{
    if (!index)
        return;
    for (size_t i = 0; i < index->count; i++)
        vx_key_free(&index->entries[i].key);
    vx_key_free(&index->first);
    vx_free(index->entries);
    vx_free(index->rejected);
    vx_feed_close(&index->feed);
    vx_mutex_free(&index->lock);
    vx_free(index);
}

static bool interrupted(const Index *index)
{
    const Coded *coded = index->coded;
    return coded->calls->check(coded->media->stream->group, NULL) != VMAFX_OK;
}

/* The table counts packets, so each must be one frame. */
static bool table_counts_frames(const Feed *feed, const AVStream *stream)
{
    return vx_is_format(feed->coded, "mov") && stream->nb_frames > 0 &&
           !feed->syntax.may_have_fields && !feed->tally.doubtful &&
           feed->syntax.codec != AV_CODEC_ID_MPEG4 && feed->syntax.codec != AV_CODEC_ID_VP8;
}

static void begin(Index *index)
{
    const Coded *coded = index->coded;
    Feed *feed = &index->feed;
    const Unit *unit;
    index->begun = true;
    index->complete = coded->unshown_fields < 0 || !vx_demuxer_can_seek(coded) ||
                      !vx_syntax_is_known(coded->parameters) || vx_feed_go(feed, &(Key){0}) ||
                      vx_feed_next(feed, &unit);
    if (index->complete)
        return;
    AVStream *stream = feed->demuxer.container->streams[coded->stream_index];
    if (!unit->traits.key || !table_counts_frames(feed, stream))
        return;
    index->table = stream;
    index->tally = (PacketCount){.start_time = coded->start_time, .end_time = -INFINITY};
    index->sets_in_band = unit->traits.has_parameter_sets;
    index->complete = vx_key_copy(&index->first, &unit->key);
}

static void add(Index *index, const Key *key, Standing standing)
{
    Entry entry = {.standing = standing};
    if (!vx_reserve(&index->entries, &index->capacity, index->count, sizeof entry) ||
        vx_key_copy(&entry.key, key))
        index->complete = true;
    else
        index->entries[index->count++] = entry;
}

static void take_row(Index *index)
{
    const AVIndexEntry *row = avformat_index_get_entry(index->table, index->next_row++);
    PacketCount *tally = &index->tally;
    index->complete =
        !row || (uint64_t)row->pos + (uint64_t)row->size > index->coded->media->stream->size;
    if (index->complete || !row->size)
        return;
    const bool shown = !(row->flags & AVINDEX_DISCARD_FRAME);
    if (row->flags & AVINDEX_KEYFRAME && shown && tally->packets) {
        const Place place = {row->pos, row->size, row->timestamp, AV_NOPTS_VALUE};
        add(index, &(Key){.place = place, .before = *tally, .primer = index->first.primer},
            UNEXAMINED);
    }
    tally->packets++;
    tally->bytes += (uint64_t)row->size;
    tally->fields += shown ? 2 : 0;
}

static void take_packet(Index *index)
{
    const Unit *unit;
    index->complete =
        interrupted(index) || vx_feed_next(&index->feed, &unit) || unit->key.before.doubtful;
    if (index->complete)
        return;
    index->tally = unit->key.before;
    if (unit->is_key && unit->key.place.position >= 0) {
        index->false_keys = 0;
        add(index, &unit->key, TRUSTED);
    } else if (unit->packet->flags & AV_PKT_FLAG_KEY && unit->traits.fields == 2) {
        index->complete = ++index->false_keys == PATIENCE;
    }
}

/* False if there is no more to learn. */
static bool grow(Index *index)
{
    if (!index->begun)
        begin(index);
    else if (!index->complete)
        (index->table ? take_row : take_packet)(index);
    return !index->complete && !vx_index_doubts(index, index->tally.packets);
}

/* If the first packet has parameter sets, any may; then only a key with its own is safe. */
static void examine(Index *index, Entry *entry)
{
    const Unit *unit;
    const bool good = index->false_keys < PATIENCE && !vx_feed_go(&index->feed, &entry->key) &&
                      !vx_feed_next(&index->feed, &unit) && unit->is_key &&
                      unit->key.place.position == entry->key.place.position &&
                      (unit->traits.has_parameter_sets || !index->sets_in_band) &&
                      !vx_key_copy(&entry->key, &unit->key);
    entry->standing = good ? TRUSTED : REJECTED;
    index->false_keys = good ? 0 : index->false_keys + 1;
    /* A feed that had to count from the start has a new demuxer. */
    const AVFormatContext *container = index->feed.demuxer.container;
    index->complete |= !container;
    if (container)
        index->table = container->streams[index->coded->stream_index];
}

/* VX_NO_ENTRY if it is none. */
static uint64_t number_of(Index *index, Entry *entry)
{
    const uint64_t serial = entry->key.before.packets;
    if (vx_index_doubts(index, serial))
        return VX_NO_ENTRY;
    if (entry->standing == UNEXAMINED)
        examine(index, entry);
    for (size_t i = 0; i < index->rejected_count; i++) {
        if (index->rejected[i] == serial)
            entry->standing = REJECTED;
    }
    const uint64_t number = vx_key_number(index->coded, &entry->key);
    return entry->standing == TRUSTED && number ? number : VX_NO_ENTRY;
}

static bool lies_past(const Index *index, const PacketCount *before, uint64_t frame)
{
    const int64_t fields = (int64_t)before->fields - index->coded->unshown_fields;
    return fields > 0 && (uint64_t)fields / 2 > frame;
}

/* How many entries follow no more than `frame` frames. Leading pictures may add to their numbers.
 */
static size_t count_until(Index *index, uint64_t frame)
{
    while (!lies_past(index, &index->tally, frame) && grow(index))
        continue;
    size_t low = 0;
    for (size_t high = index->count; low < high;) {
        const size_t middle = (low + high) / 2;
        if (lies_past(index, &index->entries[middle].key.before, frame))
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

uint64_t vx_index_until(Index *index, uint64_t frame, Key *key)
{
    uint64_t found = 0;
    vx_lock(&index->lock);
    for (size_t i = frame ? count_until(index, frame) : 0; i-- && !found;) {
        Entry *entry = &index->entries[i];
        const uint64_t number = number_of(index, entry);
        if (number != VX_NO_ENTRY && number <= frame && !(key && vx_key_copy(key, &entry->key)))
            found = number;
    }
    vx_unlock(&index->lock);
    if (key && !found)
        vx_key_copy(key, &(Key){0});
    return found;
}

uint64_t vx_index_from(Index *index, uint64_t frame)
{
    uint64_t found = VX_NO_ENTRY;
    vx_lock(&index->lock);
    const size_t earlier = count_until(index, frame - (frame > 0));
    for (size_t at = earlier - (earlier > 0); found == VX_NO_ENTRY; at++) {
        while (at == index->count && grow(index))
            continue;
        if (at == index->count)
            break;
        const uint64_t number = number_of(index, &index->entries[at]);
        found = number >= frame ? number : VX_NO_ENTRY;
    }
    vx_unlock(&index->lock);
    return found;
}

void vx_index_reject(Index *index, const Key *key)
{
    vx_lock(&index->lock);
    size_t known = 0;
    while (known < index->rejected_count && index->rejected[known] != key->before.packets)
        known++;
    if (known < index->rejected_count ||
        vx_reserve(&index->rejected, &index->rejected_capacity, known, sizeof *index->rejected)) {
        index->rejected[known] = key->before.packets;
        index->rejected_count += known == index->rejected_count;
    } else {
        vx_index_doubt(index, key);
    }
    vx_unlock(&index->lock);
}

void vx_index_doubt(Index *index, const Key *key)
{
    uint64_t from = index->doubted_from;
    while (key->before.packets < from &&
           !atomic_compare_exchange_weak(&index->doubted_from, &from, key->before.packets))
        continue;
}

bool vx_index_doubts(const Index *index, uint64_t serial)
{
    return serial && serial >= index->doubted_from;
}
