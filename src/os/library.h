/* Shared libraries of others, opened when first needed. They stay loaded. */
#pragma once

typedef struct Library Library;

/* The name by which this system knows zlib. */
#define VX_ZLIB "libz.so.1"

/* NULL on failure, and vx_library_failure then says why, once, on the same thread. */
Library *vx_library_open(const char *name);
void *vx_library_find(Library *library, const char *symbol);
const char *vx_library_failure(void);
