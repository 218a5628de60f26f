#include "os/library.h"

#include <dlfcn.h>
#include <sys/stat.h>
#include <unistd.h>
#ifdef __linux__
#include <link.h>
#endif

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

bool vx_own_file(char path[VX_PATH_BYTES])
{
    static const char anchor;
    Dl_info info;
#ifdef __linux__
    struct link_map *map = NULL;
    return dladdr1(&anchor, &info, (void **)&map, RTLD_DL_LINKMAP) &&
           vx_path_resolve(map->l_name[0] ? map->l_name : "/proc/self/exe", path) == 0;
#else
    return dladdr(&anchor, &info) && vx_path_resolve(info.dli_fname, path) == 0;
#endif
}

bool vx_is_trusted(const char *path, const char *own_file)
{
    struct stat facts;
    struct stat own;
    return stat(path, &facts) == 0 && (facts.st_uid == 0 || facts.st_uid == geteuid() ||
                                       (stat(own_file, &own) == 0 && facts.st_uid == own.st_uid));
}
