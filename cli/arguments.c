/* What each flag means. */
#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "flags.h"

/* What is settled only after the last flag. */
typedef struct Parser {
    Arguments *arguments;
    unsigned raw_flags; /* a bit for each of -w, -h, -p and -b */
    uint32_t skip_distorted;
    uint32_t gpu_mask;
    bool excluded[3];
    const char *implied_backend;
} Parser;

static const char *const gpu_names[] = {"cuda", "hip", "sycl"};

bool has_extension(const char *path, const char *extension)
{
    const char *dot = strrchr(path, '.');
    if (!dot || strlen(dot + 1) != strlen(extension))
        return false;
    for (size_t i = 0; extension[i]; i++) {
        if (tolower((unsigned char)dot[1 + i]) != extension[i])
            return false;
    }
    return true;
}

static VmafxStatus refuse_value(const Given *given, const char *expected, VmafxError *error)
{
    return usage_error(error, "--%s takes %s, not \"%s\"", given->name, expected, given->value);
}

/* As libvmaf reads numbers: C literals, modulo 2^32. */
static VmafxStatus take_unsigned(const Given *given, uint32_t *value, VmafxError *error)
{
    char *end;
    *value = (uint32_t)strtoull(given->value, &end, 0);
    return end == given->value || *end ? refuse_value(given, "a whole number", error) : VMAFX_OK;
}

/* `choices` is a list such as "a, b or c". */
static VmafxStatus take_choice(const Given *given, const char *choices, const char **value,
                               VmafxError *error)
{
    const size_t length = strlen(given->value);
    for (const char *at = choices; *at; at += strspn(at, ", ")) {
        const size_t span = strcspn(at, ", ");
        if (span == length && !strncmp(at, given->value, span) && strcmp(given->value, "or") != 0) {
            *value = given->value;
            return VMAFX_OK;
        }
        at += span;
    }
    return refuse_value(given, choices, error);
}

static VmafxStatus take_raw_flag(Parser *parser, const Given *given, VmafxError *error)
{
    VmafxFormat *raw = &parser->arguments->files.raw_format;
    parser->raw_flags |= 1U << (given->id - FLAG_WIDTH);
    if (given->id == FLAG_PIXEL_FORMAT) {
        const char *name;
        TRY(take_choice(given, "420, 422 or 444", &name, error));
        raw->chroma = name[1] == '4'   ? VMAFX_CHROMA_444
                      : name[2] == '2' ? VMAFX_CHROMA_422
                                       : VMAFX_CHROMA_420;
        return VMAFX_OK;
    }
    uint32_t value;
    TRY(take_unsigned(given, &value, error));
    if (given->id == FLAG_BITDEPTH) {
        raw->depth = value;
        const bool known = value == 8 || value == 10 || value == 12 || value == 16;
        return known ? VMAFX_OK : refuse_value(given, "8, 10, 12 or 16", error);
    }
    *(given->id == FLAG_WIDTH ? &raw->width : &raw->height) = value;
    return value ? VMAFX_OK : refuse_value(given, "a number above 0", error);
}

static VmafxStatus take_precision(const Given *given, unsigned *precision, VmafxError *error)
{
    const char *text = given->value;
    if (!strcmp(text, "legacy") || !strcmp(text, "max") || !strcmp(text, "full")) {
        *precision = *text == 'l' ? 0 : 17;
        return VMAFX_OK;
    }
    char *end;
    const long digits = strtol(text, &end, 10);
    *precision = (unsigned)digits;
    return *end || digits < 1 || digits > 17
               ? refuse_value(given, "legacy, max, full or 1 to 17", error)
               : VMAFX_OK;
}

static const char *take_bound(const char *text, uint32_t *bound)
{
    uint64_t value = 0;
    for (; isdigit((unsigned char)*text) && value <= UINT32_MAX; text++)
        value = value * 10 + (uint64_t)(*text - '0');
    *bound = (uint32_t)value;
    return value > UINT32_MAX ? "?" : text;
}

static VmafxStatus take_range(const Given *given, VmafxFiles *files, VmafxError *error)
{
    const char *colon = take_bound(given->value, &files->first_frame);
    if (*colon != ':' || *take_bound(colon + 1, &files->end_frame) ||
        (colon[1] && files->end_frame <= files->first_frame))
        return refuse_value(given, "A:B with A below B, such as 100:200", error);
    return VMAFX_OK;
}

static VmafxStatus take_min_score(const Given *given, Arguments *arguments, VmafxError *error)
{
    char *end;
    arguments->has_min_score = true;
    arguments->min_score = strtod(given->value, &end);
    const bool number = end != given->value && !*end && isfinite(arguments->min_score);
    return number ? VMAFX_OK : refuse_value(given, "a number", error);
}

static VmafxStatus take_input_flag(Parser *parser, const Given *given, VmafxError *error)
{
    Arguments *arguments = parser->arguments;
    VmafxFiles *files = &arguments->files;
    switch (given->id) {
    case FLAG_REFERENCE:
        files->reference.path = given->value;
        return VMAFX_OK;
    case FLAG_DISTORTED:
        if (arguments->config.inputs == VMAFX_MAX_INPUTS)
            return usage_error(error, "at most %d distorted inputs fit one run", VMAFX_MAX_INPUTS);
        arguments->distorted[arguments->config.inputs++].path = given->value;
        return VMAFX_OK;
    case FLAG_WIDTH ... FLAG_BITDEPTH:
        return take_raw_flag(parser, given, error);
    case FLAG_SUBSAMPLE:
        return take_unsigned(given, &arguments->config.subsample, error);
    case FLAG_FRAME_CNT:
        return take_unsigned(given, &files->frame_limit, error);
    case FLAG_FRAME_SKIP_REF:
        return take_unsigned(given, &files->reference.skip_frames, error);
    case FLAG_FRAME_SKIP_DIST:
        return take_unsigned(given, &parser->skip_distorted, error);
    case FLAG_FRAMES:
        return take_range(given, files, error);
    case FLAG_SCALE:
        return take_choice(given, "bicubic, bilinear, lanczos or none", &files->scale, error);
    case FLAG_ALIGN:
        return take_choice(given, "check, auto or off", &files->align, error);
    default:
        return VMAFX_OK;
    }
}

static VmafxStatus take_scoring_flag(Parser *parser, const Given *given, VmafxError *error)
{
    Requests *requests = &parser->arguments->requests;
    VmafxConfig *config = &parser->arguments->config;
    uint32_t mask;
    switch (given->id) {
    case FLAG_MODEL:
        return request_model(requests, given->value, error);
    case FLAG_FEATURE:
        return request_feature(requests, given->value, error);
    case FLAG_AOM_CTC:
        return request_aom_ctc(requests, given->value, error);
    case FLAG_NFLX_CTC:
        return request_nflx_ctc(requests, given->value, error);
    case FLAG_THREADS:
        return take_unsigned(given, &config->threads, error);
    case FLAG_CPUMASK:
        TRY(take_unsigned(given, &mask, error));
        config->cpu_mask = mask;
        return VMAFX_OK;
    case FLAG_GPUMASK:
        return take_unsigned(given, &parser->gpu_mask, error);
    case FLAG_BACKEND:
        config->backend = given->value;
        return VMAFX_OK;
    case FLAG_HIP_DEVICE:
    case FLAG_SYCL_DEVICE:
        parser->implied_backend = given->id == FLAG_HIP_DEVICE ? "hip" : "sycl";
        return take_unsigned(given, &config->device, error);
    case FLAG_DEVICE:
        return take_unsigned(given, &config->device, error);
    case FLAG_NO_CUDA ... FLAG_NO_SYCL:
        parser->excluded[given->id - FLAG_NO_CUDA] = true;
        return VMAFX_OK;
    case FLAG_FEATURE_IMPL:
        return take_choice(given, "c or rust", &config->feature_impl, error);
    default:
        return VMAFX_OK;
    }
}

static VmafxStatus take_learned_flag(Arguments *arguments, const Given *given, VmafxError *error)
{
    Requests *requests = &arguments->requests;
    switch (given->id) {
    case FLAG_TINY_MODEL:
        if (requests->learned_count == MAX_REQUESTS)
            return usage_error(error, "at most %d learned models fit one run", MAX_REQUESTS);
        requests->learned[requests->learned_count++] = given->value;
        return VMAFX_OK;
    case FLAG_TINY_DEVICE:
        arguments->learned.device = given->value;
        return VMAFX_OK;
    case FLAG_TINY_THREADS:
        return take_unsigned(given, &arguments->learned.threads, error);
    default:
        arguments->no_reference |= given->id == FLAG_NO_REFERENCE;
        return VMAFX_OK;
    }
}

static VmafxStatus take_output_flag(Arguments *arguments, const Given *given, VmafxError *error)
{
    switch (given->id) {
    case FLAG_OUTPUT:
        arguments->log.path = given->value;
        return VMAFX_OK;
    case FLAG_XML ... FLAG_SUB:
    case FLAG_NDJSON:
        arguments->format_given = true;
        arguments->log.format =
            given->id == FLAG_NDJSON ? VMAFX_LOG_NDJSON : (VmafxLogFormat)(given->id - FLAG_XML);
        return VMAFX_OK;
    case FLAG_PRECISION:
        return take_precision(given, &arguments->log.precision, error);
    case FLAG_POOL:
        arguments->log.pool = given->value;
        return VMAFX_OK;
    case FLAG_SUMMARY:
        arguments->summary = given->value;
        return VMAFX_OK;
    case FLAG_REPORT:
        arguments->report = given->value;
        return VMAFX_OK;
    case FLAG_MIN_SCORE:
        return take_min_score(given, arguments, error);
    default:
        arguments->no_prediction |= given->id == FLAG_NO_PREDICTION;
        arguments->quiet |= given->id == FLAG_QUIET;
        arguments->strict |= given->id == FLAG_STRICT;
        return VMAFX_OK;
    }
}

static Action action_of(FlagId id)
{
    static const Action actions[FLAG_END] = {
        [FLAG_HELP] = ACTION_HELP,
        [FLAG_VERSION] = ACTION_VERSION,
        [FLAG_LIST_MODELS] = ACTION_LIST_MODELS,
        [FLAG_LIST_FEATURES] = ACTION_LIST_FEATURES,
        [FLAG_LIST_BACKENDS] = ACTION_LIST_BACKENDS,
    };
    return actions[id];
}

static VmafxStatus settle_inputs(const Parser *parser, VmafxError *error)
{
    Arguments *arguments = parser->arguments;
    const Requests *requests = &arguments->requests;
    if (arguments->no_reference && arguments->files.reference.path)
        return usage_error(error, "--no-reference and -r contradict each other: leave one out");
    if (arguments->no_reference && !requests->model_count && !requests->feature_count &&
        !requests->learned_count)
        return usage_error(error,
                           "--no-reference needs --tiny-model, or a --feature such as cambi");
    if (!arguments->no_reference && !arguments->files.reference.path)
        return usage_error(error, "the reference video is missing: give it with -r or --reference");
    if (!arguments->config.inputs)
        return usage_error(error, "the distorted video is missing: give it with -d or --distorted");
    if (parser->raw_flags && parser->raw_flags != 15)
        return usage_error(error, "raw video needs all of --width (-w), --height (-h), "
                                  "--pixel_format (-p) and --bitdepth (-b)");
    for (unsigned i = 0; i < arguments->config.inputs; i++)
        arguments->distorted[i].skip_frames = parser->skip_distorted;
    return VMAFX_OK;
}

static bool environment_names(const char *backend)
{
    const char *forced = getenv("VMAF_FORCE_BACKEND");
    const char *name = forced && *forced ? forced : getenv("VMAF_BACKEND");
    return name && !strcmp(name, backend);
}

static VmafxStatus settle_backend(const Parser *parser, VmafxError *error)
{
    VmafxConfig *config = &parser->arguments->config;
    char *excluded = parser->arguments->excluded_backends;
    const char *impl = config->feature_impl ? config->feature_impl : getenv("VMAF_FEATURE_IMPL");
    const bool on_cpu = config->cpu_mask || parser->gpu_mask || (impl && !strcmp(impl, "rust"));
    config->default_backend = on_cpu ? "cpu" : "auto";
    if (!config->backend)
        config->backend = parser->implied_backend;
    if (!config->backend && parser->gpu_mask)
        config->backend = "cpu"; /* a flag wins over the environment */
    if (on_cpu && config->backend && !strcmp(config->backend, "auto"))
        config->backend = "cpu";
    for (size_t i = 0; i < COUNT(gpu_names); i++) {
        if (!parser->excluded[i])
            continue;
        if (config->backend && !strcmp(config->backend, gpu_names[i]))
            return usage_error(error, "--no_%s rules out the back end that is asked for",
                               gpu_names[i]);
        if (!config->backend && environment_names(gpu_names[i]))
            config->backend = config->default_backend;
        const size_t used = strlen(excluded);
        snprintf(excluded + used, sizeof parser->arguments->excluded_backends - used, "%s%s",
                 used ? "," : "", gpu_names[i]);
        config->excluded_backends = excluded;
    }
    return VMAFX_OK;
}

static VmafxStatus settle_outputs(Arguments *arguments, VmafxError *error)
{
    static const char *const extensions[] = {"xml", "json", "csv", "sub", "ndjson"};
    VmafxLogConfig *log = &arguments->log;
    for (size_t i = 0; log->path && !arguments->format_given && i < COUNT(extensions); i++) {
        if (has_extension(log->path, extensions[i]))
            log->format = (VmafxLogFormat)i;
    }
    if (!log->path && (arguments->format_given || log->pool) && !arguments->quiet)
        fputs("vmaf: no log is written without -o; `-o -` prints it\n", stderr);
    if (log->path && arguments->config.inputs > 1 && !strstr(log->path, "{}"))
        return usage_error(error,
                           "with several distorted inputs, -o needs {} for each file's stem, "
                           "as in -o '{}.json'");
    const char *summary = arguments->summary;
    if (summary && strcmp(summary, "-") != 0 && !has_extension(summary, "csv") &&
        !has_extension(summary, "json"))
        return usage_error(error, "--summary takes a .csv or .json file, not \"%s\"", summary);
    const Requests *requests = &arguments->requests;
    if (arguments->has_min_score &&
        (arguments->no_prediction || requests->model_count + requests->learned_count == 0))
        return usage_error(error, "--min_score needs a model's score, and this run has none");
    return VMAFX_OK;
}

VmafxStatus parse_arguments(Arguments *arguments, int count, char **words, VmafxError *error)
{
    arguments->config = VMAFX_INIT(VmafxConfig, .threads = vmafx_core_count());
    arguments->files = VMAFX_INIT(VmafxFiles, .distorted = arguments->distorted);
    arguments->log = VMAFX_INIT(VmafxLogConfig, .format = VMAFX_LOG_XML);
    arguments->learned.size = sizeof arguments->learned;
    Parser parser = {.arguments = arguments};
    Words rest = {.next = words + (count > 0), .end = words + count};
    for (;;) {
        Given given;
        TRY(next_flag(&rest, &given, error));
        if (given.id == FLAG_END)
            break;
        arguments->action = action_of(given.id);
        if (arguments->action != ACTION_SCORE)
            return VMAFX_OK;
        TRY(take_input_flag(&parser, &given, error));
        TRY(take_scoring_flag(&parser, &given, error));
        TRY(take_learned_flag(arguments, &given, error));
        TRY(take_output_flag(arguments, &given, error));
    }
    if (!arguments->requests.model_count && !arguments->no_prediction && !arguments->no_reference)
        TRY(request_model(&arguments->requests, "version=vmaf_v0.6.1", error));
    TRY(settle_inputs(&parser, error));
    TRY(settle_backend(&parser, error));
    return settle_outputs(arguments, error);
}
