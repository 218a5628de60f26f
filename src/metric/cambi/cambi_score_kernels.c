/*
 * CAMBI's banding values on a GPU. A group ranks the codes that its tile's windows hold and makes a
 * bitmap of each, so that a count is a few population counts for each row of the window.
 *
 * It takes the largest value over the codes above and below, not the value of the larger count.
 * That is the same: the smaller count is below 2113, and up to there the value grows with the count
 * by more than the reciprocals' error.
 */
#include "metric/cambi/cambi_gpu.h"

enum {
    OWN_SAMPLES = CAMBI_TILE * CAMBI_TILE / CAMBI_THREADS,
    PRESENT_WORDS = VX_CEIL_DIV(CAMBI_CODES, 32),
    BITMAP_WORDS = 6144,
};

typedef struct ScoreTile {
    GPU_ALIGNED uint32_t bitmaps[BITMAP_WORDS];
    uint32_t present[PRESENT_WORDS];
    uint16_t ranks_before[PRESENT_WORDS + 1];
    uint16_t code_of[CAMBI_CODES];
    uint32_t first_value;
} ScoreTile;

/* The tile and what surrounds it. */
typedef struct Region {
    const CambiPlane *plane;
    int left;
    int top;
    int rows;
    int words;        /* in a row of a bitmap */
    int bitmap_words; /* from one bitmap to the next */
    int first_rank;   /* of those whose bitmaps are loaded */
    int end_rank;
} Region;

VX_INLINE bool is_counted(const CambiSteps *steps, int marked)
{
    return marked >= steps->first_counted && marked <= steps->last_counted;
}

VX_INLINE int rank_of(const ScoreTile *tile, int code)
{
    return tile->ranks_before[code / 32] +
           gpu_popcount32(tile->present[code / 32] & ((1u << code % 32) - 1));
}

/* Records which codes are present, or draws their bitmaps. Each byte of those has one owner. */
VX_INLINE void survey(GpuThread t, const CambiSteps *steps, ScoreTile *tile, const Region *region,
                      bool draw)
{
    const int chunks = 4 * region->words;
    for (int i = t.index; i < region->rows * chunks; i += CAMBI_THREADS) {
        const int x = region->left + i % chunks * CAMBI_CHUNK, y = region->top + i / chunks;
        if (x < 0 || x >= region->plane->width || y < 0 || y >= region->plane->height)
            continue;
        const GpuWords4 chunk = gpu_load128(plane_row(region->plane, t.group_z, y) + x);
        uint32_t run = 0;
        GPU_UNROLL
        for (int k = 0; k < CAMBI_CHUNK; k++) {
            const int marked = (uint16_t)(chunk.word[k / 2] >> k % 2 * 16);
            const int next = (uint16_t)(chunk.word[(k + 1) / 2 % 4] >> (k + 1) % 2 * 16);
            run |= 1u << k;
            if (k + 1 < CAMBI_CHUNK && next == marked)
                continue;
            if (is_counted(steps, marked) && draw) {
                const int rank = rank_of(tile, marked);
                if (rank >= region->first_rank && rank < region->end_rank)
                    ((uint8_t *)tile
                         ->bitmaps)[4 * (rank - region->first_rank) * region->bitmap_words + i] |=
                        run;
            } else if (is_counted(steps, marked)) {
                gpu_atomic_or32(&tile->present[marked / 32], 1u << marked % 32);
            }
            run = 0;
        }
    }
    gpu_barrier(t);
}

/* Returns how many codes are present. */
VX_INLINE int rank_codes(GpuThread t, ScoreTile *tile)
{
    if (t.index <= PRESENT_WORDS) {
        int rank = 0;
        for (int word = 0; word < t.index; word++)
            rank += gpu_popcount32(tile->present[word]);
        tile->ranks_before[t.index] = (uint16_t)rank;
        uint32_t bits = t.index < PRESENT_WORDS ? tile->present[t.index] : 0;
        for (; bits; bits &= bits - 1)
            tile->code_of[rank++] = (uint16_t)(32 * t.index + gpu_ctz32(bits));
    }
    gpu_barrier(t);
    return tile->ranks_before[PRESENT_WORDS];
}

VX_INLINE void draw_bitmaps(GpuThread t, const CambiSteps *steps, ScoreTile *tile,
                            const Region *region)
{
    const GpuWords4 zeros = {{0, 0, 0, 0}};
    const int words = (region->end_rank - region->first_rank) * region->bitmap_words;
    for (int i = 4 * t.index; i < words; i += 4 * CAMBI_THREADS)
        gpu_store128(tile->bitmaps + i, zeros);
    gpu_barrier(t);
    survey(t, steps, tile, region, true);
}

VX_INLINE uint32_t bits_below(int count)
{
    return count >= 32 ? ~0u : (1u << VX_MAX(count, 0)) - 1;
}

/* In the window of this thread's sample number `own`. */
VX_INLINE int count_rank(GpuThread t, const ScoreTile *tile, const Region *region, int window,
                         int rank, int own, int widest)
{
    const int left = t.index % CAMBI_TILE + 16 * (region->words - 1) - window / 2;
    const int top = (own * CAMBI_THREADS + t.index) / CAMBI_TILE;
    uint32_t inside[3];
    GPU_UNROLL
    for (int i = 0; i < 3; i++)
        inside[i] = bits_below(left + window - 32 * i) & ~bits_below(left - 32 * i);

    const uint32_t *row =
        tile->bitmaps + (rank - region->first_rank) * region->bitmap_words + top * region->words;
    int count = 0;
    for (int y = 0; y < window; y++, row += region->words) {
        if (widest > 33) {
            count += gpu_popcount32(row[0] & inside[0]) + gpu_popcount32(row[1] & inside[1]) +
                     gpu_popcount32(row[2] & inside[2]);
            continue;
        }
        const GpuWords2 bits = gpu_load64(row);
        const uint32_t low = bits.word[0] & inside[0], high = bits.word[1] & inside[1];
        count +=
            widest < 33 ? gpu_popcount32(low | high) : gpu_popcount32(low) + gpu_popcount32(high);
    }
    return count;
}

/* The largest value that the loaded bitmaps give a sample. */
VX_INLINE float banding_of(GpuThread t, const CambiScoreArguments *args, const ScoreTile *tile,
                           const Region *region, int code, int same, int own, int widest)
{
    const CambiSteps *steps = &args->steps;
    const int nearest = rank_of(tile, VX_MAX(code - steps->count, 0));
    float largest = 0;
    for (int rank = VX_MAX(nearest, region->first_rank); rank < region->end_rank; rank++) {
        const int step = gpu_abs(tile->code_of[rank] - code);
        if (step > steps->count)
            break;
        if (step == 0 || !vx_cambi_admits(steps, step, code))
            continue;
        const int other = count_rank(t, tile, region, args->window, rank, own, widest);
        const float value =
            vx_cambi_banding(args->reciprocals, steps->weight[step - 1], same, other);
        largest = VX_MAX(largest, value);
    }
    return largest;
}

/* One sweep over the codes counts each sample's own, and a second the others. Mostly all bitmaps
 * fit at once, and are drawn once. */
VX_INLINE void score_samples(GpuThread t, const CambiScoreArguments *args, ScoreTile *tile,
                             Region *region, const int *codes, float *values, int widest)
{
    survey(t, &args->steps, tile, region, false);
    const int ranks = rank_codes(t, tile);
    const int capacity = BITMAP_WORDS / region->bitmap_words;
    int same[OWN_SAMPLES] = {0};
    for (int sweep = 0; sweep < 2 && ranks > 1; sweep++) {
        for (region->first_rank = 0; region->first_rank < ranks; region->first_rank += capacity) {
            region->end_rank = VX_MIN(region->first_rank + capacity, ranks);
            if (sweep == 0 || ranks > capacity) {
                gpu_barrier(t);
                draw_bitmaps(t, &args->steps, tile, region);
            }
            GPU_UNROLL
            for (int own = 0; own < OWN_SAMPLES; own++) {
                if (!is_counted(&args->steps, codes[own]))
                    continue;
                const int rank = rank_of(tile, codes[own]);
                if (sweep == 1) {
                    const float value =
                        banding_of(t, args, tile, region, codes[own], same[own], own, widest);
                    values[own] = VX_MAX(values[own], value);
                } else if (rank >= region->first_rank && rank < region->end_rank) {
                    same[own] = count_rank(t, tile, region, args->window, rank, own, widest);
                }
            }
        }
    }
}

VX_INLINE void pool_values(GpuThread t, const CambiScoreArguments *args, ScoreTile *tile, int scale,
                           const float *values)
{
    CambiPool *pool = args->pools + t.group_z * CAMBI_SCALES + scale;
    uint32_t count = 0, total_count;
    uint64_t sum = 0;
    GPU_UNROLL
    for (int own = 0; own < OWN_SAMPLES; own++) {
        count += values[own] != 0;
        sum += vx_cambi_in_units(values[own]);
    }
    const uint32_t before = gpu_group_scan32(t, count, &total_count);
    if (total_count == 0)
        return;
    if (t.index == 0)
        tile->first_value = gpu_atomic_add32(&pool->count, total_count);
    gpu_group_add(t, &pool->total, &sum, 1);
    float *to = args->values + t.group_z * args->picture_step + args->scale[scale].start +
                tile->first_value + before;
    GPU_UNROLL
    for (int own = 0; own < OWN_SAMPLES; own++) {
        if (values[own] != 0)
            *to++ = values[own];
    }
}

VX_INLINE void score_tile(GpuThread t, const CambiScoreArguments *args, ScoreTile *tile, int widest)
{
    enum { OWN_STEP = CAMBI_THREADS / CAMBI_TILE };
    int scale = 0;
    while (t.group_x < args->first_tile[scale])
        scale++;
    const CambiPlane *plane = &args->plane[scale];
    const int number = t.group_x - args->first_tile[scale];
    const int across = VX_CEIL_DIV(plane->width, CAMBI_TILE);
    const int left = number % across * CAMBI_TILE, top = number / across * CAMBI_TILE;
    const int x = left + t.index % CAMBI_TILE, y = top + t.index / CAMBI_TILE;

    int codes[OWN_SAMPLES];
    bool counted = false;
    GPU_UNROLL
    for (int own = 0; own < OWN_SAMPLES; own++) {
        const bool inside = x < plane->width && y + own * OWN_STEP < plane->height;
        codes[own] = inside ? plane_row(plane, t.group_z, y + own * OWN_STEP)[x] : CAMBI_NOT_FLAT;
        counted |= is_counted(&args->steps, codes[own]);
    }
    if (t.index < PRESENT_WORDS)
        tile->present[t.index] = 0;
    if (!gpu_group_any(t, counted))
        return;

    /* The spare row in a bitmap spreads neighbouring ones over the memory's banks. */
    const int words = widest > 33 ? 3 : 2, rows = CAMBI_TILE + args->window - 1;
    Region region = {
        plane, left - 16 * (words - 1), top - args->window / 2, rows, words, (rows + 1) * words, 0,
        0};
    float values[OWN_SAMPLES] = {0};
    score_samples(t, args, tile, &region, codes, values, widest);
    pool_values(t, args, tile, scale, values);
    GPU_UNROLL
    for (int own = 0; own < OWN_SAMPLES; own++) {
        if (args->heat && values[own] != 0)
            args->heat[t.group_z * args->picture_step + args->scale[scale].start +
                       (size_t)(y + own * OWN_STEP) * plane->width + x] = values[own];
    }
}

GPU_KERNEL(cambi_score_31, CambiScoreArguments, ScoreTile, CAMBI_THREADS)
{
    score_tile(t, args, local, 31);
}

GPU_KERNEL(cambi_score_33, CambiScoreArguments, ScoreTile, CAMBI_THREADS)
{
    score_tile(t, args, local, 33);
}

GPU_KERNEL(cambi_score_65, CambiScoreArguments, ScoreTile, CAMBI_THREADS)
{
    score_tile(t, args, local, CAMBI_MAX_WINDOW);
}
