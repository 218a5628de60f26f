/* Models and features as text: items joined by colons. */

#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "os/path.h"

#define DEFAULT_SERIES "vmaf"

/* A request, followed in the same block by its items and the text that they point into. */
typedef struct Reading {
    VmafxRequest *request;
    VmafxOption *items;
    char *rest;       /* NULL after the last item */
    const char *text; /* as given, for messages */
} Reading;

static VmafxStatus begin(Reading *reading, const char *text, VmafxError *error)
{
    size_t most = 1;
    for (const char *at = text; *at; at++)
        most += *at == ':';
    const size_t length = strlen(text);
    VmafxRequest *request = vx_alloc(sizeof *request + most * sizeof(VmafxOption) + length + 1);
    if (!request)
        return vx_out_of_memory(error);
    VmafxOption *items = (VmafxOption *)(request + 1);
    request->items = items;
    *reading = (Reading){request, items, memcpy(items + most, text, length + 1), text};
    return VMAFX_OK;
}

static VmafxStatus hand_over(VmafxRequest **result, const Reading *reading, VmafxStatus status)
{
    if (status == VMAFX_OK)
        *result = reading->request;
    else
        vx_free(reading->request);
    return status;
}

static void add_item(Reading *reading, const char *name, const char *value)
{
    reading->items[reading->request->item_count++] = (VmafxOption){name, value};
}

/* Cuts the next item off at a colon, in place; `\:` stands for a colon, as does a drive's. */
static char *next_item(Reading *reading)
{
    char *item = reading->rest;
    char *in = item;
    char *out = item;
    for (const char *drive_end = in; *in && (*in != ':' || in < drive_end); in++) {
        if (in == item || out[-1] == '=')
            drive_end = in + vx_path_drive_length(in);
        in += in[0] == '\\' && in[1] == ':';
        *out++ = *in;
    }
    reading->rest = *in ? in + 1 : NULL;
    *out = '\0';
    return item;
}

/* Ends `text` at the first `separator` and gives what follows; NULL if there is none. */
static char *split(char *text, char separator)
{
    char *at = strchr(text, separator);
    if (at)
        *at++ = '\0';
    return at;
}

/* ---- Features ---- */

static VmafxStatus read_feature(Reading *reading, VmafxError *error)
{
    reading->request->subject = reading->rest;
    reading->rest = split(reading->rest, '=');
    while (reading->rest) {
        char *name = next_item(reading);
        const char *value = split(name, '=');
        if (!*name || !value || !*value)
            return vx_fail(
                error, VMAFX_ERROR_USAGE,
                "the feature \"%.600s\": options go as EXTRACTOR=option=value:option=value",
                reading->text);
        add_item(reading, name, value);
    }
    return VMAFX_OK;
}

VmafxStatus vmafx_parse_feature(VmafxRequest **request, const char *text, VmafxError *error)
{
    if (!request || !text)
        return vx_fail(error, VMAFX_ERROR_USAGE, "a required argument is NULL");
    *request = NULL;
    Reading reading;
    VX_TRY(begin(&reading, text, error));
    return hand_over(request, &reading, read_feature(&reading, error));
}

/* ---- Models ---- */

static const char *const text_keys[] = {"version", "path", "name", NULL};
static const char *const switch_keys[] = {"disable_clip", "enable_transform", NULL};

/* Whether the item, with or without its value, has one of the keys. */
static bool has_key(const char *item, const char *const *keys)
{
    const size_t length = strcspn(item, "=");
    while (*keys && (strlen(*keys) != length || strncmp(item, *keys, length) != 0))
        keys++;
    return *keys != NULL;
}

/* In either case of ASCII, whatever the locale. */
static bool is_among(const char *word, const char *const *lower_case)
{
    for (; *lower_case; lower_case++) {
        const char *known = *lower_case;
        const char *at = word;
        for (; *known && *known == (*at >= 'A' && *at <= 'Z' ? *at - 'A' + 'a' : *at); at++)
            known++;
        if (!*known && !*at)
            return true;
    }
    return false;
}

/* "version" or "path" if a first item is a bare name or file; else NULL. */
static const char *implied_key(const char *item)
{
    static const char *const extensions[] = {".json", ".pkl", NULL};
    const char *dot = strrchr(item, '.');
    const bool file = dot && is_among(dot, extensions);
    if (!*item || has_key(item, text_keys) || has_key(item, switch_keys) ||
        (strchr(item, '=') && !file))
        return NULL;
    const bool built_in = strncmp(item, "vmaf_", strlen("vmaf_")) == 0;
    return file || strpbrk(item, VX_SEPARATORS) || (!built_in && vx_path_exists(item)) ? "path"
                                                                                       : "version";
}

static VmafxStatus read_switch(Reading *reading, const char *key, const char *value,
                               VmafxError *error)
{
    static const char *const on[] = {"true", "1", "yes", "y", "on", "enable", "enabled", NULL};
    static const char *const off[] = {"false",   "0",        "no", "n", "off",
                                      "disable", "disabled", "",   NULL};
    if (value && !is_among(value, on) && !is_among(value, off))
        return vx_fail(error, VMAFX_ERROR_USAGE,
                       "the model \"%.600s\": %s takes true or false, not \"%s\"", reading->text,
                       key, value);
    add_item(reading, key, !value || is_among(value, on) ? "true" : "false");
    return VMAFX_OK;
}

static VmafxStatus read_model_item(Reading *reading, char *key, VmafxError *error)
{
    const char *value = split(key, '=');
    if (has_key(key, switch_keys))
        return read_switch(reading, key, value, error);
    char *dot = strchr(key, '.');
    if (!dot && !has_key(key, text_keys))
        return vx_fail(error, VMAFX_ERROR_USAGE,
                       "the model \"%.400s\" has the item \"%.400s\"; there are version=, path=, "
                       "name=, disable_clip, enable_transform and EXTRACTOR.OPTION=",
                       reading->text, key);
    if (!value || !*value)
        return vx_fail(error, VMAFX_ERROR_USAGE,
                       "the model \"%.400s\" has the item \"%.400s\", which needs a value",
                       reading->text, key);
    if (dot)
        split(dot + 1, '.'); /* as in libvmaf, a second dot ends the option */
    add_item(reading, key, value);
    return VMAFX_OK;
}

/* The last one counts; NULL if there is none. */
static const char *value_of(const VmafxRequest *request, const char *key)
{
    for (size_t i = request->item_count; i-- > 0;) {
        if (strcmp(request->items[i].name, key) == 0)
            return request->items[i].value;
    }
    return NULL;
}

static bool is_taken(const char *series, const char *const *taken, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (taken[i] && strcmp(taken[i], series) == 0)
            return true;
    }
    return false;
}

static VmafxStatus read_model(Reading *reading, const char *const *taken, size_t taken_count,
                              VmafxError *error)
{
    VmafxRequest *request = reading->request;
    char *first = next_item(reading);
    const char *implied = implied_key(first);
    request->shorthand = implied != NULL;
    if (implied)
        add_item(reading, implied, first);
    else
        VX_TRY(read_model_item(reading, first, error));
    while (reading->rest)
        VX_TRY(read_model_item(reading, next_item(reading), error));

    const char *version = value_of(request, "version");
    request->subject = version ? version : value_of(request, "path");
    if (!request->subject)
        return vx_fail(error, VMAFX_ERROR_USAGE,
                       "the model \"%.600s\" needs version=NAME or path=FILE", reading->text);
    request->series = value_of(request, "name");
    if (!request->series)
        request->series =
            is_taken(DEFAULT_SERIES, taken, taken_count) ? request->subject : DEFAULT_SERIES;
    if (is_taken(request->series, taken, taken_count))
        return vx_fail(error, VMAFX_ERROR_USAGE,
                       "two models have the name \"%.600s\": give one :name=OTHER",
                       request->series);
    return VMAFX_OK;
}

VmafxStatus vmafx_parse_model(VmafxRequest **request, const char *text, const char *const *taken,
                              size_t taken_count, VmafxError *error)
{
    if (!request || !text || (!taken && taken_count))
        return vx_fail(error, VMAFX_ERROR_USAGE, "a required argument is NULL");
    *request = NULL;
    Reading reading;
    VX_TRY(begin(&reading, text, error));
    return hand_over(request, &reading, read_model(&reading, taken, taken_count, error));
}

static bool is_on(const VmafxRequest *request, const char *key)
{
    const char *value = value_of(request, key);
    return value && strcmp(value, "true") == 0;
}

static VmafxStatus set_overload(VmafxModel *model, const VmafxOption *item, VmafxError *error)
{
    Arena arena = {0};
    char *extractor = vx_arena_string(&arena, item->name);
    if (!extractor)
        return vx_out_of_memory(error);
    const char *option = split(extractor, '.');
    const VmafxStatus status = vmafx_model_set_option(model, extractor, option, item->value, error);
    vx_arena_free(&arena);
    return status;
}

VmafxStatus vmafx_model_load_request(VmafxModel **model, const VmafxRequest *request,
                                     VmafxError *error)
{
    if (!model || !request)
        return vx_fail(error, VMAFX_ERROR_USAGE, "a required argument is NULL");
    *model = NULL;
    if (!request->series)
        return vx_fail(error, VMAFX_ERROR_USAGE, "the request is a feature's, not a model's");
    const VmafxModelConfig config =
        VMAFX_INIT(VmafxModelConfig, .version = value_of(request, "version"),
                   .path = value_of(request, "path"), .name = request->series,
                   .disable_clip = is_on(request, "disable_clip"),
                   .enable_transform = is_on(request, "enable_transform"));
    VmafxStatus status = vmafx_model_load(model, &config, error);
    for (size_t i = 0; i < request->item_count && status == VMAFX_OK; i++) {
        if (strchr(request->items[i].name, '.'))
            status = set_overload(*model, &request->items[i], error);
    }
    if (status != VMAFX_OK) {
        vmafx_model_destroy(*model);
        *model = NULL;
    }
    return status;
}
