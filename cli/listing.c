/* The --list flags, and --check-device. */
#include <jansson.h>

#include "cli.h"
#include "os/console.h"
#include "os/file.h"

static const char *text_of(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

static void print_words(const char *heading, const json_t *words)
{
    for (size_t i = 0; i < json_array_size(words); i++)
        printf("%s%s", i ? ", " : heading, json_string_value(json_array_get(words, i)));
}

static void print_model(const json_t *model)
{
    printf("%-28s %s%s\n", text_of(model, "name"), text_of(model, "description"),
           json_is_true(json_object_get(model, "default")) ? " (default)" : "");
    if (*text_of(model, "remedy"))
        printf("%-28s MISSING: %s\n", "", text_of(model, "remedy"));
}

static void print_feature(const json_t *feature)
{
    printf("%s: %s", text_of(feature, "name"), text_of(feature, "summary"));
    print_words("\n  back ends: ", json_object_get(feature, "backends"));
    if (json_is_true(json_object_get(feature, "rust")))
        printf("\n  in Rust: %s_rust", text_of(feature, "name"));
    print_words("\n  outputs: ", json_object_get(feature, "outputs"));
    const json_t *options = json_object_get(feature, "options");
    for (size_t i = 0; i < json_array_size(options); i++) {
        const json_t *option = json_array_get(options, i);
        printf("\n  %s=", text_of(option, "name"));
        json_dumpf(json_object_get(option, "default"), stdout,
                   JSON_ENCODE_ANY | JSON_REAL_PRECISION(6));
        printf("  %s", text_of(option, "help"));
        print_words(": ", json_object_get(option, "choices"));
    }
    puts("\n");
}

/* JSON for programs, and text for a person at a terminal. */
VmafxStatus print_listing(Action action, VmafxError *error)
{
    const VmafxTopic topic = action == ACTION_LIST_MODELS     ? VMAFX_TOPIC_MODELS
                             : action == ACTION_LIST_FEATURES ? VMAFX_TOPIC_FEATURES
                                                              : VMAFX_TOPIC_BACKENDS;
    char *text;
    VX_TRY(vmafx_describe(topic, &text, error));
    json_t *listing = topic != VMAFX_TOPIC_BACKENDS && vx_is_terminal(VX_STANDARD_OUTPUT)
                          ? json_loads(text, 0, NULL)
                          : NULL;
    const json_t *list = json_object_iter_value(json_object_iter(listing));
    for (size_t i = 0; i < json_array_size(list); i++)
        (topic == VMAFX_TOPIC_MODELS ? print_model : print_feature)(json_array_get(list, i));
    if (!listing)
        puts(text);
    json_decref(listing);
    vmafx_free(text);
    return VMAFX_OK;
}

VmafxStatus print_device_check(const Arguments *arguments, VmafxError *error)
{
    const VmafxConfig *config = &arguments->config;
    if (config->devices)
        return usage_error(error, "--check-device takes one --device at a time");
    if (!arguments->quiet)
        print_line(stderr,
                   "vmaf: checking every kernel; a driver may take minutes to compile them");
    char *report;
    const char *backend = config->backend ? config->backend : arguments->implied_backend;
    const VmafxStatus status = vmafx_check_device(backend, config->device, &report, error);
    if (report)
        puts(report);
    vmafx_free(report);
    return status;
}
