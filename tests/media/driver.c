/*
 * Reads one input as its words say, and prints what it gets:
 *
 *   media_driver FILE WORD...
 *
 *   threads=N ahead map cuda raw=WxH   set up the readers that follow
 *   describe  entries  totals  bytes   print those
 *   until=N  from=N                    print an entry
 *   FIRST:END                          seeks and reads; without END, to the end
 *   new                                closes the reader
 *   lanes=N                            N readers at once read the spans between the entries
 *   dump=PATH                          also writes the frames that follow there
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "media/hash.h"
#include "media/media.h"

enum { MOST_LANES = 16 };

static Streams streams;
static Media media;
static FILE *dump;
static atomic_uint_fast64_t next_span;

static void check(VmafxStatus status, const VmafxError *error)
{
    if (status == VMAFX_OK)
        return;
    printf("error %s %s\n", status == VMAFX_ERROR_MEMORY ? "memory" : "input", error->message);
    fflush(stdout);
    _Exit(1);
}

static void write_planes(const VmafxFrame *surface, const Format *stored)
{
    for (int plane = 0; dump && plane < 3; plane++) {
        for (int y = 0; y < stored->height[plane]; y++)
            fwrite((const uint8_t *)surface->data[plane] + y * surface->stride[plane], 1,
                   vx_row_bytes(stored, plane), dump);
    }
}

static uint64_t hash_of(const Frame *frame)
{
    const Format stored = vx_stored_format(&media.video);
    VmafxFrame surface = frame->surface;
    void *planes[3] = {0};
    if (surface.on_device)
        return 0;
    for (int i = 0; surface.read && i < 3; i++) {
        surface.stride[i] = (ptrdiff_t)vx_row_bytes(&stored, i) + 3;
        surface.data[i] = planes[i] =
            vx_alloc((size_t)surface.stride[i] * (size_t)stored.height[i]);
    }
    VmafxError error;
    if (surface.read)
        check(surface.read(surface.user, planes, surface.stride, &error), &error);
    write_planes(&surface, &stored);
    const uint64_t decoded = vx_frame_hash(frame);
    const uint64_t hash = decoded ? decoded : vx_hash_planes(surface.data, surface.stride, &stored);
    for (int i = 0; i < 3; i++)
        vx_free(planes[i]);
    return hash;
}

static void read_range(Reader *reader, uint64_t first, uint64_t end)
{
    VmafxError error;
    check(vx_reader_seek(reader, first, end, &error), &error);
    for (uint64_t number = first; number < end; number++) {
        Frame *frame;
        check(vx_reader_next(reader, &frame, &error), &error);
        if (!frame) {
            printf("end %" PRIu64 " %d\n", vx_reader_position(reader),
                   vx_reader_ended_damaged(reader));
            break;
        }
        printf("frame %" PRIu64 " %016" PRIx64 " %" PRId64 " %d %d\n", frame->number,
               hash_of(frame), frame->time_stamp, frame->damaged, frame->reshaped);
        if (frame->retagged)
            printf("retagged %" PRIu64 "\n", frame->number);
        frame->surface.release(frame->surface.user);
    }
    if (vx_reader_fallback(reader))
        printf("fallback %s\n", vx_reader_fallback(reader));
}

static void *run_lane(void *setup)
{
    Reader *reader;
    VmafxError error;
    check(vx_reader_open(&reader, &media, setup, &error), &error);
    for (uint64_t first; (first = next_span) != VX_NO_ENTRY;) {
        const uint64_t end = vx_media_entry_from(&media, first + 1);
        uint_fast64_t expected = first;
        if (atomic_compare_exchange_strong(&next_span, &expected, end))
            read_range(reader, first, end + (end != VX_NO_ENTRY));
    }
    vx_reader_close(reader);
    return NULL;
}

static void run_lanes(unsigned count, ReaderSetup *setup)
{
    Thread threads[MOST_LANES];
    next_span = 0;
    for (unsigned i = 0; i < count; i++) {
        if (i == MOST_LANES || vx_thread_start(&threads[i], run_lane, setup))
            abort();
    }
    for (unsigned i = 0; i < count; i++)
        vx_thread_join(threads[i]);
}

static void describe(void)
{
    const VmafxVideo *video = &media.video;
    printf(
        "describe container=%s codec=%s size=%ux%u depth=%u chroma=%s rgb=%d range=%d matrix=%u "
        "transfer=%u primaries=%u siting=%u orientation=%u aspect=%u:%u rate=%u/%u interlaced=%d "
        "frames=%" PRIu64 " bit_rate=%.0f seconds=%g\n",
        media.container, media.codec, video->format.width, video->format.height,
        video->format.depth, vx_chroma_name(video->format.chroma), video->rgb, video->range,
        video->matrix, video->transfer, video->primaries, video->siting, video->orientation,
        video->sample_aspect.numerator, video->sample_aspect.denominator,
        video->frame_rate.numerator, video->frame_rate.denominator, video->interlaced,
        media.frame_count, media.bit_rate, media.frame_seconds);
    if (media.hardware_obstacle)
        printf("obstacle %s\n", media.hardware_obstacle);
}

static void print_entries(void)
{
    printf("entries");
    for (uint64_t entry = 0; entry != VX_NO_ENTRY; entry = vx_media_entry_from(&media, entry + 1))
        printf(" %" PRIu64, entry);
    printf("\n");
}

static void print_totals(void)
{
    uint64_t frames;
    double bit_rate;
    vx_media_totals(&media, &frames, &bit_rate);
    printf("totals %" PRIu64 " %.17g\n", frames, bit_rate);
}

static bool is(const char *word, const char *name, uint64_t *value)
{
    const size_t length = strcspn(word, "=");
    *value = word[length] ? strtoull(word + length + 1, NULL, 10) : 0;
    return length == strlen(name) && !strncmp(word, name, length);
}

static bool set_up(const char *word, ReaderSetup *setup)
{
    uint64_t value;
    if (is(word, "threads", &value))
        setup->threads = (unsigned)value;
    else if (is(word, "ahead", &value))
        setup->ahead = true;
    else if (is(word, "map", &value))
        setup->map = true;
    else if (is(word, "cuda", &value))
        setup->cuda_context = setup; /* only the tests' own driver takes this for a context */
    else if (is(word, "dump", &value))
        dump = fopen(strchr(word, '=') + 1, "wb");
    else
        return is(word, "raw", &value);
    return true;
}

static bool print(const char *word, const ReaderSetup *setup)
{
    uint64_t value;
    if (is(word, "describe", &value))
        describe();
    else if (is(word, "entries", &value))
        print_entries();
    else if (is(word, "totals", &value))
        print_totals();
    else if (is(word, "bytes", &value))
        printf("bytes %zu\n", vx_reader_bytes(&media, setup));
    else if (is(word, "until", &value))
        printf("until %" PRIu64 "\n", vx_media_entry_until(&media, value));
    else if (is(word, "from", &value))
        printf("from %" PRId64 "\n", (int64_t)vx_media_entry_from(&media, value));
    else
        return false;
    return true;
}

static void obey(char **words)
{
    ReaderSetup setup = {.held = 1};
    Reader *reader = NULL;
    VmafxError error;
    for (uint64_t value; *words; words++) {
        if (set_up(*words, &setup) || print(*words, &setup))
            continue;
        if (is(*words, "lanes", &value)) {
            run_lanes((unsigned)value, &setup);
        } else if (is(*words, "new", &value)) {
            vx_reader_close(reader);
            reader = NULL;
        } else {
            char *rest;
            const uint64_t first = strtoull(*words, &rest, 10);
            if (*rest != ':')
                abort();
            if (!reader)
                check(vx_reader_open(&reader, &media, &setup, &error), &error);
            read_range(reader, first, rest[1] ? strtoull(rest + 1, NULL, 10) : UINT64_MAX);
        }
    }
    if (vx_media_hardware_fault(&media))
        printf("fault %s\n", vx_media_hardware_fault(&media));
    vx_reader_close(reader);
}

int main(int count, char **arguments)
{
    if (count < 3)
        return 2;
    VmafxFormat raw = {.depth = 8};
    if (!strncmp(arguments[2], "raw=", 4)) {
        char *rest;
        raw.width = (unsigned)strtoul(arguments[2] + 4, &rest, 10);
        raw.height = (unsigned)strtoul(rest + 1, NULL, 10);
    }
    VmafxError error;
    vx_streams_init(&streams);
    streams.backlog_folder = "/tmp";
    check(vx_streams_add(&streams, arguments[1], &error), &error);
    check(vx_media_open(&media, streams.list, &(MediaSetup){.raw = raw}, &error), &error);
    obey(arguments + 2);
    vx_media_close(&media);
    vx_streams_close_from(&streams, 0);
    return dump && fclose(dump);
}
