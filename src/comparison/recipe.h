/* All that is done to a distorted input, and to the reference for its sake. */
#pragma once

#include "comparison/path.h"
#include "picture/conversion.h"

/* One side's part, in the order in which it is done. */
typedef struct Treatment {
    const char *deinterlacer; /* a filter graph, constant text, after the caller's; or NULL */
    bool progressive;         /* by its pictures, whatever its tags say */
    bool soft_telecine;       /* its frames come at the rate of film, whatever it states */
    uint32_t skip;
    uint32_t found_skip; /* the part of it that the pictures showed */
    VmafxRatio pace;     /* the rate to which frames are dropped or repeated; 0: none are */
    bool follows_times;  /* of the other side's frames, whose rate varies, in place of that rate */
    Path path;           /* a distorted input's: how its frames pair with the reference's */
    VmafxVideo video; /* the stored frames, with the crop and the colours by which they are read */
} Treatment;

/* It depends on no other pair. */
typedef struct Recipe {
    Treatment reference;
    Treatment distorted;
    Target target;    /* what both sides are brought to */
    bool was_located; /* the one side has been looked for in the other */
    int steps_done;   /* see vx_for_each_group */
} Recipe;

/* Of all inputs of a context. */
typedef struct Recipes {
    unsigned count;
    Recipe list[];
} Recipes;

/* NULL if out of memory. */
Recipes *vx_recipes_make(unsigned count);
void vx_recipes_free(void *recipes);

/* As one of which no step is done. False if out of memory. */
bool vx_recipe_copy(Recipe *copy, const Recipe *recipe);

static inline bool vx_is_paced(const Recipe *recipe)
{
    return recipe->reference.pace.numerator || recipe->distorted.pace.numerator;
}

/* Narrows the crop to an area of the picture as it is shown now, which must hold it. */
void vx_crop_shown(VmafxVideo *video, VmafxArea area);

/* Whether the pictures showed that the distorted input lacks the reference's first frames. */
static inline bool vx_begins_late(const Recipe *recipe)
{
    return recipe->reference.found_skip || vx_path_first(&recipe->distorted.path);
}

/* Whether one reading of the reference serves both pairs. */
bool vx_share_reference(const Recipe *a, const Recipe *b);
