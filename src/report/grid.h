/* Text in columns, for people. */
#pragma once

#include <stdio.h>

#include "base/error.h"
#include "base/memory.h"

enum { GRID_LEFT = -1 };

/* Starts as {0}. */
typedef struct Grid {
    struct GridCell *cells;
    size_t count;
    size_t capacity;
    int column;
    bool failed;
    Arena arena;
} Grid;

/* Adds a cell: flush right and at least `width` wide, or GRID_LEFT. */
void vx_grid_add(Grid *grid, int width, const char *format, ...) VX_PRINTF(3, 4);
void vx_grid_end_line(Grid *grid);

/* Writes it and frees it. */
VmafxStatus vx_grid_write(Grid *grid, FILE *out, VmafxError *error);
