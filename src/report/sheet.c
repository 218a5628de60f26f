#include "report/sheet.h"

#include <math.h>

static const Column *next_column(const Sheet *sheet, const Column *column, bool aggregate)
{
    column = column ? column->next : sheet->table->columns;
    while (column && (!column->end_frame || (column->kind == VMAFX_SERIES_AGGREGATE) != aggregate))
        column = column->next;
    return column;
}

const Column *vx_sheet_next_series(const Sheet *sheet, const Column *column)
{
    return next_column(sheet, column, false);
}

const Column *vx_sheet_next_aggregate(const Sheet *sheet, const Column *column)
{
    return next_column(sheet, column, true);
}

uint64_t vx_sheet_next_frame(const Sheet *sheet, uint64_t frame)
{
    uint64_t next = VX_NO_FRAME;
    for (const Column *column = NULL;
         next > frame && (column = vx_sheet_next_series(sheet, column));) {
        const uint64_t own = vx_column_next(sheet->table, column, frame);
        next = VX_MIN(next, own);
    }
    return next;
}

size_t vx_sheet_method_count(const Sheet *sheet, const Column *column)
{
    const uint64_t count = vx_pool_count(sheet->table, column, VMAFX_ALL_FRAMES);
    return count && count >= sheet->table->frames_scored ? sheet->method_count : 0;
}

VmafxStatus vx_sheet_pool(const Sheet *sheet, const Column *column, size_t method, double *value,
                          VmafxError *error)
{
    return vx_pool(sheet->table, column, sheet->methods[method].pooling, VMAFX_ALL_FRAMES, value,
                   error);
}

bool vx_is_incomplete(const json_t *receipt)
{
    return json_is_true(json_object_get(receipt, "incomplete"));
}

void vx_sheet_put_number(const Sheet *sheet, double value)
{
    /* libvmaf lengthens a number whose six decimals would all be zero though it is not whole. */
    const double fraction = fabs(value) - floor(fabs(value));
    if (sheet->precision)
        fprintf(sheet->out, "%.*g", (int)sheet->precision, value);
    else
        fprintf(sheet->out, "%.*f", fraction > 0 && fraction < 1e-6 ? 16 : 6, value);
}
