/* Where the user keeps what can be made again. */
#pragma once

#include "os/path.h"

/* The folder vmafx/NAME in the user's cache, which is created. False if there can be none. */
bool vx_cache_folder(const char *name, char path[VX_PATH_BYTES]);
