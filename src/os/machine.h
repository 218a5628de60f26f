/* How much of the machine the process may use. The cores are vmafx_core_count's. */
#pragma once

#include <stdint.h>

/* Bytes of physical memory, or fewer where a container or a limit of the process says so. */
uint64_t vx_memory_available(void);

/* Bytes that are free on a folder's file system; UINT64_MAX if it does not tell. */
uint64_t vx_disk_available(const char *folder);
