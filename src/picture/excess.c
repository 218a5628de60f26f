#include "picture/excess.h"

/* One core gets a third more from memory when it reads at several places, and asks ahead. */
enum { STREAMS = 4, STEP = 32 };

typedef uint16_t Samples __attribute__((vector_size(16), aligned(1), may_alias));

/* The bits that occur in row y, and in those `apart` rows after each other. */
VX_INLINE unsigned bits_used(Plane plane, int y, int apart, int streams, int width)
{
    Samples seen = {0};
    int x = 0;
    for (; x + STEP <= width; x += STEP) {
        VX_UNROLL
        for (int i = 0; i < streams; i++) {
            const uint8_t *from = vx_row(plane, y + i * apart) + 2 * (ptrdiff_t)x;
            const Samples *at = (const Samples *)from;
            if (streams > 1)
                __builtin_prefetch(from + plane.stride, 0, 2);
            seen |= (at[0] | at[1]) | (at[2] | at[3]);
        }
    }
    unsigned bits = 0;
    for (; x < width; x++) {
        for (int i = 0; i < streams; i++)
            bits |= vx_sample(vx_row(plane, y + i * apart), x, true);
    }
    for (int i = 0; i < 8; i++)
        bits |= seen[i];
    return bits;
}

bool vx_rows_exceed(Plane plane, int first, int end, int width, int depth)
{
    if (depth % 8 == 0)
        return false;
    const int apart = (end - first) / STREAMS;
    unsigned bits = 0;
    for (int y = first; y < first + apart; y++)
        bits |= bits_used(plane, y, apart, STREAMS, width);
    for (int y = first + STREAMS * apart; y < end; y++)
        bits |= bits_used(plane, y, 0, 1, width);
    return bits >> depth;
}
