#pragma once

#include "model/built_in.h"
#include "unit.h"

/* Skips the test only if no source supplied the model. One that fails to load is a failure. */
static inline void need_model(const char *name)
{
    const EmbeddedModel *found;
    if (vx_built_in_find(&found, name, NULL) == VMAFX_ERROR_MODEL)
        skip_because("this build lacks a model");
}
