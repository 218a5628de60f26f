/*
 * Each step sees a group of pairs that treat the reference alike so far, and may make them differ.
 * It acts only where a pair differs, and says what it did in one note.
 */
#include "comparison/prepare.h"

#include "comparison/colours.h"
#include "comparison/deinterlace.h"
#include "comparison/framing.h"
#include "comparison/survey.h"
#include "comparison/timing.h"
#include "engine/request/pair.h"

static VmafxStatus describe_side(const Comparison *comparison, const Input *input,
                                 Treatment *treatment, VmafxError *error)
{
    treatment->video = input->media.video;
    treatment->video.interlaced &= !treatment->progressive;
    return vx_state_colours(comparison, input, &treatment->video, error);
}

/* Step 2: what the files and the options say. */
static VmafxStatus describe(Comparison *comparison, VmafxError *error)
{
    for (Input *input = comparison->distorted; input < comparison->end; input++) {
        Recipe *recipe = input->recipe;
        if (comparison->reference)
            VX_TRY(describe_side(comparison, comparison->reference, &recipe->reference, error));
        VX_TRY(describe_side(comparison, input, &recipe->distorted, error));
        VX_TRY(vx_choose_crops(comparison, input, error));
        VX_TRY(vx_choose_timing(comparison, input, error));
    }
    return VMAFX_OK;
}

/* Step 3: what only the pictures show. All inputs can seek. */
static VmafxStatus look_at_pictures(Comparison *comparison, VmafxError *error)
{
    for (Input *input = comparison->distorted; comparison->reference && input < comparison->end;
         input++)
        VX_TRY(vx_survey(comparison, input, error));
    return VMAFX_OK;
}

/* Step 4: the size, chroma and colours that both sides are brought to. */
static VmafxStatus choose_targets(Comparison *comparison, VmafxError *error)
{
    const Settings *settings = &comparison->settings;
    for (Input *input = comparison->distorted; input < comparison->end; input++) {
        Recipe *recipe = input->recipe;
        recipe->target = vx_pair_target(comparison->reference ? &recipe->reference.video : NULL,
                                        &recipe->distorted.video, settings->scale);
        VX_TRY(vx_choose_format(comparison, input, error));
        VX_TRY(vx_choose_colours(comparison, input, error));
    }
    return vx_choose_range(comparison, error);
}

VmafxStatus vx_prepare_pairs(Comparison *comparison, VmafxError *error)
{
    const Settings *settings = &comparison->settings;
    /* Step 1: what changes the decoded frames. The reference is opened again if need be. */
    if (settings->deinterlace == DEINTERLACE_AUTO)
        VX_TRY(vx_for_each_group(comparison, vx_choose_deinterlacers, error));
    VX_TRY(vx_for_each_group(comparison, describe, error));
    if (vx_looks_at_pictures(settings))
        VX_TRY(vx_for_each_group(comparison, look_at_pictures, error));
    return vx_for_each_group(comparison, choose_targets, error);
}
