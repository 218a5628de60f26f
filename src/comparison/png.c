#include "comparison/png.h"

#include <string.h>

#include "base/memory.h"
#include "os/library.h"

/* zlib is opened on demand, so that scoring needs it neither to build nor to start. */
typedef struct Zlib {
    int (*compress)(uint8_t *to, unsigned long *to_bytes, const uint8_t *from, unsigned long bytes);
    unsigned long (*bound)(unsigned long bytes);
    unsigned long (*crc32)(unsigned long crc, const uint8_t *data, unsigned bytes);
} Zlib;

enum { CHUNK_HEAD = 8, CHUNK_TAIL = 4, HEADER_BYTES = 13, SPARE = 128 };

static void put_word(uint8_t *at, uint32_t value)
{
    for (int i = 0; i < 4; i++)
        at[i] = (uint8_t)(value >> (24 - 8 * i));
}

/* Wraps the data that lies at chunk + CHUNK_HEAD, and returns the place after it. */
static uint8_t *close_chunk(const Zlib *zlib, uint8_t *chunk, const char type[4], size_t bytes)
{
    put_word(chunk, (uint32_t)bytes);
    for (int i = 0; i < 4; i++)
        chunk[4 + i] = (uint8_t)type[i];
    put_word(chunk + CHUNK_HEAD + bytes, (uint32_t)zlib->crc32(0, chunk + 4, (unsigned)bytes + 4));
    return chunk + CHUNK_HEAD + bytes + CHUNK_TAIL;
}

/* Each byte as its difference from the mean of the bytes to its left and above it. */
static void filter(const uint8_t *rgb, size_t row_bytes, int height, uint8_t *out)
{
    enum { AVERAGE = 3 };
    for (int y = 0; y < height; y++, rgb += row_bytes) {
        *out++ = AVERAGE;
        for (size_t i = 0; i < row_bytes; i++)
            *out++ = (uint8_t)(rgb[i] -
                               ((i < 3 ? 0 : rgb[i - 3]) + (y ? *(rgb + i - row_bytes) : 0)) / 2);
    }
}

static bool encode(const Zlib *zlib, const uint8_t *rgb, int width, int height, void **png,
                   size_t *bytes)
{
    static const uint8_t mark[] = {0x89, 'P', 'N', 'G', '\r', '\n', 0x1A, '\n'};
    const size_t filtered_bytes = (3 * (size_t)width + 1) * (size_t)height;
    unsigned long packed = zlib->bound(filtered_bytes);
    uint8_t *filtered = vx_alloc(filtered_bytes);
    uint8_t *file = vx_alloc(packed + SPARE);
    bool done = filtered && file;
    if (done) {
        memcpy(file, mark, sizeof mark);
        uint8_t *header = file + sizeof mark + CHUNK_HEAD;
        put_word(header, (uint32_t)width);
        put_word(header + 4, (uint32_t)height);
        header[8] = 8; /* bits */
        header[9] = 2; /* RGB */
        uint8_t *at = close_chunk(zlib, file + sizeof mark, "IHDR", HEADER_BYTES);
        filter(rgb, 3 * (size_t)width, height, filtered);
        done = zlib->compress(at + CHUNK_HEAD, &packed, filtered, filtered_bytes) == 0;
        at = close_chunk(zlib, close_chunk(zlib, at, "IDAT", packed), "IEND", 0);
        *bytes = (size_t)(at - file);
    }
    vx_free(filtered);
    if (done)
        *png = file;
    else
        vx_free(file);
    return done;
}

VmafxStatus vx_png(const uint8_t *rgb, int width, int height, void **png, size_t *bytes,
                   VmafxError *error)
{
    Library *library = vx_library_open(VX_ZLIB);
    Zlib zlib = {0};
    if (library)
        zlib = (Zlib){vx_library_find(library, "compress"),
                      vx_library_find(library, "compressBound"), vx_library_find(library, "crc32")};
    if (!zlib.compress || !zlib.bound || !zlib.crc32)
        return vx_fail(error, VMAFX_ERROR_OUTPUT, "images need zlib: install " VX_ZLIB);
    return encode(&zlib, rgb, width, height, png, bytes) ? VMAFX_OK : vx_out_of_memory(error);
}
