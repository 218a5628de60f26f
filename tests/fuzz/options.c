/* Lines of --feature values, or of --model values after "m ". What is accepted scores a frame. */
#include "fuzz.h"

#include "../../cli/cli.h"

enum { SIDE = 224 };

void set_error(VmafxError *error, VmafxStatus status, const char *format, ...)
{
    *error = (VmafxError){.status = status};
    snprintf(error->message, sizeof error->message, "%s", format);
}

bool has_extension(const char *path, const char *extension)
{
    const char *dot = strrchr(path, '.');
    return dot && strcmp(dot + 1, extension) == 0;
}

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

static bool add_model(VmafxContext *context, const ModelRequest *request)
{
    VmafxError error = {0};
    VmafxModel *model;
    /* A path could name any file of this machine. */
    if (!request->config.version ||
        !succeeded(vmafx_model_load(&model, &request->config, &error), &error))
        return false;
    for (size_t i = 0; i < request->overload_count; i++)
        succeeded(vmafx_model_set_option(model, request->extractors[i], request->overloads[i].name,
                                         request->overloads[i].value, &error),
                  &error);
    const bool added =
        succeeded(vmafx_add_model(context, model, VMAFX_PREDICT_ALL, &error), &error);
    vmafx_model_destroy(model);
    return added;
}

static bool add_line(VmafxContext *context, Requests *requests, const char *line)
{
    VmafxError error = {0};
    if (strncmp(line, "m ", 2) == 0)
        return succeeded(request_model(requests, line + 2, &error), &error) &&
               add_model(context, &requests->models[requests->model_count - 1]);
    const FeatureRequest *feature = &requests->features[requests->feature_count];
    return succeeded(request_feature(requests, line, &error), &error) &&
           succeeded(vmafx_add_feature(context, feature->text, feature->options,
                                       feature->option_count, &error),
                     &error);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = strndup((const char *)data, size);
    Requests *requests = calloc(1, sizeof *requests);
    VmafxContext *context;
    REQUIRE(text && requests && vmafx_create(&context, NULL, NULL) == VMAFX_OK);
    bool good = !strstr(text, "heatmaps_path"); /* it would create folders */
    char *rest = text;
    for (int lines = 0; good && rest && *rest && lines < 4; lines++)
        good = add_line(context, requests, strsep(&rest, "\n"));
    if (good)
        score_frames(context);
    vmafx_destroy(context);
    free_requests(requests);
    free(requests);
    free(text);
    return 0;
}
