#include "values.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static VmafxStatus refuse_value(const Given *given, const char *expected, VmafxError *error)
{
    return usage_error(error, "--%s takes %s, not \"%s\"", given->flag->name, expected,
                       given->value);
}

/* Says "a, b or c" for "a|b|c". */
static VmafxStatus refuse_choice(const Given *given, VmafxError *error)
{
    char list[256] = "";
    for (const char *at = given->flag->value; *at; at += *at == '|') {
        const int length = (int)strcspn(at, "|");
        const size_t used = strlen(list);
        const char *joint = !used ? "" : at[length] ? ", " : " or ";
        snprintf(list + used, sizeof list - used, "%s%.*s", joint, length, at);
        at += length;
    }
    return refuse_value(given, list, error);
}

VmafxStatus take_nothing(const Given *given, void *field, VmafxError *error)
{
    (void)given, (void)field, (void)error;
    return VMAFX_OK;
}

VmafxStatus take_switch(const Given *given, void *field, VmafxError *error)
{
    (void)given, (void)error;
    *(bool *)field = true;
    return VMAFX_OK;
}

VmafxStatus take_constant(const Given *given, void *field, VmafxError *error)
{
    (void)error;
    *(unsigned *)field = given->flag->constant;
    return VMAFX_OK;
}

VmafxStatus take_text(const Given *given, void *field, VmafxError *error)
{
    (void)error;
    *(const char **)field = given->value;
    return VMAFX_OK;
}

VmafxStatus take_rules(const Given *given, void *field, VmafxError *error)
{
    char *list = field;
    const size_t used = strlen(list);
    if (!*given->value || used + 1 + strlen(given->value) >= MAX_VALUE)
        return refuse_value(given, "a few rules such as 'mean>=93'", error);
    snprintf(list + used, MAX_VALUE - used, "%s%s", used ? "," : "", given->value);
    return VMAFX_OK;
}

VmafxStatus take_choice(const Given *given, void *field, VmafxError *error)
{
    for (const char *at = given->flag->value; *at; at += *at == '|') {
        const size_t length = strcspn(at, "|");
        if (length == strlen(given->value) && !strncmp(at, given->value, length))
            return take_text(given, field, error);
        at += length;
    }
    return refuse_choice(given, error);
}

/* As libvmaf reads numbers: C literals, modulo 2^32. */
VmafxStatus take_unsigned(const Given *given, void *field, VmafxError *error)
{
    char *end;
    *(unsigned *)field = (unsigned)strtoull(given->value, &end, 0);
    return end == given->value || *end ? refuse_value(given, "a whole number", error) : VMAFX_OK;
}

VmafxStatus take_positive(const Given *given, void *field, VmafxError *error)
{
    VX_TRY(take_unsigned(given, field, error));
    return *(unsigned *)field ? VMAFX_OK : refuse_value(given, "a number above 0", error);
}

VmafxStatus take_mask(const Given *given, void *field, VmafxError *error)
{
    unsigned mask;
    VX_TRY(take_unsigned(given, &mask, error));
    *(uint64_t *)field = mask;
    return VMAFX_OK;
}

/* As in GNU's tools, G and GiB are 1024^3 and GB is 1000^3. 0 if it is no unit. */
static double bytes_in(const char *unit)
{
    static const char prefixes[] = "kmgt";
    if (same_word(unit, "") || same_word(unit, "b"))
        return 1;
    const char *prefix = strchr(prefixes, tolower((unsigned char)*unit));
    const double base = same_word(unit + 1, "b")                               ? 1000
                        : same_word(unit + 1, "") || same_word(unit + 1, "ib") ? 1024
                                                                               : 0;
    return prefix ? pow(base, (double)(prefix - prefixes + 1)) : 0;
}

VmafxStatus take_bytes(const Given *given, void *field, VmafxError *error)
{
    char *unit;
    const double number = strtod(given->value, &unit);
    const size_t length = (size_t)(unit - given->value);
    const double factor = length && length == strspn(given->value, DIGITS ".") ? bytes_in(unit) : 0;
    const double bytes = number * factor;
    if (factor == 0 || (bytes > 0 && bytes < 1) || bytes >= 0x1p64)
        return refuse_value(given, "a size such as 2G, 512M or 1.5GiB", error);
    *(uint64_t *)field = (uint64_t)bytes;
    return VMAFX_OK;
}

VmafxStatus take_real(const Given *given, void *field, VmafxError *error)
{
    char *end;
    const double value = *(double *)field = strtod(given->value, &end);
    const bool number = end != given->value && !*end && isfinite(value);
    return number ? VMAFX_OK : refuse_value(given, "a number", error);
}

VmafxStatus take_depth(const Given *given, void *field, VmafxError *error)
{
    VX_TRY(take_unsigned(given, field, error));
    const unsigned depth = *(unsigned *)field;
    const bool known = depth == 8 || depth == 10 || depth == 12 || depth == 16;
    return known ? VMAFX_OK : refuse_choice(given, error);
}

VmafxStatus take_precision(const Given *given, void *field, VmafxError *error)
{
    const char *text = given->value;
    if (!strcmp(text, "legacy") || !strcmp(text, "max") || !strcmp(text, "full")) {
        *(unsigned *)field = *text == 'l' ? 0 : 17;
        return VMAFX_OK;
    }
    char *end;
    const long digits = strtol(text, &end, 10);
    *(unsigned *)field = (unsigned)digits;
    return *end || digits < 1 || digits > 17
               ? refuse_value(given, "legacy, max, full or 1 to 17", error)
               : VMAFX_OK;
}

static const char *read_bound(const char *text, uint32_t *bound)
{
    uint64_t value = 0;
    for (; isdigit((unsigned char)*text) && value <= UINT32_MAX; text++)
        value = value * 10 + (uint64_t)(*text - '0');
    *bound = (uint32_t)value;
    return value > UINT32_MAX ? "?" : text;
}

VmafxStatus take_range(const Given *given, void *field, VmafxError *error)
{
    VmafxFiles *files = field;
    const char *colon = read_bound(given->value, &files->first_frame);
    if (*colon != ':' || *read_bound(colon + 1, &files->end_frame) ||
        (colon[1] && files->end_frame <= files->first_frame))
        return refuse_value(given, "A:B with A below B, such as 100:200", error);
    return VMAFX_OK;
}

static bool is_number_list(const char *text)
{
    size_t length;
    while ((length = strspn(text, DIGITS)) && text[length] == ',')
        text += length + 1;
    return length && !text[length];
}

VmafxStatus take_devices(const Given *given, void *field, VmafxError *error)
{
    VmafxConfig *config = field;
    config->devices = NULL;
    if (take_unsigned(given, &config->device, error) == VMAFX_OK)
        return VMAFX_OK;
    config->device = 0;
    config->devices = given->value;
    return !strcmp(given->value, "all") || is_number_list(given->value)
               ? VMAFX_OK
               : refuse_value(given, "a whole number, a list such as 0,1, or all", error);
}

VmafxStatus take_hip_device(const Given *given, void *field, VmafxError *error)
{
    Arguments *arguments = field;
    arguments->implied_backend = "hip";
    return take_devices(given, &arguments->config, error);
}

VmafxStatus take_sycl_device(const Given *given, void *field, VmafxError *error)
{
    Arguments *arguments = field;
    arguments->implied_backend = "sycl";
    return take_devices(given, &arguments->config, error);
}

VmafxStatus take_reference(const Given *given, void *field, VmafxError *error)
{
    Arguments *arguments = field;
    arguments->last_input = &arguments->reference;
    return take_text(given, (void *)&arguments->reference.path, error);
}

VmafxStatus take_distorted(const Given *given, void *field, VmafxError *error)
{
    Arguments *arguments = field;
    const size_t count = arguments->distorted_count + 1;
    VmafxInput *inputs = realloc(arguments->distorted, count * sizeof *inputs);
    if (!inputs)
        return vx_out_of_memory(error);
    arguments->distorted = inputs;
    arguments->last_input = &inputs[arguments->distorted_count++];
    *arguments->last_input = VMAFX_INIT(VmafxInput, .path = given->value);
    return VMAFX_OK;
}

VmafxStatus take_label(const Given *given, void *field, VmafxError *error)
{
    Arguments *arguments = field;
    if (!arguments->last_input || arguments->last_input->label)
        return usage_error(error, "--label names the input before it, as in -d FILE --label TEXT");
    if (!*given->value)
        return refuse_value(given, "some text", error);
    return take_text(given, (void *)&arguments->last_input->label, error);
}

static size_t place_of_option(const Arguments *arguments, const char *name)
{
    size_t at = 0;
    while (at < arguments->files.option_count && strcmp(arguments->options[at].name, name) != 0)
        at++;
    return at;
}

const char *option_of(const Arguments *arguments, const char *name)
{
    const size_t at = place_of_option(arguments, name);
    return at < arguments->files.option_count ? arguments->options[at].value : NULL;
}

void set_option(Arguments *arguments, const char *name, const char *value)
{
    const size_t at = place_of_option(arguments, name);
    arguments->options[at] = (VmafxOption){name, value};
    arguments->files.option_count += at == arguments->files.option_count;
}

VmafxStatus take_option(const Given *given, void *field, VmafxError *error)
{
    (void)error;
    set_option(field, given->flag->name, given->flag->value ? given->value : "true");
    return VMAFX_OK;
}

VmafxStatus take_model(const Given *given, void *field, VmafxError *error)
{
    return request_model(field, given->value, error);
}

VmafxStatus take_feature(const Given *given, void *field, VmafxError *error)
{
    return request_feature(field, given->value, error);
}

VmafxStatus take_learned_model(const Given *given, void *field, VmafxError *error)
{
    return request_learned_model(field, given->value, error);
}

VmafxStatus take_aom_ctc(const Given *given, void *field, VmafxError *error)
{
    const char *version;
    VX_TRY(take_choice(given, (void *)&version, error));
    return request_aom_ctc(field, given->value[1] - '0', error);
}

VmafxStatus take_nflx_ctc(const Given *given, void *field, VmafxError *error)
{
    const char *version;
    VX_TRY(take_choice(given, (void *)&version, error));
    return request_nflx_ctc(field, error);
}
