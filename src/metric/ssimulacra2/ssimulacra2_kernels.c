#include "metric/ssimulacra2/ssimulacra2_gpu.h"

VX_INLINE size_t place_of(const S2Layout *layout, int scale, int channel, int x, int y)
{
    return layout->start[scale] + x +
           (size_t)(channel * layout->pyramid.height[scale] + y) * layout->pitch[scale];
}

VX_INLINE void load_quad(const float *from, float *to)
{
    const GpuWords4 words = gpu_load128(from);
    GPU_UNROLL
    for (int i = 0; i < S2_QUAD; i++)
        to[i] = gpu_bits_float(words.word[i]);
}

/* ---- The channels at every scale ---- */

/* The tile's cones at scales 1, 3 and 5, and at scales 2 and 4. */
typedef struct TileCones {
    float at[2][3][S2_TILE_HEIGHT / 2][S2_TILE_WIDTH / 2];
} TileCones;

/* Stores the channels of a quad of scale 0, and gives the sums of its two pairs of cones. */
VX_INLINE void convert_quad(const S2ChannelArguments *args, int side, float *planes, int x, int y,
                            Triple *pairs)
{
    const S2Pyramid *pyramid = &args->layout.pyramid;
    Triple cones[S2_QUAD];
    light_run(&args->cones, side, x, VX_MIN(y, pyramid->height[0] - 1), S2_QUAD, cones);
    GpuWords4 words[S2_CHANNELS];
    GPU_UNROLL
    for (int i = 0; i < S2_QUAD; i++) {
        const Triple channels = s2_channels(cones[i]);
        GPU_UNROLL
        for (int c = 0; c < 3; c++) {
            words[c].word[i] = gpu_float_bits(channels.c[c]);
            if (i % 2)
                pairs[i / 2].c[c] = cones[i - 1].c[c] +
                                    (x + i < pyramid->width[0] ? cones[i].c[c] : cones[i - 1].c[c]);
        }
    }
    GPU_UNROLL
    for (int c = 0; c < S2_CHANNELS; c++) {
        if (y < pyramid->height[0])
            gpu_store128(planes + place_of(&args->layout, 0, c, x, y), words[c]);
    }
}

/* A thread takes a quad of two rows, and leaves two samples of scale 1. */
VX_INLINE void convert_finest(GpuThread t, const S2ChannelArguments *args, int side, float *planes,
                              TileCones *local)
{
    const int quad = t.index % (S2_TILE_WIDTH / S2_QUAD),
              line = t.index / (S2_TILE_WIDTH / S2_QUAD);
    const int left = t.group_x * S2_TILE_WIDTH + quad * S2_QUAD;
    const bool inside = left < args->layout.pyramid.width[0];
    /* A quad beside the picture counts as one below it, which is not stored. */
    const int x = inside ? left : 0;
    const int y = inside ? t.group_y * S2_TILE_HEIGHT + 2 * line : args->layout.pyramid.height[0];
    GPU_NO_UNROLL
    for (int lower = 0; lower < 2; lower++) {
        Triple pairs[2];
        convert_quad(args, side, planes, x, y + lower, pairs);
        GPU_UNROLL
        for (int i = 0; i < 6; i++) {
            float *to = &local->at[0][i / 2][line][2 * quad + i % 2];
            *to = lower ? s2_halved(*to, pairs[i % 2].c[i / 2]) : pairs[i % 2].c[i / 2];
        }
    }
}

/* Position (column, line) of the tile at a scale from 1 on, which is (x, y) in the picture. */
VX_INLINE Triple coarse_cones(const S2Pyramid *pyramid, TileCones *local, int scale, int column,
                              int line, int x, int y)
{
    const int right = 2 * column + (2 * x + 1 < pyramid->width[scale - 1]);
    const int below = 2 * line + (2 * y + 1 < pyramid->height[scale - 1]);
    const int from = scale % 2;
    Triple cones;
    GPU_UNROLL
    for (int c = 0; c < 3; c++) {
        if (scale > 1) {
            local->at[1 - from][c][line][column] = s2_halved(
                local->at[from][c][2 * line][2 * column] + local->at[from][c][2 * line][right],
                local->at[from][c][below][2 * column] + local->at[from][c][below][right]);
        }
        cones.c[c] = local->at[1 - from][c][line][column];
    }
    return cones;
}

GPU_KERNEL(ssimulacra2_channels, S2ChannelArguments, TileCones, S2_TILE_THREADS)
{
    const S2Pyramid *pyramid = &args->layout.pyramid;
    const int side = args->first_side + t.group_z;
    float *planes = side ? args->distorted : args->reference;
    convert_finest(t, args, side, planes, local);
    GPU_UNROLL
    for (int scale = 1; scale < S2_SCALES; scale++) {
        if (scale >= pyramid->scales)
            return;
        gpu_barrier(t);
        const int columns = S2_TILE_WIDTH >> scale, lines = S2_TILE_HEIGHT >> scale;
        for (int n = t.index; n < columns * lines; n += S2_TILE_THREADS) {
            const int x = t.group_x * columns + n % columns, y = t.group_y * lines + n / columns;
            if (x >= pyramid->width[scale] || y >= pyramid->height[scale])
                continue;
            const Triple channels =
                s2_channels(coarse_cones(pyramid, local, scale, n % columns, n / columns, x, y));
            GPU_UNROLL
            for (int c = 0; c < S2_CHANNELS; c++)
                planes[place_of(&args->layout, scale, c, x, y)] = channels.c[c];
        }
    }
}

/* ---- The maps and their sums ---- */

enum { QUAD_SLOTS = S2_STACK_THREADS / S2_QUAD, REACH = S2_BAND + 2 * S2_RADIUS };

typedef struct CellMemory {
    GPU_ALIGNED float down[S2_PLANES][S2_BAND][S2_STACK_THREADS];
    float quads[S2_BAND][S2_SUMS][QUAD_SLOTS];
    float columns[S2_SUMS][QUAD_SLOTS + 1];
} CellMemory;

/* The part of one channel at one scale that a group measures. */
typedef struct Stack {
    const float *reference;
    const float *distorted;
    int pitch, width, height;
    int left, top;
    unsigned wanted;
    uint64_t *words;
} Stack;

/* Rows `first` to `first + S2_BAND` of the thread's column, in both pictures. */
VX_INLINE void load_column(GpuThread t, const Stack *stack, int first, float *x, float *y)
{
    const int column = stack->left - S2_RADIUS + t.index;
    GPU_UNROLL
    for (int i = 0; i < S2_BAND; i++) {
        const bool inside = (unsigned)column < (unsigned)stack->width &&
                            (unsigned)(first + i) < (unsigned)stack->height;
        x[i] = inside ? stack->reference[(first + i) * stack->pitch + column] : 0.0f;
        y[i] = inside ? stack->distorted[(first + i) * stack->pitch + column] : 0.0f;
    }
}

VX_INLINE void blur_down(GpuThread t, const float *x, const float *y, bool ssim, CellMemory *local)
{
    GPU_UNROLL
    for (int plane = 0; plane < (ssim ? S2_PLANES : 2); plane++) {
        float column[REACH];
        GPU_UNROLL
        for (int i = 0; i < REACH; i++)
            column[i] = s2_plane(x[i], y[i], plane, ssim);
        GPU_UNROLL
        for (int row = 0; row < S2_BAND; row++)
            local->down[plane][row][t.index] = s2_blur(column + row);
    }
}

/* Of a quad that starts inside the picture. */
VX_INLINE void find_errors(const Stack *stack, const CellMemory *local, int top, int row, int quad,
                           bool ssim, S2Errors *errors)
{
    const int column = stack->left + quad * S2_QUAD;
    float x[S2_QUAD], y[S2_QUAD], blurred[S2_QUAD][S2_PLANES];
    load_quad(stack->reference + (top + row) * stack->pitch + column, x);
    load_quad(stack->distorted + (top + row) * stack->pitch + column, y);
    GPU_UNROLL
    for (int plane = 0; plane < (ssim ? S2_PLANES : 2); plane++) {
        float around[3 * S2_QUAD];
        GPU_UNROLL
        for (int i = 0; i < 3 * S2_QUAD; i += S2_QUAD)
            load_quad(&local->down[plane][row][quad * S2_QUAD + i], around + i);
        GPU_UNROLL
        for (int i = 0; i < S2_QUAD; i++)
            blurred[i][plane] = s2_blur(around + i);
    }
    GPU_UNROLL
    for (int i = 0; i < S2_QUAD; i++) {
        const S2Errors found = s2_errors(x[i], y[i], blurred[i], ssim);
        errors[i].ssim = column + i < stack->width ? found.ssim : 0.0f;
        errors[i].edge = column + i < stack->width ? found.edge : 0.0f;
    }
}

VX_INLINE void sum_quads(GpuThread t, const Stack *stack, int top, bool ssim, CellMemory *local)
{
    const int quad = t.index % QUAD_SLOTS;
    GPU_NO_UNROLL
    for (int row = t.index / QUAD_SLOTS; row < S2_BAND; row += S2_STACK_THREADS / QUAD_SLOTS) {
        S2Errors errors[S2_QUAD] = {{0, 0}};
        if (quad < S2_CELL_QUADS && stack->left + quad * S2_QUAD < stack->width &&
            top + row < stack->height)
            find_errors(stack, local, top, row, quad, ssim, errors);
        GPU_UNROLL
        for (int sum = 0; sum < S2_SUMS; sum++) {
            if ((ssim ? stack->wanted : (unsigned)S2_OF_RING) >> sum & 1)
                local->quads[row][sum][quad] = s2_quad_sum(errors, sum);
        }
    }
}

VX_INLINE void add_cell(GpuThread t, const Stack *stack, CellMemory *local)
{
    for (int sum = t.index / QUAD_SLOTS; sum < S2_SUMS; sum += S2_STACK_THREADS / QUAD_SLOTS) {
        if (!(stack->wanted >> sum & 1))
            continue;
        float total = 0;
        GPU_UNROLL
        for (int row = 0; row < S2_BAND; row++)
            total += local->quads[row][sum][t.index % QUAD_SLOTS];
        local->columns[sum][t.index % QUAD_SLOTS] = total;
    }
    gpu_barrier(t);
    if (t.index < S2_SUMS && stack->wanted >> t.index & 1) {
        const S2Addend addend = s2_cell_addend(local->columns[t.index]);
        gpu_atomic_add64(stack->words + t.index * S2_WORDS + addend.word, addend.value);
    }
}

/* A column's last rows stay in registers for the next band. */
VX_INLINE void measure_stack(GpuThread t, const Stack *stack, bool ssim, CellMemory *local)
{
    const int bottom = VX_MIN(stack->top + S2_STACK_HEIGHT, stack->height);
    float x[REACH], y[REACH];
    load_column(t, stack, stack->top - S2_RADIUS, x + S2_BAND, y + S2_BAND);
    GPU_NO_UNROLL
    for (int top = stack->top; top < bottom; top += S2_BAND) {
        GPU_UNROLL
        for (int i = 0; i < S2_BAND; i++) {
            x[i] = x[S2_BAND + i];
            y[i] = y[S2_BAND + i];
        }
        load_column(t, stack, top + S2_RADIUS, x + S2_BAND, y + S2_BAND);
        blur_down(t, x, y, ssim, local);
        gpu_barrier(t);
        sum_quads(t, stack, top, ssim, local);
        gpu_barrier(t);
        add_cell(t, stack, local);
    }
}

GPU_KERNEL(ssimulacra2_maps, S2MapArguments, CellMemory, S2_STACK_THREADS)
{
    const S2Pyramid *pyramid = &args->layout.pyramid;
    int scale = 0;
    while (t.group_x >= args->first_stack[scale + 1])
        scale++;
    const int number = t.group_x - args->first_stack[scale];
    const int across = VX_CEIL_DIV(pyramid->width[scale], S2_CELL_WIDTH);
    const size_t plane = place_of(&args->layout, scale, t.group_y, 0, 0);
    const Stack stack = {args->reference + plane,
                         args->distorted + plane,
                         args->layout.pitch[scale],
                         pyramid->width[scale],
                         pyramid->height[scale],
                         number % across * S2_CELL_WIDTH,
                         number / across * S2_STACK_HEIGHT,
                         pyramid->wanted[scale][t.group_y],
                         args->sums + s2_sum_at(0, scale, t.group_y, 0)};
    if (stack.wanted & ~(unsigned)S2_OF_RING)
        measure_stack(t, &stack, true, local);
    else if (stack.wanted)
        measure_stack(t, &stack, false, local);
}
