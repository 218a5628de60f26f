/* Reads chosen frames again, as the metrics saw them. */
#include <string.h>

#include "comparison/paint.h"
#include "comparison/track.h"
#include "engine/lane/intake.h"
#include "os/path.h"

enum { MOST_THREADS = 16 };

typedef struct Studio {
    Comparison *comparison;
    Track tracks[VX_MAX_SOURCES]; /* opened when first needed */
    unsigned threads;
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

static bool allocate(Picture *picture, const Format *format, unsigned planes, Arena *arena)
{
    uint8_t *buffer = vx_arena_alloc(arena, vx_buffer_size(format, planes));
    *picture = vx_buffer_picture(format, planes, buffer);
    return buffer != NULL;
}

static VmafxStatus render(const Frame *frame, const VmafxVideo *video, const Target *target,
                          Picture *picture, Arena *arena, VmafxError *error)
{
    const Format format = vx_stored_format(video);
    const bool has_chroma =
        target->format.chroma == VMAFX_CHROMA_444 ||
        (target->format.width > 1 &&
         (target->format.chroma == VMAFX_CHROMA_422 || target->format.height > 1));
    Conversion conversion;
    Picture stored;
    VX_TRY(vx_conversion_make(&conversion, video, target, has_chroma ? PLANES_ALL : PLANES_LUMA,
                              vx_best_isa(0), arena, error));
    void *scratch = vx_arena_alloc(arena, conversion.scratch_size);
    if (!scratch || !allocate(&stored, &format, conversion.stored_planes, arena) ||
        !allocate(picture, &conversion.to, conversion.planes, arena))
        return vx_out_of_memory(error);
    VX_TRY(vx_frame_load(&frame->surface, &format, &stored, error));
    vx_convert(&conversion, &stored, picture, scratch);
    return VMAFX_OK;
}

static VmafxStatus shoot(Studio *studio, Input *input, VmafxStill *still, Arena *arena,
                         VmafxError *error)
{
    Input *sides[] = {studio->comparison->reference, input};
    const VmafxVideo *reference = &sides[0]->media.video;
    const Target target = vx_target_of(studio->comparison, input);
    const VmafxFormat *format = &target.format;
    Sitting sitting = {.format = vx_format_of((int)format->width, (int)format->height,
                                              (int)format->depth, format->chroma),
                       .range = target.range,
                       .matrix = target.matrix};
    if (!reference->rgb && !reference->matrix && format->height > 576)
        sitting.matrix = MATRIX_BT709;
    for (int side = 0; side < 2; side++) {
        Frame *frame;
        VX_TRY(find_frame(studio, sides[side], still->frame, &frame, error));
        VX_TRY(render(frame, &sides[side]->media.video, &target, &sitting.pictures[side], arena,
                      error));
    }
    return vx_paint(&sitting, still, error);
}

/* The pairing that scoring found, which the provenance has kept. */
static VmafxStatus recall_path(VmafxContext *context, Input *input, VmafxError *error)
{
    json_t *receipt = vx_context_receipt(context, (unsigned)input->number);
    const json_t *segments = json_object_get(
        json_object_get(json_object_get(receipt, "provenance"), "alignment"), "segments");
    const size_t count = json_array_size(segments);
    Path *path = &input->path;
    *path = (Path){count ? vx_alloc(count * sizeof(Segment)) : NULL, count, .followed = true};
    for (size_t i = 0; path->segments && i < count; i++) {
        const json_t *segment = json_array_get(segments, i);
        path->segments[i].start = json_integer_value(json_object_get(segment, "frame"));
        path->segments[i].offset = json_integer_value(json_object_get(segment, "offset"));
    }
    json_decref(receipt);
    if (!path->segments)
        return vx_fail(error, VMAFX_ERROR_USAGE, "aligned frames can be read only after scoring");
    return VMAFX_OK;
}

static unsigned affordable_threads(const Comparison *comparison)
{
    const VmafxConfig *config = vx_context_config(comparison->context);
    ReaderSetup setup = {.threads = VX_MIN(config->threads, MOST_THREADS), .held = 1};
    for (; config->memory && setup.threads > 1; setup.threads /= 2) {
        uint64_t bytes = 0;
        for (const Input *input = comparison->inputs; input < comparison->end; input++)
            bytes += vx_reader_bytes(&input->media, &setup);
        if (bytes <= config->memory / 2)
            break;
    }
    return setup.threads;
}

static VmafxStatus shoot_if_open(Studio *studio, VmafxStill *still, VmafxError *error)
{
    const Comparison *comparison = studio->comparison;
    Arena arena = {0};
    VmafxStatus status = VMAFX_OK;
    for (Input *input = comparison->distorted; input < comparison->end; input++) {
        if (input->number == (int)still->input)
            status = shoot(studio, input, still, &arena, error);
    }
    vx_arena_free(&arena);
    return status;
}

/* In the order of their frames, so that an input that cannot seek is decoded only once. */
static VmafxStatus shoot_all(Studio *studio, VmafxStill *stills, size_t count, VmafxError *error)
{
    Comparison *comparison = studio->comparison;
    studio->threads = affordable_threads(comparison);
    for (Input *input = comparison->distorted; input < comparison->end; input++) {
        if (comparison->align == ALIGN_AUTO)
            VX_TRY(recall_path(comparison->context, input, error));
    }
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

/* A missing file counts, so that it is reported. */
static bool is_file(const char *path)
{
    return path && strcmp(path, "-") != 0 && (!vx_path_exists(path) || vx_is_regular_file(path));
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

VmafxStatus vmafx_read_stills(VmafxContext *context, const VmafxFiles *given, VmafxStill *stills,
                              size_t count, VmafxError *error)
{
    VmafxFiles files;
    VX_TRY(vx_take_struct(&files, sizeof files, given, error));
    if (!files.distorted || (count && !stills))
        return vx_fail(error, VMAFX_ERROR_USAGE, "a required argument is NULL");
    clear(stills, count, false);
    uint32_t inputs = 0;
    for (size_t i = 0; i < count; i++) {
        VX_TRY(vx_check_input(context, stills[i].input, error));
        inputs |= (uint32_t)is_file(files.distorted[stills[i].input].path) << stills[i].input;
    }
    if (!inputs || !is_file(files.reference.path))
        return VMAFX_OK;
    Studio studio = {0};
    VmafxStatus status = vx_comparison_open(&studio.comparison, context, &files, inputs, error);
    if (status == VMAFX_OK)
        status = shoot_all(&studio, stills, count, error);
    for (int i = 0; i < VX_MAX_SOURCES; i++)
        vx_track_close(&studio.tracks[i]);
    vx_comparison_close(studio.comparison);
    if (status != VMAFX_OK)
        clear(stills, count, true);
    return status;
}
