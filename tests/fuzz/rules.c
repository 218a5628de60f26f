/* The value of --require. A list is judged as its rules are one by one, and of a rule and its
 * opposite just one holds, by the value that pooling gives. */
#include "fuzz.h"

#include <jansson.h>

enum { SIDE = 32, FRAME_BYTES = SIDE * SIDE * 3 / 2, FRAMES = 5, REFUSED = -1 };

#define MODEL "v0.6.1" /* its points must not be taken for the one before a pooling */

static VmafxContext *planned, *scored;

static VmafxContext *make_context(void)
{
    VmafxContext *context;
    VmafxModel *model;
    REQUIRE(!vmafx_create(&context, NULL, NULL));
    REQUIRE(!vmafx_model_load(
        &model, &VMAFX_INIT(VmafxModelConfig, .version = "vmaf_v0.6.1", .name = MODEL), NULL));
    REQUIRE(!vmafx_add_model(context, model, VMAFX_PREDICT_ALL, NULL));
    REQUIRE(!vmafx_add_feature(context, "psnr", &(VmafxOption){"enable_apsnr", "true"}, 1, NULL));
    vmafx_model_destroy(model);
    return context;
}

/* The encode lacks one of five frames. */
static void set_up(void)
{
    static uint8_t samples[FRAMES * FRAME_BYTES];
    MemoryFile videos[2];
    for (size_t side = 0; side < 2; side++) {
        for (size_t i = 0; i < sizeof samples; i++)
            samples[i] = (uint8_t)(i * i % 211 + side * (i % (3 + i / FRAME_BYTES * 9)));
        videos[side] = memory_file(samples, sizeof samples - side * FRAME_BYTES);
    }
    planned = make_context();
    scored = make_context();
    const VmafxFiles files = VMAFX_INIT(VmafxFiles, .reference = {videos[0].path, 0},
                                        .distorted = &(VmafxSource){videos[1].path, 0},
                                        .raw_format = {SIDE, SIDE, 8, VMAFX_CHROMA_420});
    REQUIRE(!vmafx_score_files(scored, &files, NULL));
}

typedef struct Judgement {
    int failures;   /* or REFUSED */
    bool has_value; /* of the first */
    double value;
} Judgement;

static Judgement judge(VmafxContext *context, const char *rules)
{
    VmafxError error = {0};
    char *text;
    const VmafxQuestions questions = VMAFX_INIT(VmafxQuestions, .require = rules);
    if (!succeeded(vmafx_decide(context, &questions, &text, &error), &error))
        return (Judgement){.failures = REFUSED};
    json_t *answers = json_loads(text, JSON_DECODE_INT_AS_REAL, NULL), *failures;
    int passes;
    REQUIRE(
        !json_unpack(answers, "{s[{sb so}]}", "inputs", "pass", &passes, "failures", &failures));
    const json_t *value = json_object_get(json_array_get(failures, 0), "value");
    const Judgement judgement = {(int)json_array_size(failures), json_is_number(value),
                                 json_number_value(value)};
    REQUIRE(passes == !judgement.failures);
    json_decref(answers);
    vmafx_free(text);
    return judgement;
}

static bool figure(const char *name, const char *method, double *value)
{
    VmafxSeries series = {.size = sizeof series};
    for (unsigned i = 0; vmafx_series(scored, 0, i, &series); i++) {
        *value = series.aggregate;
        if (series.kind == VMAFX_SERIES_AGGREGATE && !strcmp(series.name, name))
            return !strcmp(method, "mean");
    }
    return !vmafx_pool(scored, 0, name, method, VMAFX_ALL_FRAMES, value, NULL);
}

/* Whether some reading of the subject has this value. It changes the subject. */
static bool may_mean(char *subject, double value)
{
    subject += strspn(subject, " ");
    for (size_t length = strlen(subject); length && subject[length - 1] == ' ';)
        subject[--length] = '\0';
    double pooled;
    if (!strcmp(subject, "coverage"))
        return value == 80;
    if (figure(MODEL, subject, &pooled) || figure(subject, "mean", &pooled))
        return value == pooled;
    for (char *point = subject; (point = strchr(point, '.')); *point++ = '.') {
        *point = '\0';
        if (figure(subject, point + 1, &pooled))
            return value == pooled;
    }
    return false;
}

/* For a rule that is well-formed. It changes the rule. */
static void check_rule(char *rule, Judgement own)
{
    char *sign = strpbrk(rule, "<>");
    REQUIRE(sign);
    const bool below = *sign == '<', or_equal = sign[1] == '=';
    const double bound = strtod(sign + 1 + or_equal, NULL);
    const bool foreseen = judge(planned, rule).failures != REFUSED;
    char opposite[600];
    snprintf(opposite, sizeof opposite, "%.*s%c%s%a", (int)(sign - rule), rule, below ? '>' : '<',
             or_equal ? "" : "=", bound);
    const Judgement other = judge(scored, opposite);
    if (other.failures == REFUSED) {
        REQUIRE(strlen(opposite) > 500);
        return;
    }
    const Judgement failed = own.failures ? own : other;
    REQUIRE(failed.has_value == foreseen && own.failures + other.failures == 2 - foreseen);
    if (!foreseen)
        return;
    const double value = failed.value;
    REQUIRE((own.failures == 0) == (value == bound ? or_equal : (value < bound) == below));
    *sign = '\0';
    REQUIRE(may_mean(rule, value));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!scored)
        set_up();
    char *text;
    split_lines(data, size, &text, 1);
    const int together = judge(scored, text).failures;
    int sum = 0;
    for (char *rest = text; rest && sum != REFUSED;) {
        char *rule = strsep(&rest, ",");
        const Judgement own = judge(scored, rule);
        sum = own.failures == REFUSED ? REFUSED : sum + own.failures;
        if (sum == REFUSED)
            REQUIRE(judge(planned, rule).failures == REFUSED);
        else
            check_rule(rule, own);
    }
    REQUIRE(sum == together);
    free(text);
    return 0;
}
