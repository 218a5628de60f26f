/* Other programs, for the `vmaf` program alone. An `int` result is 0 or an errno. `arguments` end
 * with NULL; the first is looked for on the PATH, and no shell reads any. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include "os/path.h"

typedef struct Child {
    intptr_t id;
    int output; /* a pipe from its standard output, for vx_pipe_read */
} Child;

/* It reads the file `input` from its start, or nothing if that is VX_NO_FILE, and writes its
 * messages to the file `messages`. */
int vx_child_start(const char *const *arguments, int input, int messages, Child *child);

/* Waits for its end, or with `at_once` ends it. The result is its exit status, or 128 plus a
 * signal. */
int vx_child_finish(Child *child, bool at_once);

/* The other program takes this one's place. It returns only on failure. */
int vx_hand_over(const char *const *arguments);

/* As this system's shell reads it back. The word holds no control character. */
void vx_print_quoted(FILE *file, const char *word);

/* How far a child has read its `input`. */
uint64_t vx_child_input_read(int input);

/* A name by which this process can open one of its temporary files again, to read from its start.
 */
int vx_temporary_name(int fd, char name[VX_PATH_BYTES]);
