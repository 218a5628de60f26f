#include "os/machine.h"

#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/common.h"
#include "base/text.h"

#define NO_LIMIT UINT64_MAX

/* The first two numbers of a file; 0 for one that is absent, negative or "max". */
static void read_numbers(const char *folder, const char *name, uint64_t numbers[2])
{
    char text[PATH_MAX + 32];
    vx_format(text, sizeof text, "%s/%s", folder, name);
    FILE *file = fopen(text, "re");
    numbers[0] = numbers[1] = 0;
    if (!file)
        return;
    if (fgets(text, sizeof text, file) && text[0] != '-') {
        char *rest;
        numbers[0] = strtoull(text, &rest, 10);
        numbers[1] = strtoull(rest, NULL, 10);
    }
    fclose(file);
}

static uint64_t cores_of_group(const char *folder)
{
    uint64_t quota[2];
    read_numbers(folder, "cpu.max", quota);
    if (!quota[0]) { /* cgroup v1 */
        uint64_t period[2];
        read_numbers(folder, "cpu.cfs_quota_us", quota);
        read_numbers(folder, "cpu.cfs_period_us", period);
        quota[1] = period[0];
    }
    return quota[0] && quota[1] ? VX_CEIL_DIV(quota[0], quota[1]) : NO_LIMIT;
}

static uint64_t memory_of_group(const char *folder)
{
    uint64_t bytes[2];
    read_numbers(folder, "memory.max", bytes);
    if (!bytes[0]) /* cgroup v1 */
        read_numbers(folder, "memory.limit_in_bytes", bytes);
    return bytes[0] ? bytes[0] : NO_LIMIT;
}

typedef uint64_t GroupLimit(const char *folder);

/* A limit may be set on the process's own group or on any above it. */
static uint64_t tightest_limit(const char *controller, char *group, GroupLimit *limit_of)
{
    uint64_t tightest = NO_LIMIT;
    for (;;) {
        char folder[PATH_MAX];
        vx_format(folder, sizeof folder, "/sys/fs/cgroup/%s%s", controller, group);
        const uint64_t limit = limit_of(folder);
        tightest = VX_MIN(tightest, limit);
        char *slash = strrchr(group, '/');
        if (!slash)
            return tightest;
        *slash = '\0';
    }
}

static bool lists(char *controllers, const char *wanted)
{
    for (const char *name; (name = strsep(&controllers, ","));) {
        if (strcmp(name, wanted) == 0)
            return true;
    }
    return false;
}

static uint64_t cgroup_limit(const char *controller, GroupLimit *limit_of)
{
    uint64_t tightest = NO_LIMIT;
    FILE *file = fopen("/proc/self/cgroup", "re");
    if (!file)
        return tightest;
    for (char line[PATH_MAX]; fgets(line, sizeof line, file);) {
        char *rest = line;
        strsep(&rest, ":");
        char *controllers = strsep(&rest, ":");
        char *group = strsep(&rest, "\n");
        if (!group)
            continue;
        const bool unified = !*controllers; /* cgroup v2 */
        if (!unified && !lists(controllers, controller))
            continue;
        const uint64_t limit = tightest_limit(unified ? "" : controller, group, limit_of);
        tightest = VX_MIN(tightest, limit);
    }
    fclose(file);
    return tightest;
}

static long allowed_cores(void)
{
#ifdef __linux__
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        return CPU_COUNT(&allowed);
#endif
    return sysconf(_SC_NPROCESSORS_ONLN);
}

unsigned vmafx_core_count(void)
{
    const long cores = allowed_cores();
    const uint64_t quota = cgroup_limit("cpu", cores_of_group);
    return (unsigned)VX_MIN((uint64_t)VX_MAX(cores, 1), quota);
}

uint64_t vx_memory_available(void)
{
    const long pages = sysconf(_SC_PHYS_PAGES);
    uint64_t bytes = pages > 0 ? (uint64_t)pages * (uint64_t)sysconf(_SC_PAGESIZE) : NO_LIMIT;
    struct rlimit address_space;
    if (getrlimit(RLIMIT_AS, &address_space) == 0)
        bytes = VX_MIN(bytes, (uint64_t)address_space.rlim_cur);
    const uint64_t allowed = cgroup_limit("memory", memory_of_group);
    return VX_MIN(bytes, allowed);
}

uint64_t vx_disk_available(const char *folder)
{
    struct statvfs disk;
    if (statvfs(folder, &disk) || !disk.f_blocks)
        return NO_LIMIT;
    return (uint64_t)disk.f_bavail * disk.f_frsize;
}
