/* Markers are those of ITU-T T.81, and the index of images is CIPA DC-007's. */
#include "media/ffmpeg/jpeg.h"

#include <libavutil/intreadwrite.h>
#include <string.h>

typedef struct JpegHeader {
    uint32_t size;   /* height and width; 0: it is no image */
    uint32_t images; /* that its index lists, itself included */
} JpegHeader;

static uint32_t images_in_index(const uint8_t *tiff, size_t size)
{
    enum { HEADER = 8, ENTRY = 12, NUMBER_OF_IMAGES = 0xB001 };
    if (size < HEADER)
        return 0;
    const bool big = tiff[0] == 'M';
    uint64_t at = big ? AV_RB32(tiff + 4) : AV_RL32(tiff + 4);
    if (at + 2 > size)
        return 0;
    unsigned entries = big ? AV_RB16(tiff + at) : AV_RL16(tiff + at);
    for (at += 2; entries-- && at + ENTRY <= size; at += ENTRY) {
        if ((big ? AV_RB16(tiff + at) : AV_RL16(tiff + at)) == NUMBER_OF_IMAGES)
            return big ? AV_RB32(tiff + at + 8) : AV_RL32(tiff + at + 8);
    }
    return 0;
}

static JpegHeader read_header(const uint8_t *data, size_t size)
{
    enum { FIRST_SOF = 0xC0, DHT = 0xC4, DAC = 0xCC, SOI = 0xD8, SOS = 0xDA, APP2 = 0xE2 };
    JpegHeader header = {0};
    for (size_t at = 0; at + 4 <= size;) {
        const unsigned marker = data[at + 1];
        if (data[at] != 0xFF || marker == 0xFF || marker == SOI) {
            at++;
            continue;
        }
        const size_t length = AV_RB16(data + at + 2);
        const uint8_t *body = data + at + 4;
        if (marker == SOS || length > size - at - 2)
            break;
        if (length >= 7 && (marker & 0xF0) == FIRST_SOF && marker != DHT && marker != DAC)
            header.size = AV_RB32(body + 1);
        else if (length >= 6 && marker == APP2 && !memcmp(body, "MPF", 4))
            header.images = images_in_index(body + 4, length - 6);
        at += 2 + length;
    }
    return header;
}

bool vx_jpeg_is_frame(JpegSieve *sieve, const uint8_t *data, size_t size)
{
    if (sieve->appended) {
        sieve->appended--;
        return false;
    }
    const JpegHeader header = read_header(data, size);
    if (!sieve->frames)
        sieve->first_size = header.size;
    sieve->lone |= sieve->frames == 1 && header.size != sieve->first_size;
    if (sieve->lone)
        return false;
    sieve->frames++;
    sieve->appended = header.images - (header.images > 0);
    return true;
}
