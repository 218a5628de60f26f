#include "gpu/opencl/memory.h"

#include <string.h>

#include "base/memory.h"
#include "gpu/diagnosis.h"

/* More than a driver can be asked for. */
enum { ALIGNMENT = 256 };

/* A card keeps them in the order of their addresses. */
typedef struct Block {
    uint8_t *start;
    size_t bytes;
    void *buffer; /* NULL for device memory */
} Block;

/* Of the first block that starts beyond the address. */
static size_t position_after(const Card *card, uintptr_t address)
{
    size_t low = 0, high = card->block_count;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if ((uintptr_t)card->blocks[middle].start > address)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

static void release(const Card *card, Block block)
{
    if (!block.buffer) {
        card->api->clSVMFree(card->context, block.start);
        return;
    }
    if (block.start) {
        card->api->clEnqueueUnmapMemObject(card->queue, block.buffer, block.start, 0, NULL, NULL);
        card->api->clFinish(card->queue);
    }
    card->api->clReleaseMemObject(block.buffer);
}

static VmafxStatus map_buffer(const Card *card, Block *block, VmafxError *error)
{
    int32_t result = CL_SUCCESS;
    block->buffer = card->api->clCreateBuffer(
        card->context, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, block->bytes, NULL, &result);
    VX_TRY(vx_opencl_status(result, "clCreateBuffer", error));
    block->start =
        card->api->clEnqueueMapBuffer(card->queue, block->buffer, true, CL_MAP_READ | CL_MAP_WRITE,
                                      0, block->bytes, 0, NULL, NULL, &result);
    if (result != CL_SUCCESS)
        release(card, *block);
    return vx_opencl_status(result, "clEnqueueMapBuffer", error);
}

static bool remember(Card *card, Block block)
{
    vx_lock(&card->lock);
    const bool has_room =
        vx_reserve(&card->blocks, &card->block_capacity, card->block_count, sizeof block);
    if (has_room) {
        const size_t position = position_after(card, (uintptr_t)block.start);
        Block *place = card->blocks + position;
        memmove(place + 1, place, (card->block_count++ - position) * sizeof block);
        *place = block;
    }
    vx_unlock(&card->lock);
    return has_room;
}

VmafxStatus vx_opencl_allocate(Card *card, GpuObject kind, size_t bytes, void **memory,
                               VmafxError *error)
{
    Block block = {.bytes = bytes + ALIGNMENT};
    if (kind == GPU_PINNED)
        VX_TRY(map_buffer(card, &block, error));
    else
        block.start = card->api->clSVMAlloc(card->context, CL_MEM_READ_WRITE, block.bytes, 0);
    if (!block.start)
        return vx_gpu_out_of_memory("clSVMAlloc", error);
    if (!remember(card, block)) {
        release(card, block);
        return vx_out_of_memory(error);
    }
    *memory = block.start + -(uintptr_t)block.start % ALIGNMENT;
    return VMAFX_OK;
}

void vx_opencl_free(Card *card, void *memory)
{
    if (!memory)
        return;
    vx_lock(&card->lock);
    const size_t after = position_after(card, (uintptr_t)memory);
    const Block block = card->blocks[after - 1];
    memmove(card->blocks + after - 1, card->blocks + after,
            (card->block_count-- - after) * sizeof block);
    vx_unlock(&card->lock);
    release(card, block);
}

size_t vx_opencl_reached(Card *card, const void *arguments, size_t bytes,
                         void *reached[OPENCL_MOST_REACHED])
{
    size_t count = 0;
    vx_lock(&card->lock);
    for (size_t at = 0; at + sizeof(uintptr_t) <= bytes; at += sizeof(uintptr_t)) {
        uintptr_t word;
        memcpy(&word, (const uint8_t *)arguments + at, sizeof word);
        const size_t after = position_after(card, word);
        const Block *block = after ? &card->blocks[after - 1] : NULL;
        if (block && !block->buffer && word - (uintptr_t)block->start < block->bytes &&
            !(count && reached[count - 1] == block->start))
            reached[count++] = block->start;
    }
    vx_unlock(&card->lock);
    return count;
}
