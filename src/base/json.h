/* Building JSON with Jansson. Throughout, a NULL value stands for lack of memory and spreads. */
#pragma once

#include <jansson.h>

#include "base/error.h"

/* A string of any bytes: those that are not UTF-8 are replaced. */
json_t *vx_json_string(const char *text);

/* Takes over both references, and returns the list. */
json_t *vx_json_append(json_t *list, json_t *element);

/* The same for an object. The key may hold any bytes. */
json_t *vx_json_set(json_t *object, const char *key, json_t *value);

/* JSON's null if it is not finite. */
json_t *vx_json_number(double value);

/* Text for vmafx_free. Takes over the reference. */
VmafxStatus vx_json_text(json_t *value, char **text, VmafxError *error);

/* The same for programs: without spaces, and with every bit of its numbers. */
VmafxStatus vx_json_exact_text(json_t *value, char **text, VmafxError *error);
