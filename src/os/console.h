/* A program's terminal and signals. These change the whole process: not for the library. */
#pragma once

#include <stdbool.h>

bool vx_is_terminal(int fd);
int vx_terminal_columns(int fd); /* 0 if unknown */

/* Else a file that we open would take a closed stream's number: the reference would be read as
 * standard input, or a log would get the warnings. The stand-ins fail when used. */
void vx_plug_closed_streams(void);

/* If a mapped file shrinks or becomes unreadable, prints `message` and exits. It must stay valid.
 */
void vx_exit_on_lost_mapping(const char *message, int status);
