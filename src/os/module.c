#include "os/module.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"

/* The folder of the shared library or program that this code is linked into. */
static bool own_folder(char folder[PATH_MAX])
{
    static const char anchor;
    Dl_info info;
    struct link_map *map = NULL;
    if (!dladdr1(&anchor, &info, (void **)&map, RTLD_DL_LINKMAP))
        return false;
    if (!realpath(map->l_name[0] ? map->l_name : "/proc/self/exe", folder))
        return false;
    *strrchr(folder, '/') = '\0';
    return true;
}

/* Uninstalled binaries lie anywhere below the build folder, which Meson marks with meson-info. */
static bool find_in_build_tree(char *folder, const char *name, char path[PATH_MAX])
{
    static const char *const places[] = {"src", "src/gpu", "src/media"};
    for (int depth = 0; depth < 3 && *folder; depth++) {
        vx_format(path, PATH_MAX, "%s/meson-info", folder);
        if (access(path, F_OK) != 0) {
            *strrchr(folder, '/') = '\0';
            continue;
        }
        for (size_t i = 0; i < VX_COUNT(places); i++) {
            vx_format(path, PATH_MAX, "%s/%s/vmafx_%s.so", folder, places[i], name);
            if (access(path, F_OK) == 0)
                return true;
        }
        break;
    }
    return false;
}

static bool find_module(const char *name, char path[PATH_MAX])
{
    static const char *const places[] = {".", "vmafx", VX_MODULES_FROM_BINDIR};
    char folder[PATH_MAX];
    if (!own_folder(folder))
        return false;
    for (size_t i = 0; i < VX_COUNT(places); i++) {
        vx_format(path, PATH_MAX, "%s/%s/vmafx_%s.so", folder, places[i], name);
        if (access(path, F_OK) == 0)
            return true;
    }
    return find_in_build_tree(folder, name, path);
}

ModuleResult vx_module_open(const char *name, const char *symbol, void **address, char *reason,
                            size_t reason_size)
{
    char path[PATH_MAX];
    /* The first libstdc++ to load serves the whole process, and SYCL may need its own newer one. */
    if (find_module("cxx", path))
        dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!find_module(name, path)) {
        vx_format(reason, reason_size, "the module vmafx_%s.so is not built or not installed",
                  name);
        return MODULE_ABSENT;
    }
    void *module = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    *address = module ? dlsym(module, symbol) : NULL;
    if (*address)
        return MODULE_LOADED;
    vx_format(reason, reason_size, "%s", dlerror());
    return MODULE_BROKEN;
}
