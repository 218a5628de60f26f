#include "os/module.h"

#include <string.h>

#include "base/text.h"
#include "os/library.h"
#include "os/path.h"

/* The shared library or program that this code is linked into. */
typedef struct Home {
    char folder[VX_PATH_BYTES];
    char file[VX_PATH_BYTES];
} Home;

static bool find_home(Home *home)
{
    if (!vx_own_file(home->file))
        return false;
    memcpy(home->folder, home->file, VX_PATH_BYTES);
    *strrchr(home->folder, '/') = '\0';
    return true;
}

/* Anyone can put a file beside a program that lies in /tmp, so a stranger's is passed over. */
static bool look_in(const Home *home, const char *folder, const char *place, const char *name,
                    char path[VX_PATH_BYTES])
{
    char other[VX_PATH_BYTES];
    vx_format(other, sizeof other, "%s/%s/vmafx_%s" VX_MODULE_ENDING, folder, place, name);
    if (vx_path_resolve(other, path) != 0)
        return false;
    vx_format(other, sizeof other, "%.*s", (int)(vx_path_name(path) - path), path);
    return vx_is_trusted(path, home->file) && vx_is_trusted(other, home->file);
}

static bool cut_last_folder(char *path, const char *name)
{
    char *slash = strrchr(path, '/');
    if (!slash || (name && strcmp(slash + 1, name) != 0))
        return false;
    *slash = '\0';
    return true;
}

/* A build tree may be moved, so its own programs and libraries are known by where they lie in it.
 * An installed one lies in none of these places. */
static bool find_build_tree(const Home *home, char root[VX_PATH_BYTES])
{
    static const struct {
        int depth;
        const char *folders[2]; /* from the inside out; NULL: any */
    } places[] = {
        {0, {NULL}},    {1, {"src"}},      {2, {"compat", "src"}}, {2, {"vapoursynth", "src"}},
        {1, {"bench"}}, {1, {"examples"}}, {2, {NULL, "tests"}}};
    for (size_t i = 0; i < VX_COUNT(places); i++) {
        vx_format(root, VX_PATH_BYTES, "%s", home->folder);
        bool fits = true;
        for (int level = 0; fits && level < places[i].depth; level++)
            fits = cut_last_folder(root, places[i].folders[level]);
        char mark[VX_PATH_BYTES];
        vx_format(mark, sizeof mark, "%s/meson-info", root);
        if (fits && vx_is_trusted(mark, home->file))
            return true;
    }
    return false;
}

static bool find_module(const char *name, char path[VX_PATH_BYTES])
{
    static const char *const installed[] = {".", "vmafx", VX_MODULES_FROM_BINDIR};
    static const char *const built[] = {"src/gpu", "src/media"};
    Home home;
    if (!find_home(&home))
        return false;
    char root[VX_PATH_BYTES];
    const bool is_built = find_build_tree(&home, root);
    cut_last_folder(home.folder, "vapoursynth"); /* the plugin lies a folder below the libraries */
    for (size_t i = 0; i < VX_COUNT(installed); i++) {
        if (look_in(&home, home.folder, installed[i], name, path))
            return true;
    }
    for (size_t i = 0; is_built && i < VX_COUNT(built); i++) {
        if (look_in(&home, root, built[i], name, path))
            return true;
    }
    return false;
}

ModuleResult vx_module_open(const char *name, const char *symbol, void **address, char *reason,
                            size_t reason_size)
{
    char path[VX_PATH_BYTES];
    /* The first libstdc++ to load serves the whole process, and SYCL may need its own newer one. */
    if (find_module("cxx", path))
        vx_library_open(path);
    if (!find_module(name, path)) {
        vx_format(reason, reason_size,
                  "the module vmafx_%s" VX_MODULE_ENDING
                  " is not built or not installed, or belongs to another user",
                  name);
        return MODULE_ABSENT;
    }
    Library *module = vx_library_open(path);
    *address = module ? vx_library_find(module, symbol) : NULL;
    if (*address)
        return MODULE_LOADED;
    vx_format(reason, reason_size, "%s", vx_library_failure());
    return MODULE_BROKEN;
}
