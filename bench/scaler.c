/* The scaler's time for one luma plane: scaler [BACKEND]. On the CPU it is set against libswscale's
 * exact mode, in one thread's CPU time. With a back end it is the time on that GPU. */
#include <libavutil/pixfmt.h>
#include <libswscale/swscale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "device.h"
#include "os/pages.h"

/* The two scalers take turns with runs of frames, and the best frame counts. */
enum { ROUNDS = 8, RUN_FRAMES = 5, LAUNCHES = 200 };

typedef struct Scaling {
    unsigned from[2];
    unsigned to[2];
    unsigned depth;
    ScaleMethod method;
} Scaling;

static VmafxError error;

static double seconds(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static void time_cpu(const Conversion *conversion, const Canvas *stored, Arena *arena)
{
    static const int methods[] = {SWS_BICUBIC, SWS_BILINEAR, SWS_LANCZOS};
    const Format *from = &stored->format, *to = &conversion->to;
    const enum AVPixelFormat format = to->depth == 8    ? AV_PIX_FMT_GRAY8
                                      : to->depth == 10 ? AV_PIX_FMT_GRAY10LE
                                                        : AV_PIX_FMT_GRAY16LE;
    struct SwsContext *theirs = sws_getContext(
        from->width[0], from->height[0], format, to->width[0], to->height[0], format,
        methods[conversion->target.method] | SWS_BITEXACT | SWS_ACCURATE_RND, NULL, NULL, NULL);
    const Picture in = canvas_padded(from, stored, arena);
    const Picture ours = canvas_padded(to, NULL, arena), other = canvas_padded(to, NULL, arena);
    /* As a lane does for its pictures. */
    vx_pages_prefer_huge((void *)ours.plane[0].data, (size_t)ours.plane[0].stride * to->height[0]);
    vx_pages_prefer_huge((void *)other.plane[0].data,
                         (size_t)other.plane[0].stride * to->height[0]);
    void *scratch = vx_arena_alloc(arena, conversion->scratch_size);
    if (!theirs || !scratch)
        abort();
    double best[2] = {INFINITY, INFINITY};
    for (int i = 0; i < 2 * ROUNDS * RUN_FRAMES; i++) {
        const int who = i / RUN_FRAMES % 2;
        const double start = seconds(CLOCK_THREAD_CPUTIME_ID);
        if (who == 0)
            vx_convert(conversion, &in, &ours, scratch);
        else
            sws_scale(theirs, (const uint8_t *const[4]){in.plane[0].data},
                      (int[4]){(int)in.plane[0].stride}, 0, from->height[0],
                      (uint8_t *const[4]){(uint8_t *)other.plane[0].data},
                      (int[4]){(int)other.plane[0].stride});
        best[who] = fmin(best[who], seconds(CLOCK_THREAD_CPUTIME_ID) - start);
    }
    sws_freeContext(theirs);
    if (!canvas_equals(&(Canvas){.format = *to, .picture = ours}, 0, other.plane[0]))
        exit(1);
    printf("%6.2f ms, libswscale %6.2f ms: %4.1f times as fast\n", best[0] * 1e3, best[1] * 1e3,
           best[1] / best[0]);
}

/* The launches follow each other in one graph, so the host's part in them does not count. */
static void time_gpu(const Conversion *conversion, const Canvas *stored, const char *backend)
{
    Gpu gpu;
    device_open(&gpu, backend, 0);
    const Picture from = device_upload(&gpu, &stored->format, stored);
    const Picture to = device_upload(&gpu, &conversion->to, NULL);
    GpuProgram program = {.gpu = &gpu};
    const int launches = gpu.facts.is_cpu ? 1 : LAUNCHES;
    for (int i = 0; i < launches; i++)
        vx_convert_on_gpu(conversion, &from, &to, &program);
    device_check(vx_gpu_program_check(&program, &error), &error);
    if (!gpu.facts.lacks_graphs)
        device_check(vx_gpu_program_record(&program, gpu.stream, &error), &error);
    double best = INFINITY;
    for (int round = 0; round < (gpu.facts.is_cpu ? 1 : ROUNDS); round++) {
        const double start = seconds(CLOCK_MONOTONIC);
        device_check(vx_gpu_program_run(&program, gpu.stream, &error), &error);
        device_check(vx_gpu_drain(&gpu, gpu.stream, &error), &error);
        best = fmin(best, seconds(CLOCK_MONOTONIC) - start);
    }
    printf("%6.1f us on %s\n", best * 1e6 / launches, gpu.facts.name);
    vx_gpu_close(&gpu);
    vx_gpu_program_free(&program);
}

static void time_scaling(const Scaling *scaling, const char *backend)
{
    static const char *const methods[] = {"bicubic", "bilinear", "lanczos"};
    const VmafxVideo video = {
        .format = {scaling->from[0], scaling->from[1], scaling->depth, VMAFX_CHROMA_400}};
    const Target target = {{scaling->to[0], scaling->to[1], scaling->depth, VMAFX_CHROMA_400},
                           .method = scaling->method};
    Arena arena = {0};
    Conversion conversion;
    device_check(vx_conversion_make(&conversion, &video, &target, PLANES_LUMA, vx_best_isa(0),
                                    &arena, &error),
                 &error);
    const Format format = vx_stored_format(&video);
    Canvas stored = canvas_draw(&format, PATTERN_NOISE);
    printf("%4up to %4up %2u bits %-8s ", scaling->from[1], scaling->to[1], scaling->depth,
           methods[scaling->method]);
    if (backend)
        time_gpu(&conversion, &stored, backend);
    else
        time_cpu(&conversion, &stored, &arena);
    canvas_free(&stored);
    vx_arena_free(&arena);
}

int main(int count, char **arguments)
{
    static const Scaling scalings[] = {
        {{640, 360}, {1920, 1080}, 8, SCALE_BICUBIC},
        {{1280, 720}, {1920, 1080}, 8, SCALE_BICUBIC},
        {{1280, 720}, {1920, 1080}, 10, SCALE_BICUBIC},
        {{1280, 720}, {1920, 1080}, 16, SCALE_BICUBIC},
        {{1280, 720}, {1920, 1080}, 8, SCALE_BILINEAR},
        {{1280, 720}, {1920, 1080}, 8, SCALE_LANCZOS},
        {{1920, 1080}, {3840, 2160}, 8, SCALE_BICUBIC},
        {{1920, 1080}, {3840, 2160}, 10, SCALE_BICUBIC},
        {{1920, 1080}, {1280, 720}, 8, SCALE_BICUBIC},
        {{1920, 1080}, {1280, 720}, 10, SCALE_BICUBIC},
        {{3840, 2160}, {1920, 1080}, 8, SCALE_BICUBIC},
        {{3840, 2160}, {1920, 1080}, 10, SCALE_BICUBIC},
        {{3840, 2160}, {640, 360}, 8, SCALE_BICUBIC},
        {{3840, 2160}, {640, 360}, 10, SCALE_BICUBIC},
    };
    const char *backend = count > 1 ? arguments[1] : NULL;
    if (!backend)
        printf("%s, libswscale %u\n", vx_isa_name(vx_best_isa(0)), swscale_version() >> 16);
    for (size_t i = 0; i < VX_COUNT(scalings); i++)
        time_scaling(&scalings[i], backend);
    return 0;
}
