#include "engine/request/suit.h"

#include <string.h>

#include "base/text.h"
#include "model/viewing.h"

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

static Viewing viewing_of(const PlanSetup *setup, const Screen *screen, int input)
{
    const VmafxFormat format = vx_plan_target(setup, input).format;
    const VmafxVideo *reference = setup->videos[0];
    const VmafxVideo *timed =
        reference && reference->frame_rate.numerator ? reference : setup->videos[1 + input];
    return (Viewing){.has_screen = screen->width > 0,
                     .phone = screen->phone,
                     .longer_side = screen->width ? VX_MAX(screen->width, screen->height)
                                                  : VX_MAX(format.width, format.height),
                     .frame_rate = vx_ratio_value(timed->frame_rate)};
}

static VmafxStatus suit_v1(Requests *suited, const ModelRequest *asked, const PlanSetup *setup,
                           const Screen *screen, int input, VmafxError *error)
{
    const Viewing viewing = viewing_of(setup, screen, input);
    ModelRequest *request = vx_append_model(suited, asked->predict, ~(1U << input));
    if (!request)
        return vx_out_of_memory(error);
    VX_TRY(vx_model_for(&request->model, asked->model, &viewing, error));
    VX_TRY(describe_encode(request->model, vx_shown_format(setup->videos[1 + input]),
                           vx_plan_target(setup, input).format, error));
    return vx_request_at_420(suited, request, error);
}

/* The default model's forms all read the same features. */
static VmafxStatus suit_other(Requests *suited, const ModelRequest *asked, const PlanSetup *setup,
                              const Screen *screen, VmafxError *error)
{
    const Viewing viewing = viewing_of(setup, screen, 0);
    ModelRequest *request = vx_append_model(suited, asked->predict, 0);
    return request ? vx_model_for(&request->model, asked->model, &viewing, error)
                   : vx_out_of_memory(error);
}

VmafxStatus vx_requests_suit(Requests *suited, const Requests *asked, const PlanSetup *setup,
                             const Screen *screen, VmafxError *error)
{
    *suited = (Requests){.learned = asked->learned,
                         .borrows = true,
                         .lenient = asked->lenient,
                         .rust = asked->rust,
                         .warnings = asked->warnings};
    bool adapts = screen->width > 0;
    for (const ModelRequest *request = asked->models; request; request = request->next)
        adapts |= request->model->choice == MODEL_ANY_V1;
    for (const ModelRequest *request = asked->models; request; request = request->next) {
        const bool each = adapts && vx_model_is_v1(request->model);
        for (int input = 0; each && input < setup->inputs; input++)
            VX_TRY(suit_v1(suited, request, setup, screen, input, error));
        if (!each)
            VX_TRY(suit_other(suited, request, setup, screen, error));
    }
    for (const Instance *instance = asked->instances; instance; instance = instance->next) {
        if (!adapts || !instance->only_for_v1)
            VX_TRY(vx_request_instance(suited, instance, error));
    }
    return VMAFX_OK;
}
