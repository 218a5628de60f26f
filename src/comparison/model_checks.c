#include "comparison/model_checks.h"

#include <math.h>

#include "comparison/colours.h"
#include "comparison/framing.h"

static const Input *leader_of(const Pair *pair)
{
    return pair->reference ? pair->reference : pair->input;
}

/* How far the picture is from filling a screen of 16:9, turned either way. */
static double size_on_screen(VmafxFormat format, unsigned screen_height)
{
    return fmax(VX_MAX(format.width, format.height) / (screen_height * 16.0 / 9),
                (double)VX_MIN(format.width, format.height) / screen_height);
}

static void check_model_size(const Pair *pair, const VmafxModel *model)
{
    const VmafxFormat format = pair->input->recipe->target.format;
    const bool has_screen = pair->settings->display.screen.width > 0;
    const bool for_4k = model->display_height == 2160;
    const bool is_4k = VX_MAX(format.width, format.height) >= VIEWING_4K_SIDE;
    const char *screen = for_4k ? "2160p" : "1080p";
    const double share = size_on_screen(format, 1080);
    /* Patches and test patterns are never watched, so advice to fill a screen would be noise. */
    const bool is_small_video = share >= 0.1 && share < 0.9;
    if (has_screen && model->choice != MODEL_NAMED)
        return;
    if (for_4k && !is_4k)
        vx_warn(pair->warnings, VX_WHOLE_RUN, "model_fit",
                "the model %s is for 2160p video, but the %s %ux%u: use a 1080p model, or %s",
                model->source, has_screen ? "display shows" : "reference is", format.width,
                format.height, vx_spell(pair->settings, "display", screen).text);
    else if (!for_4k && is_4k)
        vx_note(pair->warnings, VX_WHOLE_RUN, "viewing",
                "the model %s is for 1080p, but %ux%u is scored: use a 4K model, or %s",
                model->source, format.width, format.height,
                vx_spell(pair->settings, "display", screen).text);
    else if (!for_4k && !has_screen && is_small_video)
        vx_note(pair->warnings, VX_WHOLE_RUN, "viewing",
                "the model %s is for 1080p, so %ux%u is scored as a small picture on such a "
                "screen. To fill it, use %s",
                model->source, format.width, format.height,
                vx_spell(pair->settings, "display", screen).text);
}

static void check_model_rate(const Pair *pair, const VmafxModel *model)
{
    const VmafxVideo *leader = vx_video_of(leader_of(pair));
    const double rate = vx_ratio_value(leader->frame_rate);
    const bool for_high_rates = vx_model_is_for_high_rates(model);
    if (rate && vx_is_high_rate(rate) != for_high_rates)
        vx_note(pair->warnings, VX_WHOLE_RUN, "viewing",
                "the model %s is for %s %d frames per second, but %.5g are scored: %s takes one "
                "that suits",
                model->source, for_high_rates ? "at least" : "fewer than", VIEWING_HIGH_RATE, rate,
                vx_spell(pair->settings, "model", "v1").text);
}

static void check_model_transfer(const Pair *pair, const VmafxModel *model)
{
    const Input *side =
        vx_is_hdr(vx_video_of(leader_of(pair))->transfer) ? leader_of(pair) : pair->input;
    const ModelName better =
        vx_hdr_counterpart(model, vx_viewing_in(pair->comparison, pair->input));
    if (vx_is_hdr(vx_video_of(side)->transfer))
        vx_warn(pair->warnings, side->number, "model_fit",
                "the model %s was trained on SDR video, but \"%s\" is HDR (%s): its scores rank "
                "encodes only roughly. Use %s",
                model->source, side->media.name, vx_transfer_family(vx_video_of(side)),
                vx_spell(pair->settings, "model", better.text).text);
}

/* Such a model scales by its own rule, and converts SDR too. */
static void check_hdr_model(const Pair *pair, const VmafxModel *model)
{
    const Input *leader = leader_of(pair);
    const VmafxVideo *theirs = vx_video_of(leader);
    const VmafxVideo *ours = vx_video_of(pair->input);
    const VmafxFormat own = vx_shown_format(theirs);
    const VmafxFormat shown = vx_target_format(model->target.display, own);
    if (own.width != shown.width || own.height != shown.height)
        vx_note(pair->warnings, VX_WHOLE_RUN, "viewing",
                "the model %s is for a %up display, so %ux%u is scaled to %ux%u", model->source,
                model->target.display, own.width, own.height, shown.width, shown.height);
    if (vx_is_sdr(theirs) && !vx_is_hdr(ours->transfer))
        vx_warn(pair->warnings, leader->number, "model_fit",
                "the model %s is for HDR video, but \"%s\" is SDR, which it shows at 100 cd/m2: "
                "%s takes one that suits",
                model->source, leader->media.name, vx_spell(pair->settings, "model", "v1").text);
    if (!vx_mixes_sdr_and_hdr(theirs, ours) || !vx_reads_own_colours(pair->comparison, pair->input))
        return;
    if (!ours->transfer)
        vx_warn(pair->warnings, pair->input->number, "transfer",
                "\"%s\" has 8 bits and states no transfer, so it is probably not HDR as the "
                "reference is: name its transfer with %s",
                pair->input->media.name, vx_spell(pair->settings, "color_trc_dist", NULL).text);
    else
        vx_warn(pair->warnings, pair->input->number, "transfer",
                "\"%s\" has the %s transfer and the reference has the %s one. SDR is shown at "
                "100 cd/m2, so tone mapping counts as damage: compare inputs of one kind",
                pair->input->media.name, vx_transfer_family(ours), vx_transfer_family(theirs));
}

static void check_model_chroma(const Pair *pair, const ModelRequest *request)
{
    const Input *input = pair->input;
    const VmafxChroma own = vx_video_of(input)->format.chroma;
    const VmafxChroma scored = input->recipe->target.format.chroma;
    if (vx_model_is_v1(request->model) && !request->at_420 && pair->reference &&
        vx_is_coarser(own, scored) &&
        vx_is_coarser(own, vx_video_of(pair->reference)->format.chroma))
        vx_warn(pair->warnings, input->number, "chroma",
                "the model %s was trained on 4:2:0 but reads %s, so it counts the coarser chroma "
                "of \"%s\" as damage, by several points: use %s",
                request->model->source, vx_chroma_name(scored), input->media.name,
                vx_spell(pair->settings, "score_chroma", "420").text);
}

void vx_check_models(const Pair *pair)
{
    for (const ModelRequest *request = pair->comparison->run.requests->models; request;
         request = request->next) {
        /* Nothing is known about a model of the user's. */
        if (vx_is_absent(request->absent_bits, pair->input->place) || !request->model->known_as)
            continue;
        check_model_rate(pair, request->model);
        if (request->model->target.display) {
            check_hdr_model(pair, request->model);
            continue;
        }
        check_model_size(pair, request->model);
        check_model_transfer(pair, request->model);
        check_model_chroma(pair, request);
    }
}
