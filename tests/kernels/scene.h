/* Pictures for the kernel test: a few frames of a reference and its distorted inputs. */
#pragma once

#include "metric/metric.h"
#include "metric/sides.h"

/* Earlier frames. A metric that reads more gets the same ones again. */
enum { SCENE_HISTORY = 2 };

typedef enum Pattern {
    PATTERN_NATURAL, /* gradients, flat areas, edges and texture, with a mild distortion */
    PATTERN_BANDS,
    PATTERN_NOISE,
    PATTERN_EXTREMES, /* each sample is black or white */
    PATTERN_LINES,    /* full-range lines and checkers */
    PATTERN_FLAT,
    PATTERN_IDENTICAL,
    PATTERN_ENHANCED,   /* the distorted side has more contrast */
    PATTERN_PATCHES,    /* black and white patches that come and go on grey */
    PATTERN_PANELS,     /* large areas of one value, some with a speck, beside texture */
    PATTERN_OVER_RANGE, /* invalid samples: only memory safety is promised */
    PATTERN_COUNT,
} Pattern;

typedef struct Scene {
    Format format;
    int inputs;
    Side sides[1 + VMAFX_MAX_INPUTS]; /* untagged, at 25 frames per second */
    Picture reference[1 + SCENE_HISTORY];
    Picture distorted[1 + SCENE_HISTORY][VMAFX_MAX_INPUTS];
    struct Mapping {
        void *address;
        size_t bytes;
    } mappings[3 * (1 + SCENE_HISTORY) * (1 + VMAFX_MAX_INPUTS)];
    int mapping_count;
} Scene;

/* A number from 0 to bound - 1. */
uint32_t random_below(uint64_t *state, uint32_t bound);

const char *pattern_name(Pattern pattern);

/* Each plane lies against an unreadable page, and some at odd addresses, with padded rows or
 * from the bottom up. */
void scene_draw(Scene *scene, Format format, int inputs, Pattern pattern, uint64_t seed);

/* Describes the sides by the format alone. */
void scene_leave_untagged(Scene *scene);

/* Gives each side random colours, and now and then a lower depth or coarser chroma of its own. */
void scene_describe(Scene *scene, uint64_t *random);

/* The first frames of two 4:2:0 Y4M files; the last one read is the current frame. */
bool scene_read(Scene *scene, const char *reference, const char *distorted, int inputs);

/* The frames as a pass sees them whose first input is `first_input`. */
Frames scene_frames(const Scene *scene, int first_input);
void scene_free(Scene *scene);
