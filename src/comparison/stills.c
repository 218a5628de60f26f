/* Frames as images, as the metrics saw them. */
#include <math.h>
#include <string.h>
#include <sys/stat.h>

#include "comparison/align.h"
#include "comparison/png.h"

typedef struct Studio {
    Job *job;
    Format format;
    Picture pictures[2];
    uint8_t *rgb;
    Arena arena;
} Studio;

typedef struct Area {
    int left;
    int top;
    int width; /* of the image, each of whose pixels covers `factor` samples each way */
    int height;
    int factor;
} Area;

static int sample(const Studio *studio, int side, int plane, int x, int y)
{
    const Format *format = &studio->format;
    if (plane && (!format->width[plane] || !format->height[plane]))
        return 1 << (format->depth - 1);
    if (plane) {
        x = VX_MIN(x >> (format->chroma != VMAFX_CHROMA_444), format->width[plane] - 1);
        y = VX_MIN(y >> (format->chroma == VMAFX_CHROMA_420), format->height[plane] - 1);
    }
    return vx_sample(vx_row(studio->pictures[side].plane[plane], y), x, format->depth > 8);
}

static uint64_t squared_error(const Studio *studio, Area area)
{
    uint64_t sum = 0;
    for (int y = area.top; y < area.top + area.height; y += 3) {
        for (int x = area.left; x < area.left + area.width; x += 3) {
            const int64_t difference = sample(studio, 0, 0, x, y) - sample(studio, 1, 0, x, y);
            sum += (uint64_t)(difference * difference);
        }
    }
    return sum;
}

static Area choose_area(const Studio *studio, const VmafxStill *still)
{
    const int width = studio->format.width[0];
    const int height = studio->format.height[0];
    const int longer = VX_MAX(width, height);
    const int side = still->max_side ? (int)VX_MIN(still->max_side, (unsigned)longer) : longer;
    if (!still->crop) {
        const int factor = VX_MIN(VX_CEIL_DIV(longer, side), VX_MIN(width, height));
        return (Area){0, 0, width / factor, height / factor, factor};
    }
    Area area = {0, 0, VX_MAX(width * side / longer, 1), VX_MAX(height * side / longer, 1), 1};
    Area worst = area;
    uint64_t most = 0;
    for (area.top = 0; area.top + area.height <= height; area.top += VX_CEIL_DIV(area.height, 2)) {
        for (area.left = 0; area.left + area.width <= width;
             area.left += VX_CEIL_DIV(area.width, 2)) {
            const uint64_t error = squared_error(studio, area);
            worst = error > most ? area : worst;
            most = VX_MAX(most, error);
        }
    }
    return worst;
}

/* Both sides take the reference's range and matrix, since the metrics do not correct for tags. */
static void to_rgb(const Video *video, const double ycbcr[3], uint8_t *rgb)
{
    static const double weights[][2] = {[MATRIX_BT601] = {0.299, 0.114},
                                        [MATRIX_BT709] = {0.2126, 0.0722},
                                        [MATRIX_BT2020] = {0.2627, 0.0593}};
    const Matrix usual = video->format.height > 576 && !video->rgb ? MATRIX_BT709 : MATRIX_BT601;
    const double *weight = weights[video->matrix ? video->matrix : usual];
    const bool full = video->range == RANGE_FULL;
    const double luma = full ? ycbcr[0] : (ycbcr[0] - 16) * 255 / 219;
    const double gain = full ? 2 : 2.0 * 255 / 224;
    const double red = luma + gain * (1 - weight[0]) * (ycbcr[2] - 128);
    const double blue = luma + gain * (1 - weight[1]) * (ycbcr[1] - 128);
    const double green = (luma - weight[0] * red - weight[1] * blue) / (1 - weight[0] - weight[1]);
    const double channels[] = {red, green, blue};
    for (int i = 0; i < 3; i++)
        rgb[i] = (uint8_t)(VX_CLAMP(channels[i], 0, 255) + 0.5);
}

static void paint(const Studio *studio, int side, Area area)
{
    const double unit = ldexp((double)area.factor * area.factor, studio->format.depth - 8);
    for (int pixel = 0; pixel < area.width * area.height; pixel++) {
        const int left = area.left + pixel % area.width * area.factor;
        const int top = area.top + pixel / area.width * area.factor;
        double means[3];
        for (int plane = 0; plane < 3; plane++) {
            int64_t sum = 0;
            for (int y = top; y < top + area.factor; y++) {
                for (int x = left; x < left + area.factor; x++)
                    sum += sample(studio, side, plane, x, y);
            }
            means[plane] = (double)sum / unit;
        }
        to_rgb(&studio->job->tracks[0].source.video, means, studio->rgb + 3 * (size_t)pixel);
    }
}

static VmafxStatus load(Studio *studio, int side, Track *track, uint32_t index, VmafxError *error)
{
    uint64_t own_index;
    Frame *frame = NULL;
    if (vx_aligned_index(track, index, &own_index))
        VX_TRY(vx_track_frame(track, own_index, &frame, error));
    if (!frame)
        return vx_fail(error, VMAFX_ERROR_NO_SCORE, "\"%s\" has no frame %u", track->source.name,
                       index);
    const Plane *plane = studio->pictures[side].plane;
    void *const data[] = {(void *)plane[0].data, (void *)plane[1].data, (void *)plane[2].data};
    const ptrdiff_t stride[] = {plane[0].stride, plane[1].stride, plane[2].stride};
    return vx_convert_frame(&track->conversion, frame, data, stride, error);
}

static VmafxStatus shoot(Studio *studio, VmafxStill *still, VmafxError *error)
{
    Job *job = studio->job;
    Track *track = job->tracks;
    while (track < job->end && track->input != (int)still->input)
        track++;
    if (track == job->end)
        return VMAFX_OK; /* a pipe */
    VX_TRY(load(studio, 0, job->tracks, still->frame, error));
    VX_TRY(load(studio, 1, track, still->frame, error));
    const Area area = choose_area(studio, still);
    still->left = (unsigned)area.left;
    still->top = (unsigned)area.top;
    for (int side = 0; side < 2; side++) {
        paint(studio, side, area);
        VX_TRY(vx_png(studio->rgb, area.width, area.height, &still->png[side],
                      &still->png_bytes[side], error));
    }
    return VMAFX_OK;
}

/* The pairing that scoring found, which the provenance has kept. */
static VmafxStatus recall_path(const Job *job, Track *track, VmafxError *error)
{
    json_t *receipt = vx_context_receipt(job->context, (unsigned)track->input);
    const json_t *segments = json_object_get(
        json_object_get(json_object_get(receipt, "provenance"), "alignment"), "segments");
    const size_t count = json_array_size(segments);
    track->path = count ? vx_alloc(count * sizeof(Segment)) : NULL;
    track->path_length = track->path ? count : 0;
    for (size_t i = 0; i < track->path_length; i++) {
        const json_t *segment = json_array_get(segments, i);
        track->path[i].start = json_integer_value(json_object_get(segment, "frame"));
        track->path[i].offset = json_integer_value(json_object_get(segment, "offset"));
    }
    json_decref(receipt);
    if (!track->path)
        return vx_fail(error, VMAFX_ERROR_USAGE, "aligned frames can be read only after scoring");
    return VMAFX_OK;
}

static VmafxStatus set_up(Studio *studio, VmafxError *error)
{
    Job *job = studio->job;
    for (size_t i = 1; job->align == ALIGN_AUTO && i < job->track_count; i++)
        VX_TRY(recall_path(job, &job->tracks[i], error));
    const VmafxNeeds all = {.reference_planes = PLANES_ALL, .distorted_planes = PLANES_ALL};
    VX_TRY(vx_job_prepare(job, &all, error));
    const Format *format = &studio->format;
    studio->format = job->tracks[0].conversion.to;
    for (int i = 0; i < 6; i++) {
        const size_t stride = vx_row_bytes(format, i % 3);
        const uint8_t *data = vx_arena_alloc(&studio->arena, stride * format->height[i % 3] + 1);
        if (!data)
            return vx_out_of_memory(error);
        studio->pictures[i / 3].plane[i % 3] = (Plane){data, (ptrdiff_t)stride};
    }
    studio->rgb = vx_arena_alloc(&studio->arena, 3 * (size_t)format->width[0] * format->height[0]);
    return studio->rgb ? VMAFX_OK : vx_out_of_memory(error);
}

/* In the order of their frames, since inputs are read forwards only. */
static VmafxStatus shoot_all(Studio *studio, VmafxStill *stills, size_t count, VmafxError *error)
{
    VX_TRY(set_up(studio, error));
    for (uint64_t frame = 0, next; frame != VX_NO_FRAME; frame = next) {
        next = VX_NO_FRAME;
        for (VmafxStill *still = stills; still < stills + count; still++) {
            if (still->frame == frame)
                VX_TRY(shoot(studio, still, error));
            else if (still->frame > frame)
                next = VX_MIN(next, still->frame);
        }
    }
    return VMAFX_OK;
}

static bool is_file(const char *path)
{
    struct stat facts;
    return path && strcmp(path, "-") != 0 && (stat(path, &facts) || S_ISREG(facts.st_mode));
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
    files.on_progress = NULL;
    Studio studio = {0};
    VmafxStatus status = vx_job_open(&studio.job, context, &files, inputs, error);
    if (status == VMAFX_OK)
        status = shoot_all(&studio, stills, count, error);
    vx_job_close(studio.job);
    vx_arena_free(&studio.arena);
    if (status != VMAFX_OK)
        clear(stills, count, true);
    return status;
}
