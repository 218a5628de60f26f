/* Reformatting against zimg, whose samples depend on the processor: ours are those with AVX2. */
#include <stdio.h>
#include <stdlib.h>

#include "canvas.h"
#include "zimg_peer.h"

typedef struct Tally {
    int pictures;
    int equal_pictures;
    long long samples;
    long long unequal_samples;
    int failures;
} Tally;

static Colours random_colours(void)
{
    static const Colours known[] = {
        {0, MATRIX_BT2020, TRANSFER_PQ, PRIMARIES_BT2020},
        {0, MATRIX_ICTCP, TRANSFER_PQ, PRIMARIES_BT2020},
        {0, MATRIX_BT709, TRANSFER_BT709, PRIMARIES_BT709},
        {0, MATRIX_BT709, TRANSFER_PQ, PRIMARIES_P3},
        {0, MATRIX_BT2020, TRANSFER_BT709, PRIMARIES_BT2020},
        {0, MATRIX_BT709, TRANSFER_PQ, PRIMARIES_BT2020},
    };
    Colours colours = known[random_below(VX_COUNT(known))];
    colours.range = random_below(3) ? VMAFX_RANGE_LIMITED : VMAFX_RANGE_FULL;
    return colours;
}

static PictureKind random_kind(void)
{
    static const int depths[] = {8, 10, 10, 12, 16};
    return (PictureKind){vx_format_of(40 + 2 * (int)random_below(60),
                                      20 + 2 * (int)random_below(30),
                                      depths[random_below(VX_COUNT(depths))], random_below(3)),
                         random_colours()};
}

static VmafxFormat plain_format(const Format *format)
{
    return (VmafxFormat){format->width[0], format->height[0], format->depth, format->chroma};
}

/* In integers the samples are equal. Else a last bit in a table or a sum may move a rounding. */
static void compare(const PictureKind *from, const PictureKind *to, ScaleMethod method,
                    Tally *tally)
{
    const Colours *own = &from->colours;
    const VmafxVideo video = {.format = plain_format(&from->format),
                              .range = own->range,
                              .matrix = own->matrix,
                              .transfer = own->transfer,
                              .primaries = own->primaries};
    const Target target = {plain_format(&to->format), .method = method, .reformatted = to->colours};
    Arena arena = {0};
    Canvas stored = canvas_draw(&from->format, PATTERN_NOISE);
    Canvas ours = canvas_of(&stored, &video, &target);
    const Picture source = canvas_padded(&from->format, &stored, &arena);
    const Picture theirs = canvas_padded(&to->format, NULL, &arena);
    Zimg zimg = zimg_open(from, to, method, &arena);
    zimg_convert(&zimg, &source, &theirs);
    int samples = 0, unequal = 0;
    for (int p = 0; p < 3; p++) {
        for (int i = 0; i < to->format.width[p] * to->format.height[p]; i++, samples++) {
            const int x = i % to->format.width[p], y = i / to->format.width[p];
            unequal += canvas_sample(&ours, p, x, y) !=
                       vx_sample(vx_row(theirs.plane[p], y), x, to->format.depth > 8);
        }
    }
    if (unequal >
        (own->matrix == MATRIX_ICTCP && to->colours.matrix == MATRIX_ICTCP ? 0 : samples / 200)) {
        tally->failures++;
        printf("FAIL: %d of %d samples differ, with method %d", unequal, samples, method);
        for (const PictureKind *side = from; side; side = side == from ? to : NULL)
            printf("; %dx%d %s %d bits, colours %u %u %u %u", side->format.width[0],
                   side->format.height[0], vx_chroma_name(side->format.chroma), side->format.depth,
                   side->colours.range, side->colours.matrix, side->colours.transfer,
                   side->colours.primaries);
        printf("\n");
    }
    *tally = (Tally){tally->pictures + 1, tally->equal_pictures + !unequal,
                     tally->samples + samples, tally->unequal_samples + unequal, tally->failures};
    zimg_close(&zimg);
    canvas_free(&stored);
    canvas_free(&ours);
    vx_arena_free(&arena);
}

static int compare_many(bool for_models)
{
    Tally tally = {0};
    for (int i = 0; i < 300; i++) {
        const PictureKind from = random_kind();
        PictureKind to = random_kind();
        const Format size = i % 3 ? to.format : from.format;
        to.format = vx_format_of(size.width[0], size.height[0], for_models ? 16 : to.format.depth,
                                 for_models ? VMAFX_CHROMA_420 : to.format.chroma);
        if (for_models)
            to.colours =
                (Colours){VMAFX_RANGE_LIMITED, MATRIX_ICTCP, TRANSFER_PQ, PRIMARIES_BT2020};
        compare(&from, &to, random_below(3), &tally);
    }
    printf("%s: %d of %d pictures are equal; %lld of %lld samples differ\n",
           for_models ? "the models' target" : "other targets", tally.equal_pictures,
           tally.pictures, tally.unequal_samples, tally.samples);
    return tally.failures;
}

int main(void)
{
#if defined(__x86_64__)
    if (vx_isa_available(ISA_AVX2) && !__builtin_cpu_is("amdfam17h"))
        return compare_many(true) + compare_many(false) > 0;
#else
    (void)compare_many;
#endif
    puts("skipped: zimg rounds otherwise on this processor");
    return 77;
}
