/* Some things FFmpeg tells only its log, of which the process has one. */
#pragma once

#include <stdarg.h>

typedef struct LogListener {
    void (*hear)(void *user, const char *format, va_list arguments);
    void *user;
    struct LogListener *outer;
} LogListener;

/* In between, it hears what FFmpeg logs on this thread, at any level. Calls may nest. This replaces
 * FFmpeg's log callback for good, by one that goes on to the default. */
void vx_overhear_begin(LogListener *listener);
void vx_overhear_end(const LogListener *listener);

char *vx_complaints(void); /* see the table in ffmpeg.h */
