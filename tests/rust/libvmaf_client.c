/* Scores generated frames through libvmaf's interface, and prints each value's bits. */
#include <libvmaf/libvmaf.h>
#include <stdio.h>
#include <stdlib.h>

enum { FRAMES = 3, WIDTH = 320, HEIGHT = 240 };

static void must(int status)
{
    if (status != 0)
        exit(1); // NOLINT(concurrency-mt-unsafe)
}

static VmafPicture draw(unsigned frame, unsigned side)
{
    VmafPicture picture;
    must(vmaf_picture_alloc(&picture, VMAF_PIX_FMT_YUV444P, 8, WIDTH, HEIGHT));
    for (unsigned p = 0; p < 3; p++) {
        for (unsigned y = 0; y < HEIGHT; y++) {
            uint8_t *row = (uint8_t *)picture.data[p] + y * picture.stride[p];
            for (unsigned x = 0; x < WIDTH; x++)
                row[x] =
                    (uint8_t)(64 + (3 * x * x + 5 * y * y + x * y * (7 + p + frame)) % (97 - side));
        }
    }
    return picture;
}

/* usage: libvmaf_client MODEL PSNR_EXTRACTOR LOG */
int main(int argc, char **argv)
{
    must(argc != 4);
    VmafContext *context;
    VmafModel *model;
    must(vmaf_init(&context,
                   (VmafConfiguration){.log_level = VMAF_LOG_LEVEL_ERROR, .n_threads = 2}));
    must(vmaf_model_load(&model, &(VmafModelConfig){.name = "vmaf"}, argv[1]));
    must(vmaf_use_features_from_model(context, model));
    must(vmaf_use_feature(context, argv[2], NULL));
    for (unsigned i = 0; i < FRAMES; i++) {
        VmafPicture reference = draw(i, 0);
        VmafPicture distorted = draw(i, 1);
        must(vmaf_read_pictures(context, &reference, &distorted, i));
    }
    must(vmaf_read_pictures(context, NULL, NULL, 0));
    for (unsigned i = 0; i < FRAMES; i++) {
        double score;
        double psnr;
        must(vmaf_score_at_index(context, model, &score, i));
        must(vmaf_feature_score_at_index(context, "psnr_cb", &psnr, i));
        printf("%a %a\n", score, psnr);
    }
    must(vmaf_write_output(context, argv[3], VMAF_OUTPUT_FORMAT_JSON));
    vmaf_model_destroy(model);
    return vmaf_close(context) != 0;
}
