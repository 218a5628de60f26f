/* Enters one input's frames in its table, in order: features, then what needs neighbours, then
 * models. */
#pragma once

#include "engine/request/plan.h"
#include "engine/scores/predictor.h"
#include "engine/scores/shots.h"

typedef enum Presence {
    INPUT_ABSENT,
    INPUT_NEIGHBOUR,  /* read only for the sake of other frames */
    INPUT_UNSELECTED, /* dropped by subsampling, but part of whole-video values */
    INPUT_SCORED,
} Presence;

enum { BOOK_WINDOW = VX_MAX_BEFORE + 1 + VX_MAX_AFTER };

typedef struct Book {
    Table table;
    Listener *listeners;
    const Plan *plan;
    struct Account *accounts; /* one for each instance */
    int account_count;
    Predictor *predictors;
    int predictor_count;
    int input;
    uint32_t last_frame;
    uint32_t age;             /* frames entered */
    int waiting;              /* the latest of them, which lack their settled outputs */
    bool scored[BOOK_WINDOW]; /* of the latest frames; the last element is the newest */
    uint64_t frames_summed;
    bool ended;
    bool held;        /* its listeners are not told yet */
    uint32_t *untold; /* the frames completed meanwhile */
    size_t untold_count;
    size_t untold_capacity;
    Shots shots;
    Arena arena;
} Book;

/* Makes the columns. If it fails, the book can be opened again with another plan. */
VmafxStatus vx_book_open(Book *book, int input, const Plan *plan, const Requests *requests,
                         VmafxError *error);

/* `sums` and `values` are the frame's, laid out by the plan. */
VmafxStatus vx_book_enter(Book *book, uint32_t frame, Presence presence, const uint8_t *sums,
                          const double *values, VmafxError *error);

/* Forgets all frames, of which no listener may have been told. */
void vx_book_clear(Book *book);

/* Tells the listeners of the frames that were held, and from now on of each one at once. */
VmafxStatus vx_book_release(Book *book, VmafxError *error);

/* The input has no more frames. */
VmafxStatus vx_book_end(Book *book, VmafxError *error);
void vx_book_free(Book *book);
