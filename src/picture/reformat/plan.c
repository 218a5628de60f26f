/* Chooses the stages of a reformatting, and their order, as zimg does. */
#include "picture/reformat/reformat.h"

#include <math.h>

#include "picture/levels.h"
#include "picture/reformat/colours.h"
#include "picture/reformat/filter.h"
#include "picture/reformat/steps.h"

/* A sample stands for (sample - zero) / span. */
typedef struct Numbers {
    int depth;
    double zero;
    double span;
} Numbers;

typedef struct PlaneShape {
    Line across;
    Line down;
    Numbers numbers;
} PlaneShape;

static const Numbers floats = {FLOAT_DEPTH, 0, 1};

static Numbers numbers_of(const Colours *colours, int depth, int plane)
{
    const Levels levels = vx_levels(colours, plane, depth);
    return (Numbers){depth, levels.zero, levels.span};
}

static PlaneShape shape_of(const PictureKind *kind, int plane)
{
    const Format *format = &kind->format;
    const bool narrow = plane && format->chroma != VMAFX_CHROMA_444;
    const bool low = plane && format->chroma == VMAFX_CHROMA_420;
    return (PlaneShape){{format->width[plane], format->width[0] / (1.0 + narrow), narrow / 4.0},
                        {format->height[plane], format->height[0] / (1.0 + low), 0},
                        numbers_of(&kind->colours, format->depth, plane)};
}

/* Appends a stage that leaves the plane in this shape. */
static Stage *add_stage(Move *move, StageKind kind, const PlaneShape *shape)
{
    Stage *stage = &move->stages[move->count];
    *stage = (Stage){kind, move->count ? stage[-1].depth : move->from_depth, shape->numbers.depth,
                     .width = shape->across.samples, .height = shape->down.samples};
    move->count++;
    return stage;
}

static void add_rescale(Move *move, PlaneShape *shape, Numbers to)
{
    const Numbers from = shape->numbers;
    if (from.depth == to.depth && from.zero == to.zero && from.span == to.span)
        return;
    shape->numbers = to;
    add_stage(move, STAGE_RESCALE, shape)->rescale =
        (Rescale){(float)(to.span / from.span), (float)(to.zero - from.zero * to.span / from.span)};
}

static bool differ(Line a, Line b)
{
    return a.extent != b.extent || a.offset != b.offset;
}

static bool add_filter(Move *move, StageKind kind, PlaneShape *shape, const PlaneShape *to,
                       ScaleMethod method, Arena *arena)
{
    Line *line = kind == STAGE_ACROSS ? &shape->across : &shape->down;
    const Line from = *line;
    *line = kind == STAGE_ACROSS ? to->across : to->down;
    return !differ(from, *line) ||
           vx_filter_make(&add_stage(move, kind, shape)->filter, from, *line, method,
                          shape->numbers.depth == FLOAT_DEPTH, arena);
}

/* Whichever of the two makes fewer samples change their format. Bytes are never filtered. */
static Numbers filtered_numbers(const PlaneShape *from, const PlaneShape *to, bool limited)
{
    const Numbers own = from->numbers;
    const bool gains =
        from->across.extent * from->down.extent < to->across.extent * to->down.extent;
    if (own.depth == 8 && to->numbers.depth == 8)
        return limited ? (Numbers){16, 256 * own.zero, 256 * own.span} : floats;
    return own.depth == 8 || (gains && to->numbers.depth > 8) ? to->numbers : own;
}

static bool plan_move(Move *move, PlaneShape shape, const PlaneShape *to, ScaleMethod method,
                      bool limited, Arena *arena)
{
    *move = (Move){.from_depth = shape.numbers.depth};
    if (differ(shape.across, to->across) || differ(shape.down, to->down)) {
        const double x = to->across.extent / shape.across.extent;
        const double y = to->down.extent / shape.down.extent;
        const bool across_first = 2 * fmax(x, 1) + x * fmax(y, 1) < fmax(y, 1) + 2 * y * fmax(x, 1);
        add_rescale(move, &shape, filtered_numbers(&shape, to, limited));
        if (!add_filter(move, across_first ? STAGE_ACROSS : STAGE_DOWN, &shape, to, method,
                        arena) ||
            !add_filter(move, across_first ? STAGE_DOWN : STAGE_ACROSS, &shape, to, method, arena))
            return false;
    }
    add_rescale(move, &shape, to->numbers);
    if (!move->count) /* a copy */
        add_stage(move, STAGE_RESCALE, &shape)->rescale = (Rescale){1, 0};
    return true;
}

ColourProperty vx_unreformattable(const Colours *colours)
{
    if (colours->matrix != MATRIX_ICTCP)
        return vx_unsupported_colour(colours);
    return colours->transfer != TRANSFER_PQ         ? PROPERTY_TRANSFER
           : colours->primaries != PRIMARIES_BT2020 ? PROPERTY_PRIMARIES
                                                    : PROPERTY_COUNT;
}

/* Whether a plane is 4:2:0 chroma of a picture that has the size at which colours change. */
static bool is_half(const Reformatting *plan, const Format *format)
{
    return format->chroma == VMAFX_CHROMA_420 && 2 * format->width[1] == plan->width &&
           format->width[0] == plan->width && 2 * format->height[1] == plan->height &&
           format->height[0] == plan->height;
}

bool vx_reformatting_make(Reformatting *plan, const PictureKind *from, const PictureKind *to,
                          ScaleMethod method, unsigned planes, Isa isa, Arena *arena)
{
    const Format *a = &from->format;
    const Format *b = &to->format;
    *plan = (Reformatting){.planes = planes,
                           .mixes = from->colours.matrix != to->colours.matrix ||
                                    from->colours.transfer != to->colours.transfer ||
                                    from->colours.primaries != to->colours.primaries,
                           .width = VX_MIN(a->width[0], b->width[0]),
                           .height = VX_MIN(a->height[0], b->height[0]),
                           .steps = VX_PICK_FORM(isa, vx_reformat_steps)};
    if (method == SCALE_NONE)
        method = (int64_t)a->width[0] * a->height[0] < (int64_t)b->width[0] * b->height[0]
                     ? SCALE_BICUBIC
                     : SCALE_LANCZOS;
    const PlaneShape middle = {
        {plan->width, plan->width, 0}, {plan->height, plan->height, 0}, floats};
    const bool limited = from->colours.range == VMAFX_RANGE_LIMITED;
    for (int plane = 0; plane < 2; plane++) {
        const ScaleMethod own =
            plane && from->colours.matrix != MATRIX_IDENTITY ? SCALE_BILINEAR : method;
        const PlaneShape last = shape_of(to, plane);
        const bool made = !plane || planes & PLANES_CHROMA;
        if ((made || plan->mixes) && !plan_move(&plan->before[plane], shape_of(from, plane),
                                                plan->mixes ? &middle : &last, own, limited, arena))
            return false;
        if (made && plan->mixes &&
            !plan_move(&plan->after[plane], middle, &last, plane ? SCALE_BILINEAR : method, false,
                       arena))
            return false;
    }
    if (plan->mixes) {
        plan->path = vx_colour_path(&from->colours, &to->colours);
        plan->doubles = is_half(plan, a);
        plan->halves = is_half(plan, b) && (planes & PLANES_CHROMA) == PLANES_CHROMA;
    }
    plan->scratch_size = vx_reformat_scratch_size(plan);
    return true;
}
