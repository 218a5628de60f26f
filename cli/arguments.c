/* Reads the flags, and settles what depends on several of them. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "os/console.h"
#include "os/file.h"
#include "values.h"
#include "words.h"

/* Until a flag names the log's format. No flag names this one. */
#define NO_FORMAT VMAFX_LOG_TABLE

static bool sizes_a_side(const Arguments *arguments)
{
    for (size_t i = 0; i < arguments->files.option_count; i++) {
        const char *name = arguments->options[i].name;
        if (!strncmp(name, "width_", strlen("width_")) ||
            !strncmp(name, "height_", strlen("height_")))
            return true;
    }
    return false;
}

VmafxStatus settle_raw_format(Arguments *arguments, VmafxError *error)
{
    static const char *const chromas[] = {[VMAFX_CHROMA_420] = "420",
                                          [VMAFX_CHROMA_422] = "422",
                                          [VMAFX_CHROMA_444] = "444",
                                          [VMAFX_CHROMA_400] = "400"};
    VmafxFormat *raw = &arguments->files.raw_format;
    const char *chroma = arguments->pixel_format;
    const bool by_side = sizes_a_side(arguments);
    if (!by_side && !raw->width && !raw->height && !raw->depth && !chroma)
        return VMAFX_OK;
    if ((!by_side && (!raw->width || !raw->height)) || !raw->depth || !chroma)
        return usage_error(error, "raw video needs all of --width (-w), --height (-h), "
                                  "--pixel_format (-p) and --bitdepth (-b)");
    for (size_t i = 0; i < VX_COUNT(chromas); i++) {
        if (!strcmp(chroma, chromas[i]))
            raw->chroma = (VmafxChroma)i;
    }
    return VMAFX_OK;
}

static VmafxStatus settle_inputs(Arguments *arguments, VmafxError *error)
{
    const Selection *requests = &arguments->requests;
    if (arguments->no_reference && arguments->reference.path)
        return usage_error(error, "--no-reference and -r contradict each other: leave one out");
    if (arguments->no_reference && !requests->model_count && !requests->feature_count &&
        !requests->learned_count)
        return usage_error(error,
                           "--no-reference needs --tiny-model, or a --feature such as cambi");
    if (!arguments->no_reference && !arguments->reference.path)
        return usage_error(error, "the reference video is missing: give it with -r or --reference");
    if (!arguments->distorted_count)
        return usage_error(error, "the distorted video is missing: give it with -d or --distorted");
    for (unsigned i = 0; i < arguments->distorted_count; i++)
        arguments->distorted[i].skip_frames = arguments->skip_distorted;
    return settle_raw_format(arguments, error);
}

static bool environment_names(const char *backend)
{
    const char *forced = getenv("VMAF_FORCE_BACKEND");
    const char *name = forced && *forced ? forced : getenv("VMAF_BACKEND");
    return name && !strcmp(name, backend);
}

VmafxStatus settle_backend(Arguments *arguments, VmafxError *error)
{
    static const char *const gpu_names[GPU_COUNT] = {"cuda", "hip", "sycl", "opencl"};
    VmafxConfig *config = &arguments->config;
    char *excluded = arguments->excluded_backends;
    const char *impl = config->feature_impl ? config->feature_impl : getenv("VMAF_FEATURE_IMPL");
    const bool on_cpu = config->cpu_mask || arguments->gpu_mask || (impl && !strcmp(impl, "rust"));
    config->default_backend = on_cpu ? "cpu" : "auto";
    if (!config->backend)
        config->backend = arguments->implied_backend;
    if (!config->backend && arguments->gpu_mask)
        config->backend = "cpu"; /* a flag wins over the environment */
    if (on_cpu && config->backend && !strcmp(config->backend, "auto"))
        config->backend = "cpu";
    for (size_t i = 0; i < GPU_COUNT; i++) {
        if (!arguments->excluded[i])
            continue;
        if (config->backend && !strcmp(config->backend, gpu_names[i]))
            return usage_error(error, "--no_%s rules out the back end that is asked for",
                               gpu_names[i]);
        if (!config->backend && environment_names(gpu_names[i]))
            config->backend = config->default_backend;
        const size_t used = strlen(excluded);
        snprintf(excluded + used, sizeof arguments->excluded_backends - used, "%s%s",
                 used ? "," : "", gpu_names[i]);
        config->excluded_backends = excluded;
    }
    return VMAFX_OK;
}

static VmafxLogFormat format_by_extension(const char *path)
{
    static const char *const extensions[] = {"xml", "json", "csv", "sub", "ndjson"};
    for (size_t i = 0; path && i < VX_COUNT(extensions); i++) {
        if (has_extension(path, extensions[i]))
            return (VmafxLogFormat)i;
    }
    return VMAFX_LOG_XML;
}

bool shows_all(const Arguments *arguments, int stream)
{
    return arguments->table ? !strcmp(arguments->table, "full") : vx_is_terminal(stream);
}

static VmafxStatus settle_outputs(Arguments *arguments, VmafxError *error)
{
    VmafxLogConfig *log = &arguments->log;
    log->questions = &arguments->questions;
    log->full_table = arguments->table && !strcmp(arguments->table, "full");
    arguments->questions.require = *arguments->rules ? arguments->rules : NULL;
    const bool pools_unseen = log->pool && !shows_all(arguments, VX_STANDARD_OUTPUT);
    if (!log->path && (log->format != NO_FORMAT || pools_unseen) && !arguments->quiet)
        print_line(stderr, "vmaf: no log is written without -o; `-o -` prints it");
    if (log->format == NO_FORMAT)
        log->format = format_by_extension(log->path);
    const char *summary = arguments->summary;
    if (summary && strcmp(summary, "-") != 0 && !has_extension(summary, "csv") &&
        !has_extension(summary, "json"))
        return usage_error(error, "--summary takes a .csv or .json file, not \"%s\"", summary);
    const Selection *requests = &arguments->requests;
    if (!isnan(arguments->min_score) &&
        (arguments->no_prediction || requests->model_count + requests->learned_count == 0))
        return usage_error(error, "--min_score needs a model's score, and this run has none");
    return VMAFX_OK;
}

/* Files after -d FILE are further inputs, as a shell's pattern gives them, and so are URLs. Other
 * words are ignored, as in libvmaf. */
static VmafxStatus take_stray_word(Arguments *arguments, const Flag *last, const char *word,
                                   VmafxError *error)
{
    FileFacts facts;
    if (!last || last->take != take_distorted)
        print_line(stderr, "vmaf: ignoring \"%s\", which follows no flag", word);
    else if (!is_url(word) && (vx_path_facts(word, &facts) != 0 || facts.kind == KIND_FOLDER))
        print_line(stderr, "vmaf: ignoring \"%s\", which follows -d but names no file", word);
    else
        return take_distorted(&(Given){last, word}, arguments, error);
    return VMAFX_OK;
}

static VmafxStatus take_matches(Arguments *arguments, const Flag *flag, char **names,
                                VmafxError *error)
{
    for (; *names; names++)
        VX_TRY(take_distorted(&(Given){flag, *names}, arguments, error));
    return VMAFX_OK;
}

static VmafxStatus take_words(Arguments *arguments, Words words, VmafxError *error)
{
    const Flag *last = NULL;
    while (arguments->action == ACTION_SCORE || arguments->action == ACTION_CHECK_DEVICE) {
        Given given;
        VX_TRY(next_flag(&words, &given, error));
        if (!given.value)
            break;
        last = words.flags_ended ? NULL : given.flag ? given.flag : last;
        char **names =
            last && last->take == take_distorted ? vx_expand_wildcards(given.value) : NULL;
        if (names)
            VX_TRY(take_matches(arguments, last, names, error));
        else if (given.flag)
            VX_TRY(given.flag->take(&given, (char *)arguments + given.flag->offset, error));
        else
            VX_TRY(take_stray_word(arguments, last, given.value, error));
    }
    return VMAFX_OK;
}

void default_arguments(Arguments *arguments)
{
    *arguments = (Arguments){
        .config = VMAFX_INIT(VmafxConfig, .threads = vmafx_core_count()),
        .learned = {.size = sizeof arguments->learned},
        .files = VMAFX_INIT(VmafxFiles, .options = arguments->options),
        .reference = {.size = sizeof arguments->reference},
        .log = VMAFX_INIT(VmafxLogConfig, .format = NO_FORMAT),
        .min_score = NAN,
        .questions = {.size = sizeof arguments->questions},
    };
}

VmafxStatus parse_arguments(Arguments *arguments, int count, char **words, VmafxError *error)
{
    default_arguments(arguments);
    VX_TRY(take_words(arguments, (Words){flags, .next = words + (count > 0), .end = words + count},
                      error));
    if (arguments->action != ACTION_SCORE)
        return VMAFX_OK;
    if (!arguments->requests.model_count && !arguments->no_prediction && !arguments->no_reference)
        VX_TRY(request_default_model(&arguments->requests, error));
    VX_TRY(settle_inputs(arguments, error));
    VX_TRY(settle_backend(arguments, error));
    return settle_outputs(arguments, error);
}

void free_arguments(Arguments *arguments)
{
    free_requests(&arguments->requests);
    free(arguments->distorted);
}
