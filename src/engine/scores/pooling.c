#include "engine/scores/pooling.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

VmafxStatus vx_pooling_parse(const char *name, Pooling *pooling, VmafxError *error)
{
    static const char *const names[] = {"min", "max", "mean", "harmonic_mean", "stddev", "median"};
    Nearest nearest = {.typed = name};
    for (size_t i = 0; i < VX_COUNT(names); i++) {
        *pooling = (Pooling){.method = (int)i, .percent = 50};
        if (strcmp(name, names[i]) == 0)
            return VMAFX_OK;
        vx_nearest_offer(&nearest, names[i]);
    }
    if (strncmp(name, "perc", 4) == 0 && name[4] && !name[4 + strspn(name + 4, "0123456789.")]) {
        char *end;
        *pooling = (Pooling){POOL_PERCENTILE, vx_strtod(name + 4, &end)};
        if (!*end && pooling->percent <= 100)
            return VMAFX_OK;
    }
    vx_nearest_offer(&nearest, "perc5");
    return vx_fail(error, VMAFX_ERROR_NAME,
                   "unknown pooling method '%s'; did you mean '%s'? There are min, max, mean, "
                   "harmonic_mean, median, stddev and percN for N from 0 to 100",
                   name, nearest.name);
}

uint64_t vx_pool_count(const Table *table, const Column *column, uint32_t first, uint32_t last)
{
    uint64_t count = 0;
    for (uint64_t frame = first; (frame = vx_column_next(table, column, frame)) <= last; frame++)
        count++;
    return count;
}

static int rising(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* numpy's default, which interpolates from the nearer neighbour. */
static double percentile(double *values, size_t count, double percent)
{
    for (size_t i = 0; i < count; i++) {
        if (isnan(values[i]))
            return values[i];
    }
    qsort(values, count, sizeof *values, rising);
    const double position = percent / 100 * (double)(count - 1);
    const size_t below = (size_t)position;
    const double share = position - (double)below;
    const double low = values[below];
    const double high = values[VX_MIN(below + 1, count - 1)];
    if (share == 0 || low == high || isinf(low))
        return low;
    return share < 0.5 || isinf(high) ? low + (high - low) * share
                                      : high - (high - low) * (1 - share);
}

static double mean(const double *values, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += values[i];
    return sum / (double)count;
}

static double pool_values(double *values, size_t count, Pooling pooling)
{
    double result = values[0];
    switch (pooling.method) {
    case POOL_MIN:
        for (size_t i = 1; i < count; i++)
            result = VX_MIN(values[i], result);
        return result;
    case POOL_MAX:
        for (size_t i = 1; i < count; i++)
            result = VX_MAX(values[i], result);
        return result;
    case POOL_MEAN:
        return mean(values, count);
    case POOL_HARMONIC_MEAN:
        result = 0;
        for (size_t i = 0; i < count; i++)
            result += 1 / (values[i] + 1);
        return (double)count / result - 1;
    case POOL_STDDEV:
        result = mean(values, count);
        for (size_t i = 0; i < count; i++)
            values[i] = (values[i] - result) * (values[i] - result);
        return sqrt(mean(values, count));
    default:
        return percentile(values, count, pooling.percent);
    }
}

VmafxStatus vx_pool(const Table *table, const Column *column, Pooling pooling, uint32_t first,
                    uint32_t last, double *value, VmafxError *error)
{
    const size_t count = vx_pool_count(table, column, first, last);
    if (!count)
        return vx_fail(error, VMAFX_ERROR_NO_SCORE, "%s has no value to pool", column->name);
    double *values = vx_alloc(count * sizeof *values);
    if (!values)
        return vx_out_of_memory(error);
    uint64_t frame = first;
    for (size_t i = 0; i < count; i++, frame++) {
        frame = vx_column_next(table, column, frame);
        vx_column_read(column, (uint32_t)frame, &values[i]);
    }
    *value = pool_values(values, count, pooling);
    vx_free(values);
    return VMAFX_OK;
}
