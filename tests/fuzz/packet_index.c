/* A coded file of any bytes. Its entries are in order, and from each come the frames that reading
 * from the start has given. */
#include "fuzz.h"

#include "base/memory.h"
#include "media/media.h"
#include "offline.h"

enum { MOST_FRAMES = 64, MOST_PIXELS = 128 * 128 };

typedef struct Reading {
    uint64_t end;
    bool sound; /* it met no damage */
    int64_t time_stamps[MOST_FRAMES];
    uint64_t hashes[MOST_FRAMES];
} Reading;

static Reading read_from(Media *media, uint64_t first, uint64_t end)
{
    Reading reading = {.end = first};
    VmafxError error = {0};
    Reader *reader;
    if (!succeeded(vx_reader_open(&reader, media, &(ReaderSetup){0}, &error), &error))
        return reading;
    REQUIRE(!vx_reader_seek(reader, first, end, NULL));
    for (reading.sound = true; reading.end < end; reading.end++) {
        Frame *frame;
        reading.sound &= succeeded(vx_reader_next(reader, &frame, &error), &error);
        if (!frame)
            break;
        REQUIRE(frame->number == reading.end);
        reading.time_stamps[frame->number] = frame->time_stamp;
        reading.hashes[frame->number] = vx_frame_hash(frame);
        reading.sound &= !frame->damaged;
        vx_frame_drop(frame);
    }
    reading.sound &= !vx_reader_ended_damaged(reader);
    vx_reader_close(reader);
    return reading;
}

static void check_order(Media *media)
{
    uint64_t last = 0;
    for (uint64_t frame = 1; frame < MOST_FRAMES; frame++) {
        const uint64_t next = vx_media_entry_from(media, frame);
        REQUIRE(next >= frame);
        last = next == frame ? frame : last;
        REQUIRE(vx_media_entry_until(media, frame) == last);
    }
}

static void check_times(Media *media)
{
    VmafxError error = {0};
    succeeded(vx_media_read_times(media, VX_LATEST_TIME, &error), &error);
    const Times *times = &media->times;
    for (uint64_t i = 0; i < times->count; i++)
        REQUIRE(i ? times->list[i] >= times->list[i - 1] : !times->list[0]);
}

/* A decoder that passes an entry under another number withdraws it, so one reads through first. */
static void check_entries(Media *media)
{
    check_order(media);
    const Reading whole = read_from(media, 0, MOST_FRAMES);
    int entries = 0;
    for (uint64_t at = 0; (at = vx_media_entry_from(media, at + 1)) < whole.end; entries++) {
        const uint64_t end = VX_MIN(at + 3, whole.end);
        const Reading part = read_from(media, at, end);
        REQUIRE(!whole.sound || part.end == end);
        for (uint64_t n = at; whole.sound && n < end; n++) {
            REQUIRE(part.time_stamps[n] == whole.time_stamps[n]);
            REQUIRE(part.hashes[n] == whole.hashes[n]);
        }
    }
    REQUIRE(!seed_is("sound") || (entries && whole.sound));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    require_offline();
    const MemoryFile file = memory_file(data, size);
    Streams *streams = vx_alloc(sizeof *streams);
    Media media;
    VmafxError error = {0};
    vx_streams_init(streams);
    REQUIRE(!vx_streams_add(streams, file.path, NULL));
    const MediaSetup setup = {.plain_files = true};
    const bool opened = succeeded(vx_media_open(&media, streams->list, &setup, &error), &error);
    REQUIRE(!seed_is("sound") || opened);
    if (opened && media.video.format.width * media.video.format.height <= MOST_PIXELS) {
        check_times(&media);
        check_entries(&media);
    }
    vx_media_close(&media);
    vx_streams_close_from(streams, 0);
    vx_free(streams);
    vx_file_close(file.fd);
    return 0;
}
