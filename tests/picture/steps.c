/* Each step of a conversion against its definition. */
#include <math.h>
#include <stdlib.h>

#include "../support/unit.h"
#include "canvas.h"
#include "picture/signature.h"

static Canvas draw(const VmafxVideo *video, Pattern pattern)
{
    const Format format = vx_stored_format(video);
    return canvas_draw(&format, pattern);
}

#define FOR_SAMPLES(canvas, plane, x, y)                                                           \
    for (int y = 0; y < (canvas).format.height[plane]; y++)                                        \
        for (int x = 0; x < (canvas).format.width[plane]; x++)

UNIT_TEST(crop_then_transpose_then_flip_then_deepen)
{
    /* In chroma the crop is 38x18 at 1,2. */
    VmafxVideo video = {.format = {83, 47, 10, VMAFX_CHROMA_420}, .crop = {3, 5, 75, 35}};
    static const VmafxArea areas[3] = {{3, 5, 75, 35}, {1, 2, 38, 18}, {1, 2, 38, 18}};
    Canvas stored = draw(&video, PATTERN_NOISE);
    for (video.orientation = 0; video.orientation < 8; video.orientation++) {
        Target target = {.format = vx_shown_format(&video)};
        target.format.depth = 12;
        Canvas made = canvas_of(&stored, &video, &target);
        const bool transposed = video.orientation & VMAFX_TRANSPOSE;
        for (int plane = 0; plane < 3; plane++) {
            const VmafxArea area = areas[plane];
            const int width = (int)(transposed ? area.height : area.width);
            const int height = (int)(transposed ? area.width : area.height);
            FOR_SAMPLES(made, plane, x, y)
            {
                const int u = video.orientation & VMAFX_FLIP_X ? width - 1 - x : x;
                const int v = video.orientation & VMAFX_FLIP_Y ? height - 1 - y : y;
                const int sample =
                    canvas_sample(&stored, plane, (int)area.left + (transposed ? v : u),
                                  (int)area.top + (transposed ? u : v));
                assert_int_equal(canvas_sample(&made, plane, x, y), sample << 2);
            }
        }
        canvas_free(&made);
    }
    canvas_free(&stored);
}

UNIT_TEST(a_crop_alone_is_in_place)
{
    const VmafxVideo video = {.format = {40, 30, 10, VMAFX_CHROMA_422}, .crop = {5, 3, 20, 21}};
    Target target = {.format = vx_shown_format(&video)};
    Arena arena = {0};
    Conversion conversion;
    assert_ok(vx_conversion_make(&conversion, &video, &target, PLANES_ALL, ISA_C, &arena, NULL));
    assert_true(conversion.in_place);
    Canvas stored = draw(&video, PATTERN_NOISE);
    Canvas made = canvas_convert(&conversion, &stored);
    const Picture lent = vx_converted_in_place(&conversion, &stored.picture);
    for (int plane = 0; plane < 3; plane++)
        assert_true(canvas_equals(&made, plane, lent.plane[plane]));

    /* Another chroma format matters only if chroma is read. */
    target.format.chroma = VMAFX_CHROMA_420;
    for (unsigned planes = 1; planes <= PLANES_ALL; planes++) {
        assert_ok(vx_conversion_make(&conversion, &video, &target, planes, ISA_C, &arena, NULL));
        assert_int_equal(conversion.in_place, planes == PLANES_LUMA);
        assert_int_equal(conversion.stored_planes, planes);
    }
    canvas_free(&stored);
    canvas_free(&made);
    vx_arena_free(&arena);
}

UNIT_TEST(areas_outside_the_planes_are_refused)
{
    const VmafxFormat format = {40, 30, 8, VMAFX_CHROMA_420};
    const VmafxVideo videos[] = {{.format = format, .crop = {1, 0, 40, 30}},
                                 {.format = format, .crop = {0, UINT32_MAX, 40, 2}},
                                 {.format = format, .crop = {0, 0, 40, 0}},
                                 {.format = format, .chroma_width = 19}};
    for (size_t i = 0; i < VX_COUNT(videos); i++) {
        Arena arena = {0};
        Conversion conversion;
        VmafxError error;
        assert_int_equal(vx_conversion_make(&conversion, &videos[i], &(Target){.format = format},
                                            PLANES_ALL, ISA_C, &arena, &error),
                         VMAFX_ERROR_USAGE);
        assert_contains(error.message, "40x30");
        vx_arena_free(&arena);
    }
}

UNIT_TEST(grey_has_neutral_chroma)
{
    const VmafxVideo video = {.format = {21, 10, 8, VMAFX_CHROMA_400}};
    Canvas stored = draw(&video, PATTERN_NOISE);
    for (unsigned depth = 8; depth <= 16; depth++) {
        Canvas made =
            canvas_of(&stored, &video, &(Target){.format = {21, 10, depth, VMAFX_CHROMA_420}});
        FOR_SAMPLES(made, 2, x, y)
        assert_int_equal(canvas_sample(&made, 2, x, y), 1 << (depth - 1));
        canvas_free(&made);
    }
    canvas_free(&stored);
}

UNIT_TEST(quarter_chroma_is_widened_as_libvmaf_does)
{
    static const int taps[2][4] = {{1, 110, 18, -1}, {-3, 50, 86, -5}};
    for (unsigned width = 2; width < 80; width++) {
        const VmafxVideo video = {.format = {width, 19, 8, VMAFX_CHROMA_411}};
        Canvas stored = draw(&video, width % 2 ? PATTERN_NOISE : PATTERN_EXTREMES);
        Canvas made =
            canvas_of(&stored, &video, &(Target){.format = {width, 19, 8, VMAFX_CHROMA_422}});
        FOR_SAMPLES(made, 1, x, y)
        {
            int sum = 64;
            for (int k = 0; k < 4; k++) {
                const int from = VX_CLAMP(x / 2 + k - 1, 0, stored.format.width[1] - 1);
                sum += taps[x & 1][k] * canvas_sample(&stored, 1, from, y);
            }
            assert_int_equal(canvas_sample(&made, 1, x, y), VX_CLAMP(sum >> 7, 0, 255));
        }
        canvas_free(&stored);
        canvas_free(&made);
    }
}

UNIT_TEST(chroma_is_scaled_to_the_size_in_a_file)
{
    const VmafxVideo video = {.format = {31, 17, 8, VMAFX_CHROMA_420}};
    Canvas stored = draw(&video, PATTERN_NOISE);
    Canvas made = canvas_of(&stored, &video, &(Target){.format = {45, 27, 8, VMAFX_CHROMA_420}});
    const VmafxVideo alone = {.format = {16, 9, 8, VMAFX_CHROMA_400}};
    const Canvas cb = {.picture = {{stored.picture.plane[1]}}};
    Canvas expected = canvas_of(&cb, &alone, &(Target){.format = {23, 14, 8, VMAFX_CHROMA_400}});
    assert_true(canvas_equals(&made, 1, expected.picture.plane[0]));
    canvas_free(&stored);
    canvas_free(&made);
    canvas_free(&expected);
}

/* Also where libswscale cannot be asked: flat planes stay flat, and 16-bit vectors rely on it. */
UNIT_TEST(weights_add_up_at_any_ratio)
{
    static const int sides[] = {1, 2, 3, 4, 5, 7, 9, 100, 1081, VMAFX_MAX_SIDE};
    enum { SIDES = VX_COUNT(sides) };
    for (int i = 0; i < SIDES * SIDES * 6; i++) {
        const Axis axis = i % 2;
        Arena arena = {0};
        ScaleTaps taps;
        assert_true(vx_scaling_taps(&taps, axis, sides[i / 6 % SIDES], sides[i / 6 / SIDES], i % 3,
                                    &arena));
        for (int x = 0; x < taps.outputs; x++) {
            int sum = 0;
            for (int j = 0; j < VX_MIN(taps.count, taps.inputs - taps.first[x]); j++)
                sum += taps.weight[x * taps.count + j];
            assert_int_equal(sum,
                             1 << (axis == AXIS_ACROSS ? ACROSS_WEIGHT_BITS : DOWN_WEIGHT_BITS));
            assert_true(taps.first[x] >= (x > 0 ? taps.first[x - 1] : 0));
        }
        vx_arena_free(&arena);
    }
}

UNIT_TEST(odd_depths_scale_like_16_bits)
{
    for (unsigned depth = 11; depth < 16; depth += 2) {
        const VmafxVideo video = {.format = {40, 30, depth, VMAFX_CHROMA_400}};
        const VmafxVideo deep_video = {.format = {40, 30, 16, VMAFX_CHROMA_400}};
        Canvas stored = draw(&video, PATTERN_NOISE);
        Canvas deep = canvas_of(&stored, &video, &(Target){.format = deep_video.format});
        Canvas made =
            canvas_of(&stored, &video, &(Target){.format = {57, 21, depth, VMAFX_CHROMA_400}});
        Canvas fine =
            canvas_of(&deep, &deep_video, &(Target){.format = {57, 21, 16, VMAFX_CHROMA_400}});
        FOR_SAMPLES(made, 0, x, y)
        assert_true(abs(canvas_sample(&made, 0, x, y) -
                        (canvas_sample(&fine, 0, x, y) >> (16 - depth))) <= 1);
        canvas_free(&stored);
        canvas_free(&deep);
        canvas_free(&made);
        canvas_free(&fine);
    }
}

/* Within the rounding, and the error of 15-bit weights. */
UNIT_TEST(colours_follow_bt709_at_every_depth)
{
    for (unsigned i = 0; i < 18; i++) {
        const bool full = i % 2;
        const VmafxVideo video = {.format = {70, 20, 8 + i / 2, VMAFX_CHROMA_444}, .rgb = true};
        const Target target = {video.format, full ? VMAFX_RANGE_FULL : VMAFX_RANGE_LIMITED,
                               MATRIX_BT709, .method = SCALE_NONE};
        const double step = 1 << i / 2;
        Canvas stored = draw(&video, PATTERN_NOISE);
        Canvas made = canvas_of(&stored, &video, &target);
        FOR_SAMPLES(made, 0, x, y)
        {
            const double b = canvas_sample(&stored, 1, x, y), r = canvas_sample(&stored, 2, x, y);
            const double luma = 0.7152 * canvas_sample(&stored, 0, x, y) + 0.0722 * b + 0.2126 * r;
            const double chroma_gain = full ? 1 : 224.0 / 255;
            const double expected[3] = {full ? luma : 16 * step + luma * 219 / 255,
                                        128 * step + (b - luma) / 1.8556 * chroma_gain,
                                        128 * step + (r - luma) / 1.5748 * chroma_gain};
            for (int plane = 0; plane < 3; plane++)
                assert_true(fabs(canvas_sample(&made, plane, x, y) - expected[plane]) <
                            0.5 + step / 16);
        }
        canvas_free(&stored);
        canvas_free(&made);
    }
}

UNIT_TEST(a_signature_does_not_depend_on_depth)
{
    const VmafxVideo video = {.format = {200, 90, 8, VMAFX_CHROMA_400}};
    Canvas canvas[2] = {draw(&video, PATTERN_NOISE)};
    canvas[1] = canvas_of(&canvas[0], &video, &(Target){.format = {200, 90, 16, VMAFX_CHROMA_400}});
    Signature signature[2];
    for (int i = 0; i < 2; i++) {
        Patches patches;
        vx_sum_patches(&patches, canvas[i].picture.plane[0], &canvas[i].format);
        vx_sign(&signature[i], &patches, canvas[i].format.depth);
        canvas_free(&canvas[i]);
    }
    double squares = 0;
    for (int i = 0; i < SIGNATURE_CELLS; i++) {
        assert_true(abs(signature[0].cell[i] - signature[1].cell[i]) <= 2);
        squares += signature[0].cell[i] * signature[0].cell[i];
    }
    assert_true(fabs(sqrt(squares / SIGNATURE_CELLS) - SIGNATURE_CONTRAST) < 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(crop_then_transpose_then_flip_then_deepen),
        cmocka_unit_test(a_crop_alone_is_in_place),
        cmocka_unit_test(areas_outside_the_planes_are_refused),
        cmocka_unit_test(grey_has_neutral_chroma),
        cmocka_unit_test(quarter_chroma_is_widened_as_libvmaf_does),
        cmocka_unit_test(chroma_is_scaled_to_the_size_in_a_file),
        cmocka_unit_test(weights_add_up_at_any_ratio),
        cmocka_unit_test(odd_depths_scale_like_16_bits),
        cmocka_unit_test(colours_follow_bt709_at_every_depth),
        cmocka_unit_test(a_signature_does_not_depend_on_depth),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
