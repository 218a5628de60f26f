/* The boxes are those of ISO/IEC 14496-12 and 23008-12. */
#include "media/ffmpeg/heif.h"

#include <libavutil/intreadwrite.h>

#include "base/memory.h"
#include "media/elements.h"
#include "media/ffmpeg/bits.h"

enum { VERSION_BYTES = 4, LARGEST_META = 4 << 20, ONE = 1 << 16 };

static bool next_box(Bits *parent, const uint8_t **type, Bits *box)
{
    const size_t left = (size_t)(parent->end - parent->next);
    const size_t size = left >= VX_BOX_HEADER ? AV_RB32(parent->next) : 0;
    if (size < VX_BOX_HEADER || size > left)
        return false;
    *type = parent->next + 4;
    *box = (Bits){.next = parent->next + VX_BOX_HEADER, .end = parent->next + size};
    parent->next += size;
    return true;
}

/* Empty if there is none. */
static Bits child(Bits parent, const char *wanted)
{
    const uint8_t *type;
    for (Bits box; next_box(&parent, &type, &box);) {
        if (!memcmp(type, wanted, 4))
            return box;
    }
    return (Bits){.next = parent.end, .end = parent.end};
}

static unsigned version_of(Bits *box)
{
    return vx_bits(box, 32) >> 24;
}

static bool is_grid(Bits list, uint32_t item)
{
    vx_bits(&list, version_of(&list) ? 32 : 16);
    const uint8_t *type;
    for (Bits entry; next_box(&list, &type, &entry);) {
        if (vx_bits(&entry, version_of(&entry) > 2 ? 32 : 16) == item)
            return vx_bits(&entry, 16 + 32) == MKBETAG('g', 'r', 'i', 'd');
    }
    return false;
}

/* Each takes effect after those before it. The matrix's columns give the new x and y. */
static void apply_property(Bits properties, unsigned number, int32_t *m)
{
    const uint8_t *type = NULL;
    Bits box = {0};
    while (number && next_box(&properties, &type, &box))
        number--;
    if (number || !type)
        return;
    const unsigned value = vx_bits(&box, 8);
    for (int32_t *row = m; row <= m + 3; row += 3) {
        for (unsigned turns = memcmp(type, "irot", 4) ? 0 : value & 3; turns; turns--) {
            const int32_t x = row[0];
            row[0] = row[1];
            row[1] = -x;
        }
        if (!memcmp(type, "imir", 4))
            row[!(value & 1)] *= -1;
    }
}

static void orient(Bits group, uint32_t item, int32_t *matrix)
{
    Bits links = child(group, "ipma");
    const uint32_t flags = vx_bits(&links, 32);
    matrix[0] = matrix[4] = ONE;
    for (uint32_t entries = vx_bits(&links, 32); entries-- && !links.overrun;) {
        const bool ours = vx_bits(&links, flags >> 24 ? 32 : 16) == item;
        for (unsigned count = vx_bits(&links, 8); count--;) {
            vx_bit(&links);
            const unsigned number = vx_bits(&links, flags & 1 ? 15 : 7);
            if (ours)
                apply_property(child(group, "ipco"), number, matrix);
        }
    }
}

static VmafxStatus read_meta(const Coded *coded, uint64_t at, size_t size, Heif *heif,
                             VmafxError *error)
{
    uint8_t *bytes = vx_alloc(size);
    if (!bytes)
        return vx_out_of_memory(error);
    size_t got = 0;
    const VmafxStatus status =
        coded->calls->read(coded->media->stream, &at, bytes, size, &got, error);
    const Bits meta = {.next = bytes, .end = bytes + got};
    Bits primary = child(meta, "pitm");
    const uint32_t item = vx_bits(&primary, version_of(&primary) ? 32 : 16);
    heif->still = !primary.overrun;
    heif->tiled = heif->still && is_grid(child(meta, "iinf"), item);
    orient(child(meta, "iprp"), item, heif->matrix);
    vx_free(bytes);
    return status;
}

VmafxStatus vx_heif_read(const Coded *coded, Heif *heif, VmafxError *error)
{
    enum { FIRST_BOXES = 8, SKIPPED = VX_BOX_HEADER + VERSION_BYTES };
    Stream *stream = coded->media->stream;
    *heif = (Heif){0};
    uint64_t at = 0;
    for (int i = 0; i < FIRST_BOXES && stream->seekable && vx_is_format(coded, "mov"); i++) {
        uint8_t header[VX_BOX_HEADER] = {0};
        size_t got;
        if (at + VX_BOX_HEADER > stream->size)
            break;
        VX_TRY(coded->calls->read(stream, &(uint64_t){at}, header, sizeof header, &got, error));
        const uint32_t size = AV_RB32(header);
        if (!memcmp(header + 4, "moov", 4))
            *heif = (Heif){0};
        if (!memcmp(header + 4, "moov", 4) || size < VX_BOX_HEADER)
            break;
        if (!memcmp(header + 4, "meta", 4) && size > SKIPPED && size < LARGEST_META)
            VX_TRY(read_meta(coded, at + SKIPPED, size - SKIPPED, heif, error));
        at += size;
    }
    return VMAFX_OK;
}
