#include "engine/request/suit.h"

#include <string.h>

#include "base/text.h"
#include "engine/request/targets.h"

/* The smallest encode that CAMBI can be told of. */
enum { LEAST_WIDTH = 180, LEAST_HEIGHT = 150, LEAST_LONGER_SIDE = 216, MOST_SIDE = 7680 };

static bool has_option(const VmafxModel *model, const char *name)
{
    for (size_t i = 0; i < model->overload_count; i++) {
        const ModelOverload *overload = &model->overloads[i];
        if (strcmp(overload->extractor, "cambi") == 0 && strcmp(overload->option.name, name) == 0)
            return true;
    }
    return false;
}

static VmafxStatus tell_cambi(VmafxModel *model, const char *name, unsigned number,
                              VmafxError *error)
{
    char value[16];
    vx_format(value, sizeof value, "%u", number);
    return has_option(model, name) ? VMAFX_OK
                                   : vmafx_model_set_option(model, "cambi", name, value, error);
}

/* Only where the encode is not scored as it is, so that otherwise the series keeps its name. */
static VmafxStatus describe_encode(VmafxModel *model, VmafxFormat own, VmafxFormat scored,
                                   VmafxError *error)
{
    const unsigned height = VX_MAX(own.height, LEAST_HEIGHT);
    const unsigned width =
        VX_MAX(own.width, height < LEAST_LONGER_SIDE ? LEAST_LONGER_SIDE : LEAST_WIDTH);
    if (width <= VX_MIN(scored.width, MOST_SIDE) && height <= VX_MIN(scored.height, MOST_SIDE) &&
        (own.width != scored.width || own.height != scored.height)) {
        VX_TRY(tell_cambi(model, "enc_width", width, error));
        VX_TRY(tell_cambi(model, "enc_height", height, error));
    }
    return own.depth == scored.depth ? VMAFX_OK
                                     : tell_cambi(model, "enc_bitdepth", own.depth, error);
}

Viewing vx_viewing_of(const Screen *screen, const VmafxVideo *reference,
                      const VmafxVideo *distorted, VmafxFormat scored)
{
    const VmafxVideo *timed = reference && reference->frame_rate.numerator ? reference : distorted;
    return (Viewing){.has_screen = screen->width > 0,
                     .phone = screen->phone,
                     .longer_side = screen->width ? VX_MAX(screen->width, screen->height)
                                                  : VX_MAX(scored.width, scored.height),
                     .frame_rate = vx_ratio_value(timed->frame_rate),
                     .hdr = vx_is_hdr(distorted->transfer) ||
                            (reference && vx_is_hdr(reference->transfer)),
                     .called_pq = screen->called_pq};
}

unsigned vx_common_target(const Requests *asked, const Viewing *viewing)
{
    if (!asked->models || asked->learned)
        return 0;
    const unsigned target = vx_target_for(asked->models->model, viewing);
    for (const ModelRequest *request = asked->models; request; request = request->next) {
        if (vx_target_for(request->model, viewing) != target)
            return 0;
    }
    return target;
}

typedef struct Suiting {
    Requests *suited;
    const PlanSetup *setup;
    Viewing viewings[VMAFX_MAX_INPUTS];
    unsigned targets[VMAFX_MAX_INPUTS]; /* that each input's models have in common */
    bool adapts;                        /* v1 models to each encode */
    unsigned replaced; /* the askers whose features are requested anew for each input */
} Suiting;

static VmafxStatus suit_one_input(const Suiting *suiting, const ModelRequest *asked, int input,
                                  VmafxError *error)
{
    const PlanSetup *setup = suiting->setup;
    ModelRequest *request = vx_append_model(suiting->suited, asked->predict, ~(1U << input));
    if (!request)
        return vx_out_of_memory(error);
    VX_TRY(vx_model_for(&request->model, asked->model, &suiting->viewings[input], error));
    const VmafxVideo *encode = setup->videos[1 + input];
    const unsigned display = request->model->target.display;
    Target target = vx_plan_target(setup, input);
    if (display)
        target = vx_model_target(display, &target, setup->videos[0] ? setup->videos[0] : encode);
    if (suiting->adapts)
        VX_TRY(describe_encode(request->model, vx_shown_format(encode), target.format, error));
    request->at_420 = true;
    return vx_request_features_of(suiting->suited, request, error);
}

/* The default model's forms for SDR all read the same features. */
static VmafxStatus suit_model(const Suiting *suiting, const ModelRequest *asked, VmafxError *error)
{
    if (vx_asker_of(asked->model) & suiting->replaced) {
        for (int input = 0; input < suiting->setup->inputs; input++)
            VX_TRY(suit_one_input(suiting, asked, input, error));
        return VMAFX_OK;
    }
    ModelRequest *request = vx_append_model(suiting->suited, asked->predict, 0);
    return request ? vx_model_for(&request->model, asked->model, suiting->viewings, error)
                   : vx_out_of_memory(error);
}

/* A feature follows an input's models into the target that they share. */
static VmafxStatus suit_instance(const Suiting *suiting, const Instance *asked, VmafxError *error)
{
    if (asked->target || asked->metric->reads_light)
        return vx_request_instance(suiting->suited, asked, error);
    for (int input = 0; input < suiting->setup->inputs; input++) {
        Instance instance = *asked;
        instance.target = suiting->targets[input];
        for (int other = 0; other < suiting->setup->inputs; other++)
            instance.absent_bits |= (uint32_t)(suiting->targets[other] != instance.target) << other;
        if (__builtin_ctz(~instance.absent_bits) == input)
            VX_TRY(vx_request_instance(suiting->suited, &instance, error));
    }
    return VMAFX_OK;
}

VmafxStatus vx_requests_suit(Requests *suited, const Requests *asked, const PlanSetup *setup,
                             const Screen *screen, VmafxError *error)
{
    *suited = (Requests){.learned = asked->learned,
                         .borrows = true,
                         .lenient = asked->lenient,
                         .rust = asked->rust,
                         .warnings = asked->warnings};
    Suiting suiting = {suited, setup, .adapts = screen->width > 0};
    for (int input = 0; input < setup->inputs; input++) {
        suiting.viewings[input] = vx_viewing_of(screen, setup->videos[0], setup->videos[1 + input],
                                                vx_plan_target(setup, input).format);
        suiting.targets[input] = vx_common_target(asked, &suiting.viewings[input]);
    }
    for (const ModelRequest *request = asked->models; request; request = request->next)
        suiting.adapts |= request->model->choice == MODEL_ANY_V1;
    suiting.replaced =
        (suiting.adapts ? ASKED_BY_V1 : 0) | (screen->called_pq ? ASKED_BY_DEFAULT_MODEL : 0);
    for (const ModelRequest *request = asked->models; request; request = request->next)
        VX_TRY(suit_model(&suiting, request, error));
    for (const Instance *instance = asked->instances; instance; instance = instance->next) {
        if (instance->askers & ~suiting.replaced)
            VX_TRY(suit_instance(&suiting, instance, error));
    }
    return VMAFX_OK;
}
