/* The signatures of one source's latest frames, and how far two of them are apart. */
#pragma once

#include "picture/signature.h"

/* The distance between two pictures that have nothing in common is about twice this. */
#define SIGNATURE_ENERGY (SIGNATURE_CELLS * SIGNATURE_CONTRAST * SIGNATURE_CONTRAST)

typedef struct Mark {
    Signature signature;
    bool taken; /* subsampling leaves some frames unread */
} Mark;

/* The marks of the frames from `first` until before `end`. */
typedef struct Trail {
    Mark *marks;
    size_t capacity;
    int64_t first;
    int64_t end;
    int64_t needed_from;
} Trail;

/* The mark of a frame, not before `end`; after a gap the trail starts anew. NULL if out of memory.
 */
Mark *vx_trail_extend(Trail *trail, int64_t index);

/* NULL where it is unknown. */
static inline const Signature *vx_trail_at(const Trail *trail, int64_t index)
{
    if (index < trail->first || index >= trail->end || !trail->marks[index - trail->first].taken)
        return NULL;
    return &trail->marks[index - trail->first].signature;
}

/* The sum of squared differences. It gives up, with what it has, beyond `enough`. */
static inline float vx_distance(const Signature *a, const Signature *b, float enough)
{
    enum { PART = SIGNATURE_CELLS / 4 };
    int32_t sum = 0;
    for (int start = 0; start < SIGNATURE_CELLS && (float)sum <= enough; start += PART) {
        for (int i = start; i < start + PART; i++) {
            const int16_t difference = (int16_t)(a->cell[i] - b->cell[i]);
            sum += difference * difference;
        }
    }
    return (float)sum;
}

/* The distance that an error of so many 8-bit steps in every cell makes. */
static inline float vx_distance_of_error(const Signature *signature, float steps)
{
    return SIGNATURE_CELLS * steps * steps * signature->level * signature->level;
}

static inline bool vx_is_flat(const Signature *signature)
{
    return signature->level * SIGNATURE_LEAST_CONTRAST > 0.999F * SIGNATURE_CONTRAST;
}
