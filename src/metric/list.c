/* The metrics of this build, by name. */
#include <string.h>

#include "metric/metric.h"
#include "metric_list.h"

#define DECLARE(name) extern const Metric vx_metric_##name;
VX_METRIC_LIST(DECLARE)

#define ADDRESS(name) &vx_metric_##name,
const Metric *const vx_metrics[] = {VX_METRIC_LIST(ADDRESS) NULL};

const Metric *vx_metric_named(const char *name)
{
    for (const Metric *const *metric = vx_metrics; *metric; metric++) {
        if (strcmp((*metric)->name, name) == 0)
            return *metric;
    }
    return NULL;
}
