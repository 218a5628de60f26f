/* The files that hold models: their bytes, and their JSON as editors save it. */
#pragma once

#include "base/json.h"

typedef struct FileBytes {
    char *data; /* for vx_free, also after a failure */
    size_t size;
    size_t capacity;
} FileBytes;

VmafxStatus vx_model_file_read(const char *path, FileBytes *bytes, VmafxError *error);

/* Every number is read as a real. */
VmafxStatus vx_model_file_parse(const char *text, size_t size, json_t **root, VmafxError *error);

/* A key whose value is null counts as absent. */
static inline json_t *vx_model_field(const json_t *object, const char *key)
{
    json_t *value = json_object_get(object, key);
    return json_is_null(value) ? NULL : value;
}
