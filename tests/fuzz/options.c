/* Lines of --feature values, or of --model values after "m ". What is accepted scores a frame. */
#include "fuzz.h"

enum { SIDE = 224 };

static void score_frames(VmafxContext *context)
{
    static uint8_t samples[SIDE + 2][SIDE];
    for (int n = 0; n < (SIDE + 2) * SIDE; n++)
        samples[n / SIDE][n % SIDE] = (uint8_t)(n % SIDE < 99 ? n / 999 : n / 7 * (n % 251) >> 3);
    VmafxError error = {0};
    if (!succeeded(
            vmafx_start(context, &(VmafxFormat){SIDE, SIDE, 8, VMAFX_CHROMA_444}, 1, NULL, &error),
            &error))
        return;
    const VmafxFrame reference = VMAFX_INIT(
        VmafxFrame, .data = {samples[0], samples[1], samples[2]}, .stride = {SIDE, SIDE, SIDE});
    const VmafxFrame distorted = VMAFX_INIT(
        VmafxFrame, .data = {samples[1], samples[2], samples[0]}, .stride = {SIDE, SIDE, SIDE});
    REQUIRE(vmafx_submit(context, 0, &reference, &(const VmafxFrame *){&distorted}, &error) ==
            VMAFX_OK);
    REQUIRE(vmafx_finish(context, &error) == VMAFX_OK);
}

static bool add_model(VmafxContext *context, const VmafxRequest *request)
{
    VmafxError error = {0};
    for (size_t i = 0; i < request->item_count; i++) {
        if (strcmp(request->items[i].name, "path") == 0)
            return false; /* it could name any file of this machine */
    }
    VmafxModel *model;
    if (!succeeded(vmafx_model_load_request(&model, request, &error), &error))
        return false;
    const bool added =
        succeeded(vmafx_add_model(context, model, VMAFX_PREDICT_ALL, &error), &error);
    vmafx_model_destroy(model);
    return added;
}

static bool add_line(VmafxContext *context, const char *line)
{
    VmafxError error = {0};
    VmafxRequest *request;
    bool added;
    if (strncmp(line, "m ", 2) == 0)
        added = succeeded(vmafx_parse_model(&request, line + 2, NULL, 0, &error), &error) &&
                add_model(context, request);
    else
        added = succeeded(vmafx_parse_feature(&request, line, &error), &error) &&
                succeeded(vmafx_add_feature(context, request->subject, request->items,
                                            request->item_count, &error),
                          &error);
    vmafx_free(request);
    return added;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = calloc(size + 1, 1);
    VmafxContext *context;
    REQUIRE(text && vmafx_create(&context, NULL, NULL) == VMAFX_OK);
    memcpy(text, data, size);
    bool good = !strstr(text, "heatmaps_path"); /* it would create folders */
    char *rest = text;
    for (int lines = 0; good && rest && *rest && lines < 4; lines++)
        good = add_line(context, strsep(&rest, "\n"));
    if (good)
        score_frames(context);
    vmafx_destroy(context);
    free(text);
    return 0;
}
