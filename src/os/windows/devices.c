#include "os/devices.h"

#include <stdio.h>
#include <wchar.h>

#include "os/windows/native.h"

#include <cfgmgr32.h>

/* Asks the list of present devices, which also has cards that drive no screen. */
bool vx_find_gpu(GpuVendor vendor, DeviceFile *file)
{
    static const wchar_t *const marks[] = {
        [VENDOR_AMD] = L"VEN_1002", [VENDOR_INTEL] = L"VEN_8086", [VENDOR_NVIDIA] = L"VEN_10DE"};
    static const wchar_t display_class[] = L"{4d36e968-e325-11ce-bfc1-08002be10318}";
    wchar_t names[8192];
    snprintf(file->path, sizeof file->path, "%s", "");
    if (CM_Get_Device_ID_ListW(display_class, names, ARRAYSIZE(names),
                               CM_GETIDLIST_FILTER_CLASS | CM_GETIDLIST_FILTER_PRESENT) !=
        CR_SUCCESS)
        return true;
    for (const wchar_t *name = names; *name; name += wcslen(name) + 1) {
        if (wcsstr(name, marks[vendor]))
            return true;
    }
    return false;
}
