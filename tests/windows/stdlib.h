/* The headers of this folder add to mingw-w64's what the C tests use of POSIX. */
#pragma once

#include_next <stdlib.h>

#include <direct.h>
#include <io.h>

static inline char *mkdtemp(char *name)
{
    return _mktemp(name) && _mkdir(name) == 0 ? name : NULL;
}
