/* The filter vmafx.Score: the distorted clip, with the scores as frame properties. */
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "vapoursynth/order.h"
#include "vapoursynth/splicer.h"

/* A distorted frame that was read ahead. Asking for it again could make its decoder seek. */
typedef struct Spare {
    const VSFrame *frame;
    int number;
} Spare;

typedef struct Filter {
    const VSAPI *api;
    Order order;
    Splicer *splicer;
    const char **series;
    const char **properties;
    size_t series_count;
    Arena arena;

    Mutex lock; /* for the spares */
    Spare *spares;
    int spare_count;
} Filter;

/* One call for a frame, through its activations. */
typedef struct Call {
    Errand errand;
    Filter *filter;
    VSFrameContext *context;
    const VSFrame *picture; /* NULL: it is among the requested frames */
} Call;

static void keep_spare(Filter *filter, int number, const VSFrame *frame)
{
    vx_lock(&filter->lock);
    Spare *place = &filter->spares[number % filter->spare_count];
    const Spare old = *place;
    *place = (Spare){frame, number};
    vx_unlock(&filter->lock);
    filter->api->freeFrame(old.frame);
}

static const VSFrame *take_spare(Filter *filter, int number)
{
    vx_lock(&filter->lock);
    Spare *place = &filter->spares[number % filter->spare_count];
    const VSFrame *frame = place->number == number ? place->frame : NULL;
    if (frame)
        place->frame = NULL;
    vx_unlock(&filter->lock);
    return frame;
}

static VmafxStatus lend(void *user, int number, VmafxFrame pair[2], VmafxError *error)
{
    const Call *call = user;
    Filter *filter = call->filter;
    const Clip *clips = filter->order.clips;
    const VSFrame *reference = filter->api->getFrameFilter(number, clips[0].node, call->context);
    VmafxStatus status = vx_clip_lend(&clips[0], reference, number, &pair[0], error);
    filter->api->freeFrame(reference);
    VX_TRY(status);
    const VSFrame *distorted = filter->api->getFrameFilter(number, clips[1].node, call->context);
    status = vx_clip_lend(&clips[1], distorted, number, &pair[1], error);
    if (number > call->errand.frame)
        keep_spare(filter, number, distorted);
    else
        filter->api->freeFrame(distorted);
    if (status != VMAFX_OK)
        pair[0].release(pair[0].user);
    return status;
}

/* False if it needs no frame. */
static bool request_frames(Call *call)
{
    Filter *filter = call->filter;
    const Clip *clips = filter->order.clips;
    Errand *errand = &call->errand;
    vx_splicer_plan(filter->splicer, errand);
    if (!call->picture)
        call->picture = take_spare(filter, errand->frame);
    if (!call->picture && (errand->frame < errand->first || errand->frame >= errand->end))
        filter->api->requestFrameFilter(errand->frame, clips[1].node, call->context);
    for (int number = errand->first; number < errand->end; number++) {
        filter->api->requestFrameFilter(number, clips[0].node, call->context);
        filter->api->requestFrameFilter(number, clips[1].node, call->context);
    }
    return !call->picture || errand->first < errand->end;
}

static const VSFrame *with_scores(Call *call, const double *scores)
{
    Filter *filter = call->filter;
    const VSAPI *api = filter->api;
    const int number = call->errand.frame;
    api->freeFrame(take_spare(filter, number));
    if (!call->picture)
        call->picture = api->getFrameFilter(number, filter->order.clips[1].node, call->context);
    VSFrame *result = api->copyFrame(call->picture, filter->order.core);
    VSMap *properties = api->getFramePropertiesRW(result);
    for (size_t i = 0; i < filter->series_count; i++)
        api->mapSetFloat(properties, filter->properties[i], scores[i], VS_REPLACE);
    return result;
}

typedef struct Message {
    char text[sizeof(VmafxError) + 16];
} Message;

static Message message_of(const VmafxError *error)
{
    Message message;
    vx_format(message.text, sizeof message.text, "Score: %s", error->message);
    return message;
}

/* False while the call waits for frames. */
static bool answer(Call *call, const VSFrame **result)
{
    Filter *filter = call->filter;
    for (;;) {
        VmafxError error;
        const double *scores;
        const VmafxStatus status =
            vx_splicer_score(filter->splicer, &call->errand, &scores, &error);
        vx_order_tell(&filter->order);
        if (status != VMAFX_OK)
            filter->api->setFilterError(message_of(&error).text, call->context);
        else if (scores)
            *result = with_scores(call, scores);
        if (status != VMAFX_OK || scores)
            return true;
        call->errand.alone = true;
        if (request_frames(call))
            return false;
    }
}

static const VSFrame *get_frame(int number, int reason, void *instance, void **state,
                                VSFrameContext *context, VSCore *core, const VSAPI *api)
{
    (void)core;
    if (reason == VS_FIRST_CALL) {
        Call *call = *state = vx_alloc(sizeof *call);
        if (!call) {
            api->setFilterError("Score: out of memory", context);
            return NULL;
        }
        *call = (Call){{.frame = number, .lend = lend, .user = call}, instance, context, NULL};
        if (request_frames(call))
            return NULL;
    }
    Call *call = *state;
    const VSFrame *result = NULL;
    if (!call)
        return NULL;
    call->context = context;
    if (reason == VS_FRAMES_FAILED || answer(call, &result)) {
        api->freeFrame(call->picture);
        vx_free(call);
        *state = NULL;
    }
    return result;
}

static void free_filter(void *instance, VSCore *core, const VSAPI *api)
{
    (void)core;
    Filter *filter = instance;
    vx_splicer_close(filter->splicer);
    for (int i = 0; filter->spares && i < filter->spare_count; i++)
        api->freeFrame(filter->spares[i].frame);
    vx_order_free(&filter->order);
    vx_mutex_free(&filter->lock);
    vx_arena_free(&filter->arena);
    vx_free(filter);
}

/* A property's name may hold only letters, digits and '_', and may not begin with a digit. */
static const char *property_name(Arena *arena, const char *series)
{
    static const char allowed[] = "0123456789_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    const size_t size = strlen(series) + 2;
    char *name = vx_arena_alloc(arena, size);
    if (!name)
        return NULL;
    vx_format(name, size, "%s%s", *series >= '0' && *series <= '9' ? "_" : "", series);
    for (char *at = name; *(at += strspn(at, allowed));)
        *at = '_';
    return name;
}

static VmafxStatus name_series(Filter *filter, VmafxContext *context, VmafxError *error)
{
    VmafxSeries series = {.size = sizeof series};
    unsigned count = 0;
    while (vmafx_series(context, 0, count, &series))
        count++;
    filter->series = (const char **)vx_arena_alloc(&filter->arena, count * sizeof(char *));
    filter->properties = (const char **)vx_arena_alloc(&filter->arena, count * sizeof(char *));
    if (!filter->series || !filter->properties)
        return vx_out_of_memory(error);
    for (unsigned position = 0; vmafx_series(context, 0, position, &series); position++) {
        if (series.kind == VMAFX_SERIES_AGGREGATE)
            continue;
        const size_t i = filter->series_count++;
        filter->series[i] = vx_arena_string(&filter->arena, series.key);
        filter->properties[i] = property_name(&filter->arena, series.name);
        if (!filter->series[i] || !filter->properties[i])
            return vx_out_of_memory(error);
    }
    return VMAFX_OK;
}

static VmafxStatus start_again(void *order, VmafxContext **context, VmafxError *error)
{
    return vx_order_start(order, context, NULL, error);
}

/* The first context starts here, so that bad arguments fail where the script gives them. */
static VmafxStatus open_filter(Filter *filter, VmafxError *error)
{
    Order *order = &filter->order;
    VmafxContext *context = NULL;
    VmafxNeeds needs = {.size = sizeof needs};
    VmafxStatus status = vx_order_start(order, &context, &needs, error);
    if (status == VMAFX_OK)
        status = name_series(filter, context, error);
    if (status != VMAFX_OK) {
        vmafx_destroy(context);
        return status;
    }
    const SplicerSetup setup = {order->clips[0].info.frames, needs,       filter->series,
                                filter->series_count,        start_again, order};
    VX_TRY(vx_splicer_open(&filter->splicer, &setup, context, error));
    filter->spare_count = (int)(2 * needs.frames_held + needs.frames_after);
    filter->spares = vx_arena_alloc(&filter->arena, (size_t)filter->spare_count * sizeof(Spare));
    return filter->spares ? VMAFX_OK : vx_out_of_memory(error);
}

static void create(const VSMap *in, VSMap *out, void *user, VSCore *core, const VSAPI *api)
{
    (void)user;
    Filter *filter = vx_alloc(sizeof *filter);
    if (!filter) {
        api->mapSetError(out, "Score: out of memory");
        return;
    }
    *filter = (Filter){.api = api, .lock = VX_MUTEX};
    VmafxError error;
    if (vx_order_read(&filter->order, in, core, api, &error) != VMAFX_OK ||
        open_filter(filter, &error) != VMAFX_OK) {
        api->mapSetError(out, message_of(&error).text);
        free_filter(filter, core, api);
        return;
    }
    vx_order_tell(&filter->order);
    const Clip *clips = filter->order.clips;
    const VSSource sources[] = {{clips[0].node, VS_ANY_FRAMES}, {clips[1].node, VS_ANY_FRAMES}};
    api->createVideoFilter(out, "Score", &clips[1].info, get_frame, free_filter, VS_PARALLEL,
                           sources, 2, filter, core);
}

/* The library's major and minor number, as VapourSynth packs them. */
static int plugin_version(void)
{
    char *point;
    const long major = strtol(vmafx_version(), &point, 10);
    return (int)(major << 16 | strtol(point + 1, NULL, 10));
}

void VapourSynthPluginInit2(VSPlugin *plugin, const VSRegistry *registry)
{
    registry->configPlugin("org.vmafx.vmafx", "vmafx", "VMAF and its companion metrics",
                           plugin_version(), VS_API_VERSION, 0, plugin);
    registry->registerFunction(
        "Score",
        "reference:vnode;distorted:vnode;model:data[]:opt:empty;"
        "feature:data[]:opt:empty;tiny_model:data[]:opt:empty;backend:data:opt;"
        "device:int:opt;threads:int:opt;",
        "clip:vnode;", create, NULL, plugin);
}
