#include "os/devices.h"

#include <stdio.h>
#include <string.h>

#include "os/path.h"

enum { FIRST_RENDER_NODE = 128, RENDER_NODES = 64 };

static bool exists(const char *path, DeviceFile *file)
{
    snprintf(file->path, sizeof file->path, "%s", path);
    return vx_path_exists(path);
}

static bool is_intels(int node)
{
    char text[64];
    snprintf(text, sizeof text, "/sys/class/drm/renderD%d/device/vendor", node);
    FILE *file = fopen(text, "re");
    if (!file)
        return false;
    const bool intel = fgets(text, sizeof text, file) && strncmp(text, "0x8086", 6) == 0;
    fclose(file);
    return intel;
}

/* A container lists its host's GPUs under /sys, whether or not it was given them. */
static bool find_intel(DeviceFile *file)
{
    for (int node = FIRST_RENDER_NODE; node < FIRST_RENDER_NODE + RENDER_NODES; node++) {
        snprintf(file->path, sizeof file->path, "/dev/dri/renderD%d", node);
        if (vx_path_exists(file->path) && is_intels(node))
            return true;
    }
    return false;
}

bool vx_find_gpu(GpuVendor vendor, DeviceFile *file)
{
    const bool found = vendor == VENDOR_INTEL
                           ? find_intel(file)
                           : exists(vendor == VENDOR_AMD ? "/dev/kfd" : "/dev/nvidiactl", file);
    return found || exists("/dev/dxg", file); /* every vendor's, under Windows' WSL */
}
