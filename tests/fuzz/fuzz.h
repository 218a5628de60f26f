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
