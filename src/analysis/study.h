/* A run's inputs side by side, and the questions that are asked of them. */
#pragma once

#include "engine/context.h"

typedef struct Study {
    VmafxContext *context;
    VmafxQuestions questions;
    unsigned inputs;
    json_t **receipts; /* of each input */
} Study;

/* `questions` may be NULL. Free it whatever the result. */
VmafxStatus vx_study_init(Study *study, VmafxContext *context, const VmafxQuestions *questions,
                          VmafxError *error);
void vx_study_free(Study *study);

/* Of the distorted file, from the receipt; NULL if it is unknown. */
const json_t *vx_study_fact(const Study *study, unsigned input, const char *key);

typedef struct InputName {
    char text[4096];
} InputName;
InputName vx_study_name(const Study *study, unsigned input);

/* A series' pooled value, with its aggregate for the mean; NaN if there is none. */
double vx_study_figure(const Study *study, unsigned input, const char *series, const char *method);

/* The series that sum a run up: the models' scores, or without any the features. After the models
 * come the features that were asked for: all if `full`, else those that are always listed. False
 * past the last one. */
bool vx_study_series(const Study *study, bool full, unsigned position, VmafxSeries *series);
