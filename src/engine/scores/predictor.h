/* A model tied to the columns of one table. */
#pragma once

#include "engine/scores/table.h"
#include "learned/learned.h"
#include "model/model.h"

typedef struct Predictor {
    const VmafxModel *model;
    const Learned *learned; /* in place of `model` */
    size_t first_entry;     /* entry 0 alone, or all the bootstrap members */
    size_t entry_count;
    Column **features; /* of each entry in turn */
    Column **scores;   /* one for each entry, then the bootstrap statistics */
    size_t score_count;
    double *regressed;
    bool rust; /* set it after binding, to predict with the twin */
} Predictor;

/* `part` is VMAFX_PREDICT_SCORE or VMAFX_PREDICT_BOOTSTRAP. Adds the score columns to the table. */
VmafxStatus vx_predictor_bind(Predictor *predictor, const VmafxModel *model, unsigned part,
                              Table *table, Arena *arena, VmafxError *error);

VmafxStatus vx_predictor_bind_learned(Predictor *predictor, const Learned *learned, Table *table,
                                      Arena *arena, VmafxError *error);

/* Scores that the table has already are kept. */
VmafxStatus vx_predictor_run(const Predictor *predictor, uint32_t frame, VmafxError *error);
