#include "comparison/stills.h"

#include <string.h>

#include "comparison/colours.h"
#include "comparison/paint.h"
#include "comparison/prepare.h"
#include "comparison/track.h"
#include "engine/lane/intake.h"
#include "os/machine.h"
#include "os/path.h"
#include "picture/reformat/reformat.h"

enum { MOST_THREADS = 16 };

typedef struct Order {
    VmafxStill *stills;
    LossMap *maps;
    size_t count;
} Order;

typedef struct Studio {
    Comparison *comparison;
    Track tracks[VX_MAX_SOURCES]; /* opened when first needed */
    unsigned threads;
    bool crowded; /* the memory cannot hold a decoder for every input */
} Studio;

static VmafxStatus find_frame(Studio *studio, Input *input, uint32_t index, Frame **frame,
                              VmafxError *error)
{
    Track *track = &studio->tracks[vx_source_of(input)];
    const ReaderSetup setup = {.threads = studio->threads, .held = 1};
    if (!track->reader)
        VX_TRY(vx_track_open(track, input, &setup, error));
    if (!track->frame || track->frame->number != vx_file_frame(input, index))
        VX_TRY(vx_track_seek(track, index, UINT64_MAX, error));
    Partner partner;
    VX_TRY(vx_track_frame(track, index, frame, &partner, error));
    if (!*frame || partner != PARTNER_FOUND)
        return vx_fail(error, VMAFX_ERROR_NO_SCORE, "\"%s\" has no frame %u", input->media.name,
                       index);
    return vx_streams_check(&studio->comparison->streams, error);
}

static VmafxStatus render(const Frame *frame, const VmafxVideo *video, const Target *target,
                          Picture *picture, Arena *arena, VmafxError *error)
{
    const Format format = vx_stored_format(video);
    Conversion conversion;
    Picture stored;
    VX_TRY(
        vx_conversion_make(&conversion, video, target, PLANES_ALL, vx_best_isa(0), arena, error));
    void *scratch = vx_arena_alloc(arena, conversion.scratch_size);
    if (!scratch || !vx_picture_in_arena(&stored, &format, conversion.stored_planes, arena) ||
        !vx_picture_in_arena(picture, &conversion.to, conversion.planes, arena))
        return vx_out_of_memory(error);
    VX_TRY(vx_frame_load(&frame->surface, &format, &stored, false, error));
    vx_convert(&conversion, &stored, picture, scratch);
    return VMAFX_OK;
}

/* What a side's samples mean after its conversion, if that is HDR of a known kind. */
static Colours hdr_colours(const VmafxVideo *video, const VmafxVideo *other, const Target *target)
{
    Colours colours = vx_colours_filled(vx_change_to(target, video).to, vx_colours_of(video));
    if (!vx_is_sdr(video) && !other->rgb)
        colours = vx_colours_filled(colours, vx_colours_of(other));
    colours = vx_colours_with_defaults(colours, 0);
    const bool known =
        vx_is_hdr(colours.transfer) && vx_unreformattable(&colours) == PROPERTY_COUNT;
    return known ? colours : (Colours){0};
}

static VmafxStatus shoot(Studio *studio, Input *input, VmafxStill *still, Arena *arena,
                         VmafxError *error)
{
    Input *sides[] = {studio->comparison->reference, input};
    const VmafxVideo *reference = vx_video_of(sides[0]);
    const Target target = input->recipe->target;
    const VmafxFormat *format = &target.format;
    Sitting sitting = {.format = vx_format_of((int)format->width, (int)format->height,
                                              (int)format->depth, format->chroma),
                       .range = target.range,
                       .matrix = target.matrix};
    if (!reference->rgb && !reference->matrix && format->height > 576)
        sitting.matrix = MATRIX_BT709;
    for (int side = 0; side < 2; side++) {
        sitting.hdr[side] =
            hdr_colours(vx_video_of(sides[side]), vx_video_of(sides[!side]), &target);
        Frame *frame;
        VX_TRY(find_frame(studio, sides[side], still->frame, &frame, error));
        VX_TRY(render(frame, vx_video_of(sides[side]), &target, &sitting.pictures[side], arena,
                      error));
    }
    const Order *order = studio->comparison->step_data;
    if (order->maps && !still->crop)
        vx_map_loss(&sitting, &order->maps[still - order->stills]);
    return vx_paint(&sitting, still, error);
}

static void fit_memory(Studio *studio)
{
    const Comparison *comparison = studio->comparison;
    const VmafxConfig *config = vx_context_config(comparison->context);
    const uint64_t budget = config->memory ? config->memory / 2 : vx_memory_available() / 3;
    ReaderSetup setup = {.threads = VX_MIN(config->threads, MOST_THREADS), .held = 1};
    for (;; setup.threads /= 2) {
        uint64_t bytes = 0;
        for (const Input *input = comparison->inputs; input < comparison->end; input++)
            bytes += vx_reader_bytes(&input->media, &setup);
        studio->threads = setup.threads;
        studio->crowded = bytes > budget;
        if (!studio->crowded || setup.threads < 2)
            return;
    }
}

static VmafxStatus shoot_if_open(Studio *studio, VmafxStill *still, VmafxError *error)
{
    const Comparison *comparison = studio->comparison;
    Arena arena = {0};
    VmafxStatus status = VMAFX_OK;
    for (Input *input = comparison->distorted; input < comparison->end; input++) {
        if (input->number == (int)still->input)
            status = shoot(studio, input, still, &arena, error);
        else if (studio->crowded)
            vx_track_close(&studio->tracks[vx_source_of(input)]);
    }
    vx_arena_free(&arena);
    return status;
}

/* In the order of their frames, so that an input that cannot seek is decoded only once. */
static VmafxStatus shoot_all(Studio *studio, VmafxStill *stills, size_t count, VmafxError *error)
{
    fit_memory(studio);
    for (uint64_t frame = 0, next; frame != VX_NO_FRAME; frame = next) {
        next = VX_NO_FRAME;
        for (VmafxStill *still = stills; still < stills + count; still++) {
            if (still->frame == frame)
                VX_TRY(shoot_if_open(studio, still, error));
            else if (still->frame > frame)
                next = VX_MIN(next, still->frame);
        }
    }
    return VMAFX_OK;
}

/* A recipe that was kept from scoring suits only the same files. */
static VmafxStatus refuse_other_files(const Comparison *comparison, VmafxError *error)
{
    for (const Input *input = comparison->inputs; input < comparison->end; input++) {
        const Format scored = vx_stored_format(vx_video_of(input));
        const Format found = vx_stored_format(&input->media.video);
        if (memcmp(&scored, &found, sizeof found) != 0)
            return vx_fail(error, VMAFX_ERROR_INPUT, "\"%s\" is not the video that was scored",
                           input->media.name);
    }
    return VMAFX_OK;
}

static VmafxStatus shoot_group(Comparison *comparison, VmafxError *error)
{
    const Order *order = comparison->step_data;
    Studio studio = {.comparison = comparison};
    VX_TRY(refuse_other_files(comparison, error));
    const VmafxStatus status = shoot_all(&studio, order->stills, order->count, error);
    for (int i = 0; i < VX_MAX_SOURCES; i++)
        vx_track_close(&studio.tracks[i]);
    return status;
}

/* What scoring found in the pictures is not looked for again. */
static VmafxStatus recall(Comparison *comparison, unsigned number, VmafxError *error)
{
    const Recipes *kept = vx_context_kept(comparison->context);
    if (!kept)
        return vx_fail(error, VMAFX_ERROR_USAGE, "aligned frames can be read only after scoring");
    return vx_recipe_copy(&comparison->recipes->list[number], &kept->list[number])
               ? VMAFX_OK
               : vx_out_of_memory(error);
}

/* A missing file counts, so that it is reported. */
static bool is_file(const char *path)
{
    return path && strcmp(path, "-") != 0 && (!vx_path_exists(path) || vx_is_regular_file(path));
}

static bool is_ordered(const Order *order, unsigned number)
{
    for (size_t i = 0; i < order->count; i++) {
        if (order->stills[i].input == number)
            return true;
    }
    return false;
}

static VmafxStatus fill(Comparison *comparison, Order *order, VmafxError *error)
{
    const bool recalls = vx_looks_at_pictures(&comparison->settings);
    if (!comparison->reference || !is_file(comparison->reference->given.path))
        return VMAFX_OK;
    for (unsigned number = 0; number < comparison->recipes->count; number++) {
        VmafxInput given;
        VX_TRY(vx_given_input(&comparison->files, (int)number, &given, error));
        if (!is_ordered(order, number) || !is_file(given.path))
            vx_leave_out(comparison, number);
        else if (recalls)
            VX_TRY(recall(comparison, number, error));
    }
    if (!recalls)
        VX_TRY(vx_prepare_pairs(comparison, error));
    comparison->step_data = order;
    return vx_for_each_group(comparison, shoot_group, error);
}

static void clear(VmafxStill *stills, size_t count, bool owned)
{
    for (size_t i = 0; i < 2 * count; i++) {
        if (owned)
            vx_free(stills[i / 2].png[i % 2]);
        stills[i / 2].png[i % 2] = NULL;
        stills[i / 2].png_bytes[i % 2] = 0;
    }
}

VmafxStatus vx_read_stills(VmafxContext *context, const VmafxFiles *files, VmafxStill *stills,
                           LossMap *maps, size_t count, VmafxError *error)
{
    if (count && !stills)
        return vx_fail(error, VMAFX_ERROR_USAGE, "a required argument is NULL");
    clear(stills, count, false);
    for (size_t i = 0; i < count; i++)
        VX_TRY(vx_check_input(context, stills[i].input, error));
    Comparison *comparison;
    VmafxStatus status = vx_comparison_open(&comparison, context, files, error);
    if (status == VMAFX_OK)
        status = fill(comparison, &(Order){stills, maps, count}, error);
    vx_comparison_close(comparison);
    if (status != VMAFX_OK)
        clear(stills, count, true);
    return status;
}

VmafxStatus vmafx_read_stills(VmafxContext *context, const VmafxFiles *files, VmafxStill *stills,
                              size_t count, VmafxError *error)
{
    return vx_read_stills(context, files, stills, NULL, count, error);
}
