#include "engine/scores/ledger.h"

#include <assert.h>
#include <string.h>

static VmafxStatus enter(Ledger *ledger, const Row *row, VmafxError *error)
{
    assert(ledger->any_order || row->index >= ledger->next_index);
    ledger->next_index = (uint64_t)row->index + 1;
    if (ledger->on_row)
        VX_TRY(ledger->on_row(ledger->user, row, error));
    if (row->purpose == PURPOSE_SIGN)
        return VMAFX_OK;
    for (int i = 0; i < ledger->plan->inputs; i++)
        VX_TRY(vx_book_enter(ledger->books[i], row->index, row->presence[i], row->sums, row->values,
                             error));
    ledger->latest = vx_seconds();
    ledger->rows++;
    return VMAFX_OK;
}

/* In a backlog, each row is followed by its sums and its values. */
static size_t kept_size(const Plan *plan)
{
    return sizeof(Row) + plan->lasting_sums_size + plan->value_count * sizeof(double);
}

static VmafxStatus keep(Span *span, const Row *row, VmafxError *error)
{
    const Plan *plan = span->ledger->plan;
    if (!vx_reserve(&span->backlog, &span->capacity, span->waiting, kept_size(plan)))
        return vx_out_of_memory(error);
    uint8_t *kept = span->backlog + span->waiting++ * kept_size(plan);
    memcpy(kept, row, sizeof *row);
    memcpy(kept + sizeof *row, row->sums, plan->lasting_sums_size);
    memcpy(kept + sizeof *row + plan->lasting_sums_size, row->values,
           plan->value_count * sizeof(double));
    return VMAFX_OK;
}

VmafxStatus vx_span_add(Span *span, const Row *row, VmafxError *error)
{
    vx_lock(&span->ledger->lock);
    assert(!span->open || !span->waiting);
    const VmafxStatus status =
        span->open ? enter(span->ledger, row, error) : keep(span, row, error);
    vx_unlock(&span->ledger->lock);
    return status;
}

VmafxStatus vx_span_open(Span *span, VmafxError *error)
{
    Ledger *ledger = span->ledger;
    VmafxStatus status = VMAFX_OK;
    vx_lock(&ledger->lock);
    assert(!span->open);
    /* The lock is dropped between rows, so that a long backlog holds up no other lane. */
    for (size_t i = 0; i < span->waiting && status == VMAFX_OK; i++) {
        const uint8_t *kept = span->backlog + i * kept_size(ledger->plan);
        Row row;
        memcpy(&row, kept, sizeof row);
        row.sums = kept + sizeof row;
        row.values = (const double *)(row.sums + ledger->plan->lasting_sums_size);
        status = enter(ledger, &row, error);
        vx_unlock(&ledger->lock);
        vx_lock(&ledger->lock);
    }
    span->open = status == VMAFX_OK;
    vx_span_free(span);
    vx_unlock(&ledger->lock);
    return status;
}

void vx_span_free(Span *span)
{
    vx_free(span->backlog);
    span->backlog = NULL;
    span->waiting = span->capacity = 0;
}

void vx_ledger_hold(Ledger *ledger)
{
    for (int i = 0; i < ledger->plan->inputs; i++)
        ledger->books[i]->held = true;
}

void vx_ledger_clear(Ledger *ledger)
{
    vx_lock(&ledger->lock);
    for (int i = 0; i < ledger->plan->inputs; i++)
        vx_book_clear(ledger->books[i]);
    ledger->rows = 0;
    vx_unlock(&ledger->lock);
}

VmafxStatus vx_ledger_release(Ledger *ledger, VmafxError *error)
{
    VmafxStatus status = VMAFX_OK;
    vx_lock(&ledger->lock);
    for (int i = 0; i < ledger->plan->inputs && status == VMAFX_OK; i++)
        status = vx_book_release(ledger->books[i], error);
    vx_unlock(&ledger->lock);
    return status;
}

VmafxStatus vx_ledger_end(Ledger *ledger, VmafxError *error)
{
    VmafxStatus status = VMAFX_OK;
    vx_lock(&ledger->lock);
    for (int i = 0; i < ledger->plan->inputs && status == VMAFX_OK; i++)
        status = vx_book_end(ledger->books[i], error);
    vx_unlock(&ledger->lock);
    return status;
}
