#include "engine/lane/trust.h"

#include "gpu/diagnosis.h"

/* The first frames end with either of these. */
#define FIRST_FRAMES 8
#define FIRST_SECONDS 0.25

/* A check holds its lane up, so the next waits until that is this share of the time. Just after
 * the second one the share is twice as much, and that must be within 3%. */
#define CHECKING_SHARE 0.015

static Scrutiny judge(Trust *trust, FrameWork work)
{
    if (trust->is_lost)
        return SCRUTINY_LOST;
    if (!trust->first[work].proved || trust->policy == CHECK_ALL)
        return SCRUTINY_FIRST;
    if (trust->sampling || vx_seconds() < trust->next_sample)
        return SCRUTINY_NONE;
    trust->sampling = true;
    return SCRUTINY_SAMPLE;
}

Scrutiny vx_trust_judge(Trust *trust, FrameWork work)
{
    if (trust->policy == CHECK_NONE)
        return SCRUTINY_NONE;
    vx_lock(&trust->lock);
    const Scrutiny scrutiny = judge(trust, work);
    vx_unlock(&trust->lock);
    return scrutiny;
}

bool vx_trust_is_lost(Trust *trust)
{
    vx_lock(&trust->lock);
    const bool lost = trust->is_lost;
    vx_unlock(&trust->lock);
    return lost;
}

static void account(Trust *trust, const Check *check)
{
    const double seconds = vx_seconds() - check->began;
    trust->next_sample = VX_MAX(trust->next_sample, check->began) + seconds / CHECKING_SHARE;
    trust->sampling &= check->scrutiny != SCRUTINY_SAMPLE;
    const int frames = trust->first[check->work].frames += check->counts;
    const double spent = trust->first[check->work].seconds += seconds;
    if (check->wrong)
        trust->is_lost |= trust->may_fall_back && !trust->first[check->work].proved &&
                          !trust->first[WORK_MEASURE].proved;
    else if (frames >= FIRST_FRAMES || (frames && spent > FIRST_SECONDS))
        trust->first[check->work].proved = true;
}

VmafxStatus vx_trust_report(Trust *trust, const Check *check, VmafxError *error)
{
    vx_lock(&trust->lock);
    const bool was_lost = trust->is_lost;
    account(trust, check);
    const bool falls_back = trust->is_lost && check->can_redo;
    vx_unlock(&trust->lock);
    if (!check->wrong || (falls_back && was_lost))
        return VMAFX_OK;
    VmafxError mismatch;
    vx_set_error(&mismatch, VMAFX_ERROR_BACKEND,
                 "back end %s: " GPU_WRONG_ANSWER "%s and the CPU disagree on %s in frame %u",
                 trust->backend, trust->device, check->wrong, check->frame);
    if (!falls_back)
        return vx_gpu_fail(error, "%s; score on the CPU, and update the driver", mismatch.message);
    vx_warn(trust->warnings, VX_WHOLE_RUN, "gpu_unusable",
            "%s, so the CPU scores instead; update the driver", mismatch.message);
    return VMAFX_OK;
}
