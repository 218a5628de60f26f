#include "picture/reformat/reformat_gpu.h"

#include "picture/reformat/formula.h"

VX_INLINE uint8_t *row_of(const Port *port, int plane, int y)
{
    return port->data[plane] + (ptrdiff_t)y * port->stride[plane];
}

/* `depth` is the port's, or a constant that has as many bytes. */
VX_INLINE float port_load(const Port *port, int depth, int plane, int x, int y)
{
    const uint8_t *row = row_of(port, plane, y);
    return rescaled(port->rescale, depth == FLOAT_DEPTH ? ((const float *)row)[x]
                                                        : (float)gpu_sample(row, x, depth > 8));
}

/* `depth` is the port's, perhaps as a constant. */
VX_INLINE void port_store(const Port *port, int depth, int plane, int x, int y, float sample)
{
    uint8_t *row = row_of(port, plane, y);
    const float result = rescaled(port->rescale, sample);
    if (depth == FLOAT_DEPTH)
        ((float *)row)[x] = result;
    else if (depth > 8)
        ((uint16_t *)row)[x] = (uint16_t)rounded(result, depth);
    else
        row[x] = (uint8_t)rounded(result, depth);
}

/* ---- Single stages ---- */

typedef struct RunPlace {
    int x;
    int y;
} RunPlace;

VX_INLINE RunPlace place_of(GpuThread t, int columns, int rows)
{
    const RunPlace place = {(t.group_x * STAGE_COLUMNS + t.index % STAGE_COLUMNS) * columns,
                            (t.group_y * STAGE_ROWS + t.index / STAGE_COLUMNS) * rows};
    return place;
}

/* A run may overhang its row. */
VX_INLINE void store_run(const Port *to, int plane, RunPlace at, const float *samples)
{
    if (sample_bytes(to->depth) == 2) {
        GpuWords2 words = {{0, 0}};
        GPU_UNROLL
        for (int i = 0; i < DOWN_RUN; i++)
            words.word[i / 2] |= (uint32_t)rounded(rescaled(to->rescale, samples[i]), to->depth)
                                 << 16 * (i % 2);
        gpu_store64(row_of(to, plane, at.y) + 2 * at.x, words);
        return;
    }
    GPU_UNROLL
    for (int i = 0; i < DOWN_RUN; i++)
        port_store(to, to->depth, plane, at.x + i, at.y, samples[i]);
}

GPU_KERNEL(reformat_rescale, StageArguments, GpuNoLocal, STAGE_THREADS)
{
    const RunPlace at = place_of(t, DOWN_RUN, 1);
    if (at.x >= args->width || at.y >= args->height)
        return;
    float samples[DOWN_RUN];
    GPU_UNROLL
    for (int i = 0; i < DOWN_RUN; i++)
        samples[i] = port_load(&args->from, args->from.depth, t.group_z,
                               VX_MIN(at.x + i, args->width - 1), at.y);
    store_run(&args->to, t.group_z, at, samples);
}

/* Both filters make four samples that share their weights: a run in a row, or a column of rows.
 * `step` leads to the next tap, and `from` has each sample's first. */
VX_INLINE void filter_floats(const Filter *filter, int output, const uint8_t *const *from,
                             ptrdiff_t step, float *results)
{
    float sums[2][4] = {{0}};
    GPU_NO_UNROLL
    for (int k = 0; k < filter->count; k += 2) {
        GPU_UNROLL
        for (int odd = 0; odd < 2; odd++) {
            if (k + odd == filter->count)
                break;
            const float weight = float_weight(filter, k + odd, output);
            GPU_UNROLL
            for (int i = 0; i < 4; i++)
                sums[odd][i] =
                    gpu_fma(weight, *(const float *)(from[i] + (k + odd) * step), sums[odd][i]);
        }
    }
    GPU_UNROLL
    for (int i = 0; i < 4; i++)
        results[i] = sums[0][i] + sums[1][i];
}

VX_INLINE void load_tap(const uint8_t *const *from, ptrdiff_t offset, bool in_a_row, int *samples)
{
    const GpuWords2 none = {{0, 0}};
    const GpuWords2 run = in_a_row ? gpu_load64(from[0] + offset) : none;
    GPU_UNROLL
    for (int i = 0; i < 4; i++)
        samples[i] = in_a_row ? (int)(run.word[i / 2] >> 16 * (i % 2) & 0xFFFF)
                              : gpu_sample(from[i] + offset, 0, true);
}

VX_INLINE void filter_four(const StageArguments *args, int output, const uint8_t *const *from,
                           ptrdiff_t step, bool in_a_row, float *results)
{
    const Filter *filter = &args->filter;
    if (args->from.depth == FLOAT_DEPTH) {
        filter_floats(filter, output, from, step, results);
        return;
    }
    int sums[4] = {FILTER_START, FILTER_START, FILTER_START, FILTER_START};
    GPU_NO_UNROLL
    for (int k = 0; k < filter->words; k++) {
        const uint32_t weights = filter->weights[k * filter->outputs + output];
        int even[4];
        int odd[4];
        load_tap(from, 2 * k * step, in_a_row, even);
        load_tap(from, VX_MIN(2 * k + 1, filter->count - 1) * step, in_a_row, odd);
        GPU_UNROLL
        for (int i = 0; i < 4; i++)
            sums[i] = add_taps(sums[i], weights, even[i], odd[i]);
    }
    GPU_UNROLL
    for (int i = 0; i < 4; i++)
        results[i] = (float)end_taps(sums[i], args->from.depth);
}

GPU_KERNEL(reformat_down, StageArguments, GpuNoLocal, STAGE_THREADS)
{
    const RunPlace at = place_of(t, DOWN_RUN, 1);
    if (at.x >= args->width || at.y >= args->height)
        return;
    const uint8_t *row = row_of(&args->from, t.group_z, args->filter.first[at.y]);
    const uint8_t *from[DOWN_RUN];
    float samples[DOWN_RUN];
    GPU_UNROLL
    for (int i = 0; i < DOWN_RUN; i++)
        from[i] = row + (at.x + i) * sample_bytes(args->from.depth);
    filter_four(args, at.y, from, args->from.stride[t.group_z], true, samples);
    store_run(&args->to, t.group_z, at, samples);
}

GPU_KERNEL(reformat_across, StageArguments, GpuNoLocal, STAGE_THREADS)
{
    const RunPlace at = place_of(t, 1, ACROSS_ROWS);
    if (at.x >= args->width || at.y >= args->height)
        return;
    const int bytes = sample_bytes(args->from.depth);
    const uint8_t *from[ACROSS_ROWS];
    float samples[ACROSS_ROWS];
    GPU_UNROLL
    for (int i = 0; i < ACROSS_ROWS; i++)
        from[i] = row_of(&args->from, t.group_z, VX_MIN(at.y + i, args->height - 1)) +
                  args->filter.first[at.x] * bytes;
    filter_four(args, at.x, from, bytes, false, samples);
    GPU_UNROLL
    for (int i = 0; i < ACROSS_ROWS; i++) {
        if (at.y + i < args->height)
            port_store(&args->to, args->to.depth, t.group_z, at.x, at.y + i, samples[i]);
    }
}

/* ---- Colours, with the doubling and halving of 4:2:0 chroma. Step j takes rows 2 j - 1 and 2 j,
 * which lie between the same two rows of chroma. ---- */

/* What a kernel knows when it is compiled. `usual` is reformatted_pixel's, and also promises deep
 * integers in, and all planes out at 16 bits. */
typedef struct Course {
    bool usual;
    bool doubles;
    bool halves;
} Course;

/* Both planes of chroma in a thread's two columns. */
typedef struct ChromaRow {
    float at[2][2];
} ChromaRow;

/* Each thread's right column, for its neighbour. Steps take the two halves in turn. */
typedef struct Neighbours {
    float right[2][2][COLOUR_THREADS];
} Neighbours;

VX_INLINE ChromaRow load_chroma(const ColourArguments *args, Course course, int pair, int y)
{
    const Port *from = &args->from[1];
    const int depth = course.usual ? 16 : from->depth;
    const int x = course.doubles ? pair : 2 * pair;
    const int next = VX_MIN(x + 1, (args->width >> course.doubles) - 1);
    y = VX_CLAMP(y, 0, (args->height >> course.doubles) - 1);
    ChromaRow row;
    GPU_UNROLL
    for (int plane = 0; plane < 2; plane++) {
        const float own = row.at[plane][0] = port_load(from, depth, plane, x, y);
        const float other = port_load(from, depth, plane, next, y);
        row.at[plane][1] = course.doubles ? gpu_fma(other, 0.5f, own * 0.5f) : other;
    }
    return row;
}

/* A quarter of the way from one row to another, which the picture's edge may lack. */
VX_INLINE ChromaRow towards(ChromaRow own, ChromaRow other, bool has_other)
{
    const float share = has_other ? 0.25f : 0.0f;
    GPU_UNROLL
    for (int i = 0; i < 4; i++)
        own.at[i / 2][i % 2] =
            gpu_fma(other.at[i / 2][i % 2], share, own.at[i / 2][i % 2] * (1 - share));
    return own;
}

/* Stores the new luma and, unless it is to be halved, the new chroma. */
VX_INLINE ChromaRow convert_row(const ColourArguments *args, Course course, int pair, int y,
                                ChromaRow chroma, bool stores)
{
    const Port *to = args->to;
    const int inside = VX_CLAMP(y, 0, args->height - 1);
    GPU_UNROLL
    for (int i = 0; i < 2; i++) {
        const int x = course.halves ? 2 * pair + i : VX_MIN(2 * pair + i, args->width - 1);
        const float luma =
            port_load(&args->from[0], course.usual ? 16 : args->from[0].depth, 0, x, inside);
        const Triple samples = {{luma, chroma.at[0][i], chroma.at[1][i]}};
        const Triple pixel = reformatted_pixel(&args->path, samples, course.usual);
        if (stores && (course.usual || to[0].data[0]))
            port_store(&to[0], course.usual ? 16 : to[0].depth, 0, x, inside, pixel.c[0]);
        GPU_UNROLL
        for (int plane = 0; plane < 2; plane++) {
            chroma.at[plane][i] = pixel.c[1 + plane];
            if (stores && !course.halves && to[1].data[plane])
                port_store(&to[1], to[1].depth, plane, x, inside, pixel.c[1 + plane]);
        }
    }
    return chroma;
}

/* Row y of the halved chroma, from the four rows around it. Weights fold in at the edges. */
VX_INLINE void halve(GpuThread t, const ColourArguments *args, Course course, Neighbours *local,
                     int pair, int y, const ChromaRow *rows, bool stores)
{
    const bool top = y == 0;
    const bool bottom = y == args->height / 2 - 1;
    const float down[] = {top ? 0.0f : 0.125f, top ? 0.5f : 0.375f, bottom ? 0.5f : 0.375f,
                          bottom ? 0.0f : 0.125f};
    const float across[] = {pair ? 0.25f : 0.0f, pair ? 0.5f : 0.75f, 0.25f, 0.0f};
    ChromaRow row;
    GPU_UNROLL
    for (int i = 0; i < 4; i++)
        row.at[i / 2][i % 2] = four_taps(down, rows[0].at[i / 2][i % 2], rows[1].at[i / 2][i % 2],
                                         rows[2].at[i / 2][i % 2], rows[3].at[i / 2][i % 2]);
    local->right[y & 1][0][t.index] = row.at[0][1];
    local->right[y & 1][1][t.index] = row.at[1][1];
    gpu_barrier(t);
    GPU_UNROLL
    for (int plane = 0; plane < 2; plane++) {
        if (stores)
            port_store(&args->to[1], course.usual ? 16 : args->to[1].depth, plane, pair, y,
                       four_taps(across, local->right[y & 1][plane][t.index - 1], row.at[plane][0],
                                 row.at[plane][1], 0));
    }
}

VX_INLINE void convert_columns(GpuThread t, const ColourArguments *args, Course course,
                               Neighbours *local)
{
    const int margin = course.halves;
    const int wanted = t.group_x * (COLOUR_THREADS - margin) + t.index - margin;
    const int pair = VX_CLAMP(wanted, 0, (args->width - 1) / 2);
    const bool owns = pair == wanted && t.index >= margin;
    const int begin = t.group_y * COLOUR_STEPS;
    const int end = VX_MIN(begin + COLOUR_STEPS, args->height / 2 + 1 - margin);
    ChromaRow above = load_chroma(args, course, pair, begin - 1);
    ChromaRow rows[4] = {above, above, above, above};
    GPU_NO_UNROLL
    for (int j = begin; j < end + margin; j++) {
        const bool has_upper = j > 0;
        const bool has_lower = 2 * j < args->height;
        const ChromaRow below = load_chroma(args, course, pair, course.doubles ? j : 2 * j);
        const ChromaRow upper = course.doubles ? towards(above, below, has_lower)
                                               : load_chroma(args, course, pair, 2 * j - 1);
        const ChromaRow lower = course.doubles ? towards(below, above, has_upper) : below;
        above = below;
        rows[0] = rows[2];
        rows[1] = rows[3];
        rows[2] = convert_row(args, course, pair, 2 * j - 1, upper,
                              owns && has_upper && j >= begin + margin);
        rows[3] = convert_row(args, course, pair, 2 * j, lower, owns && has_lower && j < end);
        if (course.halves && j > begin)
            halve(t, args, course, local, pair, j - 1, rows, owns);
    }
}

GPU_KERNEL(reformat_colours, ColourArguments, Neighbours, COLOUR_THREADS)
{
    const Course course = {false, args->doubles, args->halves};
    convert_columns(t, args, course, local);
}

/* 4:2:0 at the display's size. */
GPU_KERNEL_RESIDENT(reformat_hdr10, ColourArguments, Neighbours, COLOUR_THREADS, 8)
{
    const Course course = {true, true, true};
    convert_columns(t, args, course, local);
}

/* Planes that were shrunk to the display's size, or that have no subsampling. */
GPU_KERNEL_RESIDENT(reformat_shrunk_hdr10, ColourArguments, Neighbours, COLOUR_THREADS, 8)
{
    const Course course = {true, false, true};
    convert_columns(t, args, course, local);
}
