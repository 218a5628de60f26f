/* Enters one input's frames in its table, in order: features, then what needs neighbours, then
 * models. */
#pragma once

#include "engine/request/plan.h"
#include "engine/scores/predictor.h"

typedef enum Presence {
    INPUT_ABSENT,
    INPUT_NEIGHBOUR,  /* read only for the sake of other frames */
    INPUT_UNSELECTED, /* dropped by subsampling, but part of whole-video values */
    INPUT_SCORED,
} Presence;

enum { LEDGER_WINDOW = VX_MAX_BEFORE + 1 + VX_MAX_AFTER };

typedef struct Ledger {
    Table table;
    Listener *listeners;
    const Plan *plan;
    struct Account *accounts; /* one for each instance */
    int account_count;
    Predictor *predictors;
    int predictor_count;
    int input;
    uint32_t last_frame;
    uint32_t age;               /* frames entered */
    int waiting;                /* the latest of them, which lack their settled outputs */
    bool scored[LEDGER_WINDOW]; /* of the latest frames; the last element is the newest */
    uint64_t frames_summed;
    bool ended;
    Arena arena;
} Ledger;

/* Makes the columns. If it fails, the ledger can be opened again with another plan. */
VmafxStatus vx_ledger_open(Ledger *ledger, int input, const Plan *plan, const Requests *requests,
                           VmafxError *error);

/* `sums` and `values` are the frame's, laid out by the plan. */
VmafxStatus vx_ledger_enter(Ledger *ledger, uint32_t frame, Presence presence, const uint8_t *sums,
                            const double *values, VmafxError *error);

/* The input has no more frames. */
VmafxStatus vx_ledger_end(Ledger *ledger, VmafxError *error);
void vx_ledger_free(Ledger *ledger);
