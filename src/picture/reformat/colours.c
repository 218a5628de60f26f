#include "picture/reformat/colours.h"

#include <math.h>

#include "base/exact_math.h"
#include "os/thread.h"
#include "picture/recolour.h"

/* ---- Tables, with every constant and operation in float32 as in zimg. Light is in units of
 * 100 cd/m². Each is filled when it is first needed. ---- */

#define M1 (2610.0F / 16384)
#define M2 (2523.0F / 32)
#define C1 (107.0F / 128)
#define C2 (2413.0F / 128)
#define C3 (299.0F / 16)

static float pq_light[LIGHT_ENTRIES];
static float sdr_light[LIGHT_ENTRIES];
static float pq_signal[1 << 16];
static float sdr_signal[1 << 16];

static float half_value(int bits)
{
    const int finite = VX_MIN(bits, SIGNAL_ENTRIES - 2);
    const int exponent = VX_MAX(finite >> 10, 1);
    return (float)(finite - ((exponent - 1) << 10)) * 0x1p-25F * (float)(1 << exponent);
}

static void fill_pq_light(void)
{
    for (int i = 1; i < LIGHT_ENTRIES; i++) {
        const float t = vx_powf((float)i / GRID_STEPS, 1 / M2);
        pq_light[i] = 100 * vx_powf(VX_MAX(t - C1, 0) / (C2 - C3 * t), 1 / M1);
    }
}

static void fill_sdr_light(void)
{
    for (int i = 1; i < LIGHT_ENTRIES; i++)
        sdr_light[i] = vx_powf((float)i / GRID_STEPS, 2.4F);
}

static void fill_pq_signal(void)
{
    for (int i = 1; i < SIGNAL_ENTRIES; i++) {
        const float u = vx_powf(0.01F * half_value(i), M1);
        pq_signal[i] = vx_powf(1 + ((C1 - 1) + (C2 - C3) * u) / (1 + C3 * u), M2);
    }
}

static void fill_sdr_signal(void)
{
    for (int i = 1; i < SIGNAL_ENTRIES; i++)
        sdr_signal[i] = vx_powf(half_value(i), 1 / 2.4F);
}

static const float *light_table(unsigned transfer)
{
    static Once once[2] = {VX_ONCE, VX_ONCE};
    const bool pq = transfer == TRANSFER_PQ;
    if (!pq && transfer != TRANSFER_BT709)
        return NULL;
    vx_once(&once[pq], pq ? fill_pq_light : fill_sdr_light);
    return pq ? pq_light : sdr_light;
}

static const float *signal_table(unsigned transfer)
{
    static Once once[2] = {VX_ONCE, VX_ONCE};
    const bool pq = transfer == TRANSFER_PQ;
    vx_once(&once[pq], pq ? fill_pq_signal : fill_sdr_signal);
    return pq ? pq_signal : sdr_signal;
}

/* ---- Matrices ---- */

static Matrix planes_of(unsigned matrix)
{
    static const Matrix ictcp = {{{0.5, 0.5, 0},
                                  {6610 / 4096.0, -13613 / 4096.0, 7003 / 4096.0},
                                  {17933 / 4096.0, -17390 / 4096.0, -543 / 4096.0}}};
    return matrix == MATRIX_ICTCP ? ictcp : vx_planes_of_signal(matrix);
}

ColourPath vx_colour_path(const Colours *from, const Colours *to)
{
    ColourPath path = {0};
    vx_matrix_round(path.to_signal, vx_matrix_inverse(planes_of(from->matrix)));
    for (int i = 0; i < 9; i++) { /* where the inverse left a rounding error in place of 0 */
        float *factor = &path.to_signal[i / 3][i % 3];
        *factor = fabsf(*factor) < 1e-12F ? 0 : *factor;
    }
    vx_matrix_round(path.to_planes, planes_of(to->matrix));
    if (from->matrix == MATRIX_ICTCP)
        vx_matrix_round(path.mix[path.mix_count++], vx_matrix_inverse(vx_lms_of_light));
    if (from->primaries != to->primaries)
        vx_matrix_round(path.mix[path.mix_count++],
                        vx_gamut_change(from->primaries, to->primaries));
    if (to->matrix == MATRIX_ICTCP)
        vx_matrix_round(path.mix[path.mix_count++], vx_lms_of_light);
    path.through_light = path.mix_count || from->transfer != to->transfer;
    if (path.through_light) {
        path.light_table = light_table(from->transfer);
        path.curve = vx_curve_of(from->transfer, true);
        path.signal_table = signal_table(to->transfer);
    }
    return path;
}
