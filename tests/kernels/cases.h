/* What a metric gives the kernel test: the option sets to try. */
#pragma once

#include <stddef.h>

/* Among the options, "@rate=60" and "@transfer=16" (H.273's number) describe all sides. Otherwise
 * the rate is 25, and a metric that reads light gets random colours. */
typedef struct KernelCase {
    const char *metric;
    const char *options; /* "a=1:b=2"; "|" separates the variants of one pass */
    int least_width;     /* sizes start here; one that plan() refuses is passed over */
    int least_height;
    int trials; /* 0: 40 for a metric's first case and 8 for the others */
} KernelCase;

/* Makes one metric known that is not in the library. */
struct Metric;
void register_metric(const struct Metric *metric);

void register_cases(const KernelCase *more, size_t count);

/* KERNEL_CASES({"vif", "", 16, 16, 0}, {"vif", "vif_enhn_gain_limit=1|", 16, 16, 0}) */
#define KERNEL_CASES(...)                                                                          \
    __attribute__((constructor)) static void register_own_cases(void)                              \
    {                                                                                              \
        static const KernelCase cases[] = {__VA_ARGS__};                                           \
        register_cases(cases, sizeof cases / sizeof *cases);                                       \
    }
