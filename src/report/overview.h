/* All of a run's inputs side by side. Writers run in the C locale. */
#pragma once

#include <stdio.h>

#include "engine/context.h"

typedef struct Overview {
    FILE *out;
    VmafxContext *context;
    const VmafxLogConfig *config;
    unsigned inputs;
    json_t *receipts[VMAFX_MAX_INPUTS];
} Overview;

VmafxStatus vx_write_overview(FILE *out, VmafxContext *context, const VmafxLogConfig *config,
                              VmafxError *error);
VmafxStatus vx_write_html(const Overview *overview, VmafxError *error);

/* The series that sum a run up: the models' scores, or without any the features. NULL at the end.
 */
const char *vx_headline(const Overview *overview, unsigned position);

/* NaN if there is no such value. */
double vx_overview_pool(const Overview *overview, unsigned input, const char *series,
                        const char *method);
