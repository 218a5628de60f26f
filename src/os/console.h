/* A program's terminal and signals. These change the whole process: not for the library. */
#pragma once

#include <stdbool.h>

bool vx_is_terminal(int fd);
int vx_terminal_columns(int fd); /* 0 if unknown */

/* The first thing in main. Afterwards the words and the terminal are in UTF-8, and the standard
 * streams are open and carry bytes unchanged. False if out of memory. */
bool vx_start_program(int *count, char ***words);

/* Where the shell leaves * and ? to the program, the files that a word stands for, sorted and ended
 * by NULL. They last as long as the program. NULL if the word stands for itself. */
char **vx_expand_wildcards(const char *word);

/* If a mapped file shrinks or becomes unreadable, prints `message` and exits. It must stay valid.
 */
void vx_exit_on_lost_mapping(const char *message, int status);
