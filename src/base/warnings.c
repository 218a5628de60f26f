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

void vx_warnings_address(Warnings *warnings, const int *inputs, int count)
{
    warnings->audience = inputs;
    warnings->audience_count = count;
}

static bool was_announced(const Warnings *warnings, int input, const char *message)
{
    for (size_t i = 0; i < warnings->count; i++) {
        const Warning *known = &warnings->list[i];
        if ((known->is_shared ? VX_WHOLE_RUN : known->input) == input &&
            strcmp(known->message, message) == 0)
            return true;
    }
    return false;
}

static void keep(Warnings *warnings, Warning warning)
{
    for (size_t i = 0; i < warnings->count; i++) {
        const Warning *known = &warnings->list[i];
        if (known->input == warning.input && strcmp(known->message, warning.message) == 0)
            return;
    }
    warning.code = vx_arena_string(&warnings->arena, warning.code);
    warning.message = vx_arena_string(&warnings->arena, warning.message);
    if (warning.code && warning.message &&
        vx_reserve(&warnings->list, &warnings->capacity, warnings->count, sizeof warning))
        warnings->list[warnings->count++] = warning;
}

VX_PRINTF(5, 0)
static void add(Warnings *warnings, bool is_note, int input, const char *code, const char *format,
                va_list arguments)
{
    char message[1024];
    vx_vformat(message, sizeof message, format, arguments);
    vx_repair_utf8(message);

    vx_opaque_lock(&warnings->lock);
    const bool is_new = !was_announced(warnings, input, message);
    const bool shared = input == VX_WHOLE_RUN && warnings->audience_count;
    for (int i = 0; i < (shared ? warnings->audience_count : 1); i++)
        keep(warnings,
             (Warning){shared ? warnings->audience[i] : input, code, message, is_note, shared});
    if (is_new && is_note && warnings->announce_note)
        warnings->announce_note(warnings->user, input, code, message);
    if (is_new && !is_note && warnings->announce)
        warnings->announce(warnings->user, input, code, message);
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
