#include "media/ffmpeg/joints.h"

#include <libavutil/intreadwrite.h>
#include <string.h>

#include "base/memory.h"

enum { LARGEST_HEADER = 1 << 15 }; /* FFmpeg reads through so much, and seeks over more */

static bool begin_header(Joints *joints)
{
    const ElementWalk *walk = &joints->walk;
    const uint64_t size = walk->next - walk->body;
    if (!joints->headers++ || !size || size > LARGEST_HEADER)
        return true;
    uint8_t *data = vx_alloc(size);
    if (!data ||
        !vx_reserve(&joints->later, &joints->capacity, joints->count, sizeof *joints->later)) {
        vx_free(data);
        return false;
    }
    joints->later[joints->count++] = (LaterHeader){walk->body, data, size, 0};
    return true;
}

static void fill_header(Joints *joints, uint64_t start, Bytes bytes)
{
    LaterHeader *header = joints->count ? &joints->later[joints->count - 1] : NULL;
    const uint64_t at = header ? header->position + header->filled - start : UINT64_MAX;
    if (at >= bytes.size)
        return;
    const size_t count = VX_MIN(bytes.size - at, header->size - header->filled);
    memcpy(header->data + header->filled, bytes.data + at, count);
    header->filled += count;
}

static bool note_element(Joints *joints)
{
    ElementWalk *walk = &joints->walk;
    const bool has_body = walk->next > walk->body;
    if (walk->type == MATROSKA_TRACKS || walk->type == VX_BOX("moov"))
        return begin_header(joints);
    if (walk->type == MATROSKA_SEGMENT) {
        joints->segment_end = has_body ? walk->next : 0;
        walk->next = walk->body;
    } else if (walk->type == MATROSKA_CLUSTER) {
        /* A seek would leave the walk behind among the clusters. */
        walk->next = VX_MAX(walk->next, joints->segment_end);
    } else if (walk->type == VX_BOX("ftyp")) {
        joints->awaits_fragment = joints->headers;
    } else if (walk->type == VX_BOX("moof")) {
        joints->fragmented = true;
        joints->awaits_fragment = false;
    } else if (walk->type == VX_BOX("mdat")) {
        joints->loses_frames |= joints->awaits_fragment && has_body;
    }
    return true;
}

bool vx_joints_follow(Joints *joints, uint64_t start, Bytes bytes)
{
    if (!start && bytes.size >= 4 && AV_RB32(bytes.data) == MATROSKA_FILE)
        joints->walk.grammar = GRAMMAR_MATROSKA;
    for (;;) {
        fill_header(joints, start, bytes);
        if (!vx_next_element(&joints->walk, start, bytes))
            return true;
        if (!note_element(joints))
            return false;
    }
}

void vx_joints_free(Joints *joints)
{
    for (size_t i = 0; i < joints->count; i++)
        vx_free(joints->later[i].data);
    vx_free(joints->later);
    *joints = (Joints){0};
}

/* Of the children that follow so many bytes of their parent's own. */
static Bytes child_box(Bytes parent, size_t own_bytes, uint32_t type)
{
    if (parent.size <= own_bytes)
        return (Bytes){0};
    const Bytes children = {parent.data + own_bytes, parent.size - own_bytes};
    return vx_child_element(GRAMMAR_MP4, children, type, 0);
}

static Bytes sets_in_mp4(Bytes moov, unsigned track)
{
    enum { LIST_BYTES = 8, VIDEO_ENTRY_BYTES = 78 };
    static const char *const path[] = {"mdia", "minf", "stbl", "stsd"};
    Bytes box = vx_child_element(GRAMMAR_MP4, moov, VX_BOX("trak"), track);
    for (size_t i = 0; i < VX_COUNT(path); i++)
        box = child_box(box, 0, VX_BOX(path[i]));
    const Bytes entry = child_box(box, LIST_BYTES, 0);
    const Bytes h264 = child_box(entry, VIDEO_ENTRY_BYTES, VX_BOX("avcC"));
    return h264.size ? h264 : child_box(entry, VIDEO_ENTRY_BYTES, VX_BOX("hvcC"));
}

Bytes vx_later_parameter_sets(const Joints *joints, int64_t position, unsigned track)
{
    size_t before = 0;
    for (size_t end = joints->count; before < end;) {
        const size_t middle = (before + end) / 2;
        if ((int64_t)joints->later[middle].position <= position)
            before = middle + 1;
        else
            end = middle;
    }
    if (!before)
        return (Bytes){0};
    const Bytes header = {joints->later[before - 1].data, joints->later[before - 1].filled};
    if (joints->walk.grammar == GRAMMAR_MP4)
        return joints->fragmented ? sets_in_mp4(header, track) : (Bytes){0};
    const Bytes entry = vx_child_element(GRAMMAR_MATROSKA, header, MATROSKA_TRACK, track);
    return vx_child_element(GRAMMAR_MATROSKA, entry, MATROSKA_CODEC_PRIVATE, 0);
}
