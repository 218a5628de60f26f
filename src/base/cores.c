/* How many cores the process may use. */
#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/common.h"
#include "base/text.h"

/* The first two numbers of a file; 0 for one that is absent or "max". */
static void read_numbers(const char *folder, const char *name, long numbers[2])
{
    char text[PATH_MAX + 32];
    vx_format(text, sizeof text, "%s/%s", folder, name);
    FILE *file = fopen(text, "re");
    numbers[0] = numbers[1] = 0;
    if (!file)
        return;
    if (fgets(text, sizeof text, file)) {
        char *rest;
        numbers[0] = strtol(text, &rest, 10);
        numbers[1] = strtol(rest, NULL, 10);
    }
    fclose(file);
}

static long quota_of_group(const char *folder)
{
    long quota[2];
    read_numbers(folder, "cpu.max", quota);
    if (quota[0] <= 0) { /* cgroup v1 */
        long period[2];
        read_numbers(folder, "cpu.cfs_quota_us", quota);
        read_numbers(folder, "cpu.cfs_period_us", period);
        quota[1] = period[0];
    }
    return quota[0] > 0 && quota[1] > 0 ? VX_CEIL_DIV(quota[0], quota[1]) : LONG_MAX;
}

/* A quota may be set on the process's own group or on any above it. */
static long tightest_quota(const char *mount, char *group)
{
    long cores = LONG_MAX;
    for (;;) {
        char folder[PATH_MAX];
        vx_format(folder, sizeof folder, "%s%s", mount, group);
        const long quota = quota_of_group(folder);
        cores = VX_MIN(cores, quota);
        char *slash = strrchr(group, '/');
        if (!slash)
            return cores;
        *slash = '\0';
    }
}

static long cgroup_quota(void)
{
    long cores = LONG_MAX;
    FILE *file = fopen("/proc/self/cgroup", "re");
    if (!file)
        return cores;
    for (char line[PATH_MAX]; fgets(line, sizeof line, file);) {
        char *rest = line;
        strsep(&rest, ":");
        const char *controllers = strsep(&rest, ":");
        char *group = strsep(&rest, "\n");
        if (!group ||
            (*controllers && (!strstr(controllers, "cpu") || strstr(controllers, "cpuset"))))
            continue;
        const long quota =
            tightest_quota(*controllers ? "/sys/fs/cgroup/cpu" : "/sys/fs/cgroup", group);
        cores = VX_MIN(cores, quota);
    }
    fclose(file);
    return cores;
}

unsigned vmafx_core_count(void)
{
    cpu_set_t allowed;
    const long cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                           ? CPU_COUNT(&allowed)
                           : sysconf(_SC_NPROCESSORS_ONLN);
    const long quota = cgroup_quota();
    return (unsigned)VX_MAX(VX_MIN(cores, quota), 1);
}
