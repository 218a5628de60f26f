#pragma once

#include_next <string.h>

static inline char *strsep(char **rest, const char *marks)
{
    char *item = *rest;
    *rest = item ? strpbrk(item, marks) : NULL;
    if (*rest)
        *(*rest)++ = '\0';
    return item;
}
