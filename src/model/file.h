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
