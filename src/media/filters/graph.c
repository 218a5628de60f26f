#include "media/filters/graph.h"

#include <libavfilter/buffersrc.h>
#include <libavutil/avstring.h>

#include "base/text.h"

/* For every `scale` that names no flags, and those that libavfilter adds. Otherwise the result
 * depends on the processor. */
#define EXACT_SCALING "flags=bicubic+bitexact+accurate_rnd"

/* ---- FFmpeg's reasons ---- */

void vx_graph_listen(const Chain *chain)
{
    *chain->complaints() = '\0';
}

static const char *reason_for(const Chain *chain, int code)
{
    char *complaints = chain->complaints();
    /* The first line has the cause, and later ones only say that it had consequences. */
    size_t length = strcspn(complaints, "\n");
    while (length && strchr(". ", complaints[length - 1]))
        length--;
    complaints[length] = '\0';
    if (!length)
        av_strerror(code, complaints, VX_COMPLAINT_BYTES);
    return complaints;
}

VmafxStatus vx_graph_refuse(const Chain *chain, int code, VmafxError *error)
{
    const Media *media = chain->media;
    const char *text = media->setup.filter ? media->setup.filter : media->setup.deinterlacer;
    if (code == AVERROR(ENOMEM) || code == AVERROR(EAGAIN))
        return vx_fail(error, VMAFX_ERROR_MEMORY,
                       "too little memory or too few threads to filter \"%s\"", media->name);
    if (chain->described || !media->setup.filter)
        return vx_fail(error, VMAFX_ERROR_INPUT, "the filters \"%.200s\" fail on \"%s\": %s", text,
                       media->name, reason_for(chain, code));
    return vx_fail(error, VMAFX_ERROR_USAGE,
                   "the filters \"%.200s\" cannot be applied to \"%s\": %s. Give a graph as for "
                   "ffmpeg -vf, with one video input and one video output: ffmpeg -filters lists "
                   "the filters, and ffmpeg -h filter=NAME their options",
                   text, media->name, reason_for(chain, code));
}

/* ---- Building ---- */

/* The open output of what has been built so far. */
typedef struct Tail {
    AVFilterContext *filter;
    int pad;
    const Chain *chain;
} Tail;

static int count_of(const AVFilterInOut *list)
{
    int count = 0;
    for (; list; list = list->next)
        count++;
    return count;
}

static int check_ends(char *complaints, const AVFilterInOut *inputs, const AVFilterInOut *outputs)
{
    if (count_of(inputs) != 1 || count_of(outputs) != 1)
        vx_format(complaints, VX_COMPLAINT_BYTES, "the open inputs are %d, and the outputs %d",
                  count_of(inputs), count_of(outputs));
    else if (avfilter_pad_get_type(inputs->filter_ctx->input_pads, inputs->pad_idx) !=
                 AVMEDIA_TYPE_VIDEO ||
             avfilter_pad_get_type(outputs->filter_ctx->output_pads, outputs->pad_idx) !=
                 AVMEDIA_TYPE_VIDEO)
        vx_format(complaints, VX_COMPLAINT_BYTES, "they take or give sound");
    else
        return 0;
    return AVERROR(EINVAL);
}

/* Each text is parsed by itself, so that none can reach into another. */
static int append(Graph *graph, Tail *tail, const char *text)
{
    AVFilterInOut *inputs = NULL;
    AVFilterInOut *outputs = NULL;
    int code = avfilter_graph_parse2(graph->filters, text, &inputs, &outputs);
    if (code >= 0)
        code = check_ends(tail->chain->complaints(), inputs, outputs);
    if (code >= 0) {
        code = avfilter_link(tail->filter, (unsigned)tail->pad, inputs->filter_ctx,
                             (unsigned)inputs->pad_idx);
        *tail = (Tail){outputs->filter_ctx, outputs->pad_idx, tail->chain};
    }
    avfilter_inout_free(&inputs);
    avfilter_inout_free(&outputs);
    return code;
}

static int append_framing(Graph *graph, Tail *tail, const VmafxVideo *video)
{
    const VmafxArea *area = &video->crop;
    char crop[80] = "null";
    char text[128];
    if (area->width)
        vx_format(crop, sizeof crop, "crop=iw-%u:ih-%u:%u:%u:exact=1",
                  video->format.width - area->width, video->format.height - area->height,
                  area->left, area->top);
    vx_format(text, sizeof text, "%s%s%s%s", crop,
              video->orientation & VMAFX_TRANSPOSE ? ",transpose=cclock_flip" : "",
              video->orientation & VMAFX_FLIP_X ? ",hflip" : "",
              video->orientation & VMAFX_FLIP_Y ? ",vflip" : "");
    return area->width || video->orientation ? append(graph, tail, text) : 0;
}

static int add_source(Graph *graph, const AVFrame *first, Clock clock)
{
    graph->source =
        avfilter_graph_alloc_filter(graph->filters, avfilter_get_by_name("buffer"), "input");
    AVBufferSrcParameters *parameters = av_buffersrc_parameters_alloc();
    int code = AVERROR(ENOMEM);
    if (graph->source && parameters) {
        parameters->format = first->format;
        parameters->width = first->width;
        parameters->height = first->height;
        parameters->sample_aspect_ratio = first->sample_aspect_ratio;
        parameters->time_base = clock.time_base;
        parameters->frame_rate = clock.rate;
#if LIBAVFILTER_VERSION_MAJOR >= 10
        parameters->color_space = first->colorspace;
        parameters->color_range = first->color_range;
#endif
        code = av_buffersrc_parameters_set(graph->source, parameters);
    }
    av_free(parameters);
    return code < 0 ? code : avfilter_init_str(graph->source, NULL);
}

static int assemble(Graph *graph, const Chain *chain, const AVFrame *first, Clock clock)
{
    const MediaSetup *setup = &chain->media->setup;
    int code = add_source(graph, first, clock);
    Tail tail = {graph->source, 0, .chain = chain};
    if (code >= 0)
        code = append_framing(graph, &tail, &chain->source->video);
    if (code >= 0 && setup->filter)
        code = append(graph, &tail, setup->filter);
    if (code >= 0 && setup->deinterlacer)
        code = append(graph, &tail, setup->deinterlacer);
    if (code >= 0)
        code = avfilter_graph_create_filter(&graph->sink, avfilter_get_by_name("buffersink"),
                                            "output", NULL, NULL, graph->filters);
    if (code >= 0)
        code = avfilter_link(tail.filter, (unsigned)tail.pad, graph->sink, 0);
    return code < 0 ? code : avfilter_graph_config(graph->filters, NULL);
}

VmafxStatus vx_graph_build(Graph *graph, const Chain *chain, const AVFrame *first, Clock clock,
                           unsigned threads, VmafxError *error)
{
    vx_graph_listen(chain);
    graph->filters = avfilter_graph_alloc();
    if (!graph->filters || !(graph->filters->scale_sws_opts = av_strdup(EXACT_SCALING)))
        return vx_out_of_memory(error);
    /* What some filters give depends on the number of their slices. */
    graph->filters->nb_threads = chain->media->setup.filter ? 1 : (int)VX_MAX(threads, 1);
    Locale *locale = vx_enter_c_locale();
    const int code = assemble(graph, chain, first, clock);
    vx_leave_c_locale(locale);
    return code < 0 ? vx_graph_refuse(chain, code, error) : VMAFX_OK;
}

void vx_graph_free(Graph *graph)
{
    avfilter_graph_free(&graph->filters);
    *graph = (Graph){0};
}

void vx_graph_assess(const Graph *graph, Chain *chain)
{
    enum { USUAL_FRAMES = 2, WINDOW_FRAMES = 10 };
    static const char retiming[] = "select,setpts,trim,mpdecimate,metadata,sidedata,interleave,"
                                   "concat,loop,tpad,shuffleframes";
    static const char windowed[] = "decimate,pullup,fieldmatch,atadenoise,tmix,tmedian,deflicker,"
                                   "minterpolate,amplify";
    chain->frames_kept = 0;
    for (unsigned i = 0; i < graph->filters->nb_filters; i++) {
        const char *name = graph->filters->filters[i]->filter->name;
        chain->retimes |= av_match_list(name, retiming, ',') > 0;
        chain->frames_kept += av_match_list(name, windowed, ',') > 0 ? WINDOW_FRAMES : USUAL_FRAMES;
    }
}
