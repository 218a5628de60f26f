/* The little that base/ needs of the operating system. system.c in os/ supplies it, and calls
 * nothing of ours. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Around code that formats or parses numbers by itself. It changes the calling thread alone. */
typedef struct Locale Locale;
Locale *vx_enter_c_locale(void);
void vx_leave_c_locale(Locale *previous);

/* In English, and safe among threads. */
const char *vx_system_error_text(int number);

/* In UTF-8, and empty if unset; TMPDIR is always set on Windows. For free; NULL if out of memory.
 */
char *vx_system_variable(const char *name);

/* Instructions of which only the system can say whether the processor has them. */
typedef enum Extension { EXTENSION_DOTPROD, EXTENSION_I8MM } Extension;
bool vx_system_has(Extension extension);

/* Room for the system's mutex. Layers above os/ use os/thread.h. */
typedef struct OpaqueLock {
    max_align_t room[64 / sizeof(max_align_t)];
} OpaqueLock;

void vx_opaque_lock_init(OpaqueLock *lock);
void vx_opaque_lock_free(OpaqueLock *lock);
void vx_opaque_lock(OpaqueLock *lock);
void vx_opaque_unlock(OpaqueLock *lock);
