/* Names that are URLs. */
#pragma once

#include <stdbool.h>

/* Whether it begins with "SCHEME://", and whether that is HTTP or HTTPS. */
bool vx_is_url(const char *name);
bool vx_is_web_url(const char *name);

/* Where the host starts, in what follows "://". */
const char *vx_url_host(const char *authority);

/* A URL without its user, password, query and fragment; any other name as it is. */
typedef struct ShownName {
    char text[4096];
} ShownName;
ShownName vx_shown_name(const char *name);
