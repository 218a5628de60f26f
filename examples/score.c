/*
 * Prints the VMAF of a video.
 *
 *     cc score.c $(pkg-config --cflags --libs vmafx) -o score
 *     ./score reference.y4m distorted.y4m
 */
#include <stdio.h>
#include <vmafx.h>

static VmafxStatus score(const char *reference, const char *distorted, double *mean,
                         VmafxError *error)
{
    const VmafxConfig config = VMAFX_INIT(VmafxConfig, .threads = vmafx_core_count());
    const VmafxModelConfig model_config = VMAFX_INIT(VmafxModelConfig, .version = "vmaf_v0.6.1");
    const VmafxFiles files = VMAFX_INIT(VmafxFiles, .reference = {.path = reference},
                                        .distorted = &(VmafxSource){.path = distorted});
    VmafxContext *context = NULL;
    VmafxModel *model = NULL;

    VmafxStatus status = vmafx_create(&context, &config, error);
    if (status == VMAFX_OK)
        status = vmafx_model_load(&model, &model_config, error);
    if (status == VMAFX_OK)
        status = vmafx_add_model(context, model, VMAFX_PREDICT_ALL, error);
    if (status == VMAFX_OK)
        status = vmafx_score_files(context, &files, error);
    if (status == VMAFX_OK)
        status = vmafx_pool(context, 0, "vmaf", "mean", VMAFX_ALL_FRAMES, mean, error);

    vmafx_model_destroy(model);
    vmafx_destroy(context);
    return status;
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        fprintf(stderr, "usage: %s REFERENCE DISTORTED\n", argv[0]);
        return 1;
    }
    double mean;
    VmafxError error;
    if (score(argv[1], argv[2], &mean, &error) != VMAFX_OK) {
        fprintf(stderr, "%s\n", error.message);
        return 1;
    }
    printf("%f\n", mean);
    return 0;
}
