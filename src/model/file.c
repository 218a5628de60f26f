#include "model/file.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "model/regression.h"
#include "os/file.h"

#define MAX_FILE_MIB 64
#define MAX_FILE_BYTES ((size_t)MAX_FILE_MIB << 20)

/* The file may be a pipe, whose size shows only at its end. */
static VmafxStatus read_all(FILE *file, const FileFacts *facts, FileBytes *bytes, VmafxError *error)
{
    bool too_large = facts->kind == KIND_REGULAR && facts->size > MAX_FILE_BYTES;
    while (!too_large) {
        const size_t end = VX_MIN(bytes->size + 65536, MAX_FILE_BYTES + 1);
        if (!vx_reserve(&bytes->data, &bytes->capacity, end, 1))
            return vx_out_of_memory(error);
        bytes->size += fread(bytes->data + bytes->size, 1, end - bytes->size, file);
        if (ferror(file))
            return vx_bad_model(error, "cannot read it: %s", vx_errno_text(errno).text);
        if (feof(file))
            return VMAFX_OK;
        too_large = bytes->size > MAX_FILE_BYTES;
    }
    return vx_bad_model(error, "the file is larger than %d MiB, which no model is", MAX_FILE_MIB);
}

VmafxStatus vx_model_file_read(const char *path, FileBytes *bytes, VmafxError *error)
{
    *bytes = (FileBytes){0};
    FILE *file;
    FileFacts facts;
    const int cause = vx_stdio_open(path, &file, &facts);
    if (cause)
        return vx_bad_model(error, "cannot open it: %s", vx_errno_text(cause).text);
    const VmafxStatus status = read_all(file, &facts, bytes, error);
    fclose(file);
    return status;
}

static bool begins_with(const char *text, size_t size, const char *start)
{
    return size >= strlen(start) && memcmp(text, start, strlen(start)) == 0;
}

VmafxStatus vx_model_file_parse(const char *text, size_t size, json_t **root, VmafxError *error)
{
    if (begins_with(text, size, "\xFF\xFE") || begins_with(text, size, "\xFE\xFF"))
        return vx_bad_model(error, "the file is UTF-16 text; save it as UTF-8");
    const size_t mark = begins_with(text, size, "\xEF\xBB\xBF") ? 3 : 0;

    Locale *previous = vx_enter_c_locale();
    json_error_t problem;
    *root = json_loadb(text + mark, size - mark, JSON_DISABLE_EOF_CHECK | JSON_DECODE_INT_AS_REAL,
                       &problem);
    vx_leave_c_locale(previous);
    if (!*root && (!problem.text[0] || json_error_code(&problem) == json_error_out_of_memory))
        return vx_out_of_memory(error);
    if (!*root)
        return vx_bad_model(error, "not JSON: line %d, column %d: %s", problem.line, problem.column,
                            problem.text);
    return VMAFX_OK;
}
