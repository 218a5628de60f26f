/* Building JSON with Jansson. Throughout, a NULL value stands for lack of memory and spreads. */
#pragma once

#include <jansson.h>

#include "base/error.h"

/* A string of any bytes: those that are not UTF-8 are replaced. */
json_t *vx_json_string(const char *text);

/* Takes over both references, and returns the list. */
json_t *vx_json_append(json_t *list, json_t *element);

/* Text for vmafx_free. Takes over the reference. */
VmafxStatus vx_json_text(json_t *value, char **text, VmafxError *error);
