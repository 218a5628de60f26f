#include "base/json.h"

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

VmafxStatus vx_json_text(json_t *value, char **text, VmafxError *error)
{
    const size_t flags = JSON_INDENT(2) | JSON_REAL_PRECISION(15);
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

json_t *vx_json_append(json_t *list, json_t *element)
{
    if (json_array_append_new(list, element) == 0)
        return list;
    json_decref(list);
    return NULL;
}
