/* Some things FFmpeg tells only its log, of which the process has one. */
#pragma once

#include <stdarg.h>

typedef struct Listener {
    void (*hear)(void *user, const char *format, va_list arguments);
    void *user;
    struct Listener *outer;
} Listener;

/* In between, it hears what FFmpeg logs on this thread, at any level. Calls may nest. This replaces
 * FFmpeg's log callback for good, by one that goes on to the default. */
void vx_overhear_begin(Listener *listener);
void vx_overhear_end(const Listener *listener);

char *vx_complaints(void); /* see the table in ffmpeg.h */
