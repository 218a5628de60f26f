/* Scaling and colour against libswscale's exact mode, which released scores came from. */
#include <libavutil/imgutils.h>
#include <libavutil/pixdesc.h>
#include <libswscale/swscale.h>
#include <stdio.h>

#include "../support/unit.h"
#include "canvas.h"

#define EXACT (SWS_BITEXACT | SWS_ACCURATE_RND)

static enum AVPixelFormat pixel_format(const char *stem, int depth)
{
    char name[32];
    snprintf(name, sizeof name, depth > 8 ? "%s%dle" : "%s", stem, depth);
    return av_get_pix_fmt(name);
}

/* Takes over the context. */
static bool equals_theirs(const Canvas *ours, struct SwsContext *context, uint8_t *const from[4],
                          const int from_stride[4], int height)
{
    assert_non_null(context);
    Arena arena = {0};
    const Picture theirs = canvas_padded(&ours->format, NULL, &arena);
    uint8_t *to[4] = {0};
    int stride[4] = {0};
    for (int plane = 0; plane < 3 && ours->format.width[plane]; plane++) {
        to[plane] = (uint8_t *)theirs.plane[plane].data;
        stride[plane] = (int)theirs.plane[plane].stride;
    }
    sws_scale(context, (const uint8_t *const *)from, from_stride, 0, height, to, stride);
    bool equal = true;
    for (int plane = 0; plane < 3; plane++)
        equal &= canvas_equals(ours, plane, theirs.plane[plane]);
    sws_freeContext(context);
    vx_arena_free(&arena);
    return equal;
}

static void check_scaling(int width, int height, int to_width, int to_height, int depth,
                          ScaleMethod method)
{
    static const int methods[] = {SWS_BICUBIC, SWS_BILINEAR, SWS_LANCZOS};
    const VmafxVideo video = {.format = {width, height, depth, VMAFX_CHROMA_400}};
    const Target target = {{to_width, to_height, depth, VMAFX_CHROMA_400}, .method = method};
    const Format format = vx_stored_format(&video);
    Canvas stored = canvas_draw(&format, random_below(2) ? PATTERN_NOISE : PATTERN_EXTREMES);
    Canvas ours = canvas_of(&stored, &video, &target);

    Arena arena = {0};
    const Plane from = canvas_padded(&format, &stored, &arena).plane[0];
    const enum AVPixelFormat grey = pixel_format("gray", depth);
    struct SwsContext *context = sws_getContext(width, height, grey, to_width, to_height, grey,
                                                methods[method] | EXACT, NULL, NULL, NULL);
    if (!equals_theirs(&ours, context, (uint8_t *[4]){(uint8_t *)from.data},
                       (int[4]){(int)from.stride}, height))
        fail_msg("%dx%d to %dx%d at %d bits, method %d", width, height, to_width, to_height, depth,
                 method);
    vx_arena_free(&arena);
    canvas_free(&stored);
    canvas_free(&ours);
}

static const int depths[] = {8, 9, 10, 12, 14, 16};

static void check_random_sizes(int trials, int least, unsigned range)
{
    for (int i = 0; i < trials; i++) {
        int side[4];
        for (int k = 0; k < 4; k++)
            side[k] = least + (int)random_below(range);
        check_scaling(side[0], side[1], side[2], side[3], depths[i % 6], i / 6 % 3);
    }
}

UNIT_TEST(tiny_planes)
{
    check_random_sizes(900, 1, 10);
}

UNIT_TEST(small_planes)
{
    check_random_sizes(360, 8, 200);
}

/* Long sides, steps too near 1 to filter, and the most that libswscale shrinks in one step. */
UNIT_TEST(special_ratios)
{
    static const int sides[][2] = {{640, 1920},  {854, 1920},    {1920, 3840},   {3840, 1280},
                                   {1088, 1080}, {16383, 16384}, {16384, 16383}, {28 * 16, 16}};
    for (size_t i = 0; i < 3 * VX_COUNT(sides); i++) {
        const int *side = sides[i / 3];
        check_scaling(side[0], 9, side[1], 9, depths[i % 6], i % 3);
        check_scaling(9, side[0], 9, side[1], depths[i % 6], i % 3);
    }
    check_scaling(42 * 16, 42 * 9, 16, 9, 10, SCALE_BICUBIC);
    check_scaling(84 * 16, 84 * 9, 16, 9, 10, SCALE_BILINEAR);
}

enum { COLOUR_WIDTH = 201, COLOUR_HEIGHT = 50 };

static void pack_rgb(const Canvas *stored, enum AVPixelFormat format, uint8_t *data[4],
                     int stride[4])
{
    const int bytes =
        av_image_alloc(data, stride, COLOUR_WIDTH + 64, COLOUR_HEIGHT + 1, format, 64);
    assert_true(bytes > 0);
    memset(data[0], 0, (size_t)bytes);
    for (int i = 0; i < 3 * COLOUR_HEIGHT; i++) {
        const int component = i % 3, y = i / 3;
        uint16_t row[COLOUR_WIDTH];
        for (int x = 0; x < COLOUR_WIDTH; x++)
            row[x] = (uint16_t)canvas_sample(stored, (component + 2) % 3, x, y);
        av_write_image_line(row, data, stride, av_pix_fmt_desc_get(format), 0, y, component,
                            COLOUR_WIDTH);
    }
}

static void check_colour(const char *name, int matrix, VmafxRange range, Pattern pattern)
{
    static const int ours_by[] = {0, MATRIX_BT709, MATRIX_BT2020};
    static const int theirs_by[] = {SWS_CS_ITU601, SWS_CS_ITU709, SWS_CS_BT2020};
    const enum AVPixelFormat packing = av_get_pix_fmt(name);
    const int depth = av_pix_fmt_desc_get(packing)->comp[0].depth;
    const VmafxVideo video = {.format = {COLOUR_WIDTH, COLOUR_HEIGHT, depth, VMAFX_CHROMA_444},
                              .rgb = true};
    const Format format = vx_stored_format(&video);
    Canvas stored = canvas_draw(&format, pattern);
    Canvas ours = canvas_of(&stored, &video,
                            &(Target){video.format, range, ours_by[matrix], .method = SCALE_NONE});

    uint8_t *data[4];
    int stride[4];
    pack_rgb(&stored, packing, data, stride);
    struct SwsContext *context =
        sws_getContext(COLOUR_WIDTH, COLOUR_HEIGHT, packing, COLOUR_WIDTH, COLOUR_HEIGHT,
                       pixel_format("yuv444p", depth), SWS_BICUBIC | EXACT, NULL, NULL, NULL);
    assert_non_null(context);
    const int *table = sws_getCoefficients(theirs_by[matrix]);
    sws_setColorspaceDetails(context, table, 1, table, range == VMAFX_RANGE_FULL, 0, 1 << 16,
                             1 << 16);
    if (!equals_theirs(&ours, context, data, stride, COLOUR_HEIGHT))
        fail_msg("%s, matrix %d, range %d", name, ours_by[matrix], range);
    av_freep(data);
    canvas_free(&stored);
    canvas_free(&ours);
}

UNIT_TEST(colours)
{
    static const char *const names[] = {"rgb24",    "bgra",     "gbrp",     "gbrp9le", "gbrp10le",
                                        "gbrp12le", "gbrp14le", "gbrp16le", "rgb48be", "rgba64le"};
    if (LIBSWSCALE_VERSION_MAJOR != 6)
        skip_because("FFmpeg 5 is the standard for colours, whatever later versions do");
    for (size_t i = 0; i < 6 * VX_COUNT(names); i++) {
        const VmafxRange range = i % 2 ? VMAFX_RANGE_FULL : VMAFX_RANGE_LIMITED;
        check_colour(names[i / 6], (int)(i % 3), range, PATTERN_NOISE);
        check_colour(names[i / 6], (int)(i % 3), range, PATTERN_EXTREMES);
    }
}

int main(void)
{
    av_log_set_level(AV_LOG_ERROR);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tiny_planes),
        cmocka_unit_test(small_planes),
        cmocka_unit_test(special_ratios),
        cmocka_unit_test(colours),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
