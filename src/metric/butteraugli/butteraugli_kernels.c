#include "metric/butteraugli/gpu_blur.h"

/* ---- One picture, at both sizes ---- */

/* At an odd size, the last column and row come twice, for halving. */
GPU_KERNEL(butteraugli_cones, ButteraugliArguments, GpuNoLocal, THREADS)
{
    enum { ACROSS = CONE_TILE_WIDTH / 4 };
    const GpuSize *full = &args->sizes[0];
    const int x = t.group_x * CONE_TILE_WIDTH + t.index % ACROSS * 4;
    const int y = t.group_y * CONE_TILE_HEIGHT + t.index / ACROSS * 2;
    const bool inside = is_in_picture(full, x, y);
    Quad cones[2][3];
    GPU_UNROLL
    for (int r = 0; r < 2; r++) {
        const int row = VX_MIN(y + r, full->rows.length - 1);
        Triple run[4];
        light_run(&args->cones, args->side, inside ? x : 0, row, 4, run);
        GPU_UNROLL
        for (int c = 0; c < 3; c++) {
            GPU_UNROLL
            for (int i = 0; i < 4; i++)
                cones[r][c].at[i] = x + i == full->columns.length ? run[i & 2].c[c] : run[i].c[c];
            if (inside)
                store_quad(sample_at(full, PLANE_CONES + c, x, row), cones[r][c]);
        }
    }
    if (!inside || args->size_count == 1)
        return;
    GPU_UNROLL
    for (int c = 0; c < 3; c++) {
        const float *upper = cones[0][c].at, *lower = cones[1][c].at;
        const GpuWords2 means = {
            {gpu_float_bits(mean_of_square(upper[0], upper[1], lower[0], lower[1])),
             gpu_float_bits(mean_of_square(upper[2], upper[3], lower[2], lower[3]))}};
        gpu_store64(sample_at(&args->sizes[1], PLANE_CONES + c, x / 2, y / 2), means);
    }
}

VX_INLINE int bands_of(const ButteraugliArguments *args)
{
    return args->side ? PLANE_Q : PLANE_P;
}

VX_INLINE Quad quad_at(const GpuSize *size, int plane, Spot spot)
{
    return load_quad(sample_at(size, plane, spot.x, spot.y));
}

VX_INLINE void put_quad(const GpuSize *size, int plane, Spot spot, Quad quad)
{
    store_quad(sample_at(size, plane, spot.x, spot.y), quad);
}

VX_INLINE Quad quad_less(Quad a, Quad b)
{
    GPU_UNROLL
    for (int i = 0; i < 4; i++)
        a.at[i] -= b.at[i];
    return a;
}

VX_INLINE void put_channels(const ButteraugliArguments *args, const GpuSize *size, Spot spot,
                            Quad *cones)
{
    GPU_UNROLL
    for (int c = 0; c < 3; c++) {
        const Quad sharp = quad_at(size, PLANE_CONES + c, spot);
        GPU_UNROLL
        for (int i = 0; i < 4; i++) {
            const float adapted = adapted_cone(c, sharp.at[i], cones[c].at[i]);
            cones[c].at[i] = spot.x + i < size->columns.length ? adapted : 0.0f;
        }
    }
    put_quad(size, PLANE_CHANNELS + CHANNEL_X, spot, quad_less(cones[0], cones[1]));
    GPU_UNROLL
    for (int i = 0; i < 4; i++)
        cones[0].at[i] += cones[1].at[i];
    put_quad(size, PLANE_CHANNELS + CHANNEL_Y, spot, cones[0]);
    const int kept = PLANE_P + BAND_LOW + CHANNEL_B;
    if (args->side)
        put_quad(size, PLANE_CHANNELS + CHANNEL_B, spot,
                 quad_less(quad_at(size, kept, spot), cones[2]));
    else
        put_quad(size, kept, spot, cones[2]);
}

GPU_KERNEL(butteraugli_channels, ButteraugliArguments, HeldRows, THREADS)
{
    const BlurTile tile = blur_tile(t, &args->sizes[t.group_z], BLUR_TILE_WIDTH, 3);
    if (!is_in_picture(tile.size, tile.left, tile.top))
        return;
    near_down(t, tile, local);
    gpu_barrier(t);
    GPU_NO_UNROLL
    for (int q = t.index; q < quad_count(tile); q += THREADS) {
        const Spot spot = spot_of_quad(tile, q);
        if (!is_in_picture(tile.size, spot.x, spot.y))
            continue;
        Quad surroundings[3];
        near_across(tile, spot, local, surroundings);
        put_channels(args, tile.size, spot, surroundings);
    }
}

GPU_KERNEL(butteraugli_low, ButteraugliArguments, HeldRows, THREADS)
{
    const int c = t.group_z / args->size_count;
    const BlurTile tile =
        blur_tile(t, &args->sizes[t.group_z % args->size_count], LOW_TILE_WIDTH, 1);
    if (!is_in_picture(tile.size, tile.left, tile.top))
        return;
    blur_down(t, tile, BLUR_LOW, PLANE_CHANNELS + c, local, 0);
    gpu_barrier(t);
    GPU_NO_UNROLL
    for (int q = t.index; q < quad_count(tile); q += THREADS) {
        const Spot spot = spot_of_quad(tile, q);
        if (!is_in_picture(tile.size, spot.x, spot.y))
            continue;
        const Quad whole = quad_at(tile.size, PLANE_CHANNELS + c, spot);
        const Quad low = blur_across(tile, spot, BLUR_LOW, local, 0);
        put_quad(tile.size, bands_of(args) + BAND_LOW + c, spot, low);
        put_quad(tile.size, PLANE_DETAILS + c, spot, quad_less(whole, low));
    }
}

VX_INLINE void put_mid_bands(const ButteraugliArguments *args, BlurTile tile, Spot spot,
                             const HeldRows *held)
{
    Quad rests[2];
    GPU_UNROLL
    for (int c = 0; c < 2; c++)
        rests[c] = quad_at(tile.size, PLANE_DETAILS + c, spot);
    GPU_UNROLL
    for (int c = 0; c < CHANNELS; c++) {
        if (c == CHANNEL_B && args->side == 0)
            continue;
        Quad mid = blur_across(tile, spot, BLUR_MID, held, c);
        if (c != CHANNEL_B)
            rests[c] = quad_less(rests[c], mid);
        GPU_UNROLL
        for (int i = 0; i < 4; i++)
            mid.at[i] = mid_band(c, mid.at[i]);
        put_quad(tile.size, bands_of(args) + BAND_MID + c, spot, mid);
    }
    GPU_UNROLL
    for (int i = 0; i < 4; i++)
        rests[CHANNEL_X].at[i] = unhidden_rest(rests[CHANNEL_X].at[i], rests[CHANNEL_Y].at[i]);
    GPU_UNROLL
    for (int c = 0; c < 2; c++)
        put_quad(tile.size, PLANE_RESTS + c, spot, rests[c]);
}

GPU_KERNEL_RESIDENT(butteraugli_mid, ButteraugliArguments, HeldRows, THREADS, 4)
{
    const BlurTile tile = blur_tile(t, &args->sizes[t.group_z], BLUR_TILE_WIDTH, 3);
    if (!is_in_picture(tile.size, tile.left, tile.top))
        return;
    GPU_UNROLL
    for (int c = 0; c < CHANNELS; c++) {
        if (c != CHANNEL_B || args->side)
            blur_down(t, tile, BLUR_MID, PLANE_DETAILS + c, local, c);
    }
    gpu_barrier(t);
    GPU_NO_UNROLL
    for (int q = t.index; q < quad_count(tile); q += THREADS) {
        const Spot spot = spot_of_quad(tile, q);
        if (is_in_picture(tile.size, spot.x, spot.y))
            put_mid_bands(args, tile, spot, local);
    }
}

VX_INLINE void put_fine_bands(const ButteraugliArguments *args, BlurTile tile, Spot spot,
                              const HeldRows *held)
{
    const Quad rests[2] = {quad_at(tile.size, PLANE_RESTS + CHANNEL_X, spot),
                           quad_at(tile.size, PLANE_RESTS + CHANNEL_Y, spot)};
    FineBands fine[2][4];
    GPU_UNROLL
    for (int c = 0; c < 2; c++) {
        const Quad blurred = blur_across(tile, spot, BLUR_HIGH, held, c);
        Quad high, ultra;
        GPU_UNROLL
        for (int i = 0; i < 4; i++) {
            fine[c][i] = fine_bands(c, rests[c].at[i], blurred.at[i]);
            high.at[i] = fine[c][i].high;
            ultra.at[i] = fine[c][i].ultra;
        }
        put_quad(tile.size, bands_of(args) + BAND_HIGH + c, spot, high);
        put_quad(tile.size, bands_of(args) + BAND_ULTRA + c, spot, ultra);
    }
    Quad activity;
    GPU_UNROLL
    for (int i = 0; i < 4; i++)
        activity.at[i] = fine_activity(fine[CHANNEL_X][i], fine[CHANNEL_Y][i]);
    put_quad(tile.size, PLANE_SHARP_ACTIVITY, spot, activity);
}

GPU_KERNEL(butteraugli_fine, ButteraugliArguments, HeldRows, THREADS)
{
    const BlurTile tile = blur_tile(t, &args->sizes[t.group_z], BLUR_TILE_WIDTH, 2);
    if (!is_in_picture(tile.size, tile.left, tile.top))
        return;
    GPU_UNROLL
    for (int c = 0; c < 2; c++)
        blur_down(t, tile, BLUR_HIGH, PLANE_RESTS + c, local, c);
    gpu_barrier(t);
    GPU_NO_UNROLL
    for (int q = t.index; q < quad_count(tile); q += THREADS) {
        const Spot spot = spot_of_quad(tile, q);
        if (is_in_picture(tile.size, spot.x, spot.y))
            put_fine_bands(args, tile, spot, local);
    }
}

GPU_KERNEL(butteraugli_activity, ButteraugliArguments, HeldRows, THREADS)
{
    const BlurTile tile = blur_tile(t, &args->sizes[t.group_z], BLUR_TILE_WIDTH, 1);
    if (!is_in_picture(tile.size, tile.left, tile.top))
        return;
    blur_down(t, tile, BLUR_ACTIVITY, PLANE_SHARP_ACTIVITY, local, 0);
    gpu_barrier(t);
    GPU_NO_UNROLL
    for (int q = t.index; q < quad_count(tile); q += THREADS) {
        const Spot spot = spot_of_quad(tile, q);
        if (is_in_picture(tile.size, spot.x, spot.y))
            put_quad(tile.size, bands_of(args) + BAND_ACTIVITY, spot,
                     blur_across(tile, spot, BLUR_ACTIVITY, local, 0));
    }
}

/* ---- The pair ---- */

enum {
    TERM_ROWS = BAND_ROWS + 2 * LINE_RADIUS,
    TERM_COLUMNS = MAP_TILE_WIDTH + 2 * LINE_RADIUS,
};

/* The line terms of one band's X and Y. */
typedef struct Terms {
    GPU_ALIGNED float at[2][TERM_ROWS][TERM_COLUMNS];
} Terms;

/* The top of a thread's run of pixels. */
VX_INLINE Spot run_of_thread(GpuThread t)
{
    const Spot spot = {t.group_x * MAP_TILE_WIDTH + t.index % MAP_TILE_WIDTH,
                       t.group_y * BAND_ROWS + t.index / MAP_TILE_WIDTH * POOL_ROWS};
    return spot;
}

/* Pixel r of a run, or the nearest inside the picture: what comes of those is never used. */
VX_INLINE float run_sample(const GpuSize *size, int plane, Spot run, int r)
{
    return *sample_at(size, plane, VX_MIN(run.x, size->columns.length - 1),
                      VX_MIN(run.y + r, size->rows.length - 1));
}

VX_INLINE float band_difference(const GpuSize *size, int band, Spot run, int r)
{
    return run_sample(size, PLANE_P + band, run, r) - run_sample(size, PLANE_Q + band, run, r);
}

VX_INLINE float pointwise_error(const GpuSize *size, Spot run, int r)
{
    float error = mid_error(band_difference(size, BAND_MID + CHANNEL_X, run, r),
                            band_difference(size, BAND_MID + CHANNEL_Y, run, r),
                            run_sample(size, PLANE_Q + BAND_MID + CHANNEL_B, run, r));
    GPU_UNROLL
    for (int c = 0; c < 2; c++)
        error = add_high_error(error, c, run_sample(size, PLANE_P + BAND_HIGH + c, run, r),
                               run_sample(size, PLANE_Q + BAND_HIGH + c, run, r));
    return error;
}

VX_INLINE void find_terms(GpuThread t, const GpuSize *size, int plane, Terms *terms)
{
    const int band = plane == LINES_MID ? BAND_MID : plane == LINES_HIGH ? BAND_HIGH : BAND_ULTRA;
    GPU_NO_UNROLL
    for (int i = t.index; i < TERM_ROWS * TERM_COLUMNS / 4; i += THREADS) {
        const int column = i % (TERM_COLUMNS / 4) * 4, row = i / (TERM_COLUMNS / 4);
        const Spot spot = {t.group_x * MAP_TILE_WIDTH - LINE_RADIUS + column,
                           t.group_y * BAND_ROWS - LINE_RADIUS + row};
        Quad p[2] = {{{0}}}, q[2] = {{{0}}};
        GPU_UNROLL
        for (int c = 0; c < 2; c++) {
            if (is_in_picture(size, spot.x, spot.y)) {
                p[c] = quad_at(size, PLANE_P + band + c, spot);
                q[c] = quad_at(size, PLANE_Q + band + c, spot);
            }
        }
        GPU_UNROLL
        for (int c = 0; c < 2; c++) {
            GPU_UNROLL
            for (int j = 0; j < 4; j++)
                p[c].at[j] = line_term(plane + c, p[c].at[j], q[c].at[j]);
            store_quad(&terms->at[c][row][column], p[c]);
        }
    }
}

VX_INLINE void add_lines_of_run(GpuThread t, const Terms *terms, int channel, bool dense,
                                float *errors)
{
    const float *rows[POOL_ROWS + 2 * LINE_RADIUS];
    GPU_UNROLL
    for (int i = 0; i < POOL_ROWS + 2 * LINE_RADIUS; i++)
        rows[i] = &terms->at[channel][t.index / MAP_TILE_WIDTH * POOL_ROWS + i]
                            [LINE_RADIUS + t.index % MAP_TILE_WIDTH];
    GPU_UNROLL
    for (int r = 0; r < POOL_ROWS; r++) {
        const Around around = {rows + r, 1};
        errors[r] = add_lines(errors[r], dense, around);
    }
}

/* Turns a run's errors of detail into its map. */
VX_INLINE void mask_run(const GpuSize *size, Spot run, float *errors)
{
    float activity[3][POOL_ROWS + 2 * MASK_RADIUS];
    GPU_UNROLL
    for (int i = 0; i < 3; i++) {
        const int x = run.x + (i - 1) * MASK_RADIUS;
        /* A column outside the picture is read as rows outside it. */
        const int y = is_in_picture(size, x, 0) ? run.y - MASK_RADIUS : size->rows.length;
        load_column(size, PLANE_P + BAND_ACTIVITY, x, y, POOL_ROWS + 2 * MASK_RADIUS, NO_ACTIVITY,
                    activity[i]);
    }
    GPU_UNROLL
    for (int r = 0; r < POOL_ROWS; r++) {
        const float own = activity[1][MASK_RADIUS + r];
        Calmest calmest = calmest_of(own);
        GPU_UNROLL
        for (int i = 0; i < 9; i++) {
            if (i != 4)
                calmest = with_neighbour(calmest, activity[i % 3][r + i / 3 * MASK_RADIUS]);
        }
        const float low = low_error(band_difference(size, BAND_LOW + CHANNEL_X, run, r),
                                    band_difference(size, BAND_LOW + CHANNEL_Y, run, r),
                                    run_sample(size, PLANE_Q + BAND_LOW + CHANNEL_B, run, r));
        errors[r] = masked_error(visibility_at(calmest), low, errors[r],
                                 own - run_sample(size, PLANE_Q + BAND_ACTIVITY, run, r));
    }
}

VX_INLINE void find_map(GpuThread t, const GpuSize *size, Terms *terms, float *map)
{
    const Spot run = run_of_thread(t);
    GPU_UNROLL
    for (int r = 0; r < POOL_ROWS; r++)
        map[r] = pointwise_error(size, run, r);
    GPU_NO_UNROLL
    for (int plane = 0; plane < LINE_PLANES; plane += 2) {
        find_terms(t, size, plane, terms);
        gpu_barrier(t);
        GPU_NO_UNROLL
        for (int c = 0; c < 2; c++) {
            if (plane == LINES_ULTRA)
                add_lines_of_run(t, terms, c, true, map);
            else
                add_lines_of_run(t, terms, c, false, map);
        }
        gpu_barrier(t);
    }
    mask_run(size, run, map);
}

GPU_KERNEL_RESIDENT(butteraugli_halved_map, ButteraugliArguments, Terms, THREADS, 2)
{
    const GpuSize *halved = &args->sizes[1];
    const Spot run = run_of_thread(t);
    float map[POOL_ROWS];
    find_map(t, halved, local, map);
    GPU_UNROLL
    for (int r = 0; r < POOL_ROWS; r++) {
        if (is_in_picture(halved, run.x, run.y + r))
            *sample_at(halved, PLANE_MAP, run.x, run.y + r) = map[r];
    }
}

/* A tile has few octaves, and adds to each once. */
VX_INLINE void add_runs(GpuThread t, RunPowers run, uint64_t *sums)
{
    const uint32_t largest = gpu_group_max32(t, gpu_float_bits(run.largest));
    if (t.index == 0)
        gpu_atomic_max32((uint32_t *)(sums + MAP_OCTAVES * POWERS) + t.group_y, largest);
    uint32_t waiting = run.largest > 0.0f ? (uint32_t)run.octave : (uint32_t)MAP_OCTAVES;
    for (uint32_t octave; (octave = gpu_group_min32(t, waiting)) < MAP_OCTAVES;) {
        uint64_t terms[POWERS];
        GPU_UNROLL
        for (int i = 0; i < POWERS; i++)
            terms[i] = waiting == octave ? (uint32_t)run.sum[i] : 0;
        gpu_group_add(t, sums + octave * POWERS, terms, POWERS);
        waiting = waiting == octave ? (uint32_t)MAP_OCTAVES : waiting;
    }
}

GPU_KERNEL_RESIDENT(butteraugli_sums, ButteraugliArguments, Terms, THREADS, 2)
{
    const Spot run = run_of_thread(t), halved_run = {run.x / 2, run.y / 2};
    float map[POOL_ROWS];
    find_map(t, &args->sizes[0], local, map);
    GPU_UNROLL
    for (int r = 0; r < POOL_ROWS; r++) {
        if (args->size_count > 1)
            map[r] = both_sizes(map[r], run_sample(&args->sizes[1], PLANE_MAP, halved_run, r / 2));
        map[r] = is_in_picture(&args->sizes[0], run.x, run.y + r) ? map[r] : 0.0f;
    }
    add_runs(t, powers_of_run(map), args->sums);
}
