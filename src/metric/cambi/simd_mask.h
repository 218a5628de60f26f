/* The vector form's first stage: streams the 10-bit picture and its mask, a row at a time. */
#pragma once

#include "metric/cambi/forms.h"
#include "simd/simd.h"

enum {
    ROW_MARGIN = 64,                   /* samples that may be overwritten on either side of a row */
    CODE_ROWS = CAMBI_MASK_RADIUS + 2, /* from a row to the last one that its mask depends on */
};

typedef struct Masker {
    const CambiPicture *picture;
    int width;
    int height;
    ptrdiff_t stride; /* of all rows, in elements */
    int next_code_row;
    int next_equal_row;
    uint16_t *sampled;
    uint16_t *unsmoothed; /* two rows */
    uint16_t *codes;      /* CODE_ROWS rows */
    uint8_t *equal;       /* CAMBI_MASK_SIDE rows, then their sum, then the sums of the squares */
} Masker;

static inline ptrdiff_t padded_width(int width)
{
    return VX_ROUND_UP(width, ROW_MARGIN) + ROW_MARGIN;
}

/* Rows share the margin between them. */
static inline void *carve_rows(Carver *carver, int rows, int width, size_t element_size)
{
    vx_carve(carver, ROW_MARGIN * element_size);
    return vx_carve(carver, (rows * padded_width(width) + ROW_MARGIN) * element_size);
}

static inline Masker masker_lay_out(const CambiGeometry *geometry, Carver *carver)
{
    const int width = geometry->width;
    Masker masker = {.width = width, .height = geometry->height, .stride = padded_width(width)};
    masker.sampled = carve_rows(carver, 1, width, sizeof(uint16_t));
    masker.unsmoothed = carve_rows(carver, 2, width, sizeof(uint16_t));
    masker.codes = carve_rows(carver, CODE_ROWS, width, sizeof(uint16_t));
    masker.equal = carve_rows(carver, CAMBI_MASK_SIDE + 2, width, 1);
    return masker;
}

static inline void masker_start(Masker *masker, const CambiPicture *picture)
{
    masker->picture = picture;
    memset(masker->equal, 0, (CAMBI_MASK_SIDE + 1) * masker->stride);
}

VX_INLINE vu16 load_even_samples(const uint16_t *from)
{
    return v_narrow_u16(v_load_i32(from) & 0xFFFF, v_load_i32(from + LANES16) & 0xFFFF);
}

VX_INLINE vu16 load_codes(const uint8_t *from, bool deep, int depth)
{
    if (!deep)
        return v_load_u8_as_16(from) << 2;
    const vu16 samples = v_min_u16(v_load_u16(from), v_set_u16((1 << depth) - 1));
    if (depth <= 10)
        return samples << (10 - depth);
    return v_average_u16(samples >> (depth - 11), v_set_u16(0));
}

VX_INLINE void convert_row(uint16_t *to, const uint8_t *from, int width, bool deep, int depth)
{
    int x = 0;
    for (; x + LANES16 <= width; x += LANES16)
        v_store_u16(to + x, load_codes(from + (x << deep), deep, depth));
    if (x < width) {
        const vu8 rest = v_load_part(from + (x << deep), (size_t)(width - x) << deep);
        v_store_u16(to + x, load_codes((const uint8_t *)&rest, deep, depth));
    }
    to[width] = to[width - 1];
}

static inline void read_row(const Masker *masker, int y, uint16_t *to)
{
    const CambiGeometry *geometry = masker->picture->geometry;
    const int depth = masker->picture->plan->depth;
    const int width = masker->width;
    const uint8_t *from =
        vx_row(masker->picture->luma, geometry->row_from ? geometry->row_from[y] : y);
    if (geometry->column_from) {
        for (int x = 0; x < width; x++)
            masker->sampled[x] = vx_sample(from, geometry->column_from[x], depth > 8);
        convert_row(to, (const uint8_t *)masker->sampled, width, true, depth);
    } else if (depth == 8) {
        convert_row(to, from, width, false, 8);
    } else if (depth == 10) {
        convert_row(to, from, width, true, 10);
    } else {
        convert_row(to, from, width, true, depth);
    }
    vx_watch_row(masker->picture->frames, from, masker->picture->format);
}

static inline void smooth_row(const Masker *masker, int y, uint16_t *to)
{
    const int width = masker->width;
    const int next = VX_MIN(y + 1, masker->height - 1);
    uint16_t *row = masker->unsmoothed + y % 2 * masker->stride;
    uint16_t *below = masker->unsmoothed + next % 2 * masker->stride;
    if (y == 0)
        read_row(masker, y, row);
    if (next > y)
        read_row(masker, next, below);
    for (int x = 0; x < width; x += LANES16) {
        const vu16 upper = v_load_u16(row + x) + v_load_u16(row + x + 1);
        v_store_u16(to + x, (upper + v_load_u16(below + x) + v_load_u16(below + x + 1)) >> 2);
    }
    to[width] = to[width - 1];
}

static inline uint16_t *code_row(const Masker *masker, int y)
{
    return masker->codes + y % CODE_ROWS * masker->stride;
}

static inline void make_codes_through(Masker *masker, int last)
{
    for (; masker->next_code_row <= last; masker->next_code_row++) {
        const int y = masker->next_code_row;
        if (masker->picture->plan->smooth)
            smooth_row(masker, y, code_row(masker, y));
        else
            read_row(masker, y, code_row(masker, y));
    }
}

/* Zero where a sample equals its right and lower neighbours, else positive. */
VX_INLINE vi16 differences(const uint16_t *row, const uint16_t *below)
{
    const vi16 samples = v_load_i16(row);
    return (samples ^ v_load_i16(row + 1)) | (samples ^ v_load_i16(below));
}

/* An input row to fetch while others are worked on; when resampling, just some valid memory. */
static inline const uint8_t *upcoming_row(const Masker *masker, int y)
{
    enum { AHEAD = 4 };
    if (masker->picture->geometry->row_from)
        return (const uint8_t *)masker->sampled;
    return vx_row(masker->picture->luma, VX_MIN(y + AHEAD, masker->height - 1));
}

/* Slides the columns' sums down, so that they end with row y. */
static inline void slide_columns(Masker *masker, int y)
{
    const int width = masker->width;
    const int next = VX_MIN(y + 1, masker->height - 1);
    make_codes_through(masker, next);
    const uint16_t *row = code_row(masker, VX_MIN(y, next));
    const uint16_t *below = code_row(masker, next);
    uint8_t *oldest = masker->equal + y % CAMBI_MASK_SIDE * masker->stride;
    uint8_t *columns = masker->equal + CAMBI_MASK_SIDE * masker->stride;
    const vu8 inside = v_set_u8(y < masker->height);
    const bool deep = masker->picture->plan->depth > 8;
    const uint8_t *upcoming = upcoming_row(masker, y);
    for (int x = 0; x < width; x += LANES8) {
        v_prefetch(upcoming + (x << deep), 2 * LANES8);
        const vu8 equal =
            v_subs_u8(inside, v_narrow_u8(differences(row + x, below + x),
                                          differences(row + x + LANES16, below + x + LANES16)));
        v_store_u8(columns + x, v_load_u8(columns + x) + equal - v_load_u8(oldest + x));
        v_store_u8(oldest + x, equal);
    }
    memset(columns + width, 0, CAMBI_MASK_RADIUS);
}

VX_INLINE vu8 square_sums(const uint8_t *columns)
{
    vu8 sums = v_load_u8(columns);
    VX_UNROLL
    for (int i = 1; i <= CAMBI_MASK_RADIUS; i++)
        sums += v_load_u8(columns - i) + v_load_u8(columns + i);
    return sums;
}

VX_INLINE vu16 mark(vu16 codes, vu16 sums, vu16 least_flat)
{
    return codes | ((sums - least_flat) & CAMBI_NOT_FLAT);
}

/* Row y of the first scale, as marked samples. Rows are asked for in order. */
static inline void masker_row(Masker *masker, int y, uint16_t *to)
{
    const bool halved = masker->picture->plan->speedup;
    for (; masker->next_equal_row <= (y << halved) + CAMBI_MASK_RADIUS; masker->next_equal_row++)
        slide_columns(masker, masker->next_equal_row);

    const int width = masker->width;
    const uint16_t *codes = code_row(masker, y << halved);
    uint8_t *columns = masker->equal + CAMBI_MASK_SIDE * masker->stride;
    const vu16 least_flat = v_set_u16(masker->picture->geometry->flat_threshold + 1);
    if (halved) {
        for (int x = 0; x < width; x += LANES8) {
            const vu16 sums = (vu16)square_sums(columns + x) & 0xFF;
            v_store_u16(to + x / 2, mark(load_even_samples(codes + x), sums, least_flat));
        }
        return;
    }
    uint8_t *sums = columns + masker->stride;
    for (int x = 0; x < width; x += LANES8)
        v_store_u8(sums + x, square_sums(columns + x));
    for (int x = 0; x < width; x += LANES16)
        v_store_u16(to + x, mark(v_load_u16(codes + x), v_load_u8_as_16(sums + x), least_flat));
}
