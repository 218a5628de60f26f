/* Each fuzzer is one function in libFuzzer's form. It aborts when a promise is broken. */
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/common.h"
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
    char path[32];
} MemoryFile;

static inline MemoryFile memory_file(const uint8_t *data, size_t size)
{
    MemoryFile file = {.fd = memfd_create("input", MFD_CLOEXEC)};
    REQUIRE(write(file.fd, data, size) == (ssize_t)size);
    snprintf(file.path, sizeof file.path, "/proc/self/fd/%d", file.fd);
    return file;
}
