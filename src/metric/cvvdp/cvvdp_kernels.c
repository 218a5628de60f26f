#include "metric/cvvdp/cvvdp_gpu.h"

VX_INLINE Quad load_quad(const float *level, size_t pixel)
{
    const GpuWords4 words = gpu_load128(level + pixel * CHANNELS);
    Quad quad;
    GPU_UNROLL
    for (int c = 0; c < CHANNELS; c++)
        quad.c[c] = gpu_bits_float(words.word[c]);
    return quad;
}

VX_INLINE void store_quad(float *level, size_t pixel, Quad quad)
{
    GpuWords4 words;
    GPU_UNROLL
    for (int c = 0; c < CHANNELS; c++)
        words.word[c] = gpu_float_bits(quad.c[c]);
    gpu_store128(level + pixel * CHANNELS, words);
}

/* Negative if the input lacks this frame. */
VX_INLINE int reach_of(CvvdpTurn turn, int input)
{
    return VX_MIN(turn.reach[input], turn.history);
}

/* The reference's pyramid is still there if the input before saw as many frames of it. */
VX_INLINE bool is_needed(CvvdpTurn turn, int side)
{
    const int reach = reach_of(turn, turn.input);
    return reach >= 0 && (side || turn.input == 0 || reach != reach_of(turn, turn.input - 1));
}

/* ---- Samples to channels ---- */

/* Where a thread's samples lie in a frame: the same in each of the window's. */
typedef struct Footprint {
    int close_row, distant_row; /* in bytes */
    int columns[CVVDP_RUN];     /* of chroma: under the pixels, or from the one before them on */
} Footprint;

VX_INLINE Footprint footprint_at(const CvvdpCoding *coding, int stride, int x, int y)
{
    Footprint footprint;
    footprint.close_row = stride * VX_MIN(y >> coding->shift_y, coding->chroma_height - 1);
    footprint.distant_row =
        stride * cvvdp_distant_sample(y, coding->shift_y, coding->chroma_height);
    GPU_UNROLL
    for (int i = 0; i < CVVDP_RUN; i++) {
        const int column = (x >> coding->shift_x) - coding->shift_x + i;
        footprint.columns[i] = VX_CLAMP(column, 0, coding->chroma_width - 1);
    }
    return footprint;
}

VX_INLINE void chroma_run(float *to, const CvvdpCoding *coding, const uint8_t *plane,
                          const Footprint *footprint, bool deep)
{
    float columns[CVVDP_RUN];
    GPU_UNROLL
    for (int i = 0; i < CVVDP_RUN; i++) {
        const int x = footprint->columns[i];
        columns[i] =
            cvvdp_chroma_column(coding, (float)gpu_sample(plane + footprint->close_row, x, deep),
                                (float)gpu_sample(plane + footprint->distant_row, x, deep));
    }
    GPU_UNROLL
    for (int i = 0; i < CVVDP_RUN; i++)
        to[i] = coding->shift_x ? cvvdp_between(columns[1 + i / 2], columns[i / 2 + 2 * (i & 1)])
                                : cvvdp_between(columns[i], columns[i]);
}

VX_INLINE void opponent_run(Triple *to, const CvvdpChannelsArguments *args, int side,
                            const Footprint *footprint, int x, int y, int age, bool deep)
{
    const CvvdpCoding *coding = &args->codings[side];
    const int input = side ? args->turn.input : 0;
    float chroma[2][CVVDP_RUN] = {{0}};
    GPU_UNROLL
    for (int p = 1; p < 3; p++) {
        const GpuPlane plane = gpu_earlier(args->planes[side][p], args->ring, age);
        if (coding->chroma_width)
            chroma_run(chroma[p - 1], coding, gpu_row(plane, input, 0), footprint, deep);
    }
    const uint8_t *luma = gpu_row(gpu_earlier(args->planes[side][0], args->ring, age), input, y);
    GPU_UNROLL
    for (int i = 0; i < CVVDP_RUN; i++)
        to[i] =
            cvvdp_signal(coding, (float)gpu_sample(luma, x + i, deep), chroma[0][i], chroma[1][i]);
    /* One test for the whole run lets its pixels' instructions mingle. */
    if (args->display.curve == CVVDP_SRGB) {
        GPU_UNROLL
        for (int i = 0; i < CVVDP_RUN; i++)
            to[i] = cvvdp_opponent(&args->display, args->pq, CVVDP_SRGB, to[i]);
    } else {
        GPU_UNROLL
        for (int i = 0; i < CVVDP_RUN; i++)
            to[i] = args->display.curve == CVVDP_PQ
                        ? cvvdp_opponent(&args->display, args->pq, CVVDP_PQ, to[i])
                        : cvvdp_opponent(&args->display, args->pq, CVVDP_HLG, to[i]);
    }
}

VX_INLINE void make_channels(GpuThread t, const CvvdpChannelsArguments *args, bool deep)
{
    const int side = t.group_z;
    const int x = (t.group_x * CVVDP_COLUMNS + t.index % CVVDP_COLUMNS) * CVVDP_RUN;
    const int y = t.group_y * CVVDP_ROWS + t.index / CVVDP_COLUMNS;
    if (x >= args->width || y >= args->height || !is_needed(args->turn, side))
        return;
    const Footprint footprint =
        footprint_at(&args->codings[side], args->planes[side][1].stride, x, y);
    const int reach = reach_of(args->turn, args->turn.input);
    const int radius = reach ? args->turn.history / 2 : 0;
    Quad sums[CVVDP_RUN] = {{{0}}};
    Triple earlier[CVVDP_RUN] = {{{0}}};
    /* The middle frame, then the earlier and the later frame of each pair. */
    GPU_NO_UNROLL
    for (int step = 0; step <= 2 * radius; step++) {
        const int distance = (step + 1) / 2;
        const int age = step & 1 ? radius + distance : radius - distance;
        Triple colours[CVVDP_RUN];
        opponent_run(colours, args, side, &footprint, x, y, VX_MIN(age, reach), deep);
        const Quad taps = load_quad(args->taps, reach ? 1 + distance : 0);
        GPU_UNROLL
        for (int i = 0; i < CVVDP_RUN; i++) {
            if (step & 1)
                earlier[i] = colours[i];
            else
                sums[i] = cvvdp_filtered(sums[i], taps.c, cvvdp_pair(earlier[i], colours[i]));
        }
    }
    GPU_UNROLL
    for (int i = 0; i < CVVDP_RUN; i++) {
        if (x + i < args->width)
            store_quad(args->to[side], (size_t)y * args->width + x + i, sums[i]);
    }
}

GPU_KERNEL(cvvdp_channels_8, CvvdpChannelsArguments, GpuNoLocal, CVVDP_THREADS)
{
    make_channels(t, args, false);
}

GPU_KERNEL(cvvdp_channels_16, CvvdpChannelsArguments, GpuNoLocal, CVVDP_THREADS)
{
    make_channels(t, args, true);
}

/* ---- The pyramid ---- */

VX_INLINE Quad reduced(const Quad *five)
{
    Quad quad;
    GPU_UNROLL
    for (int c = 0; c < CHANNELS; c++)
        quad.c[c] =
            cvvdp_reduced(five[0].c[c], five[1].c[c], five[2].c[c], five[3].c[c], five[4].c[c]);
    return quad;
}

enum { REDUCED_COLUMNS = 2 * CVVDP_COLUMNS + 3 };

/* The finer level's columns under a group's rows, filtered. */
typedef struct ReduceTile {
    GPU_ALIGNED float columns[CVVDP_ROWS * REDUCED_COLUMNS * CHANNELS];
} ReduceTile;

GPU_KERNEL(cvvdp_reduce, CvvdpReduceArguments, ReduceTile, CVVDP_THREADS)
{
    const int side = t.group_z, width = args->width, height = args->height;
    if (!is_needed(args->turn, side || args->is_last))
        return;
    const int left = t.group_x * CVVDP_COLUMNS, top = t.group_y * CVVDP_ROWS;
    Quad five[5];
    for (int n = t.index; n < CVVDP_ROWS * REDUCED_COLUMNS; n += CVVDP_THREADS) {
        const int column = 2 * left - 2 + n % REDUCED_COLUMNS,
                  row = 2 * (top + n / REDUCED_COLUMNS);
        if (column > width + 1 || row >= height)
            continue;
        GPU_UNROLL
        for (int i = 0; i < 5; i++)
            five[i] = load_quad(args->from[side], (size_t)vx_reflect(row - 2 + i, height) * width +
                                                      vx_reflect(column, width));
        store_quad(local->columns, n, reduced(five));
    }
    gpu_barrier(t);

    const int x = left + t.index % CVVDP_COLUMNS, y = top + t.index / CVVDP_COLUMNS;
    if (2 * x >= width || 2 * y >= height)
        return;
    const int first = (y - top) * REDUCED_COLUMNS + 2 * (x - left);
    GPU_UNROLL
    for (int i = 0; i < 5; i++)
        five[i] = load_quad(local->columns, first + i);
    Quad quad = reduced(five);
    if (2 * x + 2 >= width) {
        const Quad before_last = load_quad(local->columns, first + width - 2 * x);
        const Quad last = load_quad(local->columns, first + width - 2 * x + 1);
        GPU_UNROLL
        for (int c = 0; c < CHANNELS; c++)
            quad.c[c] = cvvdp_reduced_last(quad.c[c], args->edge, before_last.c[c], last.c[c]);
    }
    store_quad(args->to[side], (size_t)y * ((width + 1) / 2) + x, quad);
}

/* ---- The bands ---- */

typedef struct Place {
    int band;
    int width, height;
    int left, top; /* of the group's tile */
    size_t first_pixel;
} Place;

VX_INLINE Place place_of(GpuThread t, const CvvdpBandsArguments *args, int tile_width,
                         int tile_height)
{
    Place place;
    for (place.band = 0; t.group_x >= args->first_group[place.band + 1];)
        place.band++;
    place.width = args->levels[place.band].width;
    place.height = args->levels[place.band].height;
    const int tile = t.group_x - args->first_group[place.band];
    const int across = VX_CEIL_DIV(place.width, tile_width);
    place.left = tile % across * tile_width;
    place.top = tile / across * tile_height;
    place.first_pixel = args->first_pixel[place.band];
    return place;
}

/* The next level under pixel x, which is even, and under the one after it. */
VX_INLINE void expand(Quad *pair, const CvvdpBandsArguments *args, Place place, int side, int x,
                      int y)
{
    const int width = (place.width + 1) / 2, height = (place.height + 1) / 2;
    const float *level =
        place.band + 1 == args->bands
            ? args->bases[side]
            : args->pyramids[side] + (size_t)args->first_pixel[place.band + 1] * CHANNELS;
    Quad columns[3];
    GPU_UNROLL
    for (int i = 0; i < 3; i++) {
        const size_t column = VX_CLAMP(x / 2 - 1 + i, 0, width - 1);
        const Quad before = load_quad(level, column + VX_MAX(y / 2 - 1, 0) * width);
        const Quad own = load_quad(level, column + y / 2 * width);
        const Quad after = load_quad(level, column + VX_MIN(y / 2 + 1, height - 1) * width);
        GPU_UNROLL
        for (int c = 0; c < CHANNELS; c++)
            columns[i].c[c] = y & 1 ? cvvdp_expanded_odd(own.c[c], after.c[c])
                                    : cvvdp_expanded_even(before.c[c], own.c[c], after.c[c]);
    }
    GPU_UNROLL
    for (int c = 0; c < CHANNELS; c++) {
        pair[0].c[c] = cvvdp_expanded_even(columns[0].c[c], columns[1].c[c], columns[2].c[c]);
        pair[1].c[c] = cvvdp_expanded_odd(columns[1].c[c], columns[2].c[c]);
    }
}

GPU_KERNEL(cvvdp_compare, CvvdpBandsArguments, GpuNoLocal, CVVDP_THREADS)
{
    const Place place = place_of(t, args, 2 * CVVDP_COLUMNS, CVVDP_ROWS);
    const int x = place.left + t.index % CVVDP_COLUMNS * 2, y = place.top + t.index / CVVDP_COLUMNS;
    if (x >= place.width || y >= place.height || !is_needed(args->turn, 1))
        return;
    Quad expanded[2][2];
    GPU_UNROLL
    for (int side = 0; side < 2; side++)
        expand(expanded[side], args, place, side, x, y);
    GPU_UNROLL
    for (int i = 0; i < 2; i++) {
        if (x + i >= place.width)
            break;
        const size_t pixel = place.first_pixel + (size_t)y * place.width + x + i;
        const Quad one = cvvdp_contrast(load_quad(args->pyramids[0], pixel), expanded[0][i]);
        const Quad two = cvvdp_contrast(load_quad(args->pyramids[1], pixel), expanded[1][i]);
        float position = cvvdp_background(expanded[0][i]);
        cvvdp_positions(args->levels + place.band, &position, 1);
        const Quad sensitivity = cvvdp_sensitivity(args->levels + place.band, position);
        Quad mutual, difference;
        GPU_UNROLL
        for (int c = 0; c < CHANNELS; c++) {
            mutual.c[c] = cvvdp_mutual(one.c[c], two.c[c], sensitivity.c[c]);
            difference.c[c] = cvvdp_difference(one.c[c], two.c[c], sensitivity.c[c]);
        }
        store_quad(args->mutual, pixel, mutual);
        store_quad(args->differences, pixel, difference);
    }
}

enum { MASK_ROWS = CVVDP_MASK_HEIGHT + 2 * CVVDP_BLUR, BLUR_TAPS = 2 * CVVDP_BLUR + 1 };

typedef struct MaskTile {
    GPU_ALIGNED float blurred[MASK_ROWS * CVVDP_COLUMNS * CHANNELS]; /* along the rows */
    CvvdpMasking masking;
} MaskTile;

/* A band that is too small to mirror has taps of 0 out there. */
VX_INLINE int mirrored(int i, int length)
{
    const int index = vx_mirror(i, length);
    return VX_CLAMP(index, 0, length - 1);
}

VX_INLINE Quad blurred(const float *from, size_t origin, const int *offsets, const float *taps,
                       bool down)
{
    Quad sum = load_quad(from, origin + offsets[CVVDP_BLUR]);
    GPU_UNROLL
    for (int c = 0; c < CHANNELS; c++)
        sum.c[c] = cvvdp_blur_middle(sum.c[c], taps, down);
    GPU_UNROLL
    for (int i = 1; i <= CVVDP_BLUR; i++) {
        const Quad before = load_quad(from, origin + offsets[CVVDP_BLUR - i]);
        const Quad after = load_quad(from, origin + offsets[CVVDP_BLUR + i]);
        GPU_UNROLL
        for (int c = 0; c < CHANNELS; c++)
            sum.c[c] = real_scale_add(before.c[c] + after.c[c], taps[i], sum.c[c]);
    }
    return sum;
}

GPU_KERNEL(cvvdp_mask, CvvdpBandsArguments, MaskTile, CVVDP_THREADS)
{
    if (!is_needed(args->turn, 1))
        return;
    const Place place = place_of(t, args, CVVDP_COLUMNS, CVVDP_MASK_HEIGHT);
    const CvvdpLevel *level = args->levels + place.band;
    const int column = t.index % CVVDP_COLUMNS, x = place.left + column;
    const int rows = x < place.width ? VX_MIN(place.height - place.top, (int)CVVDP_MASK_HEIGHT) : 0;
    if (t.index < (int)(sizeof(CvvdpMasking) / sizeof(float)))
        ((float *)&local->masking)[t.index] = ((const float *)args->masking)[t.index];
    int offsets[BLUR_TAPS];
    GPU_UNROLL
    for (int i = 0; i < BLUR_TAPS; i++)
        offsets[i] = mirrored(x - CVVDP_BLUR + i, place.width);
    GPU_NO_UNROLL
    for (int row = t.index / CVVDP_COLUMNS; rows && row < rows + 2 * CVVDP_BLUR;
         row += CVVDP_ROWS) {
        const size_t y = mirrored(place.top - CVVDP_BLUR + row, place.height);
        store_quad(local->blurred, row * CVVDP_COLUMNS + column,
                   blurred(args->mutual, place.first_pixel + y * place.width, offsets,
                           level->across, false));
    }
    gpu_barrier(t);

    GPU_UNROLL
    for (int i = 0; i < BLUR_TAPS; i++)
        offsets[i] = i * CVVDP_COLUMNS;
    uint64_t sums[CHANNELS] = {0};
    GPU_NO_UNROLL
    for (int row = t.index / CVVDP_COLUMNS; row < rows; row += CVVDP_ROWS) {
        const size_t pixel = place.first_pixel + (size_t)(place.top + row) * place.width + x;
        Quad mask =
            blurred(local->blurred, row * CVVDP_COLUMNS + column, offsets, level->down, true);
        GPU_UNROLL
        for (int c = 0; c < CHANNELS; c++)
            cvvdp_powers(&local->masking.inhibition[c], &mask.c[c], 1);
        const Quad terms = cvvdp_terms(&local->masking, mask, load_quad(args->differences, pixel));
        GPU_UNROLL
        for (int c = 0; c < CHANNELS; c++)
            sums[c] += (uint32_t)real_round(terms.c[c]);
    }
    gpu_group_add(t, args->sums + place.band * CHANNELS, sums, CHANNELS);
}
