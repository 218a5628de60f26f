/* A line whose first byte picks the format, then the values of --crop and --crop_dist. Just the
 * areas that lie inside are taken, and the error is that of their samples. */
#include "fuzz.h"

enum { WIDTH = 45, HEIGHT = 38, FRAMES = 2, LINES = 3 };

typedef struct Wish {
    VmafxArea area;
    bool valid;
} Wish;

static Wish wish_in(const char *text, bool takes_words)
{
    if (!*text || (takes_words && (!strcmp(text, "off") || !strcmp(text, "auto"))))
        return (Wish){{.width = WIDTH, .height = HEIGHT}, true};
    unsigned n[4];
    for (int i = 0; i < 4; i++) {
        const size_t digits = strspn(text, DIGITS);
        if (!digits || text[digits] != (i < 3 ? ':' : '\0'))
            return (Wish){0};
        n[i] = (unsigned)VX_MIN(strtoull(text, NULL, 10), 1000);
        text += digits + 1;
    }
    return (Wish){{.width = n[0], .height = n[1], .left = n[2], .top = n[3]},
                  n[0] && n[1] && n[0] + n[2] <= WIDTH && n[1] + n[3] <= HEIGHT};
}

static int sample(int side, unsigned plane, unsigned x, unsigned y)
{
    return (int)((x * x * 3 + y * y * 5 + x * y + 40 * plane) % 229 + (unsigned)side * (x * y % 7));
}

static MemoryFile make_video(int side, VmafxFormat format)
{
    static uint8_t bytes[FRAMES * 3 * WIDTH * HEIGHT * 2];
    size_t size = 0;
    const unsigned planes = format.chroma == VMAFX_CHROMA_400 ? 1 : 3;
    for (unsigned i = 0; i < FRAMES * planes; i++) {
        const unsigned plane = i % planes;
        const unsigned across = plane && format.chroma != VMAFX_CHROMA_444;
        const unsigned down = plane && format.chroma == VMAFX_CHROMA_420;
        for (unsigned y = 0; y < (HEIGHT + down) >> down; y++) {
            for (unsigned x = 0; x < (WIDTH + across) >> across; x++) {
                bytes[size++] = (uint8_t)sample(side, plane, x, y);
                if (format.depth > 8)
                    bytes[size++] = 0;
            }
        }
    }
    return memory_file(bytes, size);
}

static void check_error(VmafxContext *context, unsigned plane, VmafxArea a, VmafxArea b)
{
    double sum = 0;
    for (unsigned y = 0; y < a.height; y++) {
        for (unsigned x = 0; x < a.width; x++) {
            const int difference =
                sample(0, plane, a.left + x, a.top + y) - sample(1, plane, b.left + x, b.top + y);
            sum += difference * difference;
        }
    }
    double error;
    REQUIRE(
        !vmafx_pool(context, 0, plane ? "mse_cb" : "mse_y", "max", VMAFX_ALL_FRAMES, &error, NULL));
    REQUIRE(error == sum / (a.width * a.height));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const names[] = {"crop", "crop_dist"};
    char *lines[LINES];
    split_lines(data, size, lines, LINES);
    const VmafxFormat format = {WIDTH, HEIGHT, *lines[0] & 4 ? 10 : 8, *lines[0] & 3};
    const MemoryFile videos[] = {make_video(0, format), make_video(1, format)};
    VmafxOption options[2];
    const VmafxFiles files =
        VMAFX_INIT(VmafxFiles, .reference = {videos[0].path, 0},
                   .distorted = &(VmafxSource){videos[1].path, 0}, .raw_format = format,
                   .map_files = *lines[0] & 8, .options = options,
                   .option_count = given_options(names, lines + 1, 2, options));
    VmafxContext *context;
    VmafxError error = {0};
    REQUIRE(vmafx_create(&context, NULL, NULL) == VMAFX_OK);
    REQUIRE(!vmafx_add_feature(context, "psnr", &(VmafxOption){"enable_mse", "true"}, 1, NULL));
    const VmafxStatus status = vmafx_score_files(context, &files, &error);
    succeeded(status, &error);

    const Wish ours = wish_in(lines[1], true), theirs = wish_in(lines[2], false);
    const VmafxArea a = ours.area, b = theirs.area;
    if (!ours.valid || !theirs.valid)
        REQUIRE(status == VMAFX_ERROR_USAGE && strstr(error.message, "--crop"));
    else if (VX_MIN(a.width, b.width) > 1 && VX_MIN(a.height, b.height) > 1)
        REQUIRE(status == VMAFX_OK);
    if (status == VMAFX_OK && a.width == b.width && a.height == b.height) {
        check_error(context, 0, a, b);
        if (format.chroma == VMAFX_CHROMA_444)
            check_error(context, 1, a, b);
    }
    vmafx_destroy(context);
    vx_file_close(videos[0].fd);
    vx_file_close(videos[1].fd);
    free(lines[0]);
    return 0;
}
