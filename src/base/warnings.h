/* A run's warnings and notes. Any thread may add one, and a repeated one is kept and announced
 * once. */
#pragma once

#include "base/error.h"
#include "base/memory.h"
#include "base/system.h"

#define VX_WHOLE_RUN (-1)

typedef struct Warning {
    int input; /* the distorted input concerned, or VX_WHOLE_RUN */
    const char *code;
    const char *message;
    bool is_note;   /* it only says what was done or assumed */
    bool is_shared; /* it was announced for VX_WHOLE_RUN */
} Warning;

typedef struct Warnings {
    OpaqueLock lock;
    Arena arena;
    Warning *list;
    size_t count;
    size_t capacity;
    const int *audience; /* see vx_warnings_address */
    int audience_count;
    void (*announce)(void *user, int input, const char *code, const char *message);
    void (*announce_note)(void *user, int input, const char *code, const char *message);
    void *user;
} Warnings;

void vx_warnings_init(Warnings *warnings);
void vx_warnings_free(Warnings *warnings);
void vx_warn(Warnings *warnings, int input, const char *code, const char *format, ...)
    VX_PRINTF(4, 5);
void vx_note(Warnings *warnings, int input, const char *code, const char *format, ...)
    VX_PRINTF(4, 5);

/* From now on, what is said of VX_WHOLE_RUN is kept for these inputs only; with none, for all. It
 * is still announced once. The numbers stay the caller's, and no other thread may be adding. */
void vx_warnings_address(Warnings *warnings, const int *inputs, int count);

/* False past the last one. Its strings live as long as the list. */
bool vx_warning_at(Warnings *warnings, size_t position, Warning *warning);
