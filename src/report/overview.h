/* All of a run's inputs side by side, with the answers. Writers run in the C locale. */
#pragma once

#include <stdio.h>

#include "analysis/study.h"
#include "report/sheet.h"

typedef struct Listed {
    VmafxSeries series;
    json_t *answers; /* see vx_answers */
} Listed;

typedef struct Overview {
    FILE *out;
    Study study;
    const VmafxLogConfig *config;
    const Method *methods; /* those that the config adds */
    size_t method_count;
    bool incomplete;
    Listed *listed;
    size_t listed_count;
    size_t listed_capacity;
} Overview;

/* Fills all but `out` and the methods. Free it whatever the result. */
VmafxStatus vx_overview_init(Overview *overview, VmafxContext *context,
                             const VmafxLogConfig *config, VmafxError *error);
void vx_overview_free(Overview *overview);

/* One of an input's answers, such as "hull"; NULL if there is none. */
const json_t *vx_answer(const Listed *listed, unsigned input, const char *key);
