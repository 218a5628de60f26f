#include "engine/scores/table.h"

#include <string.h>

enum { PAGE_FRAMES = 1024 };

typedef struct Page {
    uint64_t written[PAGE_FRAMES / 64];
    double values[PAGE_FRAMES];
} Page;

static Column *find_key(const Table *table, const char *key)
{
    Column *column = table->columns;
    while (column && strcmp(column->key, key) != 0)
        column = column->next;
    return column;
}

Column *vx_table_find(const Table *table, const char *series)
{
    Column *found = find_key(table, series);
    for (Column *column = table->columns; column && !found; column = column->next) {
        if (strcmp(column->name, series) == 0)
            found = column;
    }
    return found;
}

const Column *vx_table_aggregate(const Table *table, const Column *series)
{
    const Column *column = table->columns;
    while (column &&
           (column->kind != VMAFX_SERIES_AGGREGATE || strcmp(column->name, series->name) != 0))
        column = column->next;
    return column;
}

Column *vx_table_column(Table *table, const char *key, const char *name, VmafxSeriesKind kind)
{
    Column *column = find_key(table, key);
    if (column)
        return column;
    column = vx_arena_alloc(&table->arena, sizeof *column);
    if (!column)
        return NULL;
    *column = (Column){.key = vx_arena_string(&table->arena, key),
                       .name = vx_arena_string(&table->arena, name),
                       .kind = kind};
    if (!column->key || !column->name)
        return NULL;
    Column **end = &table->columns;
    while (*end)
        end = &(*end)->next;
    return *end = column;
}

void vx_column_clear(Column *column)
{
    for (size_t i = 0; i < column->page_capacity; i++)
        vx_free(column->pages[i]);
    vx_free(column->pages);
    column->pages = NULL;
    column->page_capacity = column->end_frame = column->first_frame = 0;
}

void vx_table_free(Table *table)
{
    for (Column *column = table->columns; column; column = column->next)
        vx_column_clear(column);
    vx_chronicle_clear(&table->chronicle);
    vx_arena_free(&table->arena);
}

static Page *page_of(const Column *column, uint32_t frame)
{
    return frame / PAGE_FRAMES < column->page_capacity ? column->pages[frame / PAGE_FRAMES] : NULL;
}

static bool is_written(const Page *page, uint32_t frame)
{
    return page && page->written[frame % PAGE_FRAMES / 64] >> frame % 64 & 1;
}

bool vx_column_read(const Column *column, uint32_t frame, double *value)
{
    const Page *page = page_of(column, frame);
    if (!is_written(page, frame))
        return false;
    *value = page->values[frame % PAGE_FRAMES];
    return true;
}

VmafxStatus vx_column_write(Column *column, uint32_t frame, double value, VmafxError *error)
{
    Page *page = page_of(column, frame);
    if (is_written(page, frame))
        return vx_fail(error, VMAFX_ERROR_USAGE, "%s already has a value at frame %u", column->key,
                       frame);
    if (!page) {
        if (!vx_reserve(&column->pages, &column->page_capacity, frame / PAGE_FRAMES, sizeof page))
            return vx_out_of_memory(error);
        page = column->pages[frame / PAGE_FRAMES] = vx_alloc(sizeof *page);
        if (!page)
            return vx_out_of_memory(error);
    }
    page->written[frame % PAGE_FRAMES / 64] |= (uint64_t)1 << frame % 64;
    page->values[frame % PAGE_FRAMES] = value;
    column->first_frame = column->end_frame ? VX_MIN(column->first_frame, frame) : frame;
    column->end_frame = VX_MAX(column->end_frame, (uint64_t)frame + 1);
    return VMAFX_OK;
}

uint64_t vx_column_next(const Table *table, const Column *column, uint64_t frame)
{
    frame = VX_MAX(frame, column->first_frame);
    while ((frame = VX_ROUND_UP(frame, table->subsample)) < column->end_frame) {
        const Page *page = page_of(column, (uint32_t)frame);
        if (is_written(page, (uint32_t)frame))
            return frame;
        frame = page ? frame + 1 : (frame / PAGE_FRAMES + 1) * PAGE_FRAMES;
    }
    return VX_NO_FRAME;
}
