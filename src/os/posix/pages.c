#include "os/pages.h"

#include <sys/mman.h>

static void prefer_huge(void *pages, size_t bytes)
{
#ifdef MADV_HUGEPAGE
    (void)madvise(pages, bytes, MADV_HUGEPAGE);
#else
    (void)pages, (void)bytes;
#endif
}

void *vx_pages_map(size_t bytes)
{
    void *pages = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED)
        return NULL;
    prefer_huge(pages, bytes);
    return pages;
}

void vx_pages_prefer_huge(void *memory, size_t bytes)
{
    const size_t before = -(uintptr_t)memory % VX_HUGE_PAGE;
    if (bytes >= before + VX_HUGE_PAGE)
        prefer_huge((uint8_t *)memory + before, (bytes - before) / VX_HUGE_PAGE * VX_HUGE_PAGE);
}

void *vx_pages_map_file(int fd, uint64_t offset, size_t bytes)
{
    void *pages = mmap(NULL, bytes, PROT_READ, MAP_SHARED, fd, (off_t)offset);
    return pages == MAP_FAILED ? NULL : pages;
}

void vx_pages_evict(void *pages, size_t bytes)
{
    (void)madvise(pages, bytes, MADV_DONTNEED);
}

void vx_pages_unmap(void *pages, size_t bytes)
{
    if (pages)
        munmap(pages, bytes);
}
