#include "os/cache.h"

#include "base/environment.h"
#include "base/text.h"

static bool create_folders(const char *root, const char *name, char path[VX_PATH_BYTES])
{
    const char *const parts[] = {root, "vmafx", name};
    size_t used = 0;
    for (size_t i = 0; i < VX_COUNT(parts); i++) {
        used += vx_format(path + used, VX_PATH_BYTES - used, "%s%s", i ? "/" : "", parts[i]);
        if (used + 1 >= VX_PATH_BYTES || vx_folder_create(path) != 0)
            return false;
    }
    return true;
}

bool vx_cache_folder(const char *name, char path[VX_PATH_BYTES])
{
    Arena arena = {0};
    Environment environment;
    char root[VX_PATH_BYTES];
    bool made = vx_environment_read(&environment, &arena);
    const char *cache = environment.cache_folder, *home = environment.home;
    if (made && (cache || home))
        vx_format(root, sizeof root, "%s%s", cache ? cache : home, cache ? "" : "/.cache");
    made = made && (cache || home) && create_folders(root, name, path);
    vx_arena_free(&arena);
    return made;
}
