/* Interruptions: Ctrl-C, a request to terminate, and the loss of the terminal. */
#pragma once

#include <stdbool.h>

/* Holds them back from the calling thread, for a short step that must not be left half done. The
 * result says which it newly holds. */
unsigned vx_hold_interrupts(void);
void vx_release_interrupts(unsigned held);

/* The rest change the whole process: not for the library. */

/* From now on an interruption only sets vx_interrupted. The program still ends at a second Ctrl-C,
 * or a few seconds after either of the others, but never while the calling thread holds them. A
 * write past the limit on file size fails, in place of ending it. */
void vx_watch_interrupts(void);
bool vx_interrupted(void);

/* After any but Ctrl-C, ends the program by that signal, as its sender expects. */
void vx_end_if_terminated(void);
