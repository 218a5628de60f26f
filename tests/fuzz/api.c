/* Any sequence of calls, with arguments good and bad. Every lent frame must come back. */
#include "fuzz.h"

#include <stdatomic.h>

enum { LARGEST = 48 };

typedef struct Session {
    const uint8_t *data;
    size_t left;
    VmafxContext *context;
    VmafxModel *model;
    VmafxLog *log;
    uint32_t index;
    atomic_int lent;
    VmafxError error;
} Session;

static unsigned pick(Session *session, unsigned choices)
{
    if (!session->left)
        return 0;
    session->left--;
    return *session->data++ % choices;
}

#define PICK(session, ...)                                                                         \
    ((const char *const[]){                                                                        \
        __VA_ARGS__})[pick(session, VX_COUNT(((const char *const[]){__VA_ARGS__})))]

static const char *pick_series(Session *s)
{
    return PICK(s, "vmaf", "psnr_y", "integer_motion2", "apsnr_y",
                "VMAF_integer_feature_adm2_score", "", NULL);
}

static uint32_t pick_frame(Session *s)
{
    return (uint32_t[]){0, 1, 2, 3, 1024, 70000}[pick(s, 6)];
}

static void give_back(void *user)
{
    ((Session *)user)->lent--;
}

static VmafxStatus fail_to_read(void *user, void *const data[3], const ptrdiff_t stride[3],
                                VmafxError *error)
{
    (void)user, (void)data, (void)stride, (void)error;
    return VMAFX_ERROR_FRAME;
}

static VmafxStatus submit(Session *s, unsigned inputs)
{
    static uint16_t samples[LARGEST + 8][2 * LARGEST];
    for (int n = 0; !samples[LARGEST + 7][2 * LARGEST - 1] && n < (LARGEST + 8) * 2 * LARGEST; n++)
        samples[n / (2 * LARGEST)][n % (2 * LARGEST)] = (uint16_t)(1 + n * n % 1021);
    VmafxFrame frames[4];
    const VmafxFrame *given[4] = {0};
    for (unsigned i = 0; i <= inputs; i++) {
        const unsigned way = pick(s, 16);
        const void *data = samples[way % 8];
        frames[i] = VMAFX_INIT(
            VmafxFrame, .data = {data, way == 9 ? NULL : data, data},
            .stride = {way == 10 ? 1 : sizeof *samples, sizeof *samples, sizeof *samples},
            .semiplanar = way == 3, .unscored = way == 4, .on_device = way == 11,
            .read = way == 12 ? fail_to_read : NULL, .release = way % 2 ? NULL : give_back,
            .user = s);
        given[i] = way == 13 ? NULL : &frames[i];
        s->lent += given[i] && frames[i].release;
    }
    const uint32_t index = pick(s, 16) == 15 ? pick_frame(s) : s->index;
    s->index = index + 1;
    return vmafx_submit(s->context, index, given[0], given + 1, &s->error);
}

static VmafxStatus add_feature(Session *s)
{
    const char *name = PICK(s, "psnr", "motion", "vif", "adm", "float_motion", "ssim", "null",
                            "cambi", "psrn", NULL);
    const char *option = PICK(s, "debug", "enable_apsnr", "motion_five_frame_window",
                              "motion_force_zero", "min_sse", NULL);
    const char *value = PICK(s, "true", "1", NULL);
    return vmafx_add_feature(s->context, name, &(VmafxOption){option, value}, pick(s, 2),
                             &s->error);
}

static VmafxStatus start(Session *s)
{
    const unsigned width = pick(s, LARGEST + 1);
    const unsigned height = pick(s, LARGEST + 1);
    const unsigned depth = 8 + pick(s, 10);
    const VmafxFormat format = {width, height, depth, (VmafxChroma)pick(s, 5)};
    return vmafx_start(s->context, &format, pick(s, 3), NULL, &s->error);
}

static VmafxStatus use_log(Session *s, unsigned input)
{
    if (s->log && pick(s, 2))
        return vmafx_log_write(s->log, &s->error);
    vmafx_log_destroy(s->log);
    const char *pool = PICK(s, "median,stddev,perc1", "perc", NULL);
    const VmafxLogConfig config =
        VMAFX_INIT(VmafxLogConfig, .path = "/dev/null", .format = (VmafxLogFormat)pick(s, 10),
                   .input = input, .pool = pool);
    return vmafx_log_open(&s->log, s->context, &config, &s->error);
}

static VmafxStatus use_table(Session *s, unsigned input)
{
    const char *series = pick_series(s);
    const uint32_t first = pick_frame(s);
    const uint32_t last = pick(s, 2) ? pick_frame(s) : UINT32_MAX;
    double values[3];
    bool present[3];
    switch (pick(s, 4)) {
    case 0:
        return vmafx_read_scores(s->context, input, series, first, 3, values,
                                 last % 2 ? present : NULL, &s->error);
    case 1:
        return vmafx_pool(s->context, input, series, PICK(s, "mean", "perc5", "max", "", NULL),
                          first, last, values, &s->error);
    case 2:
        return vmafx_write_score(s->context, input, series, first, 1.0 / pick(s, 3), &s->error);
    default:
        return vmafx_predict(s->context, input, s->model, pick(s, 4), first, last, &s->error);
    }
}

static VmafxStatus call(Session *s, unsigned inputs)
{
    const unsigned input = pick(s, 2) ? pick(s, 4) : 0;
    char *text = NULL;
    VmafxStatus status;
    switch (pick(s, 12)) {
    case 0:
        return add_feature(s);
    case 1:
        return vmafx_add_model(s->context, s->model, pick(s, 4), &s->error);
    case 2:
        return start(s);
    case 3:
        return vmafx_wait(s->context, &s->error);
    case 4:
        return vmafx_finish(s->context, &s->error);
    case 5:
        return use_log(s, input);
    case 6:
    case 7:
        return use_table(s, input);
    case 8:
        status = vmafx_receipt(s->context, input, &text, &s->error);
        vmafx_free(text);
        return status;
    default:
        return submit(s, inputs);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static VmafxModel *model;
    if (!model)
        vmafx_model_load(&model, &VMAFX_INIT(VmafxModelConfig, .version = "vmaf_v0.6.1"), NULL);
    Session s = {.data = data, .left = size, .model = model};
    const unsigned way = pick(&s, 36);
    const VmafxConfig config =
        VMAFX_INIT(VmafxConfig, .threads = way % 3, .inputs = 1 + way / 3 % 3,
                   .subsample = 1 + way / 9 % 2, .lenient = way / 18);
    REQUIRE(vmafx_create(&s.context, &config, NULL) == VMAFX_OK);
    while (s.left)
        succeeded(call(&s, config.inputs), &s.error);
    vmafx_log_destroy(s.log);
    vmafx_destroy(s.context);
    REQUIRE(s.lent == 0);
    return 0;
}
