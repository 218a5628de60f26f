/* One input's scores, ready for a writer. Writers run in the C locale with the table locked. */
#pragma once

#include <stdio.h>

#include "engine/context.h"
#include "engine/scores/pooling.h"

typedef struct Method {
    const char *name;
    Pooling pooling;
} Method;

typedef struct Sheet {
    FILE *out;
    const Table *table;
    unsigned precision;
    const Method *methods;
    size_t method_count;
    Format format;
    double speed;
    json_t *receipt;
} Sheet;

/* The series that have values, starting from NULL: those of frames, or the aggregates. */
const Column *vx_sheet_next_series(const Sheet *sheet, const Column *column);
const Column *vx_sheet_next_aggregate(const Sheet *sheet, const Column *column);

/* The first frame from `frame` on that belongs in the log, or VX_NO_FRAME. */
uint64_t vx_sheet_next_frame(const Sheet *sheet, uint64_t frame);

/* A series with a gap is listed without pooled values. */
size_t vx_sheet_method_count(const Sheet *sheet, const Column *column);
VmafxStatus vx_sheet_pool(const Sheet *sheet, const Column *column, size_t method, double *value,
                          VmafxError *error);

/* Whether the run stopped before its last frame. Formats without a receipt say so on each line. */
bool vx_is_incomplete(const json_t *receipt);

void vx_sheet_put_number(const Sheet *sheet, double value);

VmafxStatus vx_write_xml(const Sheet *sheet, VmafxError *error);
VmafxStatus vx_write_json(const Sheet *sheet, VmafxError *error);
VmafxStatus vx_write_csv(const Sheet *sheet, VmafxError *error);
VmafxStatus vx_write_sub(const Sheet *sheet, VmafxError *error);
void vx_write_ndjson_frame(const Sheet *sheet, uint32_t frame);
VmafxStatus vx_write_ndjson_end(const Sheet *sheet, VmafxError *error);
