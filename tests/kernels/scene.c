#include "scene.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static uint32_t hash(uint64_t x)
{
    x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9U;
    x = (x ^ x >> 27) * 0x94D049BB133111EBU;
    return (uint32_t)(x >> 32);
}

uint32_t random_below(uint64_t *state, uint32_t bound)
{
    return hash(*state += 0x9E3779B97F4A7C15U) % bound;
}

const char *pattern_name(Pattern pattern)
{
    static const char *const names[PATTERN_COUNT] = {"natural", "bands",  "noise",     "extremes",
                                                     "lines",   "flat",   "identical", "enhanced",
                                                     "patches", "panels", "over-range"};
    return names[pattern];
}

/* `placement` picks the end that touches a guard page, the row padding, an odd address and
 * the order of the rows. */
static Plane guarded_plane(Scene *scene, int plane, uint32_t placement)
{
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    const size_t row = vx_row_bytes(&scene->format, plane);
    const size_t stride = row + (placement & 1 ? (placement >> 8) % 40 * 2 : 0);
    const size_t bytes = stride * (VX_MAX(scene->format.height[plane], 1) - 1) + row;
    const size_t room = VX_ROUND_UP(bytes + 1, page);
    uint8_t *base = mmap(NULL, room + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (base == MAP_FAILED || mprotect(base + page, room, PROT_READ | PROT_WRITE) != 0)
        abort();
    scene->mappings[scene->mapping_count++] = (struct Mapping){base, room + 2 * page};
    const size_t odd = (placement & 12) == 12;
    const uint8_t *lowest = base + page + (placement & 2 ? room - bytes - odd : odd);
    if ((placement & 48) == 48)
        return (Plane){lowest + bytes - row, -(ptrdiff_t)stride};
    return (Plane){lowest, (ptrdiff_t)stride};
}

typedef struct Brush {
    Pattern pattern;
    uint64_t shared; /* the same for a frame's reference and distorted planes */
    uint64_t own;
    int side; /* 0 is the reference; 1 to 5 are ever more distorted */
    int time;
} Brush;

static int noise(uint64_t seed, int x, int y)
{
    return (int)(hash(seed + ((uint64_t)y << 20) + (uint64_t)x) >> 16);
}

static int natural(const Brush *brush, int x, int y)
{
    const int u = x + 3 * brush->time;
    const int region = noise(brush->shared, u / 37, y / 23);
    const int slope = abs((u * 131 + y * 197) % 60000 - 30000);
    const int texture = (noise(brush->shared + 1, u / 2, y) - 32768) / (2 << region % 11);
    return 12000 + slope + (region & 0x1F00) + (region % 3 ? texture : 0);
}

/* On a 16-bit scale, before clipping. */
static int paint(const Brush *brush, int x, int y)
{
    const int random = noise(brush->own, x, y);
    switch (brush->pattern) {
    case PATTERN_NATURAL:
        if (!brush->side)
            return natural(brush, x, y);
        return (3 * natural(brush, x, y) + natural(brush, x + 1, y)) / 4 +
               (random - 32768) / (256 >> brush->side);
    case PATTERN_BANDS: {
        const int step = 64 << hash(brush->own) % 3;
        const int ramp = 4000 + (int)(hash(brush->shared) % 20000) + 9 * x + 5 * y;
        return ramp / step * step + (random % 97 ? 0 : 256);
    }
    case PATTERN_EXTREMES:
        return random & 1 ? 65535 : 0;
    case PATTERN_LINES: {
        const int period = 1 + (int)(hash(brush->shared) % 5);
        const int u = x + (int)(hash(brush->own) % 3);
        const bool on = y / 24 % 2 ? (u / period + y / period) % 2 : u % (period + 2) == 0;
        return on != (hash(brush->own + 1) % 4 == 0) ? 65535 : 0;
    }
    case PATTERN_FLAT:
        return (int)(hash(brush->own) % 131072) - 32768;
    case PATTERN_IDENTICAL:
        return natural(brush, x, y);
    case PATTERN_ENHANCED:
        return 32768 + (natural(brush, x, y) - 32768) * (2 + brush->side * brush->side) / 4;
    case PATTERN_PATCHES: {
        const int patch = noise(brush->own, x / 21, y / 9);
        return patch % 4 ? 32768 + random / 256 : patch & 4 ? 65535 : 0;
    }
    case PATTERN_PANELS: {
        const uint64_t seed = noise(brush->own, y / 70, 0) % 4 ? brush->shared : brush->own;
        const int panel = noise(seed, (x + 40) / 170, y / 70);
        return panel % 3 ? (random % 6000 ? panel : random) : natural(brush, x, y);
    }
    default:
        return random;
    }
}

static Picture draw_picture(Scene *scene, Pattern pattern, uint64_t seed, int side, int time)
{
    Picture picture = {0};
    const Format *format = &scene->format;
    const int shift = pattern == PATTERN_OVER_RANGE && format->depth > 8 ? 0 : 16 - format->depth;
    for (int p = 0; p < (format->chroma == VMAFX_CHROMA_400 ? 1 : 3); p++) {
        const uint64_t shared = (uint64_t)hash(seed * 3 + p) << 32;
        const uint64_t own = (uint64_t)hash(shared + 1 + time + 4ULL * side) << 32;
        const Brush brush = {pattern, shared, own, side ? 1 + (side - 1) % 5 : 0, time};
        picture.plane[p] = guarded_plane(scene, p, hash(own + 7));
        for (int y = 0; y < format->height[p]; y++) {
            uint8_t *row = (uint8_t *)vx_row(picture.plane[p], y);
            for (int x = 0; x < format->width[p]; x++) {
                const int painted = paint(&brush, x, y);
                const int value = VX_CLAMP(painted, 0, 65535) >> shift;
                if (format->depth > 8)
                    ((DeepSample *)row)[x] = (uint16_t)value;
                else
                    row[x] = (uint8_t)value;
            }
        }
    }
    return picture;
}

void scene_leave_untagged(Scene *scene)
{
    for (int side = 0; side <= scene->inputs; side++)
        scene->sides[side] = (Side){.name = "a side",
                                    .chroma = scene->format.chroma,
                                    .depth = scene->format.depth,
                                    .height = scene->format.height[0],
                                    .frame_rate = {25, 1}};
}

void scene_describe(Scene *scene, uint64_t *random)
{
    static const unsigned matrices[] = {0, MATRIX_BT709, MATRIX_SMPTE170M, MATRIX_BT2020};
    static const unsigned primaries[] = {0, PRIMARIES_BT709, PRIMARIES_BT2020, PRIMARIES_P3};
    static const unsigned transfers[] = {
        0,           TRANSFER_BT709, TRANSFER_GAMMA28, TRANSFER_SRGB,
        TRANSFER_PQ, TRANSFER_HLG,   TRANSFER_LINEAR};
    for (Side *side = scene->sides; side <= scene->sides + scene->inputs; side++) {
        side->stated.range = random_below(random, 3);
        side->stated.matrix = matrices[random_below(random, VX_COUNT(matrices))];
        side->stated.transfer = transfers[random_below(random, VX_COUNT(transfers))];
        side->stated.primaries = primaries[random_below(random, VX_COUNT(primaries))];
        if (!random_below(random, 4))
            side->depth = 8;
        if (side->chroma != VMAFX_CHROMA_400 && !random_below(random, 3))
            side->chroma = random_below(random, side->chroma + 1);
        if (side->chroma == VMAFX_CHROMA_444 && random_below(random, 2))
            side->stated.matrix = MATRIX_IDENTITY;
    }
}

void scene_draw(Scene *scene, Format format, int inputs, Pattern pattern, uint64_t seed)
{
    *scene = (Scene){.format = format, .inputs = inputs};
    scene_leave_untagged(scene);
    for (int time = 0; time <= SCENE_HISTORY; time++) {
        scene->reference[time] = draw_picture(scene, pattern, seed, 0, time);
        for (int i = 0; i < inputs; i++)
            scene->distorted[time][i] = draw_picture(scene, pattern, seed, 1 + i, time);
    }
}

static bool read_picture(Scene *scene, FILE *file, Picture *picture)
{
    char marker[128];
    if (!fgets(marker, sizeof marker, file))
        return false;
    for (int p = 0; p < 3; p++) {
        picture->plane[p] = guarded_plane(scene, p, 0);
        const size_t bytes = vx_row_bytes(&scene->format, p) * scene->format.height[p];
        if (fread((void *)picture->plane[p].data, 1, bytes, file) != bytes)
            return false;
    }
    return true;
}

static int tag_number(const char *header, const char *tag, int fallback)
{
    const char *found = strstr(header, tag);
    return found ? (int)strtol(found + strlen(tag), NULL, 10) : fallback;
}

static bool read_frames(Scene *scene, const char *path, Picture pictures[1 + SCENE_HISTORY])
{
    FILE *file = fopen(path, "rb");
    if (!file)
        return false;
    char header[256];
    bool good = fgets(header, sizeof header, file) != NULL;
    if (good)
        scene->format = vx_format_of(tag_number(header, " W", 2), tag_number(header, " H", 2),
                                     tag_number(header, " C420p", 8), VMAFX_CHROMA_420);
    for (int time = SCENE_HISTORY; good && time >= 0; time--)
        good = read_picture(scene, file, &pictures[time]);
    fclose(file);
    return good;
}

bool scene_read(Scene *scene, const char *reference, const char *distorted, int inputs)
{
    *scene = (Scene){.inputs = inputs};
    Picture pictures[1 + SCENE_HISTORY];
    if (!read_frames(scene, reference, scene->reference) ||
        !read_frames(scene, distorted, pictures))
        return false;
    scene_leave_untagged(scene);
    for (int time = 0; time <= SCENE_HISTORY; time++) {
        for (int i = 0; i < inputs; i++)
            scene->distorted[time][i] = pictures[time];
    }
    return true;
}

Frames scene_frames(const Scene *scene, int first_input)
{
    Frames frames = {0};
    for (int age = 0; age <= VX_MAX_HISTORY; age++) {
        frames.reference[age] = &scene->reference[age % (1 + SCENE_HISTORY)];
        frames.distorted[age] = &scene->distorted[age % (1 + SCENE_HISTORY)][first_input];
    }
    /* Some inputs have only just begun. */
    const int reaches[] = {VX_MAX_HISTORY, VX_MAX_HISTORY, 3, VX_MAX_HISTORY, 0};
    for (int i = 0; first_input + i < scene->inputs; i++)
        frames.reach[i] = reaches[(scene->format.height[0] + first_input + i) % VX_COUNT(reaches)];
    return frames;
}

void scene_free(Scene *scene)
{
    for (int i = 0; i < scene->mapping_count; i++)
        munmap(scene->mappings[i].address, scene->mappings[i].bytes);
    scene->mapping_count = 0;
}
