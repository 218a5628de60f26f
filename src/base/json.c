#include "base/json.h"

#include <math.h>

#include "base/memory.h"
#include "base/text.h"

json_t *vx_json_string(const char *text)
{
    Arena arena = {0};
    char *copy = vx_arena_string(&arena, text);
    if (copy)
        vx_repair_utf8(copy);
    json_t *string = json_string(copy);
    vx_arena_free(&arena);
    return string;
}

json_t *vx_json_set(json_t *object, const char *key, json_t *value)
{
    json_t *name = vx_json_string(key);
    const bool done = json_object_set_new(object, json_string_value(name), value) == 0;
    json_decref(name);
    if (done)
        return object;
    json_decref(object);
    return NULL;
}

json_t *vx_json_number(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

static VmafxStatus dump(json_t *value, size_t flags, char **text, VmafxError *error)
{
    Locale *previous = vx_enter_c_locale();
    const size_t length = value ? json_dumpb(value, NULL, 0, flags) : 0;
    *text = length ? vx_alloc(length + 1) : NULL;
    if (*text && json_dumpb(value, *text, length, flags) != length) {
        vx_free(*text);
        *text = NULL;
    }
    vx_leave_c_locale(previous);
    json_decref(value);
    return *text ? VMAFX_OK : vx_out_of_memory(error);
}

VmafxStatus vx_json_text(json_t *value, char **text, VmafxError *error)
{
    return dump(value, JSON_INDENT(2) | JSON_REAL_PRECISION(15), text, error);
}

VmafxStatus vx_json_exact_text(json_t *value, char **text, VmafxError *error)
{
    return dump(value, JSON_COMPACT, text, error);
}

json_t *vx_json_append(json_t *list, json_t *element)
{
    if (json_array_append_new(list, element) == 0)
        return list;
    json_decref(list);
    return NULL;
}
