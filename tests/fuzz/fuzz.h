/* Each fuzzer is one function in libFuzzer's form. It aborts when a promise is broken. */
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/common.h"
#include "os/file.h"
#include "os/process.h"
#include "vmafx.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Whether the input is a seed, unchanged, whose name begins so. More may be known of such a one. */
#ifdef FUZZING
#define seed_is(prefix) false
#else
bool seed_is(const char *prefix);
#endif

#define REQUIRE(condition)                                                                         \
    ((condition) ? (void)0 : (fprintf(stderr, "broken: %s\n", #condition), abort()))

/* Whether a call succeeded. One that failed must have said why. */
static inline bool succeeded(VmafxStatus status, VmafxError *error)
{
    REQUIRE(status == VMAFX_OK || (error->status == status && error->message[0]));
    error->status = VMAFX_OK;
    return status == VMAFX_OK;
}

typedef struct MemoryFile {
    int fd;
    char path[VX_PATH_BYTES];
} MemoryFile;

static inline MemoryFile memory_file(const uint8_t *data, size_t size)
{
    MemoryFile file;
    REQUIRE(!vx_file_temporary("/tmp", &file.fd) && !vx_write_all(file.fd, data, size) &&
            !vx_temporary_name(file.fd, file.path));
    return file;
}

/* The input's first `count` lines, of which the last takes all the rest. A line that is absent is
 * empty. Free lines[0]. */
static inline void split_lines(const uint8_t *data, size_t size, char **lines, size_t count)
{
    char *rest = calloc(size + 1, 1);
    REQUIRE(rest);
    memcpy(rest, data, size);
    for (size_t i = 0; i < count; i++) {
        lines[i] = rest;
        rest += strcspn(rest, "\n");
        if (*rest && i + 1 < count)
            *rest++ = '\0';
    }
}

#define DIGITS "0123456789"

/* Makes an option of each name whose value is not empty, and returns how many there are. */
static inline size_t given_options(const char *const *names, char *const *values, size_t count,
                                   VmafxOption *options)
{
    size_t given = 0;
    for (size_t i = 0; i < count; i++) {
        if (*values[i])
            options[given++] = (VmafxOption){names[i], values[i]};
    }
    return given;
}
