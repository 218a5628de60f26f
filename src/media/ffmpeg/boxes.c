#include "media/ffmpeg/boxes.h"

#include <libavutil/crc.h>
#include <libavutil/intreadwrite.h>
#include <string.h>

bool vx_next_box(BoxWalk *walk, uint64_t start, const uint8_t *data, size_t bytes)
{
    for (uint64_t at; (at = walk->next + walk->header_bytes - start) < bytes;) {
        walk->header[walk->header_bytes++] = data[at];
        const bool large = AV_RB32(walk->header) == 1;
        if (walk->header_bytes < (large ? sizeof walk->header : VX_BOX_HEADER))
            continue;
        const uint64_t size = large ? AV_RB64(walk->header + VX_BOX_HEADER) : AV_RB32(walk->header);
        const bool sound = size >= walk->header_bytes && size < INT64_MAX;
        walk->body = walk->next + walk->header_bytes;
        walk->next = sound ? walk->next + size : INT64_MAX;
        walk->header_bytes = 0;
        return true;
    }
    return false;
}

static bool is_box(const BoxWalk *walk, const char *type)
{
    return !memcmp(walk->header + 4, type, 4);
}

/* False while some of the description is still to be read. */
static bool sum_description(Joints *joints, uint64_t start, const uint8_t *data, size_t bytes)
{
    const uint64_t at = joints->summed_until - start;
    if (at < bytes) {
        const size_t count = VX_MIN(bytes - at, joints->walk.next - joints->summed_until);
        joints->description =
            av_crc(av_crc_get_table(AV_CRC_32_IEEE), joints->description, data + at, count);
        joints->summed_until += count;
    }
    return joints->summed_until == joints->walk.next;
}

bool vx_video_changes(Joints *joints, uint64_t start, const uint8_t *data, size_t bytes)
{
    static const char *const around_descriptions[] = {"moov", "trak", "mdia", "minf", "stbl"};
    BoxWalk *walk = &joints->walk;
    while (sum_description(joints, start, data, bytes) && vx_next_box(walk, start, data, bytes)) {
        for (size_t i = 0; i < VX_COUNT(around_descriptions); i++)
            walk->next = is_box(walk, around_descriptions[i]) ? walk->body : walk->next;
        joints->in_video = is_box(walk, "vmhd") || (joints->in_video && !is_box(walk, "trak"));
        joints->summed_until = joints->in_video && is_box(walk, "stsd") ? walk->body : walk->next;
        if (is_box(walk, "moov")) {
            if (++joints->headers == 2)
                joints->first_description = joints->description;
            joints->description = 0;
        }
        if (is_box(walk, "moof") && joints->headers > 1 &&
            joints->description != joints->first_description)
            return true;
    }
    return false;
}
