/* How much of the machine the process may use. The cores are vmafx_core_count's. */
#pragma once

#include <stdint.h>

/* Bytes of physical memory, or fewer where a container or a limit of the process says so. */
uint64_t vx_memory_available(void);
