/* The example's cases for the kernel test. */
#include "cases.h"

KERNEL_CASES({"mae", "", 1, 1, 0}, {"mae", "mae_max_val=2|", 1, 1, 0})

/* A metric in src/metric/ is known already, and needs only the lines above. */
extern const struct Metric vx_metric_mae;

__attribute__((constructor)) static void register_example(void)
{
    register_metric(&vx_metric_mae);
}
