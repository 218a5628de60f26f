#include "picture/picture_gpu.h"

#include "picture/recolour_formula.h"

/* Chroma column x at luma row y. */
VX_INLINE float chroma_at_row(const RecolourArguments *args, int plane, int x, int y)
{
    const ShownPicture *from = &args->from;
    if (!from->shift_y)
        return centred_sample(&args->how, from, plane, x, y);
    float taps[4];
    GPU_UNROLL
    for (int tap = 0; tap < 4; tap++)
        taps[tap] = centred_sample(&args->how, from, plane, x, chroma_row(from, y, tap));
    return chroma_down(y, taps[0], taps[1], taps[2], taps[3]);
}

VX_INLINE void load_chroma_at_luma(const RecolourArguments *args, int plane, int left, int y,
                                   Triple *quad)
{
    const ShownPicture *from = &args->from;
    if (!from->shift_x) {
        GPU_UNROLL
        for (int i = 0; i < QUAD; i++)
            quad[i].c[plane] =
                from->plane[plane].data
                    ? chroma_at_row(args, plane, VX_MIN(left + i, args->to.width - 1), y)
                    : 0.0f;
        return;
    }
    float line[QUAD / 2 + 3];
    GPU_UNROLL
    for (int i = 0; i < QUAD / 2 + 3; i++)
        line[i] = chroma_at_row(args, plane, chroma_column(from, left / 2 - 1 + i), y);
    GPU_UNROLL
    for (int i = 0; i < QUAD / 2; i++) {
        quad[2 * i].c[plane] = line[i + 1];
        quad[2 * i + 1].c[plane] = chroma_across(line[i], line[i + 1], line[i + 2], line[i + 3]);
    }
}

VX_INLINE Triple samples_at_chroma(const RecolourArguments *args, int x, int y)
{
    const Recolouring *how = &args->how;
    const ShownPicture *from = &args->from;
    float sums[3];
    GPU_UNROLL
    for (int i = 0; i < 3; i++) {
        const int column =
            line_index((x << from->shift_x) + (from->shift_x ? i - 1 : 0), from->plane[0].width);
        sums[i] = centred_sample(how, from, 0, column, luma_row(from, y, 0)) +
                  centred_sample(how, from, 0, column, luma_row(from, y, 1));
    }
    const Triple samples = {{luma_at_chroma(sums[0], sums[1], sums[2]),
                             centred_sample(how, from, 1, x, y),
                             centred_sample(how, from, 2, x, y)}};
    return samples;
}

VX_INLINE void load_quad(const RecolourArguments *args, int left, int y, Triple *quad)
{
    GPU_UNROLL
    for (int i = 0; i < QUAD; i++) {
        const int x = VX_MIN(left + i, args->to.width - 1);
        if (args->first_plane)
            quad[i] = samples_at_chroma(args, x, y);
        else
            quad[i].c[0] = centred_sample(&args->how, &args->from, 0, x, y);
    }
    if (!args->first_plane) {
        load_chroma_at_luma(args, 1, left, y, quad);
        load_chroma_at_luma(args, 2, left, y, quad);
    }
}

VX_INLINE Triple light_of(const Recolouring *how, Triple samples)
{
    Triple x = transformed(how->to_signal, samples);
    GPU_UNROLL
    for (int c = 0; c < 3; c++)
        x.c[c] = component_light(how->to_light, x.c[c]);
    return displayed(how->to_light, x);
}

VX_INLINE Triple new_signal(const Recolouring *how, Triple light)
{
    Triple x = undisplayed(how->from_light, transformed(how->gamut, light));
    GPU_UNROLL
    for (int c = 0; c < 3; c++)
        x.c[c] = component_signal(how->from_light, x.c[c]);
    return x;
}

/* Crop, turn, range and depth. */
GPU_KERNEL(change_range, RecolourArguments, GpuNoLocal, CONVERT_THREADS)
{
    const QuadPlace place = gather_place(t);
    if (place.left >= args->to.width || place.y >= args->to.height)
        return;
    const Recolouring *how = &args->how;
    const int plane = args->first_plane + t.group_z;
    int samples[QUAD];
    GPU_UNROLL
    for (int i = 0; i < QUAD; i++) {
        const int x = VX_MIN(place.left + i, args->to.width - 1);
        const float sample = centred_sample(how, &args->from, plane, x, place.y);
        samples[i] = rounded_sample(how, new_range(how, plane, sample));
    }
    store_quad(&args->to, t.group_z, place.left, place.y, samples);
}

/* The same for any other change. A thread makes its quad in both chroma planes. */
GPU_KERNEL(recolour_planes, RecolourArguments, GpuNoLocal, CONVERT_THREADS)
{
    const QuadPlace place = gather_place(t);
    if (place.left >= args->to.width || place.y >= args->to.height)
        return;
    const Recolouring *how = &args->how;
    Triple quad[QUAD];
    load_quad(args, place.left, place.y, quad);
    if (how->reach == REACH_LIGHT) {
        GPU_UNROLL
        for (int i = 0; i < QUAD; i++)
            quad[i] = new_signal(how, light_of(how, quad[i]));
    }
    for (int k = 0; k < args->planes; k++) {
        int samples[QUAD];
        GPU_UNROLL
        for (int i = 0; i < QUAD; i++)
            samples[i] = rounded_sample(how, new_mixture(how, args->first_plane + k, quad[i]));
        store_quad(&args->to, k, place.left, place.y, samples);
    }
}
