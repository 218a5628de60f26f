#include "gpu/ingest.h"

/* 16 bytes of the output, from two aligned loads at most. */
VX_INLINE GpuWords4 fetch_wide(const IngestPlane *plane, const uint8_t *from, bool deep)
{
    const GpuWords4 first = gpu_load128(from);
    if (plane->components == 1)
        return first;
    const GpuWords4 second = gpu_load128(from + 16);
    const uint32_t selector =
        deep ? 0x5410 + 0x2222 * plane->component : 0x6420 + 0x1111 * plane->component;
    const GpuWords4 picked = {{gpu_permute(first.word[0], first.word[1], selector),
                               gpu_permute(first.word[2], first.word[3], selector),
                               gpu_permute(second.word[0], second.word[1], selector),
                               gpu_permute(second.word[2], second.word[3], selector)}};
    return picked;
}

/* The same from any address, touching only the first `bytes` of them. */
VX_INLINE GpuWords4 fetch_bytes(const IngestPlane *plane, const uint8_t *from, int bytes, bool deep)
{
    GpuWords4 words = {{0, 0, 0, 0}};
    GPU_UNROLL
    for (int i = 0; i < 16; i++) {
        const int sample = (i >> deep) * plane->components + plane->component;
        if (i < bytes)
            words.word[i / 4] |= (uint32_t)from[(sample << deep) + (i & deep)] << 8 * (i % 4);
    }
    return words;
}

GPU_KERNEL(ingest, IngestArguments, GpuNoLocal, INGEST_THREADS)
{
    enum { ROW_THREADS = INGEST_THREADS / INGEST_ROWS };
    const IngestPlane plane = args->plane[t.group_y];
    const int y = t.group_x * INGEST_ROWS + t.index / ROW_THREADS;
    if (y >= plane.height)
        return;
    const bool deep = plane.depth > 8;
    const uint8_t *row = plane.from + y * plane.from_stride;
    const uint32_t kept = (0xffffu >> plane.shift) * 0x10001u;
    uint32_t highest = 0;
    for (int x = t.index % ROW_THREADS * 16; x < plane.row_bytes; x += ROW_THREADS * 16) {
        const uint8_t *from = row + x * plane.components;
        GpuWords4 words = (uintptr_t)row % 16 == 0 && x + 16 <= plane.row_bytes
                              ? fetch_wide(&plane, from, deep)
                              : fetch_bytes(&plane, from, plane.row_bytes - x, deep);
        GPU_UNROLL
        for (int i = 0; i < 4 && deep; i++) {
            words.word[i] = words.word[i] >> plane.shift & kept;
            highest = gpu_max_x2(highest, words.word[i]);
        }
        if (plane.to != plane.from)
            gpu_store128(plane.to + y * plane.to_stride + x, words);
    }
    highest = VX_MAX(highest >> 16, highest & 0xffff);
    if (highest >> plane.depth != 0)
        gpu_atomic_max32(plane.excess, highest);
}
