#include "base/warnings.h"

#include <string.h>

#include "base/text.h"

void vx_warnings_init(Warnings *warnings)
{
    *warnings = (Warnings){0};
    vx_opaque_lock_init(&warnings->lock);
}

void vx_warnings_free(Warnings *warnings)
{
    vx_opaque_lock_free(&warnings->lock);
    vx_arena_free(&warnings->arena);
    vx_free(warnings->list);
}

static bool is_known(const Warnings *warnings, int input, const char *message)
{
    for (size_t i = 0; i < warnings->count; i++) {
        if (warnings->list[i].input == input && strcmp(warnings->list[i].message, message) == 0)
            return true;
    }
    return false;
}

VX_PRINTF(5, 0)
static void add(Warnings *warnings, bool is_note, int input, const char *code, const char *format,
                va_list arguments)
{
    char message[1024];
    vx_vformat(message, sizeof message, format, arguments);
    vx_repair_utf8(message);

    vx_opaque_lock(&warnings->lock);
    if (!is_known(warnings, input, message)) {
        const Warning warning = {input, vx_arena_string(&warnings->arena, code),
                                 vx_arena_string(&warnings->arena, message), is_note};
        if (warning.code && warning.message &&
            vx_reserve(&warnings->list, &warnings->capacity, warnings->count, sizeof warning))
            warnings->list[warnings->count++] = warning;
        if (is_note && warnings->announce_note)
            warnings->announce_note(warnings->user, input, code, message);
        if (!is_note && warnings->announce)
            warnings->announce(warnings->user, input, code, message);
    }
    vx_opaque_unlock(&warnings->lock);
}

void vx_warn(Warnings *warnings, int input, const char *code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add(warnings, false, input, code, format, arguments);
    va_end(arguments);
}

void vx_note(Warnings *warnings, int input, const char *code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add(warnings, true, input, code, format, arguments);
    va_end(arguments);
}

bool vx_warning_at(Warnings *warnings, size_t position, Warning *warning)
{
    vx_opaque_lock(&warnings->lock);
    const bool exists = position < warnings->count;
    if (exists)
        *warning = warnings->list[position];
    vx_opaque_unlock(&warnings->lock);
    return exists;
}
