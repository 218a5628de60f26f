/*
 * libvmaf's conversion to a model's target, which there is zimg's: size, chroma, colour space and
 * depth at once. docs/hdr.md has the steps.
 */
#pragma once

#include "base/cpu.h"
#include "base/error.h"
#include "picture/description.h"
#include "picture/reformat/stages.h"
#include "picture/taps.h"

typedef struct GpuProgram GpuProgram;

/* Pictures with chroma planes that are not empty, and with all four properties of their colours. */
typedef struct PictureKind {
    Format format;
    Colours colours;
} PictureKind;

enum { MOST_STAGES = 4 };

/* One plane's way to another size and number format. At most one stage goes down. */
typedef struct Move {
    Stage stages[MOST_STAGES];
    int count;
    int from_depth;
} Move;

/* Constant once it is made. Without a change of colours, the moves `before` are all. */
typedef struct Reformatting {
    unsigned planes;   /* that it makes */
    Move before[2];    /* of luma and of chroma */
    bool mixes;        /* the colours change, and so all planes are read */
    int width, height; /* at which they do */
    ColourPath path;
    Move after[2];

    /* The usual moves of 4:2:0 chroma, which a GPU makes along with the colours. */
    bool doubles;
    bool halves;

    const struct ReformatSteps *steps;
    size_t scratch_size;
} Reformatting;

/* The first property of a source that cannot be reformatted, or PROPERTY_COUNT. */
ColourProperty vx_unreformattable(const Colours *colours);

/* `method` is luma's. With SCALE_NONE it is the models' own: bicubic up, and Lanczos down. False if
 * out of memory. */
bool vx_reformatting_make(Reformatting *plan, const PictureKind *from, const PictureKind *to,
                          ScaleMethod method, unsigned planes, Isa isa, Arena *arena);

/* The pictures and the scratch memory are as for vx_convert. If `watched` is the source's format,
 * and not NULL, returns whether a sample exceeds its depth. */
bool vx_reformat(const Reformatting *plan, const Picture *from, const Picture *to,
                 const Format *watched, void *scratch);
size_t vx_reformat_scratch_size(const Reformatting *plan);

/* Both pictures' rows start at multiples of four samples, and may be overhung up to the next. */
void vx_reformat_on_gpu(const Reformatting *plan, const Picture *from, const Picture *to,
                        GpuProgram *program);
