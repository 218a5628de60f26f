/* An option NAME_extra that is not 0 asks for the same again, with NAME at its value. */
#pragma once

#include "engine/request/requests.h"

/* Takes such a value out of `instance`, and makes `second` of it, whose suffix is still to be
 * written. Without one, `second` stays as it is. */
VmafxStatus vx_split_off_extra(Instance *instance, Instance *second, Arena *arena,
                               VmafxError *error);
