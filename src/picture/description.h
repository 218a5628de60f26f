/* What a video's samples mean as colours, and how that is to change. */
#pragma once

#include "picture/video.h"

/* H.273's numbers, and 0 for what is not known. */
typedef struct Colours {
    VmafxRange range;
    unsigned matrix;
    unsigned transfer;
    unsigned primaries;
} Colours;

/* Of R'G'B', since H.273's number for that is 0. */
enum { MATRIX_IDENTITY = 256 };

/* Linear RGB whose samples are those of picture/packed_float.h. */
enum { TRANSFER_PACKED = 256 };

typedef enum ColourProperty {
    PROPERTY_MATRIX,
    PROPERTY_TRANSFER,
    PROPERTY_PRIMARIES,
    PROPERTY_COUNT,
} ColourProperty;

static inline unsigned vx_colour_value(const Colours *colours, ColourProperty property)
{
    return property == PROPERTY_MATRIX     ? colours->matrix
           : property == PROPERTY_TRANSFER ? colours->transfer
                                           : colours->primaries;
}

/* FFmpeg's name for a value; NULL if it is not known. */
const char *vx_colour_name(ColourProperty property, unsigned value);

/* "limited" or "full"; NULL if it is not known. */
const char *vx_range_name(VmafxRange range);

/* "matrix", "transfer" or "primaries"; and the option that states it for one side. */
const char *vx_property_name(ColourProperty property);
const char *vx_colour_option(ColourProperty property, bool distorted);

/* Whether both values are known, and do not mean the same. */
bool vx_colours_differ(ColourProperty property, unsigned a, unsigned b);

/* What a video states. Values that mean the same get one number, and reserved ones 0. */
Colours vx_colours_of(const VmafxVideo *video);

/* `own`, with the values of `other` in place of the unknown. */
Colours vx_colours_filled(Colours own, Colours other);

/* The same with the reference's. If its samples are `floating`, that its light is linear says
 * nothing of an encode in integers. */
Colours vx_colours_inherited(Colours own, Colours reference, bool floating);

/* The same with what is usual for such colours and such a height. */
Colours vx_colours_with_defaults(Colours known, int height);

/* What a video states, with what is usual for such a video in place of the unknown. */
Colours vx_usual_colours(const VmafxVideo *video);

static inline bool vx_is_complete(const Colours *colours)
{
    return colours->range && colours->matrix && colours->transfer && colours->primaries;
}

static inline bool vx_is_hdr(unsigned transfer)
{
    return transfer == TRANSFER_PQ || transfer == TRANSFER_HLG;
}

static inline bool vx_is_wide(const Colours *known)
{
    return vx_is_hdr(known->transfer) || known->matrix == MATRIX_BT2020 ||
           known->primaries == PRIMARIES_BT2020;
}

static inline bool vx_is_linear(unsigned transfer)
{
    return transfer == TRANSFER_LINEAR || transfer == TRANSFER_PACKED;
}

typedef struct LumaWeights {
    double red;
    double blue;
} LumaWeights;

/* Any matrix but BT.709 and BT.2020 is taken as BT.601. */
static inline LumaWeights vx_luma_weights(unsigned matrix)
{
    return matrix == MATRIX_BT709    ? (LumaWeights){0.2126, 0.0722}
           : matrix == MATRIX_BT2020 ? (LumaWeights){0.2627, 0.0593}
                                     : (LumaWeights){0.299, 0.114};
}

/* A property that is not needed is 0 on both sides, and any other is known on both. */
typedef struct ColourChange {
    Colours from;
    Colours to;
} ColourChange;

/* Only what is known on both sides can differ. RGB always becomes Y'CbCr. */
ColourChange vx_colour_change(const VmafxVideo *video, Colours wanted);

/* The first property that has a value which cannot be converted, or PROPERTY_COUNT. */
ColourProperty vx_unsupported_colour(const Colours *colours);
