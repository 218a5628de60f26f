#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/common.h"
#include "base/text.h"

void vx_set_error(VmafxError *error, VmafxStatus status, const char *format, ...)
{
    if (!error)
        return;
    va_list arguments;
    va_start(arguments, format);
    error->status = status;
    vx_vformat(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
}

void vx_prefix_error(VmafxError *error, const char *format, ...)
{
    if (!error)
        return;
    const VmafxError cause = *error;
    char prefix[sizeof error->message];
    va_list arguments;
    va_start(arguments, format);
    vx_vformat(prefix, sizeof prefix, format, arguments);
    va_end(arguments);
    vx_set_error(error, cause.status, "%s: %s", prefix, cause.message);
}

ErrnoText vx_errno_text(int number)
{
    ErrnoText result;
    vx_format(result.text, sizeof result.text, "%s", vx_system_error_text(number));
    return result;
}

VmafxStatus vx_take_struct(void *ours, size_t our_size, const void *theirs, VmafxError *error)
{
    if (!theirs)
        return vx_fail(error, VMAFX_ERROR_USAGE, "a required argument is NULL");
    size_t size;
    memcpy(&size, theirs, sizeof size);
    if (size <= sizeof size || size > 4096)
        return vx_fail(error, VMAFX_ERROR_USAGE, "a structure's size is not set: use VMAFX_INIT");
    for (size_t i = our_size; i < size; i++) {
        if (((const uint8_t *)theirs)[i])
            return vx_fail(error, VMAFX_ERROR_USAGE,
                           "a structure sets a field that this version of vmafx does not know");
    }
    memset(ours, 0, our_size);
    memcpy(ours, theirs, VX_MIN(size, our_size));
    memcpy(ours, &our_size, sizeof our_size);
    return VMAFX_OK;
}

void vx_give_struct(void *theirs, const void *ours, size_t our_size)
{
    size_t size;
    memcpy(&size, theirs, sizeof size);
    if (size > sizeof size)
        memcpy((char *)theirs + sizeof size, (const char *)ours + sizeof size,
               VX_MIN(size, our_size) - sizeof size);
}
