/* Every form of the conversions and of the patch sums against plain C. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "device.h"
#include "picture/signature.h"

static const char *backend = "emulator"; /* NULL: none */
static const char *only_isa;
static int failures;
static VmafxError error;

typedef struct Case {
    VmafxVideo video;
    Target target;
    unsigned planes;
    Pattern pattern;
} Case;

static void fail_case(const Case *c, const char *form)
{
    const VmafxVideo *video = &c->video;
    const VmafxFormat *to = &c->target.format;
    failures++;
    printf(
        "FAIL: %s: %ux%u %s%s %u bits, crop %ux%u at %u,%u, orientation %u, to %ux%u %s %u bits, "
        "method %d, pattern %d\n",
        form, video->format.width, video->format.height, vx_chroma_name(video->format.chroma),
        video->rgb ? " RGB" : "", video->format.depth, video->crop.width, video->crop.height,
        video->crop.left, video->crop.top, video->orientation, to->width, to->height,
        vx_chroma_name(to->chroma), to->depth, c->target.method, c->pattern);
}

static void check_isa(const Case *c, Isa isa, const Canvas *stored, const Canvas *expected)
{
    Arena arena = {0};
    Conversion conversion;
    device_check(
        vx_conversion_make(&conversion, &c->video, &c->target, c->planes, isa, &arena, &error),
        &error);
    Canvas made = canvas_convert(&conversion, stored);
    for (int plane = 0; plane < 3; plane++) {
        if (conversion.planes >> plane & 1 &&
            !canvas_equals(expected, plane, made.picture.plane[plane]))
            fail_case(c, vx_isa_name(isa));
    }
    canvas_free(&made);
    vx_arena_free(&arena);
}

static void check_device(const Case *c, const Conversion *conversion, const Canvas *stored,
                         const Canvas *expected)
{
    Gpu gpu;
    device_open(&gpu, backend, random_below(1000));
    const Picture from = device_upload(&gpu, &stored->format, stored);
    const Picture to = device_upload(&gpu, &conversion->to, NULL);
    GpuProgram program = {.gpu = &gpu};
    vx_convert_on_gpu(conversion, &from, &to, &program);
    device_run(&program);
    for (int plane = 0; plane < 3; plane++) {
        if (!(conversion->planes >> plane & 1))
            continue;
        const ptrdiff_t stride = to.plane[plane].stride;
        uint8_t *made = device_download(&gpu, to.plane[plane].data,
                                        (size_t)stride * conversion->to.height[plane]);
        if (!canvas_equals(expected, plane, (Plane){made, stride}))
            fail_case(c, backend);
        free(made);
    }
    vx_gpu_close(&gpu);
}

static bool is_checked(Isa isa)
{
    return vx_isa_available(isa) && (!only_isa || strcmp(only_isa, vx_isa_name(isa)) == 0);
}

static void check(const Case *c)
{
    Arena arena = {0};
    Conversion plain;
    device_check(
        vx_conversion_make(&plain, &c->video, &c->target, c->planes, ISA_C, &arena, &error),
        &error);
    const Format format = vx_stored_format(&c->video);
    Canvas stored = canvas_draw(&format, c->pattern);
    Canvas expected = canvas_convert(&plain, &stored);
    for (Isa isa = ISA_C; isa < ISA_COUNT; isa++) {
        if (is_checked(isa))
            check_isa(c, isa, &stored, &expected);
    }
    if (backend)
        check_device(c, &plain, &stored, &expected);
    canvas_free(&stored);
    canvas_free(&expected);
    vx_arena_free(&arena);
}

static unsigned random_side(unsigned most)
{
    return 1 + random_below(random_below(4) ? most : 9);
}

static VmafxVideo random_video(void)
{
    VmafxVideo video = {.format = {random_side(200), random_side(90), 8, random_below(5)}};
    VmafxFormat *format = &video.format;
    if (format->chroma != VMAFX_CHROMA_411 && random_below(3))
        format->depth = random_below(4) ? 9 + random_below(8) : 16;
    video.rgb = format->chroma == VMAFX_CHROMA_444 && random_below(3);
    video.orientation = random_below(2) ? random_below(8) : 0;
    if (random_below(3) == 0) {
        video.crop.width = 1 + random_below(format->width);
        video.crop.height = 1 + random_below(format->height);
        video.crop.left = random_below(format->width - video.crop.width + 1);
        video.crop.top = random_below(format->height - video.crop.height + 1);
    }
    return video;
}

static Colours random_colours(void)
{
    static const unsigned matrices[] = {0, 1, 5, 9};
    static const unsigned transfers[] = {0, 1, 4, 5, 8, 13, 16, 18};
    static const unsigned primaries[] = {0, 1, 5, 6, 9, 12};
    return (Colours){1 + random_below(2), matrices[random_below(VX_COUNT(matrices))],
                     transfers[random_below(VX_COUNT(transfers))],
                     primaries[random_below(VX_COUNT(primaries))]};
}

/* Some are wider than the span of a row that is recoloured at once. */
static void ask_for_other_colours(Case *c)
{
    const Colours own = random_colours();
    c->video.range = own.range;
    c->video.matrix = own.matrix;
    c->video.transfer = random_below(3) ? own.transfer : 0;
    c->video.primaries = random_below(2) ? own.primaries : 0;
    c->target.matched = random_colours();
    if (random_below(3) == 0)
        c->target.matched = (Colours){.range = VMAFX_RANGE_LIMITED};
    c->target.matrix = c->target.matched.matrix;
    if (c->video.rgb && c->video.format.depth == 16 && own.range == VMAFX_RANGE_FULL)
        c->video.transfer = TRANSFER_PACKED;
    if (!c->video.crop.width && random_below(4) == 0) {
        c->video.format.width = 500 + random_below(600);
        c->video.format.height = 1 + random_below(6);
    }
}

static void check_random_conversions(void)
{
    for (int i = 0; i < 1100; i++) {
        Case c = {.video = random_video(), .pattern = i % PATTERN_COUNT};
        c.planes = random_below(3) ? PLANES_ALL : 1 + random_below(7);
        c.target.range = random_below(3);
        c.target.matrix = random_below(10);
        if (i >= 600)
            ask_for_other_colours(&c);
        c.target.format = vx_shown_format(&c.video);
        VmafxFormat *to = &c.target.format;
        if (random_below(2)) {
            to->width = random_side(300);
            to->height = random_side(90);
        }
        if (random_below(2))
            to->chroma = random_below(3);
        if (random_below(2))
            to->depth += random_below(17 - to->depth);
        c.target.method = random_below(3);
        check(&c);
    }
}

static Colours whole_colours(bool for_target)
{
    const Colours hdr10 = {VMAFX_RANGE_LIMITED, MATRIX_BT2020, TRANSFER_PQ, PRIMARIES_BT2020};
    Colours colours = random_below(2) ? hdr10 : vx_colours_filled(random_colours(), hdr10);
    if (for_target && colours.transfer != TRANSFER_PQ)
        colours.transfer = TRANSFER_BT709;
    if (random_below(8) < (for_target ? 5 : 1))
        colours = (Colours){colours.range, MATRIX_ICTCP, TRANSFER_PQ, PRIMARIES_BT2020};
    return colours;
}

static void check_reformatting(Case c, VmafxFormat to)
{
    const Colours own = whole_colours(false);
    c.video.range = own.range;
    c.video.matrix = own.matrix;
    c.video.transfer = own.transfer;
    c.video.primaries = own.primaries;
    c.target = (Target){to, .method = random_below(4), .reformatted = whole_colours(true)};
    check(&c);
}

static void check_random_reformattings(void)
{
    for (int i = 0; i < 250; i++) {
        Case c = {.video = random_video(), .pattern = i % PATTERN_COUNT};
        c.planes = random_below(4) ? PLANES_ALL : 1 + random_below(7);
        VmafxFormat to = vx_shown_format(&c.video);
        if (to.width < 2 || to.height < 2)
            continue;
        if (random_below(3))
            to = (VmafxFormat){.width = random_side(300), .height = random_side(90)};
        to.depth = random_below(2) ? 16 : 8 + random_below(9);
        to.chroma = random_below(2) ? VMAFX_CHROMA_420 : random_below(4);
        check_reformatting(c, to);
    }
}

/* The ratios that have ways of their own, wider than a GPU's group and down to one chroma row. */
static void check_usual_reformattings(void)
{
    static const unsigned sizes[][4] = {
        {520, 38, 520, 38},       {258, 2, 258, 2},       {2, 36, 2, 36},
        {540, 72, 270, 36},       {136, 18, 272, 36},     {180, 24, 270, 36},
        {360, 48, 270, 36},       {90, 12, 270, 36},      {1920, 1080, 1920, 1080},
        {3840, 2160, 1920, 1080}, {1280, 720, 1920, 1080}};
    const bool real = backend && strcmp(backend, "emulator") != 0;
    for (unsigned i = 0; i < 8 * (VX_COUNT(sizes) - (real ? 0 : 3)); i++) {
        const unsigned *size = sizes[i / 8];
        check_reformatting(
            (Case){.video.format = {size[0], size[1], i % 8 ? 10 : 8, VMAFX_CHROMA_420},
                   .planes = PLANES_ALL,
                   .pattern = i % PATTERN_COUNT},
            (VmafxFormat){size[2], size[3], 16, VMAFX_CHROMA_420});
    }
}

static void check_sizes(const unsigned sizes[4], unsigned depth, ScaleMethod method)
{
    check(&(Case){.video.format = {sizes[0], sizes[1], depth, VMAFX_CHROMA_420},
                  .target = {{sizes[2], sizes[3], depth, VMAFX_CHROMA_420}, .method = method},
                  .planes = PLANES_ALL,
                  .pattern = PATTERN_EXTREMES});
}

static void check_extreme_ratios(void)
{
    static const unsigned sizes[][4] = {
        {VMAFX_MAX_SIDE, 2, 1, 3}, {2, VMAFX_MAX_SIDE, 3, 1},
        {1, 2, VMAFX_MAX_SIDE, 2}, {2, 1, 2, VMAFX_MAX_SIDE},
        {700, 900, 9, 40},         {VMAFX_MAX_SIDE - 1, 2, VMAFX_MAX_SIDE, 2},
    };
    for (unsigned i = 0; i < VX_COUNT(sizes); i++) {
        check_sizes(sizes[i], 8, i % 3);
        check_sizes(sizes[i], 16, (i + 2) % 3);
    }
}

/* The vector forms choose their way across by the ratio, the method and the depths. */
static void check_each_way_across(void)
{
    static const unsigned sides[][2] = {{67, 201},  {100, 200}, {134, 201}, {200, 199}, {201, 134},
                                        {400, 200}, {402, 201}, {384, 192}, {603, 201}, {8, 70}};
    static const unsigned depths[][2] = {{8, 8}, {8, 10}, {10, 10}, {15, 16}};
    for (unsigned i = 0; i < 12 * VX_COUNT(sides); i++) {
        const unsigned *side = sides[i / 12], *depth = depths[i % 4];
        check(&(Case){.video.format = {side[0], 19, depth[0], VMAFX_CHROMA_400},
                      .target = {{side[1], 21, depth[1], VMAFX_CHROMA_400}, .method = i % 3},
                      .planes = PLANES_LUMA,
                      .pattern = random_below(PATTERN_COUNT)});
    }
}

/* The last rows' taps reach past the input, and so furthest around the ring. */
static void check_ends_of_the_ring(void)
{
    for (unsigned height = 740; height < 772; height++)
        check_sizes((const unsigned[]){2, height, 2, 30}, 8, SCALE_BICUBIC);
}

/* Rows that the vector forms make two at a time. */
static void check_shared_taps_down(void)
{
    for (unsigned height = 30; height <= 100; height += 10)
        check_sizes((unsigned[]){50, 20, 128, height}, height % 20 ? 10 : 15, SCALE_BICUBIC);
}

static void check_usual_sizes(void)
{
    static const unsigned sizes[][4] = {{640, 360, 1920, 1080},   {854, 480, 1920, 1080},
                                        {1280, 720, 1920, 1080},  {1920, 1080, 3840, 2160},
                                        {3840, 2160, 1920, 1080}, {1920, 1080, 640, 360}};
    const bool real = backend && strcmp(backend, "emulator") != 0;
    for (unsigned i = 0; i < (real ? VX_COUNT(sizes) : 1); i++) {
        for (unsigned depth = 8; depth <= (real ? 16 : 8); depth += 2)
            check_sizes(sizes[i], depth, SCALE_BICUBIC);
    }
}

/* Three inputs, one below the other. */
static void check_patch_sums(void)
{
    for (int i = 0; i < 12; i++) {
        const int width = 16 + (i < 2 ? 0 : (int)random_below(500));
        const int height = 4 + (i < 2 ? 0 : (int)random_below(100));
        const Format each = vx_format_of(width, height, i % 2 ? 16 : 8, VMAFX_CHROMA_400);
        const Format stack = vx_format_of(width, 3 * height, each.depth, VMAFX_CHROMA_400);
        Canvas canvas = canvas_draw(&stack, PATTERN_NOISE);
        Patches expected[3];
        for (int k = 0; k < 3; k++) {
            const Plane luma = canvas.picture.plane[0];
            vx_sum_patches(&expected[k], (Plane){vx_row(luma, k * height), luma.stride}, &each);
        }

        Gpu gpu;
        device_open(&gpu, backend, (unsigned)i);
        const Plane luma = device_upload(&gpu, &stack, &canvas).plane[0];
        GpuProgram program = {.gpu = &gpu};
        Patches *patches = vx_gpu_buffer(&program, sizeof expected);
        vx_sum_patches_on_gpu(patches, luma, (size_t)luma.stride * height, 3, &each, &program);
        device_run(&program);
        void *made = device_download(&gpu, patches, sizeof expected);
        if (memcmp(made, expected, sizeof expected) != 0) {
            failures++;
            printf("FAIL: %s: patches of %dx%d at %d bits\n", backend, width, height, each.depth);
        }
        free(made);
        vx_gpu_close(&gpu);
        canvas_free(&canvas);
    }
}

int main(int count, char **arguments)
{
    if (count == 3 && strcmp(arguments[1], "--backend") == 0) {
        backend = arguments[2];
    } else if (count == 3 && strcmp(arguments[1], "--isa") == 0) {
        backend = NULL;
        only_isa = arguments[2];
    } else if (count != 1) {
        fprintf(stderr, "usage: forms [--backend emulator|cuda|hip|sycl|opencl | --isa NAME]\n");
        return 2;
    }
    int forms = backend != NULL;
    for (Isa isa = ISA_C; isa < ISA_COUNT; isa++) {
        if (is_checked(isa))
            printf("checking %s\n", vx_isa_name(isa));
        else if (!vx_isa_available(isa))
            printf("skipped %s: this processor lacks it\n", vx_isa_name(isa));
        forms += is_checked(isa);
    }
    if (forms == 0)
        return 77;
    check_random_conversions();
    check_extreme_ratios();
    check_each_way_across();
    check_ends_of_the_ring();
    check_shared_taps_down();
    check_usual_sizes();
    check_random_reformattings();
    check_usual_reformattings();
    if (backend) {
        check_patch_sums();
        printf("checked %s\n", backend);
    }
    printf("%d failures\n", failures);
    return failures > 0;
}
