/* The scores of one distorted input: a column for each series, in log order. Not locked. */
#pragma once

#include "base/error.h"
#include "base/memory.h"
#include "base/picture.h"
#include "engine/scores/chronicle.h"

typedef struct Column {
    struct Column *next;
    const char *key;
    const char *name;
    VmafxSeriesKind kind;
    bool lower_is_better;
    VmafxListing listing;
    bool planned; /* a metric or a model of the run writes it */
    uint32_t first_frame;
    uint64_t end_frame; /* 0 while it is empty; an aggregate is its frame 0 */
    struct Page **pages;
    size_t page_capacity;
} Column;

typedef struct Table {
    Column *columns;
    Format format; /* in which its frames were scored */
    uint32_t subsample;
    uint64_t frames_scored; /* a series with fewer values has gaps */
    Chronicle chronicle;
    Arena arena;
} Table;

/* Told of each frame once all its scores are in the table, which is locked meanwhile. */
typedef struct Listener {
    struct Listener *next;
    VmafxStatus (*on_frame)(void *user, const Table *table, uint32_t frame, VmafxError *error);
    void *user;
} Listener;

/* By key, else by name; NULL if there is none. */
Column *vx_table_find(const Table *table, const char *series);

/* The aggregate that has a series' name, and so stands for its mean; or NULL. */
const Column *vx_table_aggregate(const Table *table, const Column *series);

/* The column with this key, added at the end if it is new; NULL if out of memory. */
Column *vx_table_column(Table *table, const char *key, const char *name, VmafxSeriesKind kind);
void vx_table_free(Table *table);

void vx_column_clear(Column *column);
bool vx_column_read(const Column *column, uint32_t frame, double *value);

/* Fails if the cell has a value already. */
VmafxStatus vx_column_write(Column *column, uint32_t frame, double value, VmafxError *error);

#define VX_NO_FRAME ((uint64_t)UINT32_MAX + 1)

/* The first frame from `frame` on that subsampling selects and that has a value, or VX_NO_FRAME. */
uint64_t vx_column_next(const Table *table, const Column *column, uint64_t frame);
