#include "cases.h"

/* Small frames have fewer scales and are split sooner; all six are split from 2048 rows on. The
 * last case has several spans of light in a row. */
KERNEL_CASES({"ssimulacra2", "", 8, 8, 20}, {"ssimulacra2", "", 113, 113, 2},
             {"ssimulacra2", "", 113, 2049, 1}, {"ssimulacra2", "", 641, 8, 6})
