/* What all of CAMBI's forms share, the GPU's kernels included. */
#pragma once

#include "base/common.h"

enum {
    CAMBI_SCALES = 5,
    CAMBI_MAX_STEPS = 32,
    CAMBI_MAX_WINDOW = 65,
    CAMBI_RECIPROCALS = CAMBI_MAX_WINDOW * CAMBI_MAX_WINDOW + 1,
    CAMBI_CODES = 1025, /* rounding a deeper sample can give 1024 */
    CAMBI_MASK_RADIUS = 3,
    CAMBI_MASK_SIDE = 2 * CAMBI_MASK_RADIUS + 1,
};

/* A banding value is 0 or a float of at least 0.5, so it is a whole number of these parts. */
#define CAMBI_UNIT 16777216.0F

/* A marked sample is a code, with this bit set outside the flat areas. */
#define CAMBI_NOT_FLAT 0x8000

typedef struct CambiScale {
    int width;
    int height;
    uint32_t pooled; /* how many of the largest banding values are summed */
    size_t start;    /* samples in the earlier scales */
} CambiScale;

/* Step d is admitted at the codes from lowest[d - 1] to highest[d - 1]. */
typedef struct CambiSteps {
    int count;
    int lowest[CAMBI_MAX_STEPS];
    int highest[CAMBI_MAX_STEPS];
    int weight[CAMBI_MAX_STEPS];
    int first_counted; /* no other code matters to any banding value */
    int last_counted;
} CambiSteps;

/* Banding values are below 2^14, so three digits tell them apart for a radix selection. */
enum { CAMBI_DIGIT_BITS = 9, CAMBI_DIGITS = 1 << CAMBI_DIGIT_BITS, CAMBI_KEY_DIGITS = 3 };
#define CAMBI_KEY_ORIGIN 0x3E800000U /* the bits of 0.25 */

VX_INLINE uint64_t vx_cambi_in_units(float banding)
{
    return (uint64_t)(int64_t)(banding * CAMBI_UNIT);
}

VX_INLINE int vx_cambi_code(int sample, int depth)
{
    return ((VX_MIN(sample, (1 << depth) - 1) << 10) + (1 << (depth - 1))) >> depth;
}

/* The value that occurs twice, or else the smallest. */
VX_INLINE uint16_t vx_cambi_mode(uint16_t a, uint16_t b, uint16_t c)
{
    const uint16_t low = VX_MIN(b, c);
    const uint16_t high = VX_MAX(b, c);
    const int twice = (a == high) | (low == high);
    return twice ? high : VX_MIN(a, low);
}

VX_INLINE bool vx_cambi_admits(const CambiSteps *steps, int step, int code)
{
    return code >= steps->lowest[step - 1] && code <= steps->highest[step - 1];
}

/* For a sample whose window holds `same` of its own code and `other` of one a step away. */
VX_INLINE float vx_cambi_banding(const float *reciprocals, int weight, int same, int other)
{
    return (float)(weight * same * other) * reciprocals[same + other];
}
