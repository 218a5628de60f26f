/* Our positions in ONNX Runtime's table of functions, against its own header. */
#include <onnxruntime_c_api.h>
#include <stddef.h>
#include <stdio.h>

#include "learned/ort.h"

_Static_assert((int)ORT_FLOAT32 == (int)ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT, "element type");
_Static_assert((int)ORT_LOG_FATAL == (int)ORT_LOGGING_LEVEL_FATAL, "log level");
_Static_assert(offsetof(OrtEntry, version) == offsetof(OrtApiBase, GetVersionString), "entry");

static int misplaced(const char *name, size_t offset, size_t position)
{
    if (offset != position * sizeof(void *))
        printf("%s is at %zu, not %zu\n", name, offset / sizeof(void *), position);
    return offset != position * sizeof(void *);
}

int main(void)
{
    int failures = 0;
#define CHECK(position, result, name, parameters)                                                  \
    failures += misplaced(#name, offsetof(OrtApi, name), position);
    ORT_FUNCTIONS(CHECK)
    return failures != 0;
}
