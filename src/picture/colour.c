#include "picture/colour.h"

#include "picture/video.h"

enum { WEIGHT_BITS = 15 };

/* Of G, B and R in each plane, at limited range. */
static const int16_t bt601[3][3] = {
    {16519, 3208, 8414}, {-9528, 14392, -4865}, {-12061, -2332, 14392}};
static const int16_t bt709[3][3] = {
    {20127, 2032, 5983}, {-11094, 14392, -3298}, {-13073, -1320, 14392}};
static const int16_t bt2020[3][3] = {
    {19080, 1669, 7393}, {-10373, 14392, -4019}, {-13235, -1158, 14392}};

/* Full range is (min(x, ceiling) * gain - loss) >> shift, for an x of 15 or 19 bits. */
typedef struct RangeGain {
    int32_t ceiling;
    uint32_t gain;
    uint32_t loss;
    int shift;
} RangeGain;

static RangeGain stretch_of(bool chroma, bool fine)
{
    static const RangeGain stretches[2][2] = {
        {{30189, 19077, 39057361, 14}, {30189 * 16, 4769, 39057361 * 4, 12}},
        {{30775, 4663, 9289992, 12}, {30775 * 16, 4663, 9289992 * 16, 12}},
    };
    return stretches[chroma][fine];
}

ColourMix vx_colour_mix(int plane, unsigned matrix, VmafxRange range, int depth)
{
    const int16_t *weight = (matrix == MATRIX_BT709    ? bt709
                             : matrix == MATRIX_BT2020 ? bt2020
                                                       : bt601)[plane];
    const bool fine = depth > 14;
    const int limited_bits = fine ? 16 : 14;
    const int stretched_bits = fine ? 19 : 15;
    const int shift = WEIGHT_BITS + depth - limited_bits;
    const RangeGain stretch =
        range == VMAFX_RANGE_FULL ? stretch_of(plane > 0, fine) : (RangeGain){INT32_MAX, 1, 0, 0};
    const int last_shift = stretch.shift + stretched_bits - depth;
    return (ColourMix){
        .weight = {weight[0], weight[1], weight[2]},
        .offset = ((plane ? 128 : 16) << (WEIGHT_BITS + depth - 8)) + (1 << (shift - 1)),
        .shift = shift,
        .ceiling = stretch.ceiling >> (stretched_bits - limited_bits),
        .gain = stretch.gain << (stretched_bits - limited_bits),
        .bias = (1U << (last_shift - 1)) - stretch.loss,
        .last_shift = last_shift,
    };
}
