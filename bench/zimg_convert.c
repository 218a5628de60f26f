/* The first half of libvmaf's work under an HDR model: zimg's conversion. compare.py runs it. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "canvas.h"
#include "model/model.h"
#include "zimg_peer.h"

static const char usage[] =
    "usage: zimg_convert DISPLAY FRAMES IN.y4m OUT.yuv\n"
    "Converts 4:2:0 HDR10 for a model of that display height; 0 frames are all. Prints the new\n"
    "size, and the CPU seconds that zimg took, without reading and writing.\n";

static double seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static bool transfer(FILE *file, const Picture *picture, const Format *format, bool writes)
{
    for (int p = 0; p < 3; p++) {
        for (int y = 0; y < format->height[p]; y++) {
            void *row = (void *)vx_row(picture->plane[p], y);
            const size_t bytes = vx_row_bytes(format, p);
            if (!(writes ? fwrite(row, bytes, 1, file) : fread(row, bytes, 1, file)))
                return false;
        }
    }
    return true;
}

static bool convert(FILE *in, FILE *out, unsigned display, unsigned long frames)
{
    char line[512];
    unsigned width, height;
    if (!fgets(line, sizeof line, in) || sscanf(line, "YUV4MPEG2 W%u H%u", &width, &height) != 2)
        return false;
    const VmafxFormat size = vx_target_format(display, (VmafxFormat){.width = width, height});
    const PictureKind from = {vx_format_of((int)width, (int)height, 10, VMAFX_CHROMA_420),
                              {VMAFX_RANGE_LIMITED, MATRIX_BT2020, TRANSFER_PQ, PRIMARIES_BT2020}};
    const PictureKind to = {
        vx_format_of((int)size.width, (int)size.height, TARGET_DEPTH, size.chroma),
        VX_TARGET_COLOURS};
    Arena arena = {0};
    const Picture source = canvas_padded(&from.format, NULL, &arena);
    const Picture result = canvas_padded(&to.format, NULL, &arena);
    double spent = -seconds();
    Zimg zimg = zimg_open(&from, &to, size.width > width ? SCALE_BICUBIC : SCALE_LANCZOS, &arena);
    spent += seconds();
    bool good = true;
    for (unsigned long i = 0; good && (!frames || i < frames) && fgets(line, sizeof line, in);
         i++) {
        good = transfer(in, &source, &from.format, false);
        spent -= seconds();
        zimg_convert(&zimg, &source, &result);
        spent += seconds();
        good &= transfer(out, &result, &to.format, true);
    }
    printf("%u %u %f\n", size.width, size.height, spent);
    zimg_close(&zimg);
    vx_arena_free(&arena);
    return good;
}

int main(int argc, char **argv)
{
    FILE *in = argc == 5 ? fopen(argv[3], "rb") : NULL;
    FILE *out = in ? fopen(argv[4], "wb") : NULL;
    bool good = out && convert(in, out, strtoul(argv[1], NULL, 10), strtoul(argv[2], NULL, 10));
    good &= in && !fclose(in);
    good &= out && !fclose(out);
    if (!good)
        fputs(usage, stderr);
    return !good;
}
