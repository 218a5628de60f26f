#include "picture/description.h"

typedef struct Meaning {
    const char *name;
    unsigned same_as; /* 0: it stands for itself */
    bool supported;
} Meaning;

enum { HIGHEST_VALUE = 22, MOST_SD_LINES = 650 };

static const Meaning meanings[PROPERTY_COUNT][HIGHEST_VALUE + 1] =
    {
        [PROPERTY_MATRIX] =
            {
                [MATRIX_BT709] = {"bt709", .supported = true},
                [4] = {"fcc"},
                [MATRIX_BT470BG] = {"bt470bg", MATRIX_SMPTE170M, true},
                [MATRIX_SMPTE170M] = {"smpte170m", .supported = true},
                [7] = {"smpte240m"},
                [8] = {"ycgco"},
                [MATRIX_BT2020] = {"bt2020nc", .supported = true},
                [10] = {"bt2020c"},
                [11] = {"smpte2085"},
                [12] = {"chroma-derived-nc"},
                [13] = {"chroma-derived-c"},
                [MATRIX_ICTCP] = {"ictcp"},
                [15] = {"ipt-c2"},
                [16] = {"ycgco-re"},
                [17] = {"ycgco-ro"},
            },
        [PROPERTY_TRANSFER] =
            {
                [TRANSFER_BT709] = {"bt709", .supported = true},
                [TRANSFER_GAMMA22] = {"gamma22", .supported = true},
                [TRANSFER_GAMMA28] = {"gamma28", .supported = true},
                [6] = {"smpte170m", TRANSFER_BT709, true},
                [7] = {"smpte240m", TRANSFER_BT709, true},
                [TRANSFER_LINEAR] = {"linear", .supported = true},
                [9] = {"log100"},
                [10] = {"log316"},
                [11] = {"iec61966-2-4"},
                [12] = {"bt1361e"},
                [TRANSFER_SRGB] = {"iec61966-2-1", .supported = true},
                [14] = {"bt2020-10", TRANSFER_BT709, true},
                [15] = {"bt2020-12", TRANSFER_BT709, true},
                [TRANSFER_PQ] = {"smpte2084", .supported = true},
                [17] = {"smpte428"},
                [TRANSFER_HLG] = {"arib-std-b67", .supported = true},
            },
        [PROPERTY_PRIMARIES] =
            {
                [PRIMARIES_BT709] = {"bt709", .supported = true},
                [4] = {"bt470m"},
                [PRIMARIES_BT470BG] = {"bt470bg", .supported = true},
                [PRIMARIES_SMPTE170M] = {"smpte170m", .supported = true},
                [7] = {"smpte240m", PRIMARIES_SMPTE170M, true},
                [8] = {"film"},
                [PRIMARIES_BT2020] = {"bt2020", .supported = true},
                [10] = {"smpte428"},
                [11] = {"smpte431"},
                [PRIMARIES_P3] = {"smpte432", .supported = true},
                [22] = {"ebu3213"},
            },
};

static Meaning meaning_of(ColourProperty property, unsigned value)
{
    if (property == PROPERTY_MATRIX && value == MATRIX_IDENTITY)
        return (Meaning){"gbr", .supported = true};
    if (property == PROPERTY_TRANSFER && value == TRANSFER_PACKED)
        return (Meaning){"linear", .supported = true};
    return meanings[property][value <= HIGHEST_VALUE ? value : 0];
}

const char *vx_colour_name(ColourProperty property, unsigned value)
{
    return meaning_of(property, value).name;
}

const char *vx_range_name(VmafxRange range)
{
    return range == VMAFX_RANGE_FULL ? "full" : range == VMAFX_RANGE_LIMITED ? "limited" : NULL;
}

const char *vx_property_name(ColourProperty property)
{
    static const char *const names[PROPERTY_COUNT] = {"matrix", "transfer", "primaries"};
    return names[property];
}

const char *vx_colour_option(ColourProperty property, bool distorted)
{
    static const char *const names[PROPERTY_COUNT][2] = {
        {"color_matrix_ref", "color_matrix_dist"},
        {"color_trc_ref", "color_trc_dist"},
        {"color_primaries_ref", "color_primaries_dist"}};
    return names[property][distorted];
}

static unsigned plain_value(ColourProperty property, unsigned value)
{
    const Meaning meaning = meaning_of(property, value);
    if (!meaning.name)
        return 0;
    return meaning.same_as ? meaning.same_as : value;
}

bool vx_colours_differ(ColourProperty property, unsigned a, unsigned b)
{
    a = plain_value(property, a);
    b = plain_value(property, b);
    return a && b && a != b;
}

Colours vx_colours_of(const VmafxVideo *video)
{
    return (Colours){video->range,
                     video->rgb ? MATRIX_IDENTITY : plain_value(PROPERTY_MATRIX, video->matrix),
                     plain_value(PROPERTY_TRANSFER, video->transfer),
                     plain_value(PROPERTY_PRIMARIES, video->primaries)};
}

Colours vx_colours_filled(Colours own, Colours other)
{
    return (Colours){own.range ? own.range : other.range, own.matrix ? own.matrix : other.matrix,
                     own.transfer ? own.transfer : other.transfer,
                     own.primaries ? own.primaries : other.primaries};
}

Colours vx_colours_inherited(Colours own, Colours reference, bool floating)
{
    if (floating && vx_is_linear(reference.transfer))
        reference.transfer = 0;
    return vx_colours_filled(own, reference);
}

Colours vx_colours_with_defaults(Colours known, int height)
{
    const bool rgb = known.matrix == MATRIX_IDENTITY;
    const bool wide = vx_is_wide(&known);
    const unsigned narrow_matrix = height > MOST_SD_LINES ? MATRIX_BT709 : MATRIX_SMPTE170M;
    return vx_colours_filled(known, (Colours){rgb ? VMAFX_RANGE_FULL : VMAFX_RANGE_LIMITED,
                                              wide ? MATRIX_BT2020 : narrow_matrix,
                                              rgb ? TRANSFER_SRGB : TRANSFER_BT709,
                                              wide ? PRIMARIES_BT2020 : PRIMARIES_BT709});
}

static Colours with_defaults(Colours known, const VmafxVideo *video)
{
    return vx_colours_with_defaults(known, (int)vx_shown_format(video).height);
}

Colours vx_usual_colours(const VmafxVideo *video)
{
    return with_defaults(vx_colours_of(video), video);
}

ColourChange vx_colour_change(const VmafxVideo *video, Colours wanted)
{
    Colours own = vx_colours_of(video);
    if (video->rgb) {
        own = vx_colours_filled(own, (Colours){.range = VMAFX_RANGE_FULL});
        wanted =
            vx_colours_filled(wanted, (Colours){VMAFX_RANGE_LIMITED, .matrix = MATRIX_SMPTE170M});
    }
    ColourChange change = {.from = with_defaults(vx_colours_filled(own, wanted), video)};
    change.to = vx_colours_filled(wanted, change.from);

    /* Each step needs the properties of those around it. */
    if (vx_colours_differ(PROPERTY_PRIMARIES, change.from.primaries, change.to.primaries))
        return change;
    change.from.primaries = change.to.primaries = 0;
    if (vx_colours_differ(PROPERTY_TRANSFER, change.from.transfer, change.to.transfer))
        return change;
    change.from.transfer = change.to.transfer = 0;
    if (vx_colours_differ(PROPERTY_MATRIX, change.from.matrix, change.to.matrix) &&
        video->format.chroma != VMAFX_CHROMA_400)
        return change;
    change.from.matrix = change.to.matrix = 0;
    return change.from.range != change.to.range ? change : (ColourChange){0};
}

ColourProperty vx_unsupported_colour(const Colours *colours)
{
    ColourProperty property = 0;
    for (; property < PROPERTY_COUNT; property++) {
        const unsigned value = vx_colour_value(colours, property);
        if (value && !meaning_of(property, value).supported)
            break;
    }
    return property;
}
