#include "media/ffmpeg/headers.h"

#include <libavutil/crc.h>
#include <libavutil/mem.h>
#include <string.h>

static uint32_t checksum_of(const AVBufferRef *bytes)
{
    return bytes ? av_crc(av_crc_get_table(AV_CRC_32_IEEE), 1, bytes->data, bytes->size) : 0;
}

static Header *find_or_add(Headers *headers, HeaderKind kind, unsigned id)
{
    for (int i = 0; i < headers->count; i++) {
        if (headers->list[i].kind == kind && headers->list[i].id == id)
            return &headers->list[i];
    }
    Header *list = av_realloc_array(headers->list, (size_t)headers->count + 1, sizeof *list);
    if (!list)
        return NULL;
    headers->list = list;
    list[headers->count] = (Header){kind, id, NULL};
    return &list[headers->count++];
}

void vx_headers_keep(Headers *headers, HeaderKind kind, unsigned id, const uint8_t *data,
                     size_t size, int length_bytes)
{
    const size_t prefix = length_bytes ? (size_t)length_bytes : 3;
    Header *header = find_or_add(headers, kind, id);
    if (header && header->bytes && header->bytes->size == prefix + size &&
        !memcmp(header->bytes->data + prefix, data, size))
        return;
    AVBufferRef *bytes = header ? av_buffer_alloc(prefix + size) : NULL;
    if (!bytes) {
        headers->out_of_memory = true;
        return;
    }
    for (size_t i = 0; i < prefix; i++)
        bytes->data[i] = (uint8_t)((length_bytes ? size : 1) >> 8 * (prefix - 1 - i));
    memcpy(bytes->data + prefix, data, size);
    headers->checksum += checksum_of(bytes) - checksum_of(header->bytes);
    av_buffer_unref(&header->bytes);
    av_buffer_unref(&headers->primer);
    header->bytes = bytes;
}

static AVBufferRef *join(const Headers *headers)
{
    size_t size = 0;
    for (int i = 0; i < headers->count; i++)
        size += headers->list[i].bytes->size;
    AVBufferRef *primer = av_buffer_alloc(size);
    size = 0;
    for (HeaderKind kind = 0; primer && kind < HEADER_KINDS; kind++) {
        for (const Header *header = headers->list; header < headers->list + headers->count;
             header++) {
            if (header->kind != kind)
                continue;
            memcpy(primer->data + size, header->bytes->data, header->bytes->size);
            size += header->bytes->size;
        }
    }
    return primer;
}

AVBufferRef *vx_headers_primer(Headers *headers)
{
    if (!headers->count || headers->out_of_memory)
        return NULL;
    if (!headers->primer)
        headers->primer = join(headers);
    AVBufferRef *primer = headers->primer ? av_buffer_ref(headers->primer) : NULL;
    headers->out_of_memory = !primer;
    return primer;
}

void vx_headers_free(Headers *headers)
{
    for (int i = 0; i < headers->count; i++)
        av_buffer_unref(&headers->list[i].bytes);
    av_free(headers->list);
    av_buffer_unref(&headers->primer);
    *headers = (Headers){0};
}
