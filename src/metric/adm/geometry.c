#include "metric/adm/geometry.h"

static Interval widened(Interval interval, int before, int after, int length)
{
    if (interval.first >= interval.end)
        return (Interval){0, 0};
    return (Interval){VX_MAX(interval.first - before, 0), VX_MIN(interval.end + after, length)};
}

static Interval hull(Interval a, Interval b)
{
    if (a.first >= a.end || b.first >= b.end)
        return a.first < a.end ? a : b;
    return (Interval){VX_MIN(a.first, b.first), VX_MAX(a.end, b.end)};
}

/* Pieces meet at the same place of the picture on every level, which keeps their overlap small. */
static int cut(int picture_length, int level, int part, int parts)
{
    const int length = vx_adm_band_length(picture_length, level);
    const int margin = VX_MAX(length - 5, 0) / 10;
    if (part == 0 || part == parts)
        return part == 0 ? margin : length - margin;
    const int64_t place = picture_length * (parts + 8LL * part) / (10LL * parts);
    return VX_CLAMP((int)(place >> (level + 1)), margin, length - margin);
}

void vx_adm_axes(int picture_length, int part, int parts, AdmAxis axes[ADM_LEVELS])
{
    Interval next = {0, 0};
    for (int level = ADM_LEVELS - 1; level >= 0; level--) {
        AdmAxis *axis = &axes[level];
        axis->length = vx_adm_band_length(picture_length, level);
        axis->pooled = (Interval){cut(picture_length, level, part, parts),
                                  cut(picture_length, level, part + 1, parts)};
        axis->detail = widened(axis->pooled, 1, 1, axis->length);
        const Interval read = widened((Interval){2 * next.first, 2 * next.end}, 1, 1, axis->length);
        next = axis->computed = hull(axis->detail, read);
    }
}

AdmCursor vx_adm_cursor(const AdmAxis rows[ADM_LEVELS])
{
    AdmCursor cursor = {.rows = rows};
    for (int level = 0; level < ADM_LEVELS; level++)
        cursor.next[level] = rows[level].computed.first;
    return cursor;
}

bool vx_adm_next_row(AdmCursor *cursor, int *level, int *y)
{
    for (int s = ADM_LEVELS - 1; s >= 0; s--) {
        const int next = cursor->next[s];
        if (next >= cursor->rows[s].computed.end)
            continue;
        if (s > 0 && cursor->next[s - 1] < VX_MIN(2 * next + 3, cursor->rows[s - 1].length))
            continue;
        *level = s;
        *y = cursor->next[s]++;
        return true;
    }
    return false;
}
