/* Keeps the library's writes out of the way of the host program's signals. */
#pragma once

#include <stddef.h>

/* Returns 0 or an errno. A closed pipe or a limit on file size is an error here, not a signal that
 * ends the process. */
int vx_write_all(int fd, const void *data, size_t bytes);
