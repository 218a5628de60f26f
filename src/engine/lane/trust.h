/* Which of a device's frames are checked against the CPU, and what follows from a mismatch. Its
 * lanes share this, from any thread. */
#pragma once

#include "base/warnings.h"
#include "os/thread.h"

/* Frames that are only signed run other kernels than those that are measured. */
typedef enum FrameWork { WORK_SIGN, WORK_MEASURE, WORK_KINDS } FrameWork;

typedef struct Trust {
    const char *backend;
    const char *device;
    Warnings *warnings;
    bool may_fall_back; /* to the CPU, after a mismatch in the first frames */
    enum { CHECK_NONE, CHECK_SOME, CHECK_ALL } policy;

    Mutex lock;
    struct {
        int frames;
        double seconds;
        bool proved;
    } first[WORK_KINDS];
    double next_sample; /* by vx_seconds */
    bool sampling;
    bool is_lost;
} Trust;

typedef enum Scrutiny {
    SCRUTINY_NONE,
    SCRUTINY_FIRST, /* these two are checked, and then reported */
    SCRUTINY_SAMPLE,
    SCRUTINY_LOST, /* the CPU does the frame */
} Scrutiny;

Scrutiny vx_trust_judge(Trust *trust, FrameWork work);
bool vx_trust_is_lost(Trust *trust);

typedef struct Check {
    FrameWork work;
    Scrutiny scrutiny;
    uint32_t frame;
    bool counts; /* it ran all the kernels of its kind */
    bool can_redo;
    double began;
    const char *wrong; /* what differed; or NULL */
} Check;

/* Fails on a mismatch, unless the trust is now lost and the CPU goes on. */
VmafxStatus vx_trust_report(Trust *trust, const Check *check, VmafxError *error);
