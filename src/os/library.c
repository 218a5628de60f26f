#include "os/library.h"

#include <dlfcn.h>

Library *vx_library_open(const char *name)
{
    return dlopen(name, RTLD_NOW | RTLD_LOCAL);
}

void *vx_library_find(Library *library, const char *symbol)
{
    return dlsym(library, symbol);
}

const char *vx_library_failure(void)
{
    const char *reason = dlerror();
    return reason ? reason : "no reason given";
}
