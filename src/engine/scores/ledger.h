/*
 * The one place where a run's frames come together. They are entered in the order of their numbers,
 * whichever lane measured them and whenever.
 *
 * A lane adds its rows to a span. The rows of the open span are entered at once, and those of later
 * spans wait for their turn.
 */
#pragma once

#include <stdatomic.h>

#include "engine/scores/book.h"
#include "os/thread.h"

typedef enum Purpose {
    PURPOSE_SCORE,
    PURPOSE_PRIME, /* the frame is only history for those after it, and leaves no row */
    PURPOSE_SIGN,  /* only its signatures are wanted, so any source may be absent */
} Purpose;

/* What a frame leaves behind. */
typedef struct Row {
    uint32_t index;
    Purpose purpose;
    uint64_t source_bits; /* of those that have this frame */
    uint64_t signed_bits;
    Presence presence[VMAFX_MAX_INPUTS];
    const uint8_t *sums; /* the plan's lasting ones */
    const double *values;
} Row;

typedef struct Ledger {
    Mutex lock; /* for the books and all spans */
    const Plan *plan;
    Book *books[VMAFX_MAX_INPUTS]; /* of each of the plan's inputs */
    uint64_t next_index;
    bool any_order;            /* of rows, since no frame depends on another */
    atomic_uint_fast64_t rows; /* in the books */
    _Atomic double latest;     /* when the last of them came */

    /* Optional: sees each row before the books do. */
    VmafxStatus (*on_row)(void *user, const Row *row, VmafxError *error);
    void *user;
} Ledger;

/* Starts as {ledger}. */
typedef struct Span {
    Ledger *ledger;
    bool open;
    uint8_t *backlog;
    size_t waiting; /* rows in it */
    size_t capacity;
} Span;

VmafxStatus vx_span_add(Span *span, const Row *row, VmafxError *error);

/* Once all spans before it are complete. */
VmafxStatus vx_span_open(Span *span, VmafxError *error);
void vx_span_free(Span *span);

/* While scores are on trial, their listeners hear nothing. No span may be under way. */
void vx_ledger_hold(Ledger *ledger);
void vx_ledger_clear(Ledger *ledger);
VmafxStatus vx_ledger_release(Ledger *ledger, VmafxError *error);

/* The video has no more frames. */
VmafxStatus vx_ledger_end(Ledger *ledger, VmafxError *error);
