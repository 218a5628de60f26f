#include "analysis/gate.h"

#include <math.h>
#include <string.h>

#include "base/text.h"
#include "engine/scores/pooling.h"

typedef struct Rule {
    char text[512];
    char series[512]; /* empty: every model */
    char method[512]; /* or "coverage" */
    bool below;
    bool or_equal;
    double bound;
} Rule;

static void copy_trimmed(char to[512], const char *from, size_t length)
{
    for (; length && *from == ' '; length--)
        from++;
    while (length && from[length - 1] == ' ')
        length--;
    vx_format(to, 512, "%.*s", (int)VX_MIN(length, 511), from);
}

static bool is_pooling(const char *name)
{
    return vx_pooling_parse(name, &(Pooling){0}, NULL) == VMAFX_OK;
}

static bool is_coverage(const Rule *rule)
{
    return strcmp(rule->method, "coverage") == 0;
}

/* Both parts may hold points, as in vmaf_v0.6.1neg.perc0.5. A series alone stands for its mean. */
static void split_subject(Rule *rule)
{
    if (is_coverage(rule) || is_pooling(rule->method))
        return;
    memcpy(rule->series, rule->method, sizeof rule->series);
    char *point = strchr(rule->series + 1, '.');
    while (point && !is_pooling(point + 1))
        point = strchr(point + 1, '.');
    vx_format(rule->method, sizeof rule->method, "%s", point ? point + 1 : "mean");
    if (point)
        *point = '\0';
}

/* Moves `rest` past the rule; it becomes NULL after the last. */
static bool take_rule(const char **rest, Rule *rule)
{
    const size_t length = strcspn(*rest, ",");
    *rule = (Rule){0};
    copy_trimmed(rule->text, *rest, length);
    *rest = (*rest)[length] ? *rest + length + 1 : NULL;
    const char *sign = strpbrk(rule->text, "<>");
    if (!sign || length >= sizeof rule->text)
        return false;
    copy_trimmed(rule->method, rule->text, (size_t)(sign - rule->text));
    rule->below = *sign == '<';
    rule->or_equal = sign[1] == '=';
    const char *number = sign + 1 + rule->or_equal;
    char *end;
    rule->bound = vx_strtod(number, &end);
    if (!*rule->method || end == number || *end || !isfinite(rule->bound))
        return false;
    split_subject(rule);
    return true;
}

VmafxStatus vx_gate_check(const Study *study, VmafxError *error)
{
    Rule rule;
    for (const char *rest = study->questions.require; rest;) {
        if (!take_rule(&rest, &rule))
            return vx_fail(error, VMAFX_ERROR_USAGE,
                           "\"%s\" is no rule: write mean>=93, psnr_y.min>=30 or coverage>=100, "
                           "with commas between, and in a shell with quotes around",
                           rule.text);
        if (is_coverage(&rule))
            continue;
        const VmafxStatus status =
            vx_context_expects(study->context, *rule.series ? rule.series : NULL,
                               strcmp(rule.method, "mean") != 0, error);
        if (status != VMAFX_OK) {
            vx_prefix_error(error, "the rule %s", rule.text);
            return status;
        }
    }
    return VMAFX_OK;
}

static double coverage(const Study *study, unsigned input)
{
    const Table *table = vx_context_lock_table(study->context, input);
    const uint64_t selected = table->chronicle.frames_selected;
    const double percent = selected ? 100 * (double)table->frames_scored / (double)selected : NAN;
    vx_context_unlock_table(study->context);
    return percent;
}

static json_t *judge(json_t *failures, const Rule *rule, const char *series, double value)
{
    if ((rule->below ? value < rule->bound : value > rule->bound) ||
        (rule->or_equal && value == rule->bound))
        return failures;
    /* With enough digits that it does not seem to keep the rule. */
    char number[32] = "unknown";
    if (!isnan(value))
        vx_format(number, sizeof number, fabs(value - rule->bound) < 1e-6 ? "%.17g" : "%f", value);
    char message[2048];
    vx_format(message, sizeof message, "%s: %s%s%s is %s", rule->text, series ? series : "",
              series ? "." : "", rule->method, number);
    return vx_json_append(failures,
                          json_pack("{so so* so so}", "rule", vx_json_string(rule->text), "series",
                                    series ? vx_json_string(series) : NULL, "value",
                                    vx_json_number(value), "message", vx_json_string(message)));
}

static json_t *judge_models(json_t *failures, const Study *study, unsigned input, const Rule *rule)
{
    VmafxSeries series = {.size = sizeof series};
    bool any = false;
    for (unsigned i = 0; vmafx_series(study->context, input, i, &series); i++) {
        if (series.kind != VMAFX_SERIES_MODEL)
            continue;
        any = true;
        failures = judge(failures, rule, series.name,
                         vx_study_figure(study, input, series.name, rule->method));
    }
    return any ? failures : judge(failures, rule, NULL, NAN);
}

json_t *vx_gate_failures(const Study *study, unsigned input)
{
    json_t *failures = json_array();
    Rule rule;
    for (const char *rest = study->questions.require; rest && take_rule(&rest, &rule);) {
        if (is_coverage(&rule))
            failures = judge(failures, &rule, NULL, coverage(study, input));
        else if (*rule.series)
            failures = judge(failures, &rule, rule.series,
                             vx_study_figure(study, input, rule.series, rule.method));
        else
            failures = judge_models(failures, study, input, &rule);
    }
    return failures;
}

/* The rest are about the requests, the machine or a metric's arithmetic. */
static bool is_about_inputs(const char *code)
{
    static const char *const others[] = {"adm_weight_overflow", "gpu_unusable",   "ignored_option",
                                         "ill_conditioned",     "merged_request", "model_name",
                                         "no_kernels",          "rust_panic",     "singular"};
    for (size_t i = 0; i < VX_COUNT(others); i++) {
        if (!strcmp(code, others[i]))
            return false;
    }
    return true;
}

bool vx_gate_is_warned(const Study *study, unsigned input)
{
    const json_t *warnings = json_object_get(study->receipts[input], "warnings");
    for (size_t i = 0; i < json_array_size(warnings); i++) {
        const char *code = json_string_value(json_object_get(json_array_get(warnings, i), "code"));
        if (code && is_about_inputs(code))
            return true;
    }
    return false;
}
