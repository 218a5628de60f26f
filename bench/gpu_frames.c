/* Frames per second with the frames already on the device, start-up left out. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "gpu/backends.h"
#include "picture/video.h"
#include "scene.h"

static const char usage[] =
    "usage: gpu_frames BACKEND [--hdr10] MODEL REF.y4m DIS.y4m [FRAMES [THREADS]]\n"
    "       gpu_frames BACKEND [--hdr10] --feature FEATURE REF.y4m DIS.y4m [FRAMES [THREADS]]\n"
    "Scores the first three frames of two 4:2:0 files over and over, as video of 25 frames a\n"
    "second. With --hdr10 they are PQ in BT.2020, which the HDR models need to be told.\n";

/* Enough copies that the device's cache cannot hold them. */
enum { COPIES = 48, WARM_UP = 100 };

typedef struct Bench {
    const char *request; /* as the program takes a model or a feature */
    bool is_feature;
    bool hdr10;
    Gpu gpu;
    Scene scene;
    VmafxContext *context;
    VmafxFrame frames[COPIES][2];
    VmafxError error;
} Bench;

static double seconds(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static void keep(void *user)
{
    (void)user;
}

static VmafxStatus upload(Bench *bench, const Picture *picture, VmafxFrame *frame)
{
    *frame = VMAFX_INIT(VmafxFrame, .on_device = true, .release = keep);
    const Format *format = &bench->scene.format;
    for (int p = 0; p < 3; p++) {
        const Plane plane = picture->plane[p];
        const size_t bytes = plane.stride * (format->height[p] - 1) + vx_row_bytes(format, p);
        void *memory;
        VX_TRY(vx_gpu_create(&bench->gpu, GPU_MEMORY, bytes, &memory, &bench->error));
        VX_TRY(
            vx_gpu_copy_now(&bench->gpu, GPU_TO_DEVICE, memory, plane.data, bytes, &bench->error));
        frame->data[p] = memory;
        frame->stride[p] = plane.stride;
    }
    return VMAFX_OK;
}

static VmafxStatus add_request(Bench *bench)
{
    VmafxError *error = &bench->error;
    VmafxRequest *request;
    VmafxModel *model = NULL;
    VX_TRY(bench->is_feature ? vmafx_parse_feature(&request, bench->request, error)
                             : vmafx_parse_model(&request, bench->request, NULL, 0, error));
    VmafxStatus status = bench->is_feature
                             ? vmafx_add_feature(bench->context, request->subject, request->items,
                                                 request->item_count, error)
                             : vmafx_model_load_request(&model, request, error);
    if (model && status == VMAFX_OK)
        status = vmafx_add_model(bench->context, model, VMAFX_PREDICT_SCORE, error);
    vmafx_model_destroy(model);
    vmafx_free(request);
    return status;
}

static VmafxStatus start(Bench *bench, const char *backend, unsigned threads)
{
    VmafxError *error = &bench->error;
    VX_TRY(vx_gpu_start(&bench->gpu, backend, (GpuRequest){0}, error));
    for (int i = 0; i < COPIES; i++) {
        const int age = SCENE_HISTORY - i % (1 + SCENE_HISTORY);
        VX_TRY(upload(bench, &bench->scene.reference[age], &bench->frames[i][0]));
        VX_TRY(upload(bench, bench->scene.distorted[age], &bench->frames[i][1]));
    }
    VX_TRY(vmafx_create(&bench->context,
                        &VMAFX_INIT(VmafxConfig, .backend = backend, .threads = threads), error));
    VX_TRY(add_request(bench));
    const Format *own = &bench->scene.format;
    VmafxVideo video =
        VMAFX_INIT(VmafxVideo, .format = {own->width[0], own->height[0], own->depth, own->chroma},
                   .chroma_width = own->width[1], .chroma_height = own->height[1],
                   .range = VMAFX_RANGE_LIMITED, .frame_rate = {25, 1});
    if (bench->hdr10) {
        video.matrix = MATRIX_BT2020;
        video.transfer = TRANSFER_PQ;
        video.primaries = PRIMARIES_BT2020;
    }
    return vmafx_start_videos(bench->context, &video, &(const VmafxVideo *){&video}, 0, NULL,
                              error);
}

static VmafxStatus score(Bench *bench, uint32_t first, uint32_t count)
{
    for (uint32_t index = first; index < first + count; index++) {
        const VmafxFrame *pair = bench->frames[index % COPIES];
        VX_TRY(vmafx_submit(bench->context, index, &pair[0], &(const VmafxFrame *){&pair[1]},
                            &bench->error));
    }
    return vmafx_wait(bench->context, &bench->error);
}

static VmafxStatus run(Bench *bench, const char *backend, uint32_t count, unsigned threads)
{
    VX_TRY(start(bench, backend, threads));
    VX_TRY(score(bench, 0, WARM_UP));
    const double wall = seconds(CLOCK_MONOTONIC), cpu = seconds(CLOCK_PROCESS_CPUTIME_ID);
    VX_TRY(score(bench, WARM_UP, count));
    const double rate = count / (seconds(CLOCK_MONOTONIC) - wall);
    const double host = (seconds(CLOCK_PROCESS_CPUTIME_ID) - cpu) / count * 1e6;
    double mean;
    VX_TRY(vmafx_finish(bench->context, &bench->error));
    VmafxSeries series = VMAFX_INIT(VmafxSeries, .name = "vmaf");
    if (bench->is_feature)
        vmafx_series(bench->context, 0, 0, &series);
    VX_TRY(
        vmafx_pool(bench->context, 0, series.name, "mean", VMAFX_ALL_FRAMES, &mean, &bench->error));
    const Format *format = &bench->scene.format;
    printf("%s %s %dp%d, %u threads, %s: %.0f frames/s, %.0f us of CPU a frame, mean %.6f\n",
           backend, bench->request, format->height[0], format->depth, threads,
           bench->gpu.facts.name, rate, host, mean);
    return VMAFX_OK;
}

int main(int argc, char **argv)
{
    static Bench bench;
    int at = 2;
    at += bench.hdr10 = at < argc && strcmp(argv[at], "--hdr10") == 0;
    at += bench.is_feature = at < argc && strcmp(argv[at], "--feature") == 0;
    if (argc < at + 3 || argc > at + 5 ||
        !scene_read(&bench.scene, argv[at + 1], argv[at + 2], 1)) {
        fputs(usage, stderr);
        return 2;
    }
    bench.request = argv[at];
    const uint32_t count = argc > at + 3 ? strtoul(argv[at + 3], NULL, 10) : 3000;
    const unsigned threads = argc > at + 4 ? strtoul(argv[at + 4], NULL, 10) : vmafx_core_count();
    const VmafxStatus status = run(&bench, argv[1], VX_MAX(count, 1), threads);
    if (status != VMAFX_OK)
        fprintf(stderr, "gpu_frames: %s\n", bench.error.message);
    vmafx_destroy(bench.context);
    vx_gpu_close(&bench.gpu);
    scene_free(&bench.scene);
    return status != VMAFX_OK;
}
