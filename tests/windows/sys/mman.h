/* Anonymous pages only. Without windows.h, whose names collide with the tests'. */
#pragma once

#include <stddef.h>

void *VirtualAlloc(void *address, size_t bytes, unsigned long how, unsigned long protection);
int VirtualProtect(void *address, size_t bytes, unsigned long protection, unsigned long *former);
int VirtualFree(void *address, size_t bytes, unsigned long how);

enum { PROT_NONE = 0, PROT_READ = 1, PROT_WRITE = 2, COMMITTED = 0x3000, RELEASED = 0x8000 };

#define PROTECTION(access) ((access) == PROT_NONE ? 1 : 4)
#define MAP_FAILED NULL
#define mmap(address, bytes, access, ...) VirtualAlloc(NULL, bytes, COMMITTED, PROTECTION(access))
#define mprotect(address, bytes, access)                                                           \
    (!VirtualProtect(address, bytes, PROTECTION(access), &(unsigned long){0}))
#define munmap(address, bytes) ((void)(bytes), (void)VirtualFree(address, 0, RELEASED))
#define sysconf(page_size) 4096
