/* Keeps the library out of the way of the host program's signals. Both return 0 or an errno. */
#pragma once

#include <pthread.h>
#include <stddef.h>

/* The thread blocks the signals that can wait, so that those reach the program's own threads. */
int vx_thread_start(pthread_t *thread, void *(*work)(void *), void *argument);

/* A closed pipe or a limit on file size is an error here, not a signal that ends the process. */
int vx_write_all(int fd, const void *data, size_t bytes);
