/*
 * VIF on vectors. Rows stream in pairs through one ring for each scale and picture. A new pair may
 * complete a pair of the next scale, or a band of rows, which is then measured tile by tile: the
 * reference first, then each distorted input.
 */
#include "metric/vif/simd_moments.h"
#include "metric/vif/vif.h"

#if defined(SIMD_DOTPROD) || defined(SIMD_I8MM)
#include "metric/vif/neon_moments.h"
#endif

/* Pairs are numbered from the picture's top; those outside it hold mirrored rows. */
typedef struct Level {
    Pair *rings; /* [picture][slot][unit] */
    ptrdiff_t stride;
    int slots;
    int units; /* of a stored row, margins included */
    int width;
    int height;
    int next_pair;
    int end_pair;
    int next_row; /* to be measured */
    int end_row;
} Level;

typedef struct Work {
    const Pass *pass;
    const Frames *frames;
    int64_t *sums;
    Level levels[VIF_SCALES];
    uint16_t *rows[2]; /* on their way into a ring */
    vu16 *shrunk[2];   /* the pyramid's vertical results */
    vu16 *lines;       /* room for each picture's Lines to slide along a band */
    ptrdiff_t lines_step;
    Tile *tile;
    uint64_t filtered_pictures; /* a bit for each whose lines the last tile made */
    Lists lists;
} Work;

static size_t lay_out(Work *work, const Pass *pass, void *scratch)
{
    Carver carver = {scratch, 0};
    const size_t pictures = 1 + pass->inputs;
    for (int scale = 0; scale < VIF_SCALES; scale++) {
        Level *level = &work->levels[scale];
        level->width = vif_width(pass, scale);
        level->height = vif_height(pass, scale);
        level->units = VX_CEIL_DIV(level->width, LANES16) + OVERLAP;
        level->stride = level->units | 1; /* spreads a column over the cache's sets */
        level->slots = pairs_for(BAND_ROWS, scale);
        level->rings = vx_carve(&carver, pictures * level->slots * level->stride * sizeof(Pair));
    }
    const size_t row_bytes = (work->levels[0].units + 2) * sizeof(vu16);
    for (int i = 0; i < 2; i++) {
        work->rows[i] = vx_carve(&carver, row_bytes);
        work->shrunk[i] = vx_carve(&carver, row_bytes);
    }
    work->lines_step = sizeof(Lines) / sizeof(vu16) + work->levels[0].units;
    work->lines = vx_carve(&carver, pictures * work->lines_step * sizeof(vu16));
    work->tile = vx_carve(&carver, sizeof(Tile));
    const size_t list_bytes = (TILE_PIXELS + BATCH) * sizeof(int32_t);
    work->lists.reference = vx_carve(&carver, list_bytes);
    work->lists.distorted = vx_carve(&carver, list_bytes);
    work->lists.covariance = vx_carve(&carver, list_bytes);
    work->lists.noise = work->lists.distorted;
    work->lists.signal = work->lists.covariance;
    return carver.used;
}

/* The rows that a part measures, and the pairs that they and the smaller scales need. */
static void choose_rows(Work *work, int part)
{
    const VifPlan *plan = work->pass->plan;
    for (int scale = VIF_SCALES - 1; scale >= 0; scale--) {
        Level *level = &work->levels[scale];
        level->next_row = vif_first_row(work->pass, scale, part);
        level->end_row = vif_first_row(work->pass, scale, part + 1);
        level->next_pair = level->next_row / 2 - REACH(scale);
        level->end_pair = (level->end_row + 1) / 2 + REACH(scale);
        if (scale < plan->first_scale)
            level->next_row = level->end_row;
        if (scale == VIF_SCALES - 1)
            continue;
        const Level *smaller = level + 1;
        const int first = VX_MAX(2 * smaller->next_pair, 0) - REACH(scale + 1);
        const int end = VX_MIN(2 * smaller->end_pair, smaller->height) + REACH(scale + 1);
        level->next_pair = VX_MIN(level->next_pair, first);
        level->end_pair = VX_MAX(level->end_pair, end);
    }
}

VX_INLINE Pair *ring_of(const Level *level, int picture)
{
    return level->rings + picture * level->slots * level->stride;
}

VX_INLINE ptrdiff_t offset_of(const Level *level, int pair)
{
    return (pair + level->slots) % level->slots * level->stride;
}

/* The row that the next pair's upper or lower one mirrors. */
VX_INLINE int next_real_row(const Level *level, int lower)
{
    return vx_mirror(2 * level->next_pair + lower, level->height);
}

static void start_tile(Tile *tile, int pixels_left)
{
    tile->units = VX_MIN(VX_CEIL_DIV(pixels_left, LANES16), TILE_UNITS);
    for (int i = 0; i < 2 * tile->units; i++)
        tile->inside[i / 2].half[i % 2] =
            (pixel_of_lane(i % 2) + (i / 2 * LANES16 - pixels_left)) >> 31;
}

DEFINE_DOWN(bytes, 0, false)
DEFINE_STAGES(0)
DEFINE_STAGES(1)
DEFINE_STAGES(2)
DEFINE_STAGES(3)

static const Stages *stages_for(int scale, int depth)
{
#if defined(SIMD_DOTPROD) || defined(SIMD_I8MM)
    if (scale < BYTE_SCALES)
        return byte_stages_for(scale, depth);
#endif
    static const Stages of_bytes = STAGES(bytes, 0);
    static const Stages of_words[] = {STAGES(0, 0), STAGES(1, 1), STAGES(2, 2), STAGES(3, 3)};
    return scale == 0 && depth == 8 ? &of_bytes : &of_words[scale];
}

static TilePart source_of(const Work *work, int scale, int picture, const ptrdiff_t *offsets,
                          int unit)
{
    return (TilePart){ring_of(&work->levels[scale], picture) + unit, offsets,
                      (Lines *)(work->lines + picture * work->lines_step + unit)};
}

/* The first unit of lines that a picture's tile does not inherit from the tile before. */
static int first_new_unit(uint64_t made, int picture)
{
    return made >> picture & 1 ? OVERLAP : 0;
}

/* Bars and the backgrounds of screens are level, and add nothing to any sum. */
static void measure_tile(Work *work, int scale, const ptrdiff_t *offsets, int unit)
{
    const Pass *pass = work->pass;
    const Stages *stages = stages_for(scale, pass->format.depth);
    const int variants = pass->variant_count;
    int64_t *block = work->sums + vif_block(pass, scale);
    Tile *tile = work->tile;
    const uint64_t made = unit > 0 ? work->filtered_pictures : 0;
    const uint64_t crossed = unit > 0 && tile->textured_pixels > 0 ? made : 0;
    work->filtered_pictures = 0;

    const TilePart reference = source_of(work, scale, 0, offsets, unit);
    if (is_level(tile, reference, scale)) {
        end_reference(&(Listing){0}, tile, work->lists.reference);
    } else {
        work->filtered_pictures = 1;
        stages->moments_down(tile, &reference, first_new_unit(made, 0));
        stages->reference_across(tile, reference.lines, work->lists.reference);
    }
    const int textured = tile->textured_pixels;
    block[VIF_TEXTURED] += textured;
    block[VIF_DENOMINATOR] += denominator_of(work->lists.reference, textured);

    for (int input = 0; input < pass->inputs; input++) {
        const TilePart distorted = source_of(work, scale, 1 + input, offsets, unit);
        if (is_level(tile, distorted, scale))
            continue;
        work->filtered_pictures |= 2ULL << input;
        stages->moments_down(tile, &distorted, first_new_unit(made, 1 + input));
        if (textured > 0)
            stages->cross_down(tile, reference.rows, &distorted,
                               first_new_unit(crossed, 1 + input));
        block[VIF_FLAT_VARIANCE(input, variants)] +=
            stages->distorted_across(tile, distorted.lines, &work->lists);
        add_numerators(&work->lists, textured, ((const VifPlan *)pass->plan)->gain_limit, variants,
                       &block[VIF_NUMERATOR(input, variants, 0)]);
    }
}

/* Asks for the samples below a tile, so that they arrive while it is being measured. */
static void prefetch_tile(const Work *work, int x)
{
    const Level *level = &work->levels[0];
    const int deep = work->pass->format.depth > 8;
    const int end = VX_MIN(2 * level->next_pair + BAND_ROWS, level->height);
    for (int picture = 0; picture <= work->pass->inputs; picture++) {
        const Plane plane = vx_luma_of_side(work->frames, picture);
        for (int y = 2 * level->next_pair; y < end; y++)
            v_prefetch(vx_row(plane, y) + (x << deep), TILE_WIDTH << deep);
    }
}

static void measure_band(Work *work, int scale, int rows)
{
    Level *level = &work->levels[scale];
    ptrdiff_t offsets[BAND_PAIRS];
    for (int k = 0; k < BAND_PAIRS; k++)
        offsets[k] = offset_of(level, level->next_row / 2 - REACH(scale) + k);
    work->tile->rows = rows;
    for (int x = 0; x < level->width; x += TILE_WIDTH) {
        if (scale == 0)
            prefetch_tile(work, x);
        if (x == 0 || x + TILE_WIDTH > level->width)
            start_tile(work->tile, level->width - x);
        measure_tile(work, scale, offsets, x / LANES16);
    }
    level->next_row += rows;
}

/* Mirrors the ends of work->rows, and makes them the next pair of a picture's ring. */
static void store_pair(Work *work, int scale, int picture)
{
    const Level *level = &work->levels[scale];
    for (int i = 0; i < 2; i++) {
        uint16_t *first = work->rows[i] + MARGIN;
        uint16_t *last = first + level->width - 1;
        for (int k = 1; k <= VIF_RADIUS(scale); k++) {
            first[-k] = first[k];
            last[k] = last[-k];
        }
    }
    Pair *pairs = ring_of(level, picture) + offset_of(level, level->next_pair);
    const vu16 *upper = (const vu16 *)work->rows[0];
    const vu16 *lower = (const vu16 *)work->rows[1];
    for (int unit = 0, units = level->units; unit < units; unit++)
        pairs[unit] = pair_rows(upper[unit], lower[unit]);
}

VX_INLINE void justify_row(uint16_t *row, const uint8_t *source, int width, int depth, bool deep)
{
    int x = 0;
    for (; x + LANES16 <= width; x += LANES16) {
        const vu16 samples = deep ? v_load_u16(source + 2 * x) : v_load_u8_as_16(source + x);
        v_store_u16(row + x, (samples * (uint16_t)(1 << (16 - depth))) ^ SIGN);
    }
    for (; x < width; x++)
        row[x] = (uint16_t)(vx_sample(source, x, deep) << (16 - depth)) ^ SIGN;
}

static void read_pair(Work *work, Plane plane)
{
    const Level *level = &work->levels[0];
    const int depth = work->pass->format.depth;
    for (int i = 0; i < 2; i++) {
        const uint8_t *source = vx_row(plane, next_real_row(level, i));
        if (depth > 8)
            justify_row(work->rows[i] + MARGIN, source, level->width, depth, true);
        else
            justify_row(work->rows[i] + MARGIN, source, level->width, 8, false);
        vx_watch_row(work->frames, source, &work->pass->format);
    }
}

VX_INLINE void shrink_across(uint16_t *row, const vu16 *line, int width, int scale)
{
    for (int x = 0; x < width; x += LANES16) {
        const uint16_t *unit = (const uint16_t *)line + MARGIN + 2 * x;
        const vi32 left = filter_even_pixels(unit, scale, HALF);
        const vi32 right = filter_even_pixels(unit + LANES16, scale, HALF);
        v_store_i16(row + x, v_narrow_i16(left >> 16, right >> 16));
    }
}

/* Fills work->rows for a scale, from the ring of the scale before. */
VX_INLINE void shrink_rows(Work *work, int picture, int scale)
{
    const Level *level = &work->levels[scale];
    const Level *larger = level - 1;
    const bool upside_down = next_real_row(level, 0) > next_real_row(level, 1);
    const int y = next_real_row(level, upside_down);
    const int count = 2 * REACH(scale) + 2;
    const Pair *window[2 * REACH(1) + 2];
    for (int k = 0; k < count; k++)
        window[k] = ring_of(larger, picture) + offset_of(larger, y - REACH(scale) + k);
    vu16 *lines[2] = {work->shrunk[upside_down], work->shrunk[!upside_down]};
    for (int unit = 0, units = larger->units; unit < units; unit++) {
        Pair pairs[2 * REACH(1) + 2];
        VX_UNROLL
        for (int k = 0; k < count; k++)
            pairs[k] = window[k][unit];
        Sums sums[2] = {sums_of(HALF), sums_of(HALF)};
        filter_down(sums, 2, 2, pairs, scale);
        lines[0][unit] = high_words(sums[0]);
        lines[1][unit] = high_words(sums[1]);
    }
    for (int i = 0; i < 2; i++)
        shrink_across(work->rows[i] + MARGIN, work->shrunk[i], level->width, scale);
}

static void shrink_pair(Work *work, int scale, int picture)
{
    if (scale == 1)
        shrink_rows(work, picture, 1);
    else if (scale == 2)
        shrink_rows(work, picture, 2);
    else
        shrink_rows(work, picture, 3);
}

/* Whether the scale before has the rows for this scale's next pair. */
static bool can_shrink(const Work *work, int scale)
{
    const Level *level = &work->levels[scale];
    const Level *larger = level - 1;
    const int y = VX_MAX(next_real_row(level, 0), next_real_row(level, 1));
    return level->next_pair < level->end_pair &&
           larger->next_pair >= VX_MIN(y + REACH(scale) + 1, larger->end_pair);
}

/* Adds a pair to each ring of a scale, and does all the work that this makes possible. */
static void advance(Work *work, int scale)
{
    Level *level = &work->levels[scale];
    for (int picture = 0; picture <= work->pass->inputs; picture++) {
        if (scale == 0)
            read_pair(work, vx_luma_of_side(work->frames, picture));
        else
            shrink_pair(work, scale, picture);
        store_pair(work, scale, picture);
    }
    level->next_pair++;

    while (scale + 1 < VIF_SCALES && can_shrink(work, scale + 1))
        advance(work, scale + 1);
    const int rows = VX_MIN(level->end_row - level->next_row, BAND_ROWS);
    if (rows > 0 && level->next_pair >= (level->next_row + rows + 1) / 2 + REACH(scale))
        measure_band(work, scale, rows);
}

static void measure(const Pass *pass, const Frames *frames, int part, void *scratch, void *sums)
{
    Work work = {.pass = pass, .frames = frames, .sums = sums};
    lay_out(&work, pass, scratch);
    choose_rows(&work, part);
    while (work.levels[0].next_pair < work.levels[0].end_pair)
        advance(&work, 0);
}

VmafxStatus SIMD_NAME(vx_vif_prepare)(Pass *pass, VmafxError *error)
{
    (void)error;
    Work work;
    pass->scratch_size = lay_out(&work, pass, NULL);
    pass->measure = measure;
    pass->watches_reference = pass->watches_distorted = true;
    return VMAFX_OK;
}
