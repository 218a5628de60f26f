#include "report/gallery.h"

#include <math.h>
#include <string.h>

enum {
    MOST_WORST = 4,   /* by the first series */
    MOST_FURTHER = 3, /* series, with one moment each */
    MOST_EXHIBITS = MOST_WORST + MOST_FURTHER,
    MOST_WITH_BOTH = 12, /* exhibits; of more, only the details show the distorted frame */
    WHOLE_SIDE = 480,
    DETAIL_SIDE = 320,
};

#define BYTES_PER_PIXEL 1.6 /* of PNG, for grainy video */

typedef struct Stretch {
    uint64_t first;
    uint64_t end;
} Stretch;

static bool has_cuts(const Chronicle *chronicle)
{
    for (uint64_t frame = chronicle->first_frame + 1ULL; frame < chronicle->end_frame; frame++) {
        if (vx_moment(chronicle, frame)->cut)
            return true;
    }
    return false;
}

/* The frames that would show the same fault: its shot, or in a video of one shot its neighbours. */
static Stretch stretch_around(const Table *table, const Column *column, uint64_t frame)
{
    const Chronicle *chronicle = &table->chronicle;
    const uint64_t reach = (column->end_frame - column->first_frame) / 8;
    if (frame < chronicle->first_frame || frame >= chronicle->end_frame || !has_cuts(chronicle))
        return (Stretch){frame - VX_MIN(frame, reach), frame + reach + 1};
    Stretch shot = {frame, frame + 1};
    while (shot.first > chronicle->first_frame && !vx_moment(chronicle, shot.first)->cut)
        shot.first--;
    while (shot.end < chronicle->end_frame && !vx_moment(chronicle, shot.end)->cut)
        shot.end++;
    return shot;
}

/* VX_NO_FRAME if none is left. */
static uint64_t worst_frame(const Table *table, const Column *column, const Stretch *taken,
                            int count, double *score)
{
    const double sign = column->lower_is_better ? -1 : 1;
    uint64_t worst = VX_NO_FRAME;
    for (uint64_t frame = 0; (frame = vx_column_next(table, column, frame)) != VX_NO_FRAME;
         frame++) {
        double value = NAN;
        bool free = vx_column_read(column, (uint32_t)frame, &value) && !isnan(value);
        for (int i = 0; i < count; i++)
            free &= frame < taken[i].first || frame >= taken[i].end;
        if (free && (worst == VX_NO_FRAME || sign * value < sign * *score)) {
            *score = value;
            worst = frame;
        }
    }
    return worst;
}

static void add(Gallery *gallery, unsigned input, uint64_t frame, Exhibit exhibit)
{
    VmafxStill *stills = &gallery->stills[2 * gallery->count];
    stills[0] = (VmafxStill){.input = input, .frame = (uint32_t)frame};
    stills[1] = (VmafxStill){.input = input, .frame = (uint32_t)frame, .crop = true};
    gallery->exhibits[gallery->count++] = exhibit;
}

static bool shows(const Gallery *gallery, size_t before, uint64_t frame)
{
    for (size_t i = 0; i < before; i++) {
        if (gallery->stills[2 * i].frame == frame)
            return true;
    }
    return false;
}

/* A metric's luma speaks for it, so that its chroma does not crowd out the next metric. */
static bool is_chroma(const char *series)
{
    static const char *const endings[] = {"_cb", "_cr", "_u", "_v"};
    const char *ending = strrchr(series, '_');
    for (size_t i = 0; ending && i < VX_COUNT(endings); i++) {
        if (strcmp(ending, endings[i]) == 0)
            return true;
    }
    return false;
}

static void choose_moments(Gallery *gallery, const Overview *overview, size_t series_count,
                           unsigned input)
{
    const unsigned inputs = overview->study.inputs;
    const int wanted = inputs == 1 ? MOST_WORST : inputs <= MOST_WITH_BOTH / 2 ? 2 : 1;
    int series_left = inputs == 1 ? 1 + MOST_FURTHER : 1;
    const Table *table = vx_context_lock_table(overview->study.context, input);
    for (size_t listed = 0; listed < series_count && series_left; listed++) {
        const char *name = overview->listed[listed].series.name;
        if (listed && is_chroma(name))
            continue;
        series_left--;
        const Column *column = vx_table_find(table, name);
        Stretch taken[MOST_WORST];
        for (int i = 0; column && i < (listed ? 1 : wanted); i++) {
            Exhibit exhibit = {listed, .rank = listed ? MOST_WORST : i};
            const uint64_t frame = worst_frame(table, column, taken, i, &exhibit.score);
            if (frame == VX_NO_FRAME || (listed && shows(gallery, gallery->count, frame)))
                break;
            taken[i] = stretch_around(table, column, frame);
            add(gallery, input, frame, exhibit);
        }
    }
    vx_context_unlock_table(overview->study.context);
}

static void choose_sides(Gallery *gallery, const Overview *overview, size_t bytes)
{
    const double width = json_number_value(vx_study_fact(&overview->study, 0, "width"));
    const double height = json_number_value(vx_study_fact(&overview->study, 0, "height"));
    const double shape = width && height ? fmin(width / height, height / width) : 1;
    const bool both = gallery->count <= MOST_WITH_BOTH;
    const double whole = both ? WHOLE_SIDE : DETAIL_SIDE;
    double pixels = 0;
    for (size_t i = 0; i < gallery->count; i++)
        pixels += (both + !shows(gallery, i, gallery->stills[2 * i].frame)) * whole * whole +
                  2 * DETAIL_SIDE * DETAIL_SIDE;
    const double room = sqrt((double)bytes / (BYTES_PER_PIXEL * shape * pixels));
    const double scale = VX_CLAMP(room, 0.3, 1);
    for (size_t i = 0; i < gallery->count; i++) {
        gallery->stills[2 * i].max_side = (unsigned)(scale * whole);
        gallery->stills[2 * i + 1].max_side = (unsigned)(scale * DETAIL_SIDE);
    }
}

static void drop(VmafxStill *still, int from_side)
{
    for (int side = from_side; side < 2; side++) {
        vmafx_free(still->png[side]);
        still->png[side] = NULL;
        still->png_bytes[side] = 0;
    }
}

size_t vx_gallery_original(const Gallery *gallery, size_t still)
{
    const VmafxStill *own = &gallery->stills[still];
    const VmafxStill *other = gallery->stills;
    while (other < own && (!own->png[0] || other->png_bytes[0] != own->png_bytes[0] ||
                           memcmp(other->png[0], own->png[0], own->png_bytes[0]) != 0))
        other++;
    return (size_t)(other - gallery->stills);
}

static size_t bytes_of(const Gallery *gallery)
{
    size_t bytes = 0;
    for (size_t i = 0; i < 2 * gallery->count; i++) {
        const size_t *own = gallery->stills[i].png_bytes;
        const LossMap *map = &gallery->maps[i];
        bytes += own[1] + (vx_gallery_original(gallery, i) == i ? own[0] : 0) +
                 (own[0] ? (size_t)(map->columns * map->rows) : 0);
    }
    return bytes;
}

/* Noise may not pack as was hoped. Then the least important moments go without pictures. */
static void trim(Gallery *gallery, size_t bytes)
{
    for (size_t i = 0; i < gallery->count; i++) {
        VmafxStill *whole = &gallery->stills[2 * i];
        if ((unsigned)VX_MAX(gallery->maps[2 * i].width, gallery->maps[2 * i].height) <=
            whole->max_side)
            drop(&whole[1], 0);
        else if (gallery->count > MOST_WITH_BOTH)
            drop(whole, 1);
    }
    for (int rank = MOST_WORST; rank >= 0; rank--) {
        for (size_t i = gallery->count; i--;) {
            if (gallery->exhibits[i].rank != rank)
                continue;
            if (bytes_of(gallery) <= bytes)
                return;
            drop(&gallery->stills[2 * i], 0);
            drop(&gallery->stills[2 * i + 1], 0);
            vx_set_error(&gallery->error, VMAFX_ERROR_OUTPUT,
                         "they would make this page too large; report on fewer inputs to see them");
        }
    }
}

bool vx_gallery_fill(Gallery *gallery, const Overview *overview, size_t series_count, size_t bytes)
{
    const size_t most = 2 * overview->study.inputs + MOST_EXHIBITS;
    gallery->exhibits = vx_arena_alloc(&gallery->arena, most * sizeof(Exhibit));
    gallery->stills = vx_arena_alloc(&gallery->arena, 2 * most * sizeof(VmafxStill));
    gallery->maps = vx_arena_alloc(&gallery->arena, 2 * most * sizeof(LossMap));
    if (!gallery->exhibits || !gallery->stills || !gallery->maps)
        return false;
    for (unsigned input = 0; input < overview->study.inputs; input++)
        choose_moments(gallery, overview, series_count, input);
    if (!overview->config->files || !gallery->count)
        return true;
    choose_sides(gallery, overview, bytes);
    /* The scores are worth a page even without pictures, so it only says why they are missing. */
    if (vx_read_stills(overview->study.context, overview->config->files, gallery->stills,
                       gallery->maps, 2 * gallery->count, &gallery->error) == VMAFX_OK)
        trim(gallery, bytes);
    return true;
}

void vx_gallery_free(Gallery *gallery)
{
    for (size_t i = 0; i < 2 * gallery->count; i++)
        drop(&gallery->stills[i], 0);
    vx_arena_free(&gallery->arena);
}
