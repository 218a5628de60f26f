/* One probe: the sample is encoded and scored, unless the cache knows the result. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "os/file.h"
#include "search.h"

typedef struct Encode {
    int file;
    uint64_t bytes;
} Encode;

/* Only what is targeted is measured. */
static void keep_first_request(Arguments *scoring)
{
    Selection *requests = &scoring->requests;
    requests->model_count = requests->model_count && !scoring->no_prediction;
    requests->learned_count = requests->learned_count && !requests->model_count;
    requests->feature_count = !requests->model_count && !requests->learned_count;
}

static bool is_choice(const json_t *options, const char *name, const char *value)
{
    size_t i;
    size_t k;
    const json_t *option;
    const json_t *choice;
    json_array_foreach (json_object_get(options, "options"), i, option) {
        if (strcmp(text_in(option, "name"), name) != 0)
            continue;
        json_array_foreach (json_object_get(option, "choices"), k, choice) {
            if (!strcmp(json_string_value(choice), value))
                return true;
        }
    }
    return false;
}

/* The sample is Y4M, so flags say what the master's tags did. */
static VmafxStatus describe_sample(Prober *prober, VmafxError *error)
{
    static const char *const names[][2] = {{"color_matrix", "color_matrix_ref"},
                                           {"color_trc", "color_trc_ref"},
                                           {"color_primaries", "color_primaries_ref"}};
    Arguments *scoring = &prober->scoring;
    scoring->files.options = scoring->options;
    scoring->files.raw_format = (VmafxFormat){0};
    if (option_of(scoring, "ref_stream"))
        set_option(scoring, "ref_stream", "0");
    char *text;
    VX_TRY(vmafx_describe(VMAFX_TOPIC_OPTIONS, &text, error));
    json_t *options = json_loads(text, 0, NULL);
    vmafx_free(text);
    for (size_t i = 0; i < VX_COUNT(names); i++) {
        const char *tag = i ? text_in(prober->title->facts, names[i][0]) : prober->title->matrix;
        if (tag && is_choice(options, names[i][1], tag) && !option_of(scoring, names[i][0]) &&
            !option_of(scoring, names[i][1]))
            set_option(scoring, names[i][1], tag);
    }
    json_decref(options);
    return options ? VMAFX_OK : vx_out_of_memory(error);
}

static VmafxStatus take_into_fingerprint(void *user, const uint8_t *data, size_t bytes,
                                         VmafxError *error)
{
    (void)error;
    fingerprint_add(user, data, bytes);
    return VMAFX_OK;
}

static void add_options(Fingerprint *fingerprint, const VmafxOption *options, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        fingerprint_text(fingerprint, options[i].name);
        fingerprint_text(fingerprint, options[i].value);
    }
}

/* An empty context has no such series, but looks at the method first. */
static VmafxStatus check_pooling(const Invocation *run, VmafxError *error)
{
    double value;
    const VmafxStatus status =
        vmafx_pool(run->context, 0, "", run->arguments->log.pool, VMAFX_ALL_FRAMES, &value, error);
    return status == VMAFX_ERROR_NAME ? status : VMAFX_OK;
}

/* This also refuses a bad request before anything is encoded. */
static VmafxStatus add_scoring(Fingerprint *fingerprint, const Arguments *scoring,
                               VmafxError *error)
{
    Invocation run = {.arguments = scoring};
    json_t *receipt = NULL;
    VmafxStatus status = create_context(&run, &scoring->config, error);
    if (status == VMAFX_OK)
        status = check_pooling(&run, error);
    if (status == VMAFX_OK)
        status = read_receipt(run.context, &receipt, error);
    char *models = json_dumps(json_object_get(json_object_get(receipt, "provenance"), "models"), 0);
    fingerprint_text(fingerprint, models); /* with their checksums */
    free(models);
    json_decref(receipt);
    free_run(&run);

    const Selection *requests = &scoring->requests;
    const VmafxRequest *request = requests->model_count     ? requests->models[0]
                                  : requests->feature_count ? requests->features[0]
                                                            : NULL;
    fingerprint_text(fingerprint, request ? request->subject : requests->learned[0]);
    if (request)
        add_options(fingerprint, request->items, request->item_count);
    add_options(fingerprint, scoring->options, scoring->files.option_count);
    fingerprint_text(fingerprint, scoring->files.scale);
    fingerprint_text(fingerprint, scoring->log.pool);
    fingerprint_text(fingerprint, vmafx_version());
    return status;
}

VmafxStatus open_prober(Prober *prober, const Order *order, const Title *title, VmafxError *error)
{
    *prober = (Prober){order, title, order->scoring, .remarks = json_object()};
    if (!prober->remarks)
        return vx_out_of_memory(error);
    keep_first_request(&prober->scoring);
    VX_TRY(describe_sample(prober, error));
    VX_TRY(add_scoring(&prober->circumstances, &prober->scoring, error));
    const char *const version[] = {order->ffmpeg, "-version", NULL};
    VX_TRY(run_ffmpeg(
        order, &(Errand){version, NULL, take_into_fingerprint, &prober->circumstances}, error));
    return open_cache(prober->cache, order->cache, error);
}

static VmafxStatus take_encode(void *user, const uint8_t *data, size_t bytes, VmafxError *error)
{
    Encode *encode = user;
    return append_to(encode->file, &encode->bytes, data, bytes, error);
}

static VmafxStatus name_input(VmafxInput *input, int file, char path[VX_PATH_BYTES],
                              const char *label, VmafxError *error)
{
    *input = VMAFX_INIT(VmafxInput, .path = path, .label = label);
    const int cause = vx_temporary_name(file, path);
    return cause
               ? vx_fail(error, VMAFX_ERROR_INPUT, "cannot read the %s: %s", label, strerror(cause))
               : VMAFX_OK;
}

/* The names of temporary files say nothing, so messages get their labels. */
static void put_labels(char *message, size_t size, const VmafxInput inputs[2])
{
    for (const VmafxInput *input = inputs; input < inputs + 2; input++) {
        char *name = new_text("\"%s\"", input->path);
        for (char *at; name && (at = strstr(message, name));) {
            char *rest = new_text("%s", at + strlen(name));
            snprintf(at, size - (size_t)(at - message), "\"%s\"%s", input->label, rest ? rest : "");
            free(rest);
        }
        free(name);
    }
}

static void label_remarks(const json_t *remarks, const VmafxInput inputs[2])
{
    size_t i;
    json_t *remark;
    json_array_foreach (remarks, i, remark) {
        char message[MAX_VALUE];
        snprintf(message, sizeof message, "%s", text_in(remark, "message"));
        put_labels(message, sizeof message, inputs);
        json_object_set_new(remark, "message", json_string(message));
    }
}

/* A model's, or without one the feature's first. */
static VmafxStatus targeted_series(const Invocation *run, VmafxSeries *series, VmafxError *error)
{
    const char *model = model_series(run, 0);
    for (unsigned i = 0; vmafx_series(run->context, 0, i, series); i++) {
        if (!model || !strcmp(series->name, model))
            return VMAFX_OK;
    }
    return usage_error(error, "that feature has no output to target");
}

static VmafxStatus sum_up(const Invocation *run, json_t **result, VmafxError *error)
{
    VmafxSeries series = {.size = sizeof series};
    VX_TRY(targeted_series(run, &series, error));
    const char *method = run->arguments->log.pool;
    double score = series.aggregate;
    if (isnan(score) || strcmp(method, "mean") != 0)
        VX_TRY(vmafx_pool(run->context, 0, series.name, method, VMAFX_ALL_FRAMES, &score, error));
    if (isnan(score))
        return vx_fail(error, VMAFX_ERROR_NO_SCORE, "the %s of %s is not a number", method,
                       series.name);
    json_t *receipt;
    VX_TRY(read_receipt(run->context, &receipt, error));
    const json_t *encode = json_object_get(json_object_get(receipt, "provenance"), "distorted");
    *result = json_pack("{sf sf ss sb sO sO}", "score", fmax(fmin(score, 1e9), -1e9), "bit_rate",
                        number_in(encode, "bit_rate"), "series", series.name, "lower_is_better",
                        series.lower_is_better, "warnings", json_object_get(receipt, "warnings"),
                        "notes", json_object_get(receipt, "notes"));
    json_decref(receipt);
    return *result ? VMAFX_OK : vx_out_of_memory(error);
}

static VmafxStatus score_encode(const Prober *prober, const Sample *sample, const Encode *encode,
                                json_t **result, VmafxError *error)
{
    char paths[2][VX_PATH_BYTES];
    VmafxInput inputs[2];
    VX_TRY(name_input(&inputs[0], sample->file, paths[0], "master", error));
    VX_TRY(name_input(&inputs[1], encode->file, paths[1], "probe", error));
    const VmafxInput *distorted = &inputs[1];
    VmafxFiles files = prober->scoring.files;
    files.reference_input = &inputs[0];
    files.distorted_inputs = &distorted;
    files.map_files = true;
    files.on_progress = on_progress;
    Invocation run = {.arguments = &prober->scoring};
    VmafxStatus status = create_context(&run, &prober->scoring.config, error);
    if (status == VMAFX_OK)
        status = vmafx_score_files(run.context, &files, error);
    if (status == VMAFX_OK)
        status = sum_up(&run, result, error);
    if (status == VMAFX_OK) {
        label_remarks(json_object_get(*result, "warnings"), inputs);
        label_remarks(json_object_get(*result, "notes"), inputs);
    } else {
        put_labels(error->message, sizeof error->message, inputs);
    }
    free_run(&run);
    return status;
}

static VmafxStatus encode_and_score(const Prober *prober, const Sample *sample,
                                    const Command *command, json_t **result, VmafxError *error)
{
    Encode encode = {0};
    VX_TRY(open_temporary(prober->order, &encode.file, error));
    begin_step("encoding");
    VmafxStatus status =
        run_ffmpeg(prober->order, &(Errand){command->words, sample, take_encode, &encode}, error);
    if (status == VMAFX_OK && !encode.bytes)
        status = vx_fail(error, VMAFX_ERROR_INPUT, "\"%s\" wrote no video", command->words[0]);
    begin_step("scoring");
    if (status == VMAFX_OK)
        status = score_encode(prober, sample, &encode, result, error);
    vx_file_close(encode.file);
    return status;
}

/* Every probe draws much the same ones, so each code is printed once. */
static void print_remarks(Prober *prober, const json_t *remarks,
                          void (*print)(const char *code, const char *message))
{
    size_t i;
    json_t *remark;
    json_array_foreach (remarks, i, remark) {
        const char *code = text_in(remark, "code");
        const char *message = text_in(remark, "message");
        if (code && message && !json_object_get(prober->remarks, code)) {
            json_object_set(prober->remarks, code, remark);
            print(code, message);
        }
    }
}

static bool take_result(Prober *prober, json_t *result, Probe *probe)
{
    const char *series;
    int lower_is_better;
    if (json_unpack(result, "{sF sF ss sb}", "score", &probe->score, "bit_rate", &probe->bit_rate,
                    "series", &series, "lower_is_better", &lower_is_better))
        return false;
    snprintf(prober->series, sizeof prober->series, "%s", series);
    prober->lower_is_better = lower_is_better;
    print_remarks(prober, json_object_get(result, "warnings"), print_warning);
    if (!prober->scoring.quiet)
        print_remarks(prober, json_object_get(result, "notes"), print_note);
    return true;
}

VmafxStatus make_probe(Prober *prober, const Sample *sample, Rung rung, Probe *probe, bool *cached,
                       VmafxError *error)
{
    static Command command;
    probing_command(&command, prober->order, prober->title, rung);
    Fingerprint fingerprint = prober->circumstances;
    fingerprint_add(&fingerprint, &sample->fingerprint, sizeof sample->fingerprint);
    for (size_t i = 1; i < command.count; i++)
        fingerprint_text(&fingerprint, command.words[i]);
    const uint64_t key = fingerprint_value(&fingerprint);

    probe->setting = rung.setting;
    json_t *result = recall(prober->cache, key);
    *cached = take_result(prober, result, probe);
    json_decref(result);
    if (*cached)
        return VMAFX_OK;
    VX_TRY(encode_and_score(prober, sample, &command, &result, error));
    take_result(prober, result, probe);
    const VmafxStatus status = remember(prober->cache, key, result, error);
    json_decref(result);
    return status;
}

void close_prober(Prober *prober)
{
    json_decref(prober->remarks);
}
