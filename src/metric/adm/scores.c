#include "metric/adm/scores.h"

#include <math.h>

static double ratio(double numerator, double denominator, double without_detail)
{
    return denominator == 0 ? without_detail : numerator / denominator;
}

void vx_adm_ratios(const AdmPooled levels[ADM_LEVELS], const Format *format, double *values)
{
    double numerator = 0, denominator = 0, aim = 0;
    for (int level = 0; level < ADM_LEVELS; level++) {
        const AdmPooled pooled = levels[level];
        numerator += pooled.numerator;
        denominator += pooled.denominator;
        aim += pooled.aim;
        values[ADM_OUT_SCALES + level] = ratio(pooled.numerator, pooled.denominator, 1);
        values[ADM_OUT_LEVEL_PAIRS + 2 * level] = pooled.numerator;
        values[ADM_OUT_LEVEL_PAIRS + 2 * level + 1] = pooled.denominator;
    }
    const double least = 1e-10 * ((double)format->width[0] * format->height[0]) / (1920.0 * 1080);
    numerator = numerator < least ? 0 : numerator;
    denominator = denominator < least ? 0 : denominator;
    values[ADM_OUT_ADM2] = values[ADM_OUT_DEBUG_ADM] = ratio(numerator, denominator, 1);
    values[ADM_OUT_AIM] = ratio(aim, denominator, 0);
    values[ADM_OUT_NUMERATOR] = numerator;
    values[ADM_OUT_DENOMINATOR] = denominator;
}
