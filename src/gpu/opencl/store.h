/* Compiled programs on disk. Any number of processes may share them. Whatever goes wrong here only
 * means that a program is compiled again. */
#pragma once

#include "base/common.h"

enum { STORE_KEY_BYTES = 65 }; /* a SHA-256 as text */

bool vx_store_has(const char *key);

/* For vx_free; NULL if it is missing or damaged. */
uint8_t *vx_store_read(const char *key, size_t *bytes);
void vx_store_write(const char *key, const uint8_t *binary, size_t bytes);
