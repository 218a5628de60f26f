#include "os/machine.h"

#include "base/common.h"
#include "os/windows/native.h"
#include "vmafx.h"

/* A container, or a farm's manager, sets its limits on the job that holds the process. */
#define ASK_JOB(what, answer) QueryInformationJobObject(NULL, what, &(answer), sizeof(answer), NULL)

unsigned vmafx_core_count(void)
{
    const unsigned all = GetActiveProcessorCount(ALL_PROCESSOR_GROUPS);
    unsigned cores = all;
    DWORD_PTR allowed;
    DWORD_PTR present; /* in the process's group of at most 64 */
    if (GetProcessAffinityMask(GetCurrentProcess(), &allowed, &present) && allowed != present)
        cores = (unsigned)__builtin_popcountll(allowed);

    JOBOBJECT_CPU_RATE_CONTROL_INFORMATION rate;
    if (ASK_JOB(JobObjectCpuRateControlInformation, rate) &&
        rate.ControlFlags & JOB_OBJECT_CPU_RATE_CONTROL_HARD_CAP)
        cores = VX_MIN(cores, VX_CEIL_DIV(all * rate.CpuRate, 10000));
    return VX_MAX(cores, 1);
}

uint64_t vx_memory_available(void)
{
    MEMORYSTATUSEX memory = {.dwLength = sizeof memory};
    uint64_t bytes = GlobalMemoryStatusEx(&memory) ? memory.ullTotalPhys : UINT64_MAX;
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION job;
    const DWORD limits =
        ASK_JOB(JobObjectExtendedLimitInformation, job) ? job.BasicLimitInformation.LimitFlags : 0;
    if (limits & JOB_OBJECT_LIMIT_JOB_MEMORY)
        bytes = VX_MIN(bytes, job.JobMemoryLimit);
    if (limits & JOB_OBJECT_LIMIT_PROCESS_MEMORY)
        bytes = VX_MIN(bytes, job.ProcessMemoryLimit);
    return bytes;
}

uint64_t vx_disk_available(const char *folder)
{
    WidePath wide;
    ULARGE_INTEGER bytes;
    return !vx_wide_path(folder, &wide) && GetDiskFreeSpaceExW(wide.text, &bytes, NULL, NULL)
               ? bytes.QuadPart
               : UINT64_MAX;
}
