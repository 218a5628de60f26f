#include "media/elements.h"

static uint64_t big_endian(const uint8_t *bytes, size_t count)
{
    uint64_t value = 0;
    while (count--)
        value = value << 8 | *bytes++;
    return value;
}

static bool read_box(Bytes at, Element *box)
{
    const bool large = at.size >= 4 && big_endian(at.data, 4) == 1;
    box->header_bytes = large ? 2 * VX_BOX_HEADER : VX_BOX_HEADER;
    if (at.size < box->header_bytes)
        return false;
    const uint64_t size = large ? big_endian(at.data + VX_BOX_HEADER, 8) : big_endian(at.data, 4);
    box->type = (uint32_t)big_endian(at.data + 4, 4);
    box->body_bytes = VX_MIN(size - box->header_bytes, VX_ENDLESS);
    return true;
}

/* A number's first byte tells its length. */
static size_t number_bytes(uint8_t first)
{
    return (size_t)__builtin_clz(first | 1) - 23;
}

static bool read_matroska_element(Bytes at, Element *element)
{
    if (!at.size || at.size <= number_bytes(at.data[0]))
        return false;
    const size_t type_bytes = number_bytes(at.data[0]);
    const size_t size_bytes = number_bytes(at.data[type_bytes]);
    element->header_bytes = type_bytes + size_bytes;
    if (at.size < element->header_bytes)
        return false;
    const uint64_t open = (UINT64_C(1) << 7 * size_bytes) - 1;
    const uint64_t size = big_endian(at.data + type_bytes, size_bytes) & open;
    element->type = (uint32_t)big_endian(at.data, type_bytes);
    element->body_bytes = type_bytes > 4 ? VX_ENDLESS : size == open ? 0 : size;
    return true;
}

bool vx_read_element(Grammar grammar, Bytes at, Element *element)
{
    return grammar == GRAMMAR_MP4 ? read_box(at, element) : read_matroska_element(at, element);
}

Bytes vx_child_element(Grammar grammar, Bytes parent, uint32_t type, unsigned skipped)
{
    Element child;
    while (vx_read_element(grammar, parent, &child) &&
           child.body_bytes <= parent.size - child.header_bytes) {
        const Bytes body = {parent.data + child.header_bytes, child.body_bytes};
        if ((!type || child.type == type) && !skipped--)
            return body;
        parent = (Bytes){body.data + body.size, parent.size - child.header_bytes - body.size};
    }
    return (Bytes){0};
}

bool vx_next_element(ElementWalk *walk, uint64_t start, Bytes bytes)
{
    for (uint64_t at; (at = walk->next + walk->header_bytes - start) < bytes.size;) {
        walk->header[walk->header_bytes++] = bytes.data[at];
        Element element;
        if (vx_read_element(walk->grammar, (Bytes){walk->header, walk->header_bytes}, &element)) {
            walk->type = element.type;
            walk->body = walk->next + element.header_bytes;
            walk->next = walk->body + element.body_bytes;
            walk->header_bytes = 0;
            return true;
        }
    }
    return false;
}
