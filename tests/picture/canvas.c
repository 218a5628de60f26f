#include "canvas.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

unsigned random_below(unsigned limit)
{
    static uint64_t state = 1;
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (unsigned)((state >> 32) * limit >> 32);
}

static uint8_t *map_guarded(size_t bytes, bool at_end, uint8_t **mapping, size_t *mapped)
{
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    const size_t inner = VX_ROUND_UP(bytes + (bytes == 0), page);
    *mapped = inner + 2 * page;
    *mapping = mmap(NULL, *mapped, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (*mapping == MAP_FAILED || mprotect(*mapping + page, inner, PROT_READ | PROT_WRITE) != 0)
        abort();
    memset(*mapping + page, 0xA5, inner);
    return *mapping + page + (at_end ? inner - bytes : 0);
}

static void map_plane(Canvas *canvas, int plane, size_t stride, bool at_end)
{
    const size_t bytes = stride * (size_t)canvas->format.height[plane];
    canvas->picture.plane[plane] =
        (Plane){map_guarded(bytes, at_end, &canvas->mapping[plane], &canvas->mapped[plane]),
                (ptrdiff_t)stride};
}

static unsigned draw_sample(Pattern pattern, int depth, unsigned before)
{
    if (pattern == PATTERN_EXTREMES)
        return random_below(3) ? before : before ^ ((1U << depth) - 1);
    return random_below(1U << (pattern == PATTERN_EXCESS && depth > 8 ? 16 : depth));
}

Canvas canvas_draw(const Format *format, Pattern pattern)
{
    Canvas canvas = {.format = *format};
    const size_t size = format->depth > 8 ? 2 : 1;
    for (int plane = 0; plane < 3; plane++) {
        const bool at_end = random_below(2);
        const size_t row_bytes = vx_row_bytes(format, plane);
        map_plane(&canvas, plane, row_bytes + (!at_end && random_below(2)), at_end);
        uint16_t sample = 0;
        for (int y = 0; y < format->height[plane]; y++) {
            uint8_t *row = (uint8_t *)vx_row(canvas.picture.plane[plane], y);
            for (size_t at = 0; at < row_bytes; at += size) {
                sample = (uint16_t)draw_sample(pattern, format->depth, sample);
                memcpy(row + at, &sample, size);
            }
        }
    }
    return canvas;
}

Canvas canvas_convert(const Conversion *conversion, const Canvas *stored)
{
    Canvas canvas = {.format = conversion->to};
    for (int plane = 0; plane < 3; plane++)
        map_plane(&canvas, plane, VX_ROUND_UP(vx_row_bytes(&canvas.format, plane), 16), true);
    uint8_t *mapping;
    size_t mapped;
    uint8_t *scratch = map_guarded(conversion->scratch_size, true, &mapping, &mapped);
    vx_convert(conversion, &stored->picture, &canvas.picture, scratch);
    munmap(mapping, mapped);
    return canvas;
}

Canvas canvas_of(const Canvas *stored, const VmafxVideo *video, const Target *target)
{
    Arena arena = {0};
    Conversion conversion;
    if (vx_conversion_make(&conversion, video, target, PLANES_ALL, vx_best_isa(0), &arena, NULL))
        abort();
    const Canvas canvas = canvas_convert(&conversion, stored);
    vx_arena_free(&arena);
    return canvas;
}

Picture canvas_padded(const Format *format, const Canvas *canvas, Arena *arena)
{
    Picture picture;
    for (int plane = 0; plane < 3; plane++) {
        const size_t row_bytes = vx_row_bytes(format, plane);
        const size_t stride = VX_ROUND_UP(row_bytes, VX_ALIGNMENT) + VX_ALIGNMENT;
        uint8_t *data = vx_arena_alloc(arena, stride * (size_t)(format->height[plane] + 1));
        if (!data)
            abort();
        for (int y = 0; canvas && y < format->height[plane]; y++)
            memcpy(data + y * stride, vx_row(canvas->picture.plane[plane], y), row_bytes);
        picture.plane[plane] = (Plane){data, (ptrdiff_t)stride};
    }
    return picture;
}

int canvas_sample(const Canvas *canvas, int plane, int x, int y)
{
    return vx_sample(vx_row(canvas->picture.plane[plane], y), x, canvas->format.depth > 8);
}

void canvas_free(Canvas *canvas)
{
    for (int plane = 0; plane < 3; plane++)
        munmap(canvas->mapping[plane], canvas->mapped[plane]);
}

bool canvas_equals(const Canvas *canvas, int plane, Plane other)
{
    const Format *format = &canvas->format;
    for (int y = 0; y < format->height[plane]; y++) {
        for (int x = 0; x < format->width[plane]; x++) {
            const int own = canvas_sample(canvas, plane, x, y);
            const int theirs = vx_sample(vx_row(other, y), x, format->depth > 8);
            if (own != theirs) {
                fprintf(stderr, "plane %d at %d,%d: %d and %d\n", plane, x, y, own, theirs);
                return false;
            }
        }
    }
    return true;
}
