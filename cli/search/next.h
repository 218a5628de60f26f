/* Which value of an encoder's quality option to try next. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Settings count the option's smallest steps. */
typedef struct Dial {
    int low;
    int high;
    int steps_per_unit; /* 10 where the option takes tenths, else 1 */
    double usual_slope; /* how fast the logarithm of VMAF's shortfall grows for each unit */
    bool known;         /* that a higher setting is cheaper; else the probes' bit rates tell */
} Dial;

typedef struct Probe {
    int setting;
    double score;
    double bit_rate;
} Probe;

typedef struct Probes {
    Probe *list;
    size_t count;
} Probes;

typedef struct Goal {
    double target;
    bool lower_is_better;
    int first_setting;
    double bit_rate_to_beat; /* the search ends once it cannot; 0: none */
} Goal;

bool reaches(const Goal *goal, const Probe *probe);

/* Whether all have one bit rate. */
bool are_alike(Probes probes);

/* False when the probes settle the matter. `tries` of them were made for this goal. */
bool next_setting(const Dial *dial, const Goal *goal, Probes probes, int tries, int *setting);

/* The cheapest setting that reaches the goal, or else the best score. There must be a probe. */
const Probe *best_probe(const Dial *dial, const Goal *goal, Probes probes);
