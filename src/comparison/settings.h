/* The options of one call to vmafx_score_files, parsed and checked. */
#pragma once

#include "base/json.h"
#include "base/spelling.h"
#include "engine/request/plan.h"

typedef enum AlignMode { ALIGN_CHECK, ALIGN_AUTO, ALIGN_OFF } AlignMode;
typedef enum DecoderChoice { DECODER_AUTO, DECODER_SOFTWARE, DECODER_HARDWARE } DecoderChoice;
typedef enum FpsMode { FPS_ORDER, FPS_MATCH, FPS_HOLD } FpsMode;
typedef enum DeinterlaceMode { DEINTERLACE_OFF, DEINTERLACE_AUTO } DeinterlaceMode;
typedef enum ColourMode { COLOUR_OFF, COLOUR_MATCH } ColourMode;
typedef enum ChromaChoice {
    SCORE_CHROMA_REFERENCE,
    SCORE_CHROMA_COARSER,
    SCORE_CHROMA_420,
    SCORE_CHROMA_422,
    SCORE_CHROMA_444,
} ChromaChoice;

extern const char *const vx_scale_names[];
extern const char *const vx_align_names[];

/* From an input's first frame. */
typedef struct Time {
    bool given;
    int64_t nanoseconds;
} Time;

typedef struct Segmenting {
    enum { SEGMENTS_NONE, SEGMENTS_SHOTS, SEGMENTS_KEYFRAMES, SEGMENTS_TIMED } kind;
    Time length;
} Segmenting;

typedef struct CropChoice {
    bool automatic;
    VmafxArea area; /* of the picture as it is shown */
} CropChoice;

typedef struct Display {
    Screen screen;
    const char *name;
} Display;

/* What is said of the reference, or of all distorted inputs. */
typedef struct SideSettings {
    CropChoice crop; /* only the reference's can be automatic, which then concerns both sides */
    Time start;
    const char *filter;
    unsigned stream; /* plus 1; 0: the default */
    unsigned width;  /* these two: of raw video, in place of the files' `raw_format`; or 0 */
    unsigned height;
    Colours colour; /* with the options for both sides filled in */
} SideSettings;

/* Its strings are the caller's. */
typedef struct Settings {
    bool match; /* already expanded into the others */
    ScaleMethod scale;
    AlignMode align;
    DecoderChoice decoder;
    Display display;
    Time start;
    Time end;
    FpsMode fps;
    bool fps_named; /* and not only implied by `match` */
    DeinterlaceMode deinterlace;
    ColourMode colour_mode;
    Colours colour;
    ChromaChoice score_chroma;
    VmafxRatio rate; /* of inputs that state none */
    Segmenting segments;
    SideSettings reference;
    SideSettings distorted;
    VmafxSpelling spelling;
} Settings;

VmafxStatus vx_settings_parse(Settings *settings, const VmafxFiles *files, VmafxError *error);

/* Whether pairs depend on what their pictures show. */
static inline bool vx_looks_at_pictures(const Settings *settings)
{
    return settings->align == ALIGN_AUTO || settings->reference.crop.automatic;
}

/* {"options": [{name, type, choices, codes, form, help, plain}]}, where `codes` has the number in a
 * VmafxVideo for each choice of a colour, and 256 for RGB. NULL if out of memory. */
json_t *vx_settings_describe(void);

static inline Spelt vx_spell(const Settings *settings, const char *name, const char *value)
{
    return vx_spell_as(settings->spelling, name, value);
}
