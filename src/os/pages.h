/* Memory straight from the system, and files mapped into it. NULL means failure. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* A fault may map this much at once. It is a multiple of every system's page size. */
enum { VX_HUGE_PAGE = 2 << 20 };

/* Zeroed, and in huge pages where the system has them. */
void *vx_pages_map(size_t bytes);

/* Asks for huge pages where they fit wholly inside memory that is not touched yet. */
void vx_pages_prefer_huge(void *memory, size_t bytes);

/* Read-only. `offset` is a multiple of VX_HUGE_PAGE. */
void *vx_pages_map_file(int fd, uint64_t offset, size_t bytes);

/* Whole pages of a mapped file stop counting as our memory, and stay readable. */
void vx_pages_evict(void *pages, size_t bytes);

void vx_pages_unmap(void *pages, size_t bytes); /* takes NULL too */
