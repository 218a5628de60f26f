/* What this build offers, as JSON. */
#include <string.h>

#include "comparison/settings.h"
#include "engine/lane/devices.h"
#include "twin/twin.h"

static json_t *describe_value(const Option *option, double value)
{
    if (option->type == OPTION_BOOL)
        return json_boolean(value != 0);
    /* The largest double would round up, in 15 digits, to one that no parser accepts. */
    return option->type == OPTION_INT ? json_integer((json_int_t)value)
                                      : json_real(VX_MIN(value, 1e308));
}

static json_t *describe_option(const Option *option)
{
    static const char *const types[] = {"bool", "int", "double", "string"};
    const bool number = option->type == OPTION_INT || option->type == OPTION_DOUBLE;
    json_t *choices = option->choices ? json_array() : NULL;
    for (const char *const *choice = option->choices; choice && *choice; choice++)
        choices = vx_json_append(choices, json_string(*choice));
    json_t *initial = option->type == OPTION_STRING ? json_string(option->initial_text)
                                                    : describe_value(option, option->initial);
    return json_pack("{s:s,s:s,s:o?,s:o*,s:o*,s:o*,s:s*,s:s*}", "name", option->name, "type",
                     types[option->type], "default", initial, "min",
                     number ? describe_value(option, option->min) : NULL, "max",
                     number ? describe_value(option, option->max) : NULL, "choices", choices, "tag",
                     option->tag, "help", option->help);
}

static json_t *describe_metric(const Metric *metric)
{
    json_t *options = json_array();
    for (const Option *option = metric->options; option && option->name; option++)
        options = vx_json_append(options, describe_option(option));
    json_t *outputs = json_array();
    for (const Output *output = metric->outputs; output->name; output++) {
        const bool repeated = output > metric->outputs && !strcmp(output->name, output[-1].name);
        if (!(output->flags & OUTPUT_HIDDEN) && !repeated)
            outputs = vx_json_append(outputs, json_string(output->name));
    }
    json_t *backends = metric->plan_gpu
                           ? json_pack("[s,s,s,s,s]", "cpu", "cuda", "hip", "sycl", "opencl")
                           : json_pack("[s]", "cpu");
    return json_pack("{s:s,s:s?,s:o,s:o,s:o,s:b}", "name", metric->name, "summary", metric->summary,
                     "options", options, "outputs", outputs, "backends", backends, "rust",
                     vx_has_twin(metric));
}

static json_t *describe_features(void)
{
    json_t *list = json_array();
    for (const Metric *const *metric = vx_metrics; *metric; metric++)
        list = vx_json_append(list, describe_metric(*metric));
    return json_pack("{s:o}", "features", list);
}

VmafxStatus vmafx_describe(VmafxTopic topic, char **json, VmafxError *error)
{
    if (!json)
        return vx_fail(error, VMAFX_ERROR_USAGE, "the place for the description is NULL");
    switch (topic) {
    case VMAFX_TOPIC_MODELS:
        return vx_json_text(vx_models_describe(), json, error);
    case VMAFX_TOPIC_FEATURES:
        return vx_json_text(describe_features(), json, error);
    case VMAFX_TOPIC_BACKENDS:
        return vx_json_text(vx_backends_describe(), json, error);
    case VMAFX_TOPIC_OPTIONS:
        return vx_json_text(vx_settings_describe(), json, error);
    default:
        return vx_fail(error, VMAFX_ERROR_USAGE, "unknown topic %d", (int)topic);
    }
}
