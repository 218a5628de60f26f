/*
 * The colours of a row. Six look-ups a pixel, about half of which miss the first cache, take longer
 * than all its arithmetic. So five phases work on five blocks at once, and the arithmetic of one
 * runs while another waits for its tables.
 */
#include "picture/reformat/blocks.h"
#include "simd/half.h"

enum { PHASES = 5, SLOTS = 4 };

/* A block on its way through one table. */
typedef struct Lookup {
    _Alignas(64) uint16_t index[3][BLOCK];
    _Alignas(64) float value[3][BLOCK];
} Lookup;

/* Plain loads are up to twice as fast as the gathering instructions of AMD's processors. */
VX_INLINE void look_up(const float *table, Lookup *block)
{
    typedef float Quad __attribute__((vector_size(16), may_alias));
    typedef uint32_t Two __attribute__((may_alias));
    for (int c = 0; c < 3; c++) {
        VX_UNROLL
        for (int i = 0; i < BLOCK; i += 4) {
            // NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): an earlier phase wrote it
            const uint32_t a = *(const Two *)(block->index[c] + i);
            const uint32_t b = *(const Two *)(block->index[c] + i + 2);
            *(Quad *)(block->value[c] + i) =
                (Quad){table[a & 0xFFFF], table[a >> 16], table[b & 0xFFFF], table[b >> 16]};
        }
    }
}

VX_INLINE Triple signal_at(const ColourPath *path, const RowPort *from, ptrdiff_t x, bool usual)
{
    Triple planes;
    VX_UNROLL
    for (int c = 0; c < 3; c++) {
        const RowPort *port = &from[c];
        planes.c[c] =
            (usual ? c > 0 : port->second != NULL)
                ? real_load((const float *)port->data + x) * port->weights[0] +
                      real_load(port->second + x) * port->weights[1]
                : rescaled(port->rescale, load_any(port->data, x, usual ? 16 : port->depth));
    }
    if (!usual)
        return mixed(path->to_signal, planes);
    const float(*matrix)[3] = path->to_signal;
    return (Triple){{planes.c[0] + planes.c[2] * matrix[0][2],
                     planes.c[0] + planes.c[1] * matrix[1][1] + planes.c[2] * matrix[1][2],
                     planes.c[0] + planes.c[1] * matrix[2][1]}};
}

VX_INLINE void index_light(const ColourPath *path, const RowPort *from, ptrdiff_t x, Lookup *light,
                           bool usual)
{
    const Triple a = signal_at(path, from, x, usual);
    const Triple b = signal_at(path, from, x + LANES, usual);
    VX_UNROLL
    for (int c = 0; c < 3; c++) {
        const vu16 index = v_narrow_u16(real_round(grid_place(a.c[c])) - GRID_STEPS / 2,
                                        real_round(grid_place(b.c[c])) - GRID_STEPS / 2);
        v_store_u16(light->index[c], v_min_u16(index, v_set_u16(LIGHT_ENTRIES - 1)));
    }
}

static void compute_light(const ColourPath *path, const RowPort *from, ptrdiff_t x, Lookup *light)
{
    for (int i = 0; i < BLOCK; i += LANES) {
        const Triple values = computed_light(path->curve, signal_at(path, from, x + i, false));
        for (int c = 0; c < 3; c++)
            real_store(light->value[c] + i, values.c[c]);
    }
}

VX_INLINE void index_signal(const ColourPath *path, const Lookup *light, Lookup *signal, bool usual)
{
    VX_UNROLL
    for (int i = 0; i < BLOCK; i += LANES) {
        Triple x = TRIPLE_AT(light->value, i);
        if (usual || path->mix_count > 0)
            x = mixed(path->mix[0], x);
        if (!usual && path->mix_count > 1)
            x = mixed(path->mix[1], x);
        VX_UNROLL
        for (int c = 0; c < 3; c++)
            v_store_halves(signal->index[c] + i, x.c[c]);
    }
}

VX_INLINE Triple planes_at(const ColourPath *path, const Lookup *signal, int x, bool usual)
{
    const Triple values = TRIPLE_AT(signal->value, x);
    Triple planes = mixed(path->to_planes, values);
    if (usual)
        planes.c[0] = (values.c[0] + values.c[1]) * 0.5F;
    return planes;
}

VX_INLINE void store_planes(const ColourPath *path, const Lookup *signal, const RowPort *to,
                            ptrdiff_t x, bool usual)
{
    const Triple a = planes_at(path, signal, 0, usual);
    const Triple b = planes_at(path, signal, LANES, usual);
    VX_UNROLL
    for (int c = 0; c < 3; c++) {
        if (usual ? c > 0 : to[c].depth == FLOAT_DEPTH)
            store_block(to[c].data, x, FLOAT_DEPTH, a.c[c], b.c[c]);
        else
            store_block(to[c].data, x, usual ? 16 : to[c].depth, rescaled(to[c].rescale, a.c[c]),
                        rescaled(to[c].rescale, b.c[c]));
    }
}

/* Asks for the ports' coming rows a few lines at a time, so that memory is never waited for. */
typedef struct Fetcher {
    const RowPort *from;
    const RowPort *to;
    int port;
    int done;  /* bytes of that port */
    int lines; /* at a time */
} Fetcher;

static Fetcher fetcher_for(const RowPort *from, const RowPort *to, int turns)
{
    int bytes = 0;
    for (int c = 0; c < 3; c++)
        bytes += from[c].coming_bytes + to[c].coming_bytes;
    return (Fetcher){from, to, .lines = VX_CEIL_DIV(bytes / 64 + 6, turns)};
}

VX_INLINE void fetch_some(Fetcher *fetcher)
{
    for (int i = 0; i < fetcher->lines && fetcher->port < 6; i++) {
        const RowPort *port =
            fetcher->port < 3 ? &fetcher->from[fetcher->port] : &fetcher->to[fetcher->port - 3];
        v_prefetch(port->coming + fetcher->done, 1);
        fetcher->done += 64;
        if (fetcher->done >= port->coming_bytes) {
            fetcher->port++;
            fetcher->done = 0;
        }
    }
}

VX_INLINE void convert_row(const ColourPath *path, const RowPort *from, const RowPort *to,
                           int width, bool usual)
{
    Lookup light[SLOTS];
    Lookup signal[SLOTS];
    const bool has_table = usual || path->light_table;
    const unsigned count = VX_CEIL_DIV((unsigned)width, BLOCK);
    Fetcher fetcher = fetcher_for(from, to, (int)count);
    for (unsigned i = 0; i < count + PHASES - 1; i++) {
        const ptrdiff_t x = VX_MIN((int)i * BLOCK, width - BLOCK);
        if (i < count && has_table)
            index_light(path, from, x, &light[i % SLOTS], usual);
        else if (i < count)
            compute_light(path, from, x, &light[i % SLOTS]);
        if (i - 1 < count && has_table)
            look_up(path->light_table, &light[(i - 1) % SLOTS]);
        if (i - 2 < count)
            index_signal(path, &light[(i - 2) % SLOTS], &signal[(i - 2) % SLOTS], usual);
        fetch_some(&fetcher);
        if (i - 3 < count)
            look_up(path->signal_table, &signal[(i - 3) % SLOTS]);
        if (i - 4 < count)
            store_planes(path, &signal[(i - 4) % SLOTS], to,
                         VX_MIN((int)(i - 4) * BLOCK, width - BLOCK), usual);
    }
}

/* Deep Y'CbCr whose chroma is enlarged, through both tables to ICtCp at 16 bits. The factors 0, 1
 * and 1/2 of its matrices are left out, which changes no bit. */
static bool is_usual(const ColourPath *path, const RowPort *from, const RowPort *to)
{
    const float(*in)[3] = path->to_signal;
    const float *out = path->to_planes[0];
    return path->light_table && path->mix_count == 1 && sample_bytes(from[0].depth) == 2 &&
           from[1].second && to[0].depth == 16 && to[1].depth == FLOAT_DEPTH && in[0][0] == 1 &&
           in[1][0] == 1 && in[2][0] == 1 && in[0][1] == 0 && in[2][2] == 0 && out[0] == 0.5F &&
           out[1] == 0.5F && out[2] == 0;
}

void SIMD_NAME(vx_reformat_colours)(const ColourPath *path, const RowPort from[3],
                                    const RowPort to[3], int width)
{
    if (width < BLOCK || !path->through_light || VX_MIN(to[0].depth, to[1].depth) == 8)
        vx_reformat_colours_c(path, from, to, width);
    else if (is_usual(path, from, to))
        convert_row(path, from, to, width, true);
    else
        convert_row(path, from, to, width, false);
}
