/* What the kernel test was asked to do. */
#pragma once

#include "trial.h"

typedef struct Request {
    uint64_t seed;
    int trials;          /* 0: each case's own number */
    int only_isa;        /* or -1 for all */
    const char *backend; /* only this GPU back end; NULL: the CPU's forms and the emulator */
    bool verbose;

    /* For timing. */
    const char *files[2];
    int width;
    int height;
    int depth;
    int inputs;
    int parts;
    int repeats;
    bool scores;
} Request;

static inline bool request_covers(const Request *request, Isa isa)
{
    return !request->backend && vx_isa_available(isa) &&
           (request->only_isa < 0 || request->only_isa == (int)isa);
}

typedef enum Outcome { OUTCOME_AGREED, OUTCOME_REFUSED, OUTCOME_FAILED } Outcome;

/* One trial of a case. */
typedef struct Sample {
    Format format;
    int inputs;
    Pattern pattern;
    int number;
} Sample;

/* Prints a failure, and leaves the reason for a refusal in `error`. */
Outcome check_sample(const KernelCase *kernel, Sample sample, const Request *request,
                     uint64_t *random, VmafxError *error);
bool check_limits(const KernelCase *kernel, const Request *request);
bool check_case(const KernelCase *kernel, int trials, const Request *request);
bool take_census(const KernelCase *const *cases, size_t count);
bool time_case(const KernelCase *kernel, const Request *request);
