#include "model/target.h"

#include <string.h>

#include "model/regression.h"

typedef struct Word {
    const char *key;
    const char *text;
    unsigned value;
} Word;

static const Word words[] = {
    {"range", "limited", VMAFX_RANGE_LIMITED}, {"range", "full", VMAFX_RANGE_FULL},
    {"matrix", "bt709", MATRIX_BT709},         {"matrix", "bt2020nc", MATRIX_BT2020},
    {"matrix", "ictcp", MATRIX_ICTCP},         {"trc", "bt709", TRANSFER_BT709},
    {"trc", "smpte2084", TRANSFER_PQ},         {"primaries", "bt709", PRIMARIES_BT709},
    {"primaries", "bt2020", PRIMARIES_BT2020}, {"primaries", "smpte432", PRIMARIES_P3},
};

static const char *text_of(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

static unsigned value_of(const json_t *object, const char *key)
{
    for (const Word *word = words; word < words + VX_COUNT(words); word++) {
        if (strcmp(word->key, key) == 0 && strcmp(word->text, text_of(object, key)) == 0)
            return word->value;
    }
    return 0;
}

static Colours colours_of(const json_t *object)
{
    return (Colours){value_of(object, "range"), value_of(object, "matrix"), value_of(object, "trc"),
                     value_of(object, "primaries")};
}

static bool is_given(const json_t *value)
{
    return value && !json_is_null(value);
}

VmafxStatus vx_model_target_read(ModelTarget *target, const json_t *block, VmafxError *error)
{
    if (!is_given(block))
        return VMAFX_OK;
    const Colours colours = colours_of(json_object_get(block, "colorspace"));
    const Colours known = VX_TARGET_COLOURS;
    if (memcmp(&colours, &known, sizeof known) != 0 ||
        strcmp(text_of(block, "pixel_format"), "420") != 0 ||
        json_number_value(json_object_get(block, "bit_depth")) != TARGET_DEPTH)
        return vx_bad_model(error,
                            "conversion_target: only that of Netflix's HDR models is known: the "
                            "colorspace limited, bt2020, smpte2084 and ictcp, the pixel_format "
                            "\"420\" and a bit_depth of 16");
    const json_t *resolution = json_object_get(block, "resolution");
    const double display = json_number_value(json_object_get(resolution, "display"));
    if (is_given(resolution) && display != 1080 && display != 2160)
        return vx_bad_model(error, "conversion_target: resolution.display must be 1080 or 2160");
    target->display = is_given(resolution) ? (unsigned)display : TARGET_UNSCALED;

    const json_t *assumed = json_object_get(block, "assumed_color_if_untagged");
    target->assumed = colours_of(assumed);
    if (is_given(assumed) && !vx_is_complete(&target->assumed))
        return vx_bad_model(error, "conversion_target: assumed_color_if_untagged needs a known "
                                   "range, primaries, trc and matrix");
    return VMAFX_OK;
}
