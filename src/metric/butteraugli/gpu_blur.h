/* Blurs for Butteraugli's kernels: down from a plane into local memory, then across in fours. */
#pragma once

#include "metric/butteraugli/butteraugli_gpu.h"

/* Four samples side by side. In a band, those past the picture's width are 0. */
typedef struct Quad {
    float at[4];
} Quad;

VX_INLINE Quad load_quad(const float *from)
{
    const GpuWords4 words = gpu_load128(from);
    Quad quad;
    GPU_UNROLL
    for (int i = 0; i < 4; i++)
        quad.at[i] = gpu_bits_float(words.word[i]);
    return quad;
}

VX_INLINE void store_quad(float *to, Quad quad)
{
    GpuWords4 words;
    GPU_UNROLL
    for (int i = 0; i < 4; i++)
        words.word[i] = gpu_float_bits(quad.at[i]);
    gpu_store128(to, words);
}

VX_INLINE float *sample_at(const GpuSize *size, int plane, int x, int y)
{
    const int pitch = size->columns.pitch;
    return size->planes + (size_t)plane * (size_t)(pitch * size->rows.length) + (y * pitch + x);
}

VX_INLINE bool is_in_picture(const GpuSize *size, int x, int y)
{
    return (uint32_t)x < (uint32_t)size->columns.length &&
           (uint32_t)y < (uint32_t)size->rows.length;
}

/* `count` samples down from row y, with `outside` for rows that the picture lacks. For a column
 * that it lacks, they are the nearest one's. */
VX_INLINE void load_column(const GpuSize *size, int plane, int x, int y, int count, float outside,
                           float *to)
{
    const int pitch = size->columns.pitch;
    const float *column = sample_at(size, plane, VX_CLAMP(x, 0, size->columns.length - 1), 0);
    if (y >= 0 && y + count <= size->rows.length) {
        GPU_UNROLL
        for (int i = 0; i < count; i++)
            to[i] = column[(y + i) * pitch];
        return;
    }
    GPU_UNROLL
    for (int i = 0; i < count; i++)
        to[i] = is_in_picture(size, 0, y + i) ? column[(y + i) * pitch] : outside;
}

/* Of four positions from a multiple of 4. Past the axis's pitch, those of some other positions. */
VX_INLINE Quad axis_weights(const Axis *axis, int weight, int at)
{
    return load_quad(axis->weights + (weight * axis->pitch + VX_MIN(at, axis->pitch - 4)));
}

typedef struct HeldRows {
    GPU_ALIGNED float row[HELD_ROWS][THREADS];
} HeldRows;

/* A blurring group's outputs. Of its `planes` planes, number i has the held rows from i height. */
typedef struct BlurTile {
    const GpuSize *size;
    int left, top, width, height;
} BlurTile;

VX_INLINE BlurTile blur_tile(GpuThread t, const GpuSize *size, int width, int planes)
{
    const int height = HELD_ROWS / planes;
    const BlurTile tile = {size, t.group_x * width, t.group_y * height, width, height};
    return tile;
}

VX_INLINE int column_of_thread(GpuThread t, BlurTile tile)
{
    return tile.left - (THREADS - tile.width) / 2 + t.index;
}

VX_INLINE float blurred_at(Blur blur, const float *centre)
{
    float sum = centre[0];
    GPU_UNROLL
    for (int k = 1; k <= blur_radius(blur); k++)
        sum = add_taps(sum, blur, k, centre[-k], centre[k]);
    return sum;
}

VX_INLINE void blur_down(GpuThread t, BlurTile tile, Blur blur, int plane, HeldRows *held,
                         int place)
{
    const int radius = blur_radius(blur);
    float line[HELD_ROWS + 2 * LOW_RADIUS];
    const int x = column_of_thread(t, tile);
    load_column(tile.size, plane, x, tile.top - radius, tile.height + 2 * radius, 0.0f, line);
    GPU_UNROLL
    for (int top = 0; top < tile.height; top += 4) {
        const Quad weights = axis_weights(&tile.size->rows, blur, tile.top + top);
        GPU_UNROLL
        for (int r = top; r < top + 4; r++)
            held->row[place * tile.height + r][t.index] =
                is_in_picture(tile.size, x, 0)
                    ? blurred_at(blur, line + radius + r) * weights.at[r - top]
                    : 0.0f;
    }
}

/* The first pixel of one of a tile's quads. */
typedef struct Spot {
    int x, y;
} Spot;

VX_INLINE int quad_count(BlurTile tile)
{
    return tile.width / 4 * tile.height;
}

VX_INLINE Spot spot_of_quad(BlurTile tile, int i)
{
    const Spot spot = {tile.left + i % (tile.width / 4) * 4, tile.top + i / (tile.width / 4)};
    return spot;
}

/* The held samples from `reach` before a quad to as many after it; a multiple of 4. */
VX_INLINE void load_held(BlurTile tile, Spot spot, const HeldRows *held, int place, int reach,
                         float *line)
{
    const float *from = held->row[place * tile.height + spot.y - tile.top] +
                        ((THREADS - tile.width) / 2 + spot.x - tile.left - reach);
    GPU_UNROLL
    for (int i = 0; i < 4 + 2 * reach; i += 4) {
        const Quad quad = load_quad(from + i);
        GPU_UNROLL
        for (int j = 0; j < 4; j++)
            line[i + j] = quad.at[j];
    }
}

VX_INLINE Quad blur_across(BlurTile tile, Spot spot, Blur blur, const HeldRows *held, int place)
{
    const int reach = VX_ROUND_UP(blur_radius(blur), 4);
    float line[4 + 2 * LOW_RADIUS];
    load_held(tile, spot, held, place, reach, line);
    Quad quad = axis_weights(&tile.size->columns, blur, spot.x);
    GPU_UNROLL
    for (int i = 0; i < 4; i++)
        quad.at[i] *= blurred_at(blur, line + reach + i);
    return quad;
}

VX_INLINE void load_near_taps(const Axis *axis, int at, float (*taps)[NEAR_TAPS])
{
    GPU_UNROLL
    for (int k = 0; k < NEAR_TAPS; k++) {
        const Quad quad = axis_weights(axis, WEIGHT_NEAR + k, at);
        GPU_UNROLL
        for (int i = 0; i < 4; i++)
            taps[i][k] = quad.at[i];
    }
}

/* The same two halves of the near blur, for the three cones. Its taps are 0 outside the picture. */
VX_INLINE void near_down(GpuThread t, BlurTile tile, HeldRows *held)
{
    float lines[3][HELD_ROWS / 3 + 2 * NEAR_RADIUS];
    GPU_UNROLL
    for (int c = 0; c < 3; c++)
        load_column(tile.size, PLANE_CONES + c, column_of_thread(t, tile), tile.top - NEAR_RADIUS,
                    tile.height + 2 * NEAR_RADIUS, 0.0f, lines[c]);
    float taps[4][NEAR_TAPS];
    GPU_UNROLL
    for (int r = 0; r < tile.height; r++) {
        if (r % 4 == 0)
            load_near_taps(&tile.size->rows, tile.top + r, taps);
        GPU_UNROLL
        for (int c = 0; c < 3; c++)
            held->row[c * tile.height + r][t.index] = near_blur(lines[c] + r, taps[r % 4]);
    }
}

VX_INLINE void near_across(BlurTile tile, Spot spot, const HeldRows *held, Quad *blurred)
{
    float taps[4][NEAR_TAPS];
    load_near_taps(&tile.size->columns, spot.x, taps);
    GPU_UNROLL
    for (int c = 0; c < 3; c++) {
        float line[12];
        load_held(tile, spot, held, c, 4, line);
        GPU_UNROLL
        for (int i = 0; i < 4; i++)
            blurred[c].at[i] = near_blur(line + 4 - NEAR_RADIUS + i, taps[i]);
    }
}
