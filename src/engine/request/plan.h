/* The requests, merged into passes for one frame format. */
#pragma once

#include "engine/request/requests.h"

/* The most frames that a settled output may reach back or ahead. */
#define VX_MAX_BEFORE 8
#define VX_MAX_AFTER 4

/* A pass, and where its results lie in a frame's buffers. */
typedef struct Job {
    Pass pass;
    Metric twin; /* what pass.metric points to, if it runs in Rust */
    const Instance *instances[VX_MAX_VARIANTS];
    size_t sums_at;   /* in bytes */
    size_t values_at; /* in doubles */

    /* For the receipt. */
    const char *backend;
    const char *dispatch; /* NULL on the CPU */
} Job;

typedef struct Plan {
    Format format;
    Isa isa;
    int inputs;
    Job *jobs;
    int job_count;

    /* Over all jobs. */
    size_t sums_size;
    size_t value_count;
    size_t scratch_size;
    size_t largest_split_sums; /* of a pass with several parts */
    unsigned planes[2];        /* of the reference, and of a distorted input */
    int history[2];
    int frames_before;
    int frames_after;
} Plan;

/* Free the plan even if this fails. */
VmafxStatus vx_plan_make(Plan *plan, const Requests *requests, const VmafxFormat *format, Isa isa,
                         int inputs, int parts_wanted, Warnings *warnings, VmafxError *error);
void vx_plan_free(Plan *plan);

/* Where a frame's buffer of values holds one result. */
static inline size_t vx_values_at(const Job *job, int input, int variant)
{
    return job->values_at + (size_t)(input * job->pass.variant_count + variant) * VX_MAX_OUTPUTS;
}
