#include "vapoursynth/order.h"

#include <string.h>

#include "base/text.h"

enum { MOST_MODELS = 32 };

/* Each is kept, since every further context would repeat it. */
typedef struct Remark {
    struct Remark *next;
    int level;
    bool told;
    char text[1100];
} Remark;

static void remark(Order *order, int level, const char *code, const char *message)
{
    Remark made = {.level = level};
    vx_format(made.text, sizeof made.text, "vmafx: %s [%s]", message, code);
    vx_lock(&order->lock);
    Remark **place = &order->remarks;
    while (*place && strcmp((*place)->text, made.text) != 0)
        place = &(*place)->next;
    if (!*place && (*place = vx_arena_alloc(&order->arena, sizeof made)))
        **place = made;
    vx_unlock(&order->lock);
}

static void on_warning(void *user, int input, const char *code, const char *message)
{
    (void)input;
    remark(user, VS_LOG_WARNING, code, message);
}

static void on_note(void *user, int input, const char *code, const char *message)
{
    (void)input;
    remark(user, VS_LOG_NOTE, code, message);
}

void vx_order_tell(Order *order)
{
    vx_lock(&order->lock);
    for (Remark *next = order->remarks; next; next = next->next) {
        if (next->told)
            continue;
        next->told = true;
        vx_unlock(&order->lock);
        order->clips[0].api->logMessage(next->level, next->text, order->core);
        vx_lock(&order->lock);
    }
    vx_unlock(&order->lock);
}

/* NULL past the argument's last value. */
static const char *text_of(const Order *order, const char *name, int position)
{
    int absent;
    return order->clips[0].api->mapGetData(order->arguments, name, position, &absent);
}

static VmafxStatus read_threads(Order *order, const VSAPI *api, VmafxError *error)
{
    VSCoreFacts core;
    api->getCoreInfo(order->core, &core);
    int absent;
    const int threads = api->mapGetIntSaturated(order->arguments, "threads", 0, &absent);
    order->threads = (unsigned)(threads ? threads : core.threads);
    return threads < 0 ? vx_fail(error, VMAFX_ERROR_OPTION, "threads cannot be %d", threads)
                       : VMAFX_OK;
}

VmafxStatus vx_order_read(Order *order, const VSMap *arguments, VSCore *core, const VSAPI *api,
                          VmafxError *error)
{
    *order = (Order){
        .clips = {{api, "the reference", api->mapGetNode(arguments, "reference", 0, NULL)},
                  {api, "the distorted clip", api->mapGetNode(arguments, "distorted", 0, NULL)}},
        .arguments = api->createMap(),
        .core = core,
        .lock = VX_MUTEX};
    api->copyMap(arguments, order->arguments);
    VX_TRY(read_threads(order, api, error));
    VX_TRY(vx_clip_describe(&order->clips[0], error));
    VX_TRY(vx_clip_describe(&order->clips[1], error));
    if (order->clips[0].info.frames == order->clips[1].info.frames)
        return VMAFX_OK;
    return vx_fail(error, VMAFX_ERROR_INPUT,
                   "the reference has %d frames and the distorted clip %d: trim the longer one",
                   order->clips[0].info.frames, order->clips[1].info.frames);
}

void vx_order_free(Order *order)
{
    const VSAPI *api = order->clips[0].api;
    api->freeNode(order->clips[0].node);
    api->freeNode(order->clips[1].node);
    api->freeMap(order->arguments);
    vx_mutex_free(&order->lock);
    vx_arena_free(&order->arena);
}

/* Without a request, the default model. */
static VmafxStatus add_model(VmafxContext *context, const VmafxRequest *request, VmafxError *error)
{
    VmafxModel *model;
    VX_TRY(request ? vmafx_model_load_request(&model, request, error)
                   : vmafx_model_load(&model, &VMAFX_INIT(VmafxModelConfig, .name = NULL), error));
    const VmafxStatus status = vmafx_add_model(context, model, VMAFX_PREDICT_ALL, error);
    vmafx_model_destroy(model);
    return status;
}

static VmafxStatus add_models(const Order *order, VmafxContext *context, VmafxError *error)
{
    if (text_of(order, "model", MOST_MODELS))
        return vx_fail(error, VMAFX_ERROR_USAGE, "at most %d models fit one run", MOST_MODELS);
    VmafxRequest *requests[MOST_MODELS] = {0};
    const char *taken[MOST_MODELS] = {0};
    VmafxStatus status = VMAFX_OK;
    for (int i = 0; status == VMAFX_OK && text_of(order, "model", i); i++) {
        status =
            vmafx_parse_model(&requests[i], text_of(order, "model", i), taken, (size_t)i, error);
        if (status == VMAFX_OK) {
            taken[i] = requests[i]->series;
            status = add_model(context, requests[i], error);
        }
    }
    for (int i = 0; i < MOST_MODELS; i++)
        vmafx_free(requests[i]);
    return status;
}

static VmafxStatus add_feature(VmafxContext *context, const char *text, VmafxError *error)
{
    VmafxRequest *request;
    VX_TRY(vmafx_parse_feature(&request, text, error));
    const VmafxStatus status =
        vmafx_add_feature(context, request->subject, request->items, request->item_count, error);
    vmafx_free(request);
    return status;
}

static VmafxStatus add_requests(const Order *order, VmafxContext *context, VmafxError *error)
{
    if (!text_of(order, "model", 0) && !text_of(order, "feature", 0) &&
        !text_of(order, "tiny_model", 0))
        return add_model(context, NULL, error);
    VX_TRY(add_models(order, context, error));
    for (int i = 0; text_of(order, "feature", i); i++)
        VX_TRY(add_feature(context, text_of(order, "feature", i), error));
    for (int i = 0; text_of(order, "tiny_model", i); i++) {
        const VmafxLearnedConfig learned =
            VMAFX_INIT(VmafxLearnedConfig, .path = text_of(order, "tiny_model", i));
        VX_TRY(vmafx_add_learned_model(context, &learned, error));
    }
    return VMAFX_OK;
}

VmafxStatus vx_order_start(Order *order, VmafxContext **context, VmafxNeeds *needs,
                           VmafxError *error)
{
    const Clip *clips = order->clips;
    int absent;
    const int device = clips[0].api->mapGetIntSaturated(order->arguments, "device", 0, &absent);
    if (device < 0)
        return vx_fail(error, VMAFX_ERROR_OPTION, "device cannot be %d", device);
    const VmafxConfig config =
        VMAFX_INIT(VmafxConfig, .threads = order->threads, .backend = text_of(order, "backend", 0),
                   .default_backend = "auto", .device = (unsigned)device, .on_warning = on_warning,
                   .on_note = on_note, .user = order);
    VX_TRY(vmafx_create(context, &config, error));
    VX_TRY(add_requests(order, *context, error));
    return vmafx_start_videos(*context, &clips[0].video, &(const VmafxVideo *){&clips[1].video},
                              (uint64_t)clips[0].info.frames, needs, error);
}
