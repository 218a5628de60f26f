#include "report/grid.h"

#include "base/text.h"
#include "os/printable.h"

typedef struct GridCell {
    const char *text;
    int column;
    int length; /* in characters */
    int width;
} GridCell;

void vx_grid_add(Grid *grid, int width, const char *format, ...)
{
    char text[4096];
    va_list arguments;
    va_start(arguments, format);
    vx_vformat(text, sizeof text, format, arguments);
    va_end(arguments);
    vx_make_printable(text);
    GridCell cell = {vx_arena_string(&grid->arena, text), grid->column++, .width = width};
    for (const char *at = text; *at; at++)
        cell.length += (*at & 0xC0) != 0x80;
    grid->failed |=
        !cell.text || !vx_reserve(&grid->cells, &grid->capacity, grid->count, sizeof cell);
    if (!grid->failed)
        grid->cells[grid->count++] = cell;
}

void vx_grid_end_line(Grid *grid)
{
    grid->column = 0;
}

VmafxStatus vx_grid_write(Grid *grid, FILE *out, VmafxError *error)
{
    int *widths =
        grid->failed ? NULL : vx_arena_alloc(&grid->arena, (grid->count + 1) * sizeof(int));
    const bool room = widths != NULL;
    for (size_t i = 0; room && i < grid->count; i++) {
        const GridCell *cell = &grid->cells[i];
        widths[cell->column] = VX_MAX(widths[cell->column], VX_MAX(cell->length, cell->width));
    }
    for (size_t i = 0; room && i < grid->count; i++) {
        const GridCell *cell = &grid->cells[i];
        const bool last = i + 1 == grid->count || !cell[1].column;
        const int spare = widths[cell->column] - cell->length;
        const bool left = cell->width == GRID_LEFT;
        fprintf(out, "%*s%s%*s", left ? 0 : spare, "", cell->text, last ? 0 : 2 + left * spare, "");
        if (last)
            fputc('\n', out);
    }
    vx_free(grid->cells);
    vx_arena_free(&grid->arena);
    return room ? VMAFX_OK : vx_out_of_memory(error);
}
