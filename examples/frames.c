/*
 * Scores frames from memory, and prints each one's VMAF and PSNR. Here they come from two files of
 * raw 8-bit 4:2:0 video of even size.
 *
 *     cc frames.c $(pkg-config --cflags --libs vmafx) -o frames
 *     ./frames 1920 1080 reference.yuv distorted.yuv
 */
#include <stdio.h>
#include <stdlib.h>
#include <vmafx.h>

static VmafxError error;

static void check(VmafxStatus status)
{
    if (status != VMAFX_OK) {
        fprintf(stderr, "%s\n", error.message);
        exit(1);
    }
}

static VmafxContext *start(const VmafxFormat *format)
{
    VmafxContext *context;
    VmafxModel *model;
    check(vmafx_create(&context, &VMAFX_INIT(VmafxConfig, .threads = vmafx_core_count()), &error));
    check(
        vmafx_model_load(&model, &VMAFX_INIT(VmafxModelConfig, .version = "vmaf_v0.6.1"), &error));
    check(vmafx_add_model(context, model, VMAFX_PREDICT_ALL, &error));
    vmafx_model_destroy(model);
    check(vmafx_add_feature(context, "psnr", NULL, 0, &error));
    check(vmafx_start(context, format, 0, NULL, &error));
    return context;
}

/* The frame is lent: the context frees it when it is done, and so need not copy it. */
static bool read_frame(FILE *file, const VmafxFormat *format, VmafxFrame *frame)
{
    const size_t luma = (size_t)format->width * format->height;
    uint8_t *samples = malloc(luma * 3 / 2);
    if (!samples || fread(samples, luma * 3 / 2, 1, file) != 1) {
        free(samples);
        return false;
    }
    *frame = VMAFX_INIT(VmafxFrame, .data = {samples, samples + luma, samples + luma * 5 / 4},
                        .stride = {format->width, format->width / 2, format->width / 2},
                        .release = free, .user = samples);
    return true;
}

static uint32_t submit_all(VmafxContext *context, const VmafxFormat *format, FILE *const files[2])
{
    uint32_t count = 0;
    VmafxFrame reference;
    VmafxFrame distorted;
    while (read_frame(files[0], format, &reference)) {
        if (!read_frame(files[1], format, &distorted)) {
            free(reference.user);
            break;
        }
        const VmafxFrame *const inputs[] = {&distorted};
        check(vmafx_submit(context, count++, &reference, inputs, &error));
    }
    check(vmafx_finish(context, &error));
    return count;
}

int main(int argc, char **argv)
{
    if (argc != 5) {
        fprintf(stderr, "usage: %s WIDTH HEIGHT REFERENCE DISTORTED\n", argv[0]);
        return 1;
    }
    FILE *files[2];
    for (int i = 0; i < 2; i++) {
        files[i] = fopen(argv[3 + i], "rb");
        if (!files[i]) {
            perror(argv[3 + i]);
            exit(1);
        }
    }
    const VmafxFormat format = {(unsigned)strtoul(argv[1], NULL, 10),
                                (unsigned)strtoul(argv[2], NULL, 10), 8, VMAFX_CHROMA_420};
    VmafxContext *context = start(&format);
    const uint32_t count = submit_all(context, &format, files);
    for (uint32_t frame = 0; frame < count; frame++) {
        double vmaf;
        double psnr;
        check(vmafx_read_scores(context, 0, "vmaf", frame, 1, &vmaf, NULL, &error));
        check(vmafx_read_scores(context, 0, "psnr_y", frame, 1, &psnr, NULL, &error));
        printf("%u %f %f\n", frame, vmaf, psnr);
    }
    vmafx_destroy(context);
    fclose(files[0]);
    fclose(files[1]);
    return 0;
}
