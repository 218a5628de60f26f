#include "os/pages.h"

#include "os/windows/native.h"

void *vx_pages_map(size_t bytes)
{
    return VirtualAlloc(NULL, bytes, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
}

/* Large pages need a privilege that users do not have. */
void vx_pages_prefer_huge(void *memory, size_t bytes)
{
    (void)memory, (void)bytes;
}

void *vx_pages_map_file(int fd, uint64_t offset, size_t bytes)
{
    HANDLE mapping = CreateFileMappingW(vx_handle_of(fd), NULL, PAGE_READONLY, 0, 0, NULL);
    if (!mapping)
        return NULL;
    void *pages =
        MapViewOfFile(mapping, FILE_MAP_READ, (DWORD)(offset >> 32), (DWORD)offset, bytes);
    CloseHandle(mapping);
    return pages;
}

/* To unlock pages that are not locked takes them out of the working set. */
void vx_pages_evict(void *pages, size_t bytes)
{
    VirtualUnlock(pages, bytes);
}

void vx_pages_unmap(void *pages, size_t bytes)
{
    (void)bytes;
    if (pages && !UnmapViewOfFile(pages))
        VirtualFree(pages, 0, MEM_RELEASE);
}
