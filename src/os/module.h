/* Our own shared objects, which hold what would make the library slow or unable to start. */
#pragma once

#include "base/common.h"

typedef enum ModuleResult {
    MODULE_LOADED,
    MODULE_ABSENT, /* not built or not installed */
    MODULE_BROKEN, /* there, but it or a library that it needs would not load */
} ModuleResult;

/*
 * Opens vmafx_NAME.so (or .dll, .dylib) and finds `symbol` in it; `reason` says why not. The module
 * stays loaded. It is looked for relative to the library or program that holds this code: beside
 * it, in vmafx/ beside it, in LIBDIR/vmafx/ as seen from BINDIR, and, by a build tree's own files
 * alone, in that tree. It must belong to this user, to root, or to the owner of that library or
 * program.
 */
ModuleResult vx_module_open(const char *name, const char *symbol, void **address, char *reason,
                            size_t reason_size);
