/* Files by their names. An `int` result is 0 or an errno. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum { VX_PATH_BYTES = 4096 };

#ifdef _WIN32
#define VX_SEPARATORS "/\\"
#define VX_NOT_IN_NAMES VX_SEPARATORS ":*?\"<>|"
#else
#define VX_SEPARATORS "/"
#define VX_NOT_IN_NAMES VX_SEPARATORS
#endif

bool vx_path_exists(const char *path);
bool vx_is_regular_file(const char *path);

/* Whether it is there, and this user may not both read and write it. */
bool vx_is_forbidden(const char *path);

/* Whether an existing file may be written. A device such as /dev/full is asked itself. */
int vx_path_check_writable(const char *path);

/* The absolute name of an existing file, free of links, and with '/' between its parts. */
int vx_path_resolve(const char *path, char resolved[VX_PATH_BYTES]);

/* Where a file that is not there yet would be created, if the path is a link. */
void vx_path_follow_links(const char *path, char followed[VX_PATH_BYTES]);

/* What follows the last folder. */
const char *vx_path_name(const char *path);

/* Of the "C:" with which an absolute path begins on Windows; else 0. */
size_t vx_path_drive_length(const char *text);
bool vx_is_absolute_path(const char *path);

/* Whether to look at it may call on another machine, as \\server\share does on Windows. */
bool vx_is_network_path(const char *path);

/* For libraries that want the system's own characters. For free; NULL on failure. */
void *vx_path_for_system(const char *path);

/* The certificates that the system trusts, if it keeps them in a file; else NULL. */
const char *vx_authorities_file(void);

/* Calls `visit` with each name in it, in no order. */
int vx_folder_list(const char *path, void (*visit)(void *user, const char *name), void *user);

int vx_folder_create(const char *path); /* one that exists is no failure */
int vx_path_remove(const char *path);
int vx_path_replace(const char *from, const char *to); /* in one step */
