/* All of a run's inputs side by side. Writers run in the C locale. */
#pragma once

#include <stdio.h>

#include "engine/context.h"

typedef struct Overview {
    FILE *out;
    VmafxContext *context;
    const VmafxLogConfig *config;
    unsigned inputs;
    bool incomplete;
    json_t **receipts; /* of each input */
} Overview;

/* Fills all but `out`. Free it whatever the result. */
VmafxStatus vx_overview_init(Overview *overview, VmafxContext *context,
                             const VmafxLogConfig *config, VmafxError *error);
void vx_overview_free(Overview *overview);

/* The series that sum a run up: the models' scores, or without any the features. NULL at the end.
 */
const char *vx_headline(const Overview *overview, unsigned position);

/* NaN if there is no such value. */
double vx_overview_pool(const Overview *overview, unsigned input, const char *series,
                        const char *method);
