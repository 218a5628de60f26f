/* Scores a generated video through the public API, with its frames supplied in any of its ways. */
#pragma once

#include "gpu/gpu.h"

typedef enum Supply {
    SUPPLY_COPIED,
    SUPPLY_LENT,
    SUPPLY_READ,
    SUPPLY_DEVICE, /* lent, and still on its way there on a stream when it is submitted */
    SUPPLY_DEVICE_EVENT,
    SUPPLY_DEVICE_REUSED, /* not lent: the memory is overwritten after each submission */
    SUPPLY_IMPORTED,      /* in the memory behind `fd` */
} Supply;

enum { JOB_INPUTS = 3 };

typedef struct Job {
    const char *backend;
    const char *const *features; /* "name" or "name=option=value", ending with NULL */
    VmafxFormat format;
    unsigned frames;
    unsigned threads, subsample, inputs;
    bool ragged;     /* the last input begins late and ends early */
    bool last_alone; /* the other inputs are left out */
    bool waits;      /* vmafx_wait after every frame */

    Supply supply;
    bool semiplanar;
    bool misaligned;
    Gpu *gpu; /* the caller's side of the device, for frames there */
    int fd;
    uint8_t *exported; /* the same memory as the caller sees it */
    size_t exported_bytes;

    unsigned bad_frame; /* if not 0, this one fails to read or holds a sample of `bad_sample` */
    unsigned bad_sample;
} Job;

typedef struct Outcome {
    VmafxError error;
    size_t count;
    double values[8192]; /* every value of every series of every input */
    int unreleased;
    char receipt[8192];
} Outcome;

/* Safe on several threads at once, unless they share job->gpu. */
VmafxStatus job_run(const Job *job, Outcome *outcome);
bool outcomes_equal(const Outcome *a, const Outcome *b);
