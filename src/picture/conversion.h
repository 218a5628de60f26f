/* A planned conversion, and where it finds its samples. */
#pragma once

#include "picture/recolour.h"
#include "picture/rows.h"

/* What a picture is brought to. */
typedef struct Target {
    /* 4:2:0, 4:2:2 or 4:4:4, at least as deep as the video; or the video's own. */
    VmafxFormat format;
    VmafxRange range;   /* these two concern only RGB, which becomes Y'CbCr by them */
    unsigned matrix;    /* 0: BT.601 */
    ScaleMethod method; /* SCALE_NONE never comes with another size; chroma then takes bicubic */
    Colours matched;    /* what any video is brought to where it states otherwise */

    /* Not 0: a video keeps its colours, RGB too, and its chroma, which is no finer than the
     * format's. Targets are compared as bytes, so it is no bool. */
    unsigned as_decoded;

    /* If these are known, a video is brought to them and to the format, whatever its depth, as
     * reformat/reformat.h says. Of the other fields only `method` then counts. */
    Colours reformatted;
} Target;

static inline bool vx_reformats(const Target *target)
{
    return target->reformatted.matrix != 0;
}

/* Whether both sides of a pair are brought to one coding only as far as `matched` says. */
static inline bool vx_compares_samples(const Target *target)
{
    return !target->as_decoded && !vx_reformats(target);
}

/* The chroma format of the planes that a video gets. */
static inline VmafxChroma vx_chroma_in(const Target *target, const VmafxVideo *video)
{
    const VmafxChroma own = video->format.chroma;
    const VmafxChroma chroma =
        target->as_decoded && own != VMAFX_CHROMA_400 ? own : target->format.chroma;
    return chroma == VMAFX_CHROMA_411 ? VMAFX_CHROMA_422 : chroma;
}

static inline ColourChange vx_change_to(const Target *target, const VmafxVideo *video)
{
    if (!vx_compares_samples(target))
        return (ColourChange){0};
    Colours wanted = target->matched;
    if (video->rgb) {
        wanted.range = target->range;
        wanted.matrix = target->matrix;
    }
    return vx_colour_change(video, wanted);
}

typedef enum Step {
    STEP_COPY,    /* as it is, but for crop, turn, colour and depth */
    STEP_NEUTRAL, /* the chroma of a grey video */
    STEP_WIDEN,   /* 4:1:1 chroma */
    STEP_SCALE,
} Step;

/* Constant once it is made, so any number of threads may use it. */
typedef struct Conversion {
    VmafxVideo video;
    Target target;
    Format to;              /* as measured */
    unsigned planes;        /* that it makes */
    unsigned stored_planes; /* that it reads */
    Step step[3];           /* STEP_COPY for planes that it does not make */
    bool in_place;          /* the stored planes can be scored where they lie */
    bool watches;           /* it checks the range of all stored samples on the way */
    size_t scratch_size;

    /* For a target that reformats: crop and turn, then the rest. No field below counts then. */
    const struct Conversion *showing;
    const struct Reformatting *reformatting;

    /* These two are for luma and for chroma. */
    VmafxArea crop[2];
    Scaler scaler[2]; /* of STEP_SCALE and STEP_WIDEN */
    ColourMix mix[3]; /* of RGB that is not recoloured */
    Recolouring recolouring;
    Squeeze squeeze[2]; /* of luma and of chroma, in place of the recolouring */
    const RecolourSteps *recolour;
    const RowSteps *rows;
} Conversion;

/* The size of a stored plane after the crop and the turn. */
static inline int vx_shown_width(const Conversion *conversion, int plane)
{
    const VmafxArea *crop = &conversion->crop[plane > 0];
    return (int)(conversion->video.orientation & VMAFX_TRANSPOSE ? crop->height : crop->width);
}

static inline int vx_shown_height(const Conversion *conversion, int plane)
{
    const VmafxArea *crop = &conversion->crop[plane > 0];
    return (int)(conversion->video.orientation & VMAFX_TRANSPOSE ? crop->width : crop->height);
}

/* Whether shown rows are not stored rows. A vertical flip needs only a negative stride. */
static inline bool vx_has_to_turn(const Conversion *conversion)
{
    return conversion->video.orientation & (VMAFX_TRANSPOSE | VMAFX_FLIP_X);
}

static inline bool vx_recolours(const Conversion *conversion, int plane)
{
    return conversion->recolouring.reach != REACH_NONE && !conversion->squeeze[plane > 0].gain;
}

/* The way through a stored plane in the order in which it is shown. */
typedef struct PlaneWalk {
    Plane rows;
    ptrdiff_t step; /* bytes to the next sample of a row */
} PlaneWalk;

static inline PlaneWalk vx_walk_of(const Conversion *conversion, const Picture *stored, int plane)
{
    const unsigned orientation = conversion->video.orientation;
    const VmafxArea *crop = &conversion->crop[plane > 0];
    const Plane from = stored->plane[plane];
    const ptrdiff_t bytes = 1 + (conversion->video.format.depth > 8);
    const uint8_t *corner = vx_row(from, (int)crop->top) + crop->left * bytes;
    PlaneWalk walk = orientation & VMAFX_TRANSPOSE ? (PlaneWalk){{corner, bytes}, from.stride}
                                                   : (PlaneWalk){{corner, from.stride}, bytes};
    if (orientation & VMAFX_FLIP_X) {
        walk.rows.data += (vx_shown_width(conversion, plane) - 1) * walk.step;
        walk.step = -walk.step;
    }
    if (orientation & VMAFX_FLIP_Y) {
        walk.rows.data = vx_row(walk.rows, vx_shown_height(conversion, plane) - 1);
        walk.rows.stride = -walk.rows.stride;
    }
    return walk;
}

/* The stored planes, as a recolouring reads them. */
static inline ShownPicture vx_shown_picture(const Conversion *conversion, const Picture *stored)
{
    const VmafxFormat *format = &conversion->video.format;
    ShownPicture shown = {.depth = (int)format->depth};
    for (int plane = 0; plane < 3; plane++) {
        if (!(conversion->stored_planes >> plane & 1))
            continue;
        const PlaneWalk walk = vx_walk_of(conversion, stored, plane);
        shown.plane[plane] =
            (ShownPlane){walk.rows.data, walk.rows.stride, walk.step,
                         vx_shown_width(conversion, plane), vx_shown_height(conversion, plane)};
    }
    if (conversion->stored_planes & PLANES_CHROMA) {
        const bool transposed = conversion->video.orientation & VMAFX_TRANSPOSE;
        const int across =
            (format->chroma != VMAFX_CHROMA_444) + (format->chroma == VMAFX_CHROMA_411);
        const int down = format->chroma == VMAFX_CHROMA_420;
        shown.shift_x = transposed ? down : across;
        shown.shift_y = transposed ? across : down;
    }
    return shown;
}
