/* CAMBI's tables: which steps can be seen at which codes, reciprocals, and sampling positions. */
#include <math.h>
#include <string.h>

#include "base/exact_math.h"
#include "metric/cambi/tables.h"

enum { BLACK = 64, WHITE = 940, TOP_CODE = 1023 };

static double bt1886_luminance(double signal)
{
    const double white = vx_pow(300, 1 / 2.4);
    const double black = vx_pow(0.01, 1 / 2.4);
    return vx_pow(white - black, 2.4) * vx_pow(signal + black / (white - black), 2.4);
}

static double pq_luminance(double signal)
{
    const double root = vx_pow(signal, 1 / 78.84375);
    const double ratio = fmax(root - 0.8359375, 0) / (18.8515625 - 18.6875 * root);
    return 10000 * vx_pow(ratio, 1 / 0.1593017578125);
}

typedef struct Display {
    double luminance[WHITE + 1]; /* in cd/m2, from BLACK on */
    double threshold;
} Display;

static bool visible(const Display *display, int code, int step)
{
    const double luminance = display->luminance[code];
    return display->luminance[VX_MIN(code + step, WHITE)] - luminance >
           display->threshold * luminance;
}

static int highest_visible(const Display *display, int step)
{
    if (!visible(display, BLACK, step))
        return 0;
    if (!visible(display, BLACK + 1, step))
        return BLACK;
    if (visible(display, WHITE - 1 - step, step) && visible(display, WHITE - step, step))
        return TOP_CODE;
    int code = BLACK + 1;
    while (visible(display, code + 1, step))
        code++;
    return code;
}

static int lowest_lit(const Display *display, double luminance)
{
    int code = BLACK;
    while (code < WHITE && display->luminance[code] < luminance)
        code++;
    return code == BLACK ? 0 : code;
}

static int step_weight(int step)
{
    static const int last_step[] = {1, 2, 3, 5, 7, 11, 15, 22, CAMBI_MAX_STEPS};
    int weight = 1;
    while (step > last_step[weight - 1])
        weight++;
    return weight;
}

static void plan_steps(CambiSteps *steps, const CambiOptions *options)
{
    const bool pq = strcmp(options->cambi_eotf, "pq") == 0 || strcmp(options->eotf, "pq") == 0;
    Display display = {.threshold = options->tvi_threshold};
    for (int code = BLACK; code <= WHITE; code++) {
        const double signal = (double)(code - BLACK) / (WHITE - BLACK);
        display.luminance[code] = pq ? pq_luminance(signal) : bt1886_luminance(signal);
    }
    const int lit = lowest_lit(&display, options->vis_lum_threshold);

    steps->count = 1 << options->max_log_contrast;
    int first = CAMBI_CODES;
    int last = -1;
    for (int step = 1; step <= steps->count; step++) {
        /* libvmaf lets every step reach `count` codes further into the dark than its own size. */
        const int lowest = VX_MAX(lit - step - steps->count + 1, 0);
        const int highest = highest_visible(&display, step);
        steps->lowest[step - 1] = lowest;
        steps->highest[step - 1] = highest;
        steps->weight[step - 1] = step_weight(step);
        if (lowest <= highest) {
            first = VX_MIN(first, lowest - step);
            last = VX_MAX(last, highest + step);
        }
    }
    steps->last_counted = VX_CLAMP(last, 0, CAMBI_CODES - 1);
    steps->first_counted = VX_CLAMP(first, 0, steps->last_counted);
}

/* The score is defined with 1/m written to nine significant digits, which moves some floats. */
static float nine_digit_reciprocal(int m)
{
    double scale = 1e8;
    for (int power = 1; power < m; power *= 10)
        scale *= 10;
    return (float)(rint(scale / m) / scale);
}

bool vx_cambi_make_tables(CambiPlan *plan, const CambiOptions *options, Arena *arena)
{
    CambiSteps *steps = &plan->steps;
    plan_steps(steps, options);

    float *reciprocals = vx_arena_alloc(arena, CAMBI_RECIPROCALS * sizeof *reciprocals);
    int32_t *admitted = vx_arena_alloc(arena, sizeof *admitted * CAMBI_CODES * steps->count);
    if (!reciprocals || !admitted)
        return false;
    for (int m = 1; m < CAMBI_RECIPROCALS; m++)
        reciprocals[m] = nine_digit_reciprocal(m);
    for (int i = 0; i < CAMBI_CODES * steps->count; i++)
        admitted[i] = -vx_cambi_admits(steps, i % steps->count + 1, i / steps->count);
    plan->reciprocals = reciprocals;
    plan->admitted = admitted;
    return true;
}

const int32_t *vx_cambi_sampling(int from, int to, Arena *arena)
{
    int32_t *positions = vx_arena_alloc(arena, to * sizeof *positions);
    if (!positions)
        return NULL;
    /* The drift of this running float sum is part of the definition. */
    const float stride = (float)from / (float)to;
    float position = (float)(stride / 2.0 - 0.5);
    for (int i = 0; i < to; i++) {
        positions[i] = VX_MIN((int)floor(position + 0.5), from - 1);
        position += stride;
    }
    return positions;
}
