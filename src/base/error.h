/* Failures: a status and a message that names the cause. */
#pragma once

#include "vmafx.h"

#define VX_PRINTF(format_at, first_at) __attribute__((format(printf, format_at, first_at)))

void vx_set_error(VmafxError *error, VmafxStatus status, const char *format, ...) VX_PRINTF(3, 4);

/* Fills `error`, if there is one, and yields `status`. A macro, so that analysers see the result.
 */
#define vx_fail(error, status, ...) (vx_set_error(error, status, __VA_ARGS__), (status))
#define vx_out_of_memory(error) vx_fail(error, VMAFX_ERROR_MEMORY, "out of memory")

/* Puts "CONTEXT: " before the message of a failure that is being passed on. */
void vx_prefix_error(VmafxError *error, const char *format, ...) VX_PRINTF(2, 3);

/* strerror, safe among threads. */
typedef struct ErrnoText {
    char text[128];
} ErrnoText;
ErrnoText vx_errno_text(int number);

#define VX_TRY(call)                                                                               \
    do {                                                                                           \
        const VmafxStatus tried_ = (call);                                                         \
        if (tried_ != VMAFX_OK)                                                                    \
            return tried_;                                                                         \
    } while (0)

/* Copies a caller's growable structure (it begins with its size) into ours, padding with zeros. */
VmafxStatus vx_take_struct(void *ours, size_t our_size, const void *theirs, VmafxError *error);

/* The reverse, for results: fills as much of the caller's structure as it has room for. */
void vx_give_struct(void *theirs, const void *ours, size_t our_size);
