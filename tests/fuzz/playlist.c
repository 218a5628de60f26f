/*
 * A local HLS playlist or DASH manifest, in which '@' stands for the folder above its own. After a
 * zero byte comes the text of nested.m3u8. It opens no socket and no file outside its folder.
 */
#include "folder.h"

#include <sys/inotify.h>
#include <sys/stat.h>

#include "base/memory.h"
#include "media/media.h"
#include "model/file.h"
#include "offline.h"

enum { MOST_FRAMES = 16 };

static Path inside;
static int watch; /* reports each forbidden file that is opened */

static void copy_segment(void *folder, const char *name)
{
    FileBytes bytes;
    if (*name == '.')
        return;
    REQUIRE(!vx_model_file_read(path_in(SEGMENTS, name).text, &bytes, NULL));
    REQUIRE(write_file(path_in(folder, name).text, bytes.data, bytes.size));
    vx_free(bytes.data);
}

/* The name of one forbidden folder begins with that of the allowed one. */
static void set_up(void)
{
    static const char *const folders[] = {"in", "in/sub", "in2", "out"};
    require_offline();
    inside = path_in(own_folder(), "in");
    REQUIRE((watch = inotify_init1(IN_NONBLOCK)) >= 0);
    for (size_t i = 0; i < VX_COUNT(folders); i++) {
        Path folder = path_in(own_folder(), folders[i]);
        REQUIRE(!vx_folder_create(folder.text));
        REQUIRE(!vx_folder_list(SEGMENTS, copy_segment, folder.text));
        REQUIRE(i < 2 || inotify_add_watch(watch, folder.text, IN_OPEN) >= 0);
    }
    REQUIRE(!symlink("../out", path_in(inside.text, "door").text));
    REQUIRE(!symlink("../out/a.ts", path_in(inside.text, "link.ts").text));
    REQUIRE(!symlink("sub/a.ts", path_in(inside.text, "near.ts").text));
    REQUIRE(!mkfifo(path_in(inside.text, "pipe.ts").text, 0600));
}

static void write_list(const char *name, const uint8_t *text, const uint8_t *end)
{
    FILE *file = fopen(path_in(inside.text, name).text, "wb");
    REQUIRE(file);
    for (; text < end; text++)
        REQUIRE((*text == '@' ? fputs(own_folder(), file) : fputc(*text, file)) >= 0);
    REQUIRE(!fclose(file));
}

static bool gives_frames(Media *media)
{
    VmafxError error = {0};
    Reader *reader;
    if (!succeeded(vx_reader_open(&reader, media, &(ReaderSetup){0}, &error), &error))
        return false;
    Frame *frame;
    int count = 0;
    bool good = true;
    for (; count < MOST_FRAMES; count++) {
        good = succeeded(vx_reader_next(reader, &frame, &error), &error);
        if (!frame)
            break;
        vx_frame_drop(frame);
    }
    vx_reader_close(reader);
    return good && count;
}

static bool plays(const char *path, unsigned rendition)
{
    Streams *streams = vx_alloc(sizeof *streams);
    Media media;
    VmafxError error = {0};
    vx_streams_init(streams);
    streams->backlog_folder = own_folder();
    REQUIRE(!vx_streams_add(streams, path, NULL));
    const MediaSetup setup = {.stream = rendition};
    const bool played = succeeded(vx_media_open(&media, streams->list, &setup, &error), &error) &&
                        gives_frames(&media);
    vx_media_close(&media);
    vx_streams_close_from(streams, 0);
    vx_free(streams);
    return played;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!*inside.text)
        set_up();
    const uint8_t *end = data + size, *zero = memchr(data, 0, size);
    write_list("list.m3u8", data, zero ? zero : end);
    write_list("nested.m3u8", zero ? zero + 1 : end, end);

    const Path list = path_in(inside.text, "list.m3u8");
    VmafxInput **inputs = NULL;
    size_t count;
    VmafxError error = {0};
    const bool listed = succeeded(vmafx_list_inputs(list.text, &inputs, &count, &error), &error);
    REQUIRE(!listed || count);
    const bool played = plays(list.text, listed ? inputs[count - 1]->stream : 0);
    vmafx_free(inputs);
    REQUIRE(played ? !seed_is("refused") : !seed_is("sound"));

    char events[sizeof(struct inotify_event) + VX_PATH_BYTES];
    REQUIRE(read(watch, events, sizeof events) < 0);
    return 0;
}
