#include "media/ffmpeg/segment.h"

#include <libavutil/aes.h>
#include <libavutil/mem.h>
#include <string.h>

enum { LARGEST_ENCRYPTED = 1 << 30 };

SegmentReader vx_segment_reader(Client client, const MediaSegment *segment, Packing expected)
{
    SegmentReader reader = {
        .segment = *segment, .link = vx_link_to(client, segment->url), .expected = expected};
    reader.link.position = segment->offset;
    reader.link.end = segment->end;
    return reader;
}

void vx_segment_close(SegmentReader *reader)
{
    vx_link_close(&reader->link);
    av_freep(&reader->clear);
}

static Packing packing_of(const uint8_t head[VX_BOX_HEADER])
{
    for (int i = 4; i < VX_BOX_HEADER; i++) {
        if (head[i] < 'a' || head[i] > 'z')
            return head[0] == 'G' ? PACKING_TS : PACKING_OTHER;
    }
    return PACKING_MP4;
}

static bool may_be_mp4(const SegmentReader *reader)
{
    return reader->packing == PACKING_UNSEEN || reader->packing == PACKING_MP4;
}

/* Follows the chain of MP4's boxes through the bytes at `position`, and moves that on. */
static void watch(SegmentReader *reader, const uint8_t *data, size_t bytes)
{
    while (may_be_mp4(reader) &&
           vx_next_element(&reader->boxes, reader->position, (Bytes){data, bytes})) {
        if (reader->packing == PACKING_UNSEEN)
            reader->packing = packing_of(reader->boxes.header);
    }
    reader->position += bytes;
}

static VmafxStatus judge(const SegmentReader *reader, VmafxError *error)
{
    const Packing packing = reader->packing;
    const bool checked = reader->expected == PACKING_TS || reader->expected == PACKING_MP4;
    if (packing == PACKING_UNSEEN)
        return vx_link_refuse(&reader->link, "the segment is empty", error);
    if (checked && packing != reader->expected)
        return vx_link_refuse(&reader->link, "it is not in the format of the other segments",
                              error);
    if ((packing == PACKING_TS && reader->position % VX_TS_PACKET) ||
        (packing == PACKING_MP4 && reader->position != reader->boxes.next))
        return vx_link_refuse(&reader->link, "the segment is cut. Write or copy it again", error);
    return VMAFX_OK;
}

/* Not by libavformat's protocol, which takes a broken connection for the end. */
static VmafxStatus decrypt(SegmentReader *reader, VmafxError *error)
{
    size_t size = 0;
    for (size_t room = 1 << 16, got; size == 0 || size * 2 == room; room *= 2) {
        if (room > LARGEST_ENCRYPTED)
            return vx_link_refuse(&reader->link, "it is too large for a segment", error);
        if (av_reallocp(&reader->clear, room) < 0)
            return vx_out_of_memory(error);
        VX_TRY(vx_link_read(&reader->link, reader->clear + size, room - size, &got, error));
        size += got;
        if (!size)
            return judge(reader, error);
    }
    struct AVAES *aes = av_aes_alloc();
    if (!aes)
        return vx_out_of_memory(error);
    av_aes_init(aes, reader->segment.key, 8 * VX_KEY_BYTES, 1);
    av_aes_crypt(aes, reader->clear, reader->clear, (int)(size / VX_KEY_BYTES), reader->segment.iv,
                 1);
    av_free(aes);
    const size_t padding = reader->clear[size - 1];
    if (size % VX_KEY_BYTES || !padding || padding > VX_KEY_BYTES)
        return vx_link_refuse(&reader->link, "the segment is cut, or its key is wrong", error);
    reader->clear_bytes = size - padding;
    return VMAFX_OK;
}

VmafxStatus vx_segment_read(SegmentReader *reader, uint8_t *buffer, size_t bytes, size_t *got,
                            VmafxError *error)
{
    *got = 0;
    if (reader->segment.encrypted) {
        if (!reader->clear)
            VX_TRY(decrypt(reader, error));
        *got = VX_MIN(bytes, reader->clear_bytes - reader->position);
        memcpy(buffer, reader->clear + reader->position, *got);
    } else {
        VX_TRY(vx_link_read(&reader->link, buffer, bytes, got, error));
    }
    watch(reader, buffer, *got);
    return *got < bytes ? judge(reader, error) : VMAFX_OK;
}

VmafxStatus vx_segment_check(SegmentReader *reader, VmafxError *error)
{
    Link *link = &reader->link;
    VX_TRY(vx_link_connect(link, error));
    const uint64_t offset = reader->segment.offset;
    const uint64_t end = link->end == VX_UNKNOWN ? link->length : link->end;
    if (end > link->length)
        return vx_link_refuse(link, "it is shorter than the playlist says", error);
    while (may_be_mp4(reader) && reader->boxes.next + reader->boxes.header_bytes < end - offset) {
        uint8_t head[VX_BOX_HEADER];
        size_t got;
        reader->position = reader->boxes.next + reader->boxes.header_bytes;
        link->position = offset + reader->position;
        if (avio_seek(link->io, (int64_t)link->position, SEEK_SET) < 0)
            return vx_link_refuse(link, "it cannot seek", error);
        VX_TRY(vx_link_read(link, head, sizeof head, &got, error));
        watch(reader, head, got);
    }
    reader->position = end - offset;
    return judge(reader, error);
}
