#include "comparison/trail.h"

#include <string.h>

#include "base/memory.h"

enum { LEAST_SPENT = 128 }; /* marks are moved down only now and then */

Mark *vx_trail_extend(Trail *trail, int64_t index)
{
    if (index != trail->end)
        trail->first = trail->end = index;
    const int64_t spent = VX_MIN(trail->needed_from, trail->end) - trail->first;
    if (spent > LEAST_SPENT && 2 * spent > trail->end - trail->first) {
        trail->first += spent;
        memmove(trail->marks, trail->marks + spent,
                (size_t)(trail->end - trail->first) * sizeof(Mark));
    }
    const size_t count = (size_t)(trail->end - trail->first);
    if (!vx_reserve(&trail->marks, &trail->capacity, count, sizeof(Mark)))
        return NULL;
    trail->end++;
    return &trail->marks[count];
}
