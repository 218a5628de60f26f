/* Fixed-point ADM on a GPU. adm_gpu.h describes the tiles. */
#include "metric/adm/gpu_wavelet.h"

enum { TILE_SERIES = ADM_POOLS * ADM_BANDS };

typedef struct Tile {
    /* Column c has index c + OUTPUTS. */
    GPU_ALIGNED uint32_t neighbours[ADM_POOLS][ADM_TILE_ROWS][ADM_TILE_COLUMNS + 2 * OUTPUTS];
    /* An odd length spreads the rows over the memory's banks. */
    uint64_t sums[TILE_SERIES][ADM_TILE_ROWS][ADM_ROW_THREADS + 1];
} Tile;

/* Where a thread works. */
typedef struct ThreadPlace {
    int row; /* in the tile */
    int slot;
    int x; /* in the band */
    int y;
    bool computed;
    bool keeps;          /* this tile stores its approximation */
    bool tile_pools;     /* the same for the whole group */
    bool pools[OUTPUTS]; /* the column; whole rows are left out when they are added */
} ThreadPlace;

VX_INLINE ThreadPlace place_of(GpuThread t, const AdmLevelArguments *args)
{
    const int top = args->first_y + t.group_y * ADM_STEP_Y;
    ThreadPlace place;
    place.row = t.index / ADM_ROW_THREADS;
    place.slot = t.index % ADM_ROW_THREADS;
    place.x = args->first_x + t.group_x * ADM_STEP_X + place.slot * OUTPUTS;
    place.y = top + place.row;
    place.computed =
        place.x < args->columns.computed.end && vx_interval_has(args->rows.computed, place.y);
    place.keeps =
        args->approximations && place.row < ADM_STEP_Y && place.slot < ADM_ROW_THREADS - 1;
    place.tile_pools =
        (unsigned)(t.group_x - args->first_pooling_tile) < (unsigned)args->out.tiles &&
        top + ADM_STEP_Y >= args->rows.pooled.first && top + 1 < args->rows.pooled.end;
    GPU_UNROLL
    for (int i = 0; i < OUTPUTS; i++) {
        const int column = place.slot * OUTPUTS + i;
        place.pools[i] = column >= 1 && column <= ADM_STEP_X &&
                         vx_interval_has(args->columns.pooled, place.x + i);
    }
    return place;
}

/* Adds the threads' sums of `count` series, row by row. */
VX_INLINE void store_row_parts(GpuThread t, const AdmLevelArguments *args, const Tile *tile,
                               int first_series, int count)
{
    gpu_barrier(t);
    const int series = t.index / ADM_TILE_ROWS, row = t.index % ADM_TILE_ROWS;
    const int y = args->first_y + t.group_y * ADM_STEP_Y + row;
    if (series >= count || row < 1 || row > ADM_STEP_Y || !vx_interval_has(args->rows.pooled, y))
        return;
    uint64_t sum = 0;
    GPU_UNROLL
    for (int slot = 0; slot < ADM_ROW_THREADS; slot++)
        sum += tile->sums[series][row][slot];
    const int line =
        (t.group_x - args->first_pooling_tile) * args->out.series + first_series + series;
    args->out.parts[(size_t)line * args->out.rows + (y - args->rows.pooled.first)] = sum;
}

VX_INLINE void pool_reference(GpuThread t, const AdmLevelArguments *args, Tile *tile,
                              const ThreadPlace *place, int level, const Details *o)
{
    GPU_UNROLL
    for (int band = 0; band < ADM_BANDS; band++) {
        uint64_t sum = 0;
        GPU_UNROLL
        for (int i = 0; i < OUTPUTS; i++)
            sum += denominator_term(level, place->pools[i] ? o->band[band][i] : 0,
                                    args->reference_term_shift & 31);
        tile->sums[band][place->row][place->slot] = sum;
    }
    store_row_parts(t, args, tile, 0, ADM_BANDS);
}

/* What all maskings of an input share. */
typedef struct Decoupled {
    Details whole;
    Details restored; /* at level 0, anything with the same median of 0, itself and the whole */
    bool aligned[OUTPUTS];
} Decoupled;

GPU_COLD int32_t restored_part_rarely(int32_t o, int32_t t)
{
    return restored_part(o, t);
}

VX_INLINE void decouple(const Details *o, bool level0, bool angle_matters, Decoupled *d)
{
    uint32_t magnitudes = 0;
    GPU_UNROLL
    for (int i = 0; i < OUTPUTS; i++) {
        d->aligned[i] =
            angle_matters && is_aligned_quickly(o->band[BAND_H][i], o->band[BAND_V][i],
                                                d->whole.band[BAND_H][i], d->whole.band[BAND_V][i]);
        GPU_UNROLL
        for (int band = 0; band < ADM_BANDS; band++) {
            const int32_t from = o->band[band][i];
            d->restored.band[band][i] = level0 ? from : restored_part(from, d->whole.band[band][i]);
            magnitudes |= (uint32_t)gpu_abs(from);
        }
    }
    if (VX_UNLIKELY(level0 && magnitudes >= MEDIAN_LIMIT)) {
        GPU_UNROLL
        for (int k = 0; k < ADM_BANDS * OUTPUTS; k++)
            d->restored.band[k / OUTPUTS][k % OUTPUTS] = restored_part_rarely(
                o->band[k / OUTPUTS][k % OUTPUTS], d->whole.band[k / OUTPUTS][k % OUTPUTS]);
    }
}

VX_INLINE void apply_gain(const Decoupled *d, bool level0, Gain gain, Details *out)
{
    GPU_UNROLL
    for (int k = 0; k < ADM_BANDS * OUTPUTS; k++) {
        const int band = k / OUTPUTS, i = k % OUTPUTS;
        const int32_t plain = d->restored.band[band][i], whole = d->whole.band[band][i];
        if (level0)
            out->band[band][i] = bounded_by(plain * (d->aligned[i] ? gain.whole : 1), whole);
        else if (d->aligned[i])
            out->band[band][i] =
                bounded_by(VX_CLAMP(plain, -gain.most, gain.most) * gain.whole, whole);
        else
            out->band[band][i] = plain;
    }
    if (VX_UNLIKELY(gain.whole == 0)) {
        GPU_UNROLL
        for (int k = 0; k < ADM_BANDS * OUTPUTS; k++) {
            const int band = k / OUTPUTS, i = k % OUTPUTS;
            if (d->aligned[i])
                out->band[band][i] = bounded_by(
                    times_fraction(d->restored.band[band][i], gain.mantissa, gain.fraction_bits),
                    d->whole.band[band][i]);
        }
    }
}

/* One pool's signals, and its masker's share at the centre less that to a neighbour. */
typedef struct Pool {
    uint32_t signal[ADM_BANDS][OUTPUTS];
    uint32_t centre[OUTPUTS];
} Pool;

VX_INLINE void spread(Tile *tile, const ThreadPlace *place, bool level0,
                      const AdmGpuMasking *masking, const Details *whole, const Details *restored,
                      Pool pools[ADM_POOLS])
{
    GPU_UNROLL
    for (int part = 0; part < ADM_POOLS; part++) {
        GpuWords4 neighbours;
        GPU_UNROLL
        for (int i = 0; i < OUTPUTS; i++) {
            uint32_t around = 0, centre = 0;
            GPU_UNROLL
            for (int band = 0; band < ADM_BANDS; band++) {
                const uint32_t weight =
                    band == BAND_D ? masking->diagonal_weight : masking->straight_weight;
                const int32_t kept = restored->band[band][i];
                const int32_t value =
                    part == POOL_DETAIL
                        ? kept
                        : (int32_t)((uint32_t)whole->band[band][i] - (uint32_t)kept);
                const uint32_t strength = weighted(level0, band, weight, value);
                pools[part].signal[band][i] = signal_of(level0, band, weight, value);
                around += (uint32_t)neighbour_share(level0, strength);
                centre += (uint32_t)centre_share(level0, strength);
            }
            neighbours.word[i] = around;
            pools[1 - part].centre[i] = centre - around;
        }
        gpu_store128(&tile->neighbours[1 - part][place->row][(place->slot + 1) * OUTPUTS],
                     neighbours);
    }
}

/* The shares of the three rows around, in the thread's columns and one more on either side. */
VX_INLINE void add_rows(const AdmLevelArguments *args, const Tile *tile, const ThreadPlace *place,
                        int pool, uint32_t columns[OUTPUTS + 2])
{
    const int above = place->row + (place->y == 0 ? 1 : -1);
    const int below = place->row + (place->y + 1 < args->rows.length);
    const int rows[3] = {VX_CLAMP(above, 0, ADM_TILE_ROWS - 1), place->row,
                         VX_MIN(below, ADM_TILE_ROWS - 1)};
    GPU_UNROLL
    for (int c = 0; c < OUTPUTS + 2; c++)
        columns[c] = 0;
    GPU_UNROLL
    for (int k = 0; k < 3; k++) {
        const uint32_t *own = &tile->neighbours[pool][rows[k]][(place->slot + 1) * OUTPUTS];
        const GpuWords4 middle = gpu_load128(own);
        GPU_UNROLL
        for (int c = 0; c < OUTPUTS + 2; c++)
            columns[c] += c == 0 || c > OUTPUTS ? own[c - 1] : middle.word[(c - 1) & 3];
    }
}

VX_INLINE void pool_numerator(const AdmLevelArguments *args, Tile *tile, const ThreadPlace *place,
                              bool level0, int index, const Pool *pool)
{
    uint32_t columns[OUTPUTS + 2];
    add_rows(args, tile, place, index, columns);
    uint64_t sums[ADM_BANDS] = {0, 0, 0};
    GPU_UNROLL
    for (int i = 0; i < OUTPUTS; i++) {
        /* Read first, or a compiler may choose between the addresses and keep an array. */
        const uint32_t before = columns[i], own = columns[i + 1], after = columns[i + 2];
        const uint32_t right = place->x + i + 1 < args->columns.length ? after : own;
        const uint32_t left = i == OUTPUTS - 1 && place->x < 0 ? right : before;
        const uint32_t shares = left + own + right + pool->centre[i];
        GPU_UNROLL
        for (int band = 0; band < ADM_BANDS; band++) {
            const uint32_t threshold =
                place->pools[i] ? threshold_of(level0, band, shares) : INT32_MAX;
            sums[band] += numerator_term(level0, band, pool->signal[band][i], threshold,
                                         args->term_shift[band] & 31);
        }
    }
    GPU_UNROLL
    for (int band = 0; band < ADM_BANDS; band++)
        tile->sums[index * ADM_BANDS + band][place->row][place->slot] = sums[band];
}

VX_INLINE void compare(GpuThread t, const AdmLevelArguments *args, Tile *tile,
                       const ThreadPlace *place, bool level0, int input, const Decoupled *decoupled)
{
    GPU_NO_UNROLL
    for (int i = 0; i < args->masking_count; i++) {
        const AdmGpuMasking *masking = &args->masking[i];
        if (masking->skipped)
            continue;
        Details restored;
        Pool pools[ADM_POOLS];
        apply_gain(decoupled, level0, masking->gain, &restored);
        spread(tile, place, level0, masking, &decoupled->whole, &restored, pools);
        gpu_barrier(t);
        GPU_UNROLL
        for (int pool = 0; pool < ADM_POOLS; pool++)
            pool_numerator(args, tile, place, level0, pool, &pools[pool]);
        store_row_parts(t, args, tile, ADM_BANDS + (input * args->masking_count + i) * TILE_SERIES,
                        TILE_SERIES);
    }
}

/* Intel's and AMD's compilers would work out the reference's reciprocals before the loop over the
 * inputs, and run out of registers. */
VX_INLINE void keep_in_loop(Details *o)
{
    GPU_UNROLL
    for (int k = 0; k < ADM_BANDS * OUTPUTS; k++) {
#if defined(VX_OPENCL)
        o->band[k / OUTPUTS][k % OUTPUTS] ^= gpu_hidden_zero();
#elif defined(__AMDGCN__) && defined(__HIP_DEVICE_COMPILE__)
        __asm__ volatile("" : "+v"(o->band[k / OUTPUTS][k % OUTPUTS]));
#endif
    }
    (void)o;
}

VX_INLINE void measure_tile(GpuThread t, const AdmLevelArguments *args, Tile *tile,
                            LevelInput source)
{
    const bool level0 = is_picture(source);
    const ThreadPlace place = place_of(t, args);
    Details o = {{{0}}};
    if (place.computed)
        transform(args, source, 0, place.x, place.y, place.keeps, &o);
    if (place.tile_pools)
        pool_reference(t, args, tile, &place,
                       level0                 ? 0
                       : source == FROM_FIRST ? 1
                                              : VX_MAX(args->level, 2),
                       &o);
    GPU_NO_UNROLL
    for (int input = 0; input < args->inputs; input++) {
        if (!level0)
            keep_in_loop(&o);
        Decoupled decoupled;
        decoupled.whole = o;
        if (place.computed)
            transform(args, source, 1 + input, place.x, place.y, place.keeps, &decoupled.whole);
        if (!place.tile_pools)
            continue;
        decouple(&o, level0, !level0 || args->has_gain, &decoupled);
        compare(t, args, tile, &place, level0, input, &decoupled);
    }
}

#define LEVEL_KERNEL(name, source)                                                                 \
    GPU_KERNEL_RESIDENT(name, AdmLevelArguments, Tile, ADM_THREADS, 2)                             \
    {                                                                                              \
        measure_tile(t, args, local, source);                                                      \
    }

LEVEL_KERNEL(adm_first_8, FROM_BYTES)
LEVEL_KERNEL(adm_first_deep, FROM_DEEP)
LEVEL_KERNEL(adm_second, FROM_FIRST)
LEVEL_KERNEL(adm_later, FROM_LATER)

GPU_KERNEL(adm_finish, AdmFinishArguments, GpuNoLocal, ADM_FINISH_THREADS)
{
    const int level = t.group_y, index = t.group_z;
    const AdmRowParts in = args->in[level];
    const int row = t.group_x * ADM_FINISH_THREADS + t.index;
    if (row - t.index >= in.rows ||
        (index > 0 && !(args->wanted[level] >> (index - 1) % args->numerators & 1)))
        return;
    uint64_t sums[ADM_BANDS] = {0, 0, 0};
    for (int tile = 0; tile < in.tiles && row < in.rows; tile++) {
        GPU_UNROLL
        for (int band = 0; band < ADM_BANDS; band++)
            sums[band] +=
                in.parts[(size_t)(tile * in.series + index * ADM_BANDS + band) * in.rows + row];
    }
    GPU_UNROLL
    for (int band = 0; band < ADM_BANDS; band++)
        sums[band] = index ? (uint64_t)round_shift((int64_t)sums[band], args->row_shift[level])
                           : round_shift_unsigned(sums[band], args->reference_row_shift[level]);
    gpu_group_add(t, args->sums + (index * ADM_LEVELS + level) * ADM_BANDS, sums, ADM_BANDS);
}
