/* One run of a filter graph, for FFmpeg's versions 5 to 8. */
#include <libavfilter/buffersink.h>
#include <libavfilter/buffersrc.h>
#include <libavutil/pixdesc.h>

#include "base/memory.h"
#include "base/text.h"
#include "media/ffmpeg/picture.h"
#include "media/filters/intake.h"

struct Filtering {
    Chain *chain;
    unsigned threads;
    Intake intake;
    Graph graph;
    AVFrame *model;   /* has the size and format that the graph was built for */
    AVFrame *waiting; /* it has others, so it gets a new graph once this one has run dry */
    bool ended;
    int64_t first_time; /* in nanoseconds */
    bool has_given;
    struct SwsContext *converter;
};

static Filtering *create(Chain *chain, unsigned threads)
{
    Filtering *filtering = vx_alloc(sizeof *filtering);
    if (filtering)
        *filtering = (Filtering){chain, threads, .intake.source = chain->source};
    return filtering;
}

static void destroy(Filtering *filtering)
{
    if (!filtering)
        return;
    av_frame_free(&filtering->model);
    av_frame_free(&filtering->waiting);
    vx_graph_free(&filtering->graph);
    vx_intake_free(&filtering->intake);
    sws_freeContext(filtering->converter);
    vx_free(filtering);
}

/* ---- In ---- */

static VmafxStatus build_for(Filtering *filtering, const AVFrame *picture, VmafxError *error)
{
    Chain *chain = filtering->chain;
    av_frame_free(&filtering->model);
    AVFrame *model = filtering->model = av_frame_alloc();
    if (!model || av_frame_copy_props(model, picture) < 0)
        return vx_out_of_memory(error);
    model->width = picture->width;
    model->height = picture->height;
    model->format = picture->format;
    vx_graph_free(&filtering->graph);
    VX_TRY(vx_graph_build(&filtering->graph, chain, model, vx_intake_clock(chain->source),
                          filtering->threads, error));
    if (!chain->described)
        vx_graph_assess(&filtering->graph, chain);
    return VMAFX_OK;
}

/* A graph that wants no more frames says so again when it is asked for one. */
static VmafxStatus judge_intake(const Filtering *filtering, int code, VmafxError *error)
{
    return code >= 0 || code == AVERROR_EOF ? VMAFX_OK
                                            : vx_graph_refuse(filtering->chain, code, error);
}

static VmafxStatus send_waiting(Filtering *filtering, VmafxError *error)
{
    const int code = av_buffersrc_add_frame(filtering->graph.source, filtering->waiting);
    av_frame_free(&filtering->waiting);
    return judge_intake(filtering, code, error);
}

static VmafxStatus close_graph(Filtering *filtering, int64_t time, VmafxError *error)
{
    return judge_intake(filtering, av_buffersrc_close(filtering->graph.source, time, 0), error);
}

static VmafxStatus push(Filtering *filtering, const Frame *frame, VmafxError *error)
{
    const AVFrame *model = filtering->model;
    vx_graph_listen(filtering->chain);
    if (!frame) {
        filtering->ended = true;
        return model ? close_graph(filtering, vx_intake_end_time(&filtering->intake), error)
                     : VMAFX_OK;
    }
    VX_TRY(vx_intake_take(&filtering->intake, frame, &filtering->waiting, error));
    const AVFrame *picture = filtering->waiting;
    if (!model)
        VX_TRY(build_for(filtering, picture, error));
    else if (picture->width != model->width || picture->height != model->height ||
             picture->format != model->format)
        return close_graph(filtering, picture->pts, error);
    return send_waiting(filtering, error);
}

/* ---- Out ---- */

/* If the input's rate was made up, so is the output's, unless it would be the same for another. */
static VmafxStatus describe_rate(const Filtering *filtering, VmafxError *error)
{
    const Chain *chain = filtering->chain;
    const AVRational rate = av_buffersink_get_frame_rate(filtering->graph.sink);
    VmafxRatio *described = &chain->media->video.frame_rate;
    if (chain->source->video.frame_rate.numerator) {
        /* In later versions `setpts` erases the rate, which its frames' times then correct. */
        *described = rate.num > 0 ? vx_ratio_of(rate) : chain->source->video.frame_rate;
        return VMAFX_OK;
    }
    Graph other = {0};
    const VmafxStatus status =
        vx_graph_build(&other, chain, filtering->model, (Clock){{1, 50}, {50, 1}}, 1, error);
    if (status == VMAFX_OK && !av_cmp_q(av_buffersink_get_frame_rate(other.sink), rate))
        *described = vx_ratio_of(rate);
    vx_graph_free(&other);
    return status;
}

static VmafxStatus describe(const Filtering *filtering, const AVFrame *first, VmafxError *error)
{
    Chain *chain = filtering->chain;
    Media *media = chain->media;
    Coded output = {.media = media};
    VmafxStatus status = vx_check_video_size(media->name, first->width, first->height, error);
    if (status == VMAFX_OK)
        status = vx_describe_picture(&output, first, NULL, error);
    if (status != VMAFX_OK) {
        vx_prefix_error(error, "after the filters of \"%s\"", media->name);
        return status;
    }
    VmafxVideo *video = &media->video;
    if (!chain->source->video.range && video->range == VMAFX_RANGE_LIMITED && !first->color_range)
        video->range = chain->source->video.range;
    media->field_order = vx_field_order_of(first);
    video->interlaced = media->field_order != FIELDS_UNSTATED && !media->setup.deinterlacer;
    video->sample_aspect =
        vx_ratio_of(av_buffersink_get_sample_aspect_ratio(filtering->graph.sink));
    vx_format(media->library, sizeof media->library, "%s", av_version_info());
    VX_TRY(describe_rate(filtering, error));
    chain->graph_format = output.shape.decoded;
    chain->given_format = output.shape.given;
    chain->described = true;
    return VMAFX_OK;
}

static VmafxStatus hand_over(Filtering *filtering, AVFrame **picture, Frame *frame,
                             VmafxError *error)
{
    const Chain *chain = filtering->chain;
    if (!chain->described)
        VX_TRY(describe(filtering, *picture, error));
    const int64_t time =
        av_rescale_q_rnd((*picture)->pts, av_buffersink_get_time_base(filtering->graph.sink),
                         (AVRational){1, VX_NANOSECONDS}, AV_ROUND_DOWN | AV_ROUND_PASS_MINMAX);
    if (!filtering->has_given)
        filtering->first_time = time;
    filtering->has_given = true;
    frame->time_stamp = av_sat_sub64(time, filtering->first_time);
    frame->owner = *picture;
    *picture = NULL;
    return VMAFX_OK;
}

static VmafxStatus receive(Filtering *filtering, AVFrame **picture, Frame *frame, bool *ended,
                           VmafxError *error)
{
    for (;;) {
        vx_graph_listen(filtering->chain);
        const int code = av_buffersink_get_frame(filtering->graph.sink, *picture);
        if (code >= 0)
            return hand_over(filtering, picture, frame, error);
        if (code != AVERROR_EOF && code != AVERROR(EAGAIN))
            return vx_graph_refuse(filtering->chain, code, error);
        if (!filtering->waiting) {
            *ended = code == AVERROR_EOF || filtering->ended;
            return VMAFX_OK;
        }
        VX_TRY(build_for(filtering, filtering->waiting, error));
        VX_TRY(send_waiting(filtering, error));
    }
}

static VmafxStatus pull(Filtering *filtering, Frame *frame, bool *ended, VmafxError *error)
{
    *ended = filtering->ended && !filtering->model;
    if (!filtering->model)
        return VMAFX_OK;
    AVFrame *picture = av_frame_alloc();
    if (!picture)
        return vx_out_of_memory(error);
    const VmafxStatus status = receive(filtering, &picture, frame, ended, error);
    av_frame_free(&picture);
    return status;
}

/* `vflip` only turns the strides round, which a copy to a GPU cannot follow. */
static int straighten(AVFrame **picture)
{
    if ((*picture)->linesize[0] >= 0)
        return 0;
    AVFrame *shared = av_frame_clone(*picture);
    if (!shared)
        return AVERROR(ENOMEM);
    const int code = av_frame_make_writable(shared);
    av_frame_free(picture);
    *picture = shared;
    return code;
}

static VmafxStatus shape(Filtering *filtering, Frame *frame, bool packs_floats, VmafxError *error)
{
    const Chain *chain = filtering->chain;
    const VmafxFormat *format = &chain->media->video.format;
    const Coded output = {
        .media = chain->media,
        .shape = {(int)format->width, (int)format->height, chain->graph_format,
                  chain->given_format},
    };
    AVFrame *picture = frame->owner;
    vx_graph_listen(filtering->chain);
    frame->retagged = vx_is_retagged(&output.media->video, picture);
    int code = vx_give_first_format(&output, packs_floats, &filtering->converter, &picture,
                                    &frame->reshaped);
    if (!code)
        code = straighten(&picture);
    frame->owner = picture;
    for (int plane = 0; plane < 3; plane++) {
        frame->surface.data[plane] = picture->data[plane];
        frame->surface.stride[plane] = picture->linesize[plane];
    }
    return code ? vx_graph_refuse(chain, code, error) : VMAFX_OK;
}

static void drop(void *owner)
{
    AVFrame *picture = owner;
    av_frame_free(&picture);
}

VMAFX_API const Filters vx_module_filters = {VX_VERSION, create, destroy, push, pull, shape, drop};
