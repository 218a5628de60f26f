/* The logs that hold only a line for each frame: CSV and MicroDVD subtitles. */
#include "report/escape.h"
#include "report/sheet.h"

VmafxStatus vx_write_csv(const Sheet *sheet, VmafxError *error)
{
    (void)error;
    const bool incomplete = vx_is_incomplete(sheet->receipt);
    fputs("Frame,", sheet->out);
    for (const Column *column = NULL; (column = vx_sheet_next_series(sheet, column));) {
        vx_put_csv_field(sheet->out, column->name);
        fputc(',', sheet->out);
    }
    fputs(incomplete ? "incomplete,\n" : "\n", sheet->out);
    for (uint64_t frame = 0; (frame = vx_sheet_next_frame(sheet, frame)) != VX_NO_FRAME; frame++) {
        fprintf(sheet->out, "%u,", (uint32_t)frame);
        for (const Column *column = NULL; (column = vx_sheet_next_series(sheet, column));) {
            double value;
            if (vx_column_read(column, (uint32_t)frame, &value))
                vx_sheet_put_number(sheet, value);
            fputc(',', sheet->out);
        }
        fputs(incomplete ? "1,\n" : "\n", sheet->out);
    }
    return VMAFX_OK;
}

VmafxStatus vx_write_sub(const Sheet *sheet, VmafxError *error)
{
    (void)error;
    const bool incomplete = vx_is_incomplete(sheet->receipt);
    for (uint64_t frame = 0; (frame = vx_sheet_next_frame(sheet, frame)) != VX_NO_FRAME; frame++) {
        const unsigned long long number = frame;
        fprintf(sheet->out, "{%llu}{%llu}frame: %llu|", number, number + 1, number);
        for (const Column *column = NULL; (column = vx_sheet_next_series(sheet, column));) {
            double value;
            if (!vx_column_read(column, (uint32_t)frame, &value))
                continue;
            vx_put_subtitle_text(sheet->out, column->name);
            fputs(": ", sheet->out);
            vx_sheet_put_number(sheet, value);
            fputc('|', sheet->out);
        }
        fputs(incomplete ? "incomplete: 1|\n" : "\n", sheet->out);
    }
    return VMAFX_OK;
}
