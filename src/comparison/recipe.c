#include "comparison/recipe.h"

#include <string.h>

#include "base/memory.h"
#include "base/text.h"

Recipes *vx_recipes_make(unsigned count)
{
    Recipes *recipes = vx_alloc(sizeof *recipes + count * sizeof(Recipe));
    if (recipes)
        recipes->count = count;
    return recipes;
}

void vx_recipes_free(void *recipes)
{
    Recipes *all = recipes;
    for (unsigned i = 0; all && i < all->count; i++)
        vx_free(all->list[i].distorted.path.segments);
    vx_free(all);
}

bool vx_recipe_copy(Recipe *copy, const Recipe *recipe)
{
    *copy = *recipe;
    copy->steps_done = 0;
    Path *path = &copy->distorted.path;
    if (!path->segments)
        return true;
    path->segments = vx_alloc(path->length * sizeof(Segment));
    if (path->segments)
        memcpy(path->segments, recipe->distorted.path.segments, path->length * sizeof(Segment));
    return path->segments != NULL;
}

void vx_crop_shown(VmafxVideo *video, VmafxArea area)
{
    const VmafxFormat shown = vx_shown_format(video);
    if (video->orientation & VMAFX_FLIP_X)
        area.left = shown.width - area.width - area.left;
    if (video->orientation & VMAFX_FLIP_Y)
        area.top = shown.height - area.height - area.top;
    if (video->orientation & VMAFX_TRANSPOSE)
        area = (VmafxArea){area.top, area.left, area.height, area.width};
    video->crop = (VmafxArea){video->crop.left + area.left, video->crop.top + area.top, area.width,
                              area.height};
}

/* What a recipe can change of one file's description. */
static bool read_alike(const VmafxVideo *a, const VmafxVideo *b)
{
    return memcmp(&a->crop, &b->crop, sizeof a->crop) == 0 && a->rgb == b->rgb &&
           a->range == b->range && a->matrix == b->matrix && a->transfer == b->transfer &&
           a->primaries == b->primaries;
}

bool vx_share_reference(const Recipe *a, const Recipe *b)
{
    const Treatment *ours = &a->reference;
    const Treatment *theirs = &b->reference;
    return !ours->follows_times && !theirs->follows_times &&
           vx_same_text(ours->deinterlacer, theirs->deinterlacer) && ours->skip == theirs->skip &&
           ours->soft_telecine == theirs->soft_telecine &&
           vx_ratio_value(ours->pace) == vx_ratio_value(theirs->pace) &&
           read_alike(&ours->video, &theirs->video);
}
