/*
 * Where something moves, rows from different instants make a comb, and the further apart in time
 * they are, the stronger. So a frame's own two fields are weighed against the two ways of weaving
 * one of them with a field of the frame before.
 */
#include "comparison/fields.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

enum {
    MOST_COLUMNS = 240, /* that are looked at */
    TAPS = 4,           /* samples of a row are averaged, against grain */
    MOVED = 10,         /* of 255: more than noise */
    RUN = 6,            /* frames: a whole cadence of pairs */
    MOST_RUNS = 8,
    MORE_RUNS = 32, /* where little moves */
    FRAMES_FOR_A_RUN = 60,
    ENOUGH_PAIRS = 8,
};

typedef enum Combing {
    COMBING_UNCLEAR,
    COMBING_NONE,
    COMBING_PLAIN,
    COMBING_SHIFTED,  /* one field belongs to the frame before */
    COMBING_REPEATED, /* one field is that of the frame before */
    COMBING_COUNT,
} Combing;

typedef struct FieldSurvey {
    Media *media;
    Reader *reader;
    Format stored;
    int step; /* between the columns */
    int columns;
    uint8_t *memory;
    uint8_t *luma;      /* for frames that have to be read */
    uint8_t *frames[2]; /* the one before, and the latest */
    unsigned votes[COMBING_COUNT];
    unsigned top_first;
    unsigned bottom_first;
    unsigned frames_read;
    unsigned repeats_asked;
} FieldSurvey;

/* Over the places that moved. */
typedef struct Sums {
    double places;
    double change[2]; /* of the top field, and of the bottom one */
    double own;       /* comb: of the frame as it is */
    double woven[2];  /* of its top field, or its bottom one, with the other from before */
    double detail;    /* the same measure within each field */
} Sums;

/* How far a sample stands out from both neighbours, as it does not on an edge or a slope. */
static int comb(const uint8_t *row, const uint8_t *around, ptrdiff_t distance)
{
    const int above = *row - around[-distance];
    const int below = *row - around[distance];
    return above * below > 0 ? VX_MIN(abs(above), abs(below)) : 0;
}

static void add_place(Sums *sums, const uint8_t *before, const uint8_t *now, ptrdiff_t stride)
{
    const int top = abs(now[0] - before[0]);
    const int bottom = abs(now[stride] - before[stride]);
    if (top + bottom < MOVED)
        return;
    sums->places++;
    sums->change[0] += top;
    sums->change[1] += bottom;
    sums->own += comb(now, now, stride) + comb(now + stride, now + stride, stride);
    sums->woven[0] += comb(now, before, stride) + comb(before + stride, now + stride, stride);
    sums->woven[1] += comb(before, now, stride) + comb(now + stride, before + stride, stride);
    sums->detail += comb(now, now, 2 * stride) + comb(now + stride, now + stride, 2 * stride);
}

static Sums sum_pair(const FieldSurvey *survey)
{
    const ptrdiff_t stride = survey->columns;
    Sums sums = {0};
    for (int y = 2; y + 3 < survey->stored.height[0]; y += 2) {
        for (ptrdiff_t at = y * stride; at < (y + 1) * stride; at++)
            add_place(&sums, survey->frames[0] + at, survey->frames[1] + at, stride);
    }
    return sums;
}

static Combing judge(const Sums *sums)
{
    const double nearer = VX_MIN(sums->woven[0], sums->woven[1]);
    const double further = VX_MAX(sums->woven[0], sums->woven[1]);
    const bool lopsided = further > (1.2 + 4 / sqrt(sums->places)) * nearer;
    if (3 * VX_MIN(sums->change[0], sums->change[1]) < VX_MAX(sums->change[0], sums->change[1]))
        return COMBING_REPEATED;
    if (lopsided && nearer < 0.6 * sums->own)
        return COMBING_SHIFTED;
    /* Only in a comb do rows differ more from the next than from the next but one. */
    if (sums->detail < 0.7 * sums->own && sums->own > sums->places)
        return COMBING_PLAIN;
    if (sums->own < 0.75 * nearer)
        return COMBING_NONE;
    return lopsided ? COMBING_PLAIN : COMBING_UNCLEAR;
}

static void vote(FieldSurvey *survey)
{
    enum { FEWEST_PLACES = 64, PLACES_FOR_ONE = 1000 };
    const Sums sums = sum_pair(survey);
    const int places = survey->columns * survey->stored.height[0] / 2;
    if (sums.places < VX_MAX(FEWEST_PLACES, places / PLACES_FOR_ONE))
        return;
    const Combing verdict = judge(&sums);
    survey->votes[verdict]++;
    if (verdict == COMBING_UNCLEAR || verdict == COMBING_NONE)
        return;
    /* The first field is the nearer to the frame before. */
    survey->top_first += 1.1 * sums.woven[0] < sums.woven[1];
    survey->bottom_first += 1.1 * sums.woven[1] < sums.woven[0];
}

static VmafxStatus take(FieldSurvey *survey, const VmafxFrame *surface, VmafxError *error)
{
    const Format *stored = &survey->stored;
    const uint8_t *row = surface->data[0];
    ptrdiff_t stride = surface->stride[0];
    if (surface->read) {
        row = survey->luma;
        stride = (ptrdiff_t)vx_row_bytes(stored, 0);
        VX_TRY(
            surface->read(surface->user, (void *[3]){survey->luma}, (ptrdiff_t[3]){stride}, error));
    }
    uint8_t *to = survey->frames[0];
    survey->frames[0] = survey->frames[1];
    survey->frames[1] = to;
    for (int y = 0; y < stored->height[0]; y++, row += stride) {
        for (int x = 0; x < stored->width[0]; x += survey->step) {
            unsigned sum = 0;
            for (int i = 0; i < TAPS; i++) {
                const size_t at = (size_t)VX_MIN(x + i, stored->width[0] - 1);
                sum += stored->depth == 8 ? row[at] : row[2 * at] | (unsigned)row[2 * at + 1] << 8;
            }
            *to++ = (uint8_t)(sum / TAPS >> (stored->depth - 8));
        }
    }
    return VMAFX_OK;
}

static VmafxStatus read_on(FieldSurvey *survey, bool *sound, VmafxError *error)
{
    Frame *frame;
    VX_TRY(vx_streams_check(survey->media->stream->group, error));
    VX_TRY(vx_reader_next(survey->reader, &frame, error));
    survey->frames_read += frame != NULL;
    survey->repeats_asked += frame && frame->repeats_field;
    *sound = frame && !frame->damaged && !frame->reshaped;
    const VmafxStatus status = frame ? take(survey, &frame->surface, error) : VMAFX_OK;
    vx_frame_drop(frame);
    return status;
}

/* From the entry before a share of the file, or on from where the last run ended. */
static VmafxStatus look(FieldSurvey *survey, double share, unsigned count, VmafxError *error)
{
    Media *media = survey->media;
    const uint64_t room = media->frame_count - VX_MIN(media->frame_count, count);
    const uint64_t entry = vx_media_entry_until(media, (uint64_t)(share * (double)room));
    const uint64_t position = vx_reader_position(survey->reader);
    const uint64_t first = VX_MAX(entry, position);
    VX_TRY(vx_reader_seek(survey->reader, first, first + count, error));
    for (unsigned i = 0; i < count; i++) {
        bool sound;
        VX_TRY(read_on(survey, &sound, error));
        if (i && sound)
            vote(survey);
    }
    return VMAFX_OK;
}

static unsigned combed_pairs(const FieldSurvey *survey)
{
    return survey->votes[COMBING_PLAIN] + survey->votes[COMBING_SHIFTED] +
           survey->votes[COMBING_REPEATED];
}

static unsigned clear_pairs(const FieldSurvey *survey)
{
    return survey->votes[COMBING_NONE] + combed_pairs(survey);
}

/* So that no pair of frames votes twice. */
static VmafxStatus start_again(FieldSurvey *survey, VmafxError *error)
{
    memset(survey->votes, 0, sizeof survey->votes);
    survey->top_first = survey->bottom_first = 0;
    return vx_reader_seek(survey->reader, 0, 0, error);
}

static VmafxStatus look_all_over(FieldSurvey *survey, bool glance, VmafxError *error)
{
    if (survey->media->frame_count == 1)
        return VMAFX_OK;
    if (glance) {
        VX_TRY(look(survey, 0.5, 2, error));
        if (!combed_pairs(survey) && !survey->repeats_asked)
            return VMAFX_OK;
    }
    const uint64_t runs = VX_CLAMP(survey->media->frame_count / FRAMES_FOR_A_RUN, 2, MOST_RUNS);
    VX_TRY(start_again(survey, error));
    for (uint64_t i = 0; i < runs; i++)
        VX_TRY(look(survey, ((double)i + 0.5) / (double)runs, RUN, error));
    if (clear_pairs(survey) >= ENOUGH_PAIRS)
        return VMAFX_OK;
    VX_TRY(start_again(survey, error));
    for (int i = 0; i < MORE_RUNS && clear_pairs(survey) < 2 * ENOUGH_PAIRS; i++)
        VX_TRY(look(survey, (double)i / MORE_RUNS, RUN, error));
    return VMAFX_OK;
}

/* Of five telecined frames, two repeat a field, one is shifted, and two are clean. */
static Fields conclude(const FieldSurvey *survey)
{
    const unsigned *votes = survey->votes;
    const unsigned clear = clear_pairs(survey);
    const unsigned combed = combed_pairs(survey);
    Fields fields = {.mixed = 4 * votes[COMBING_NONE] >= clear};
    fields.soft_telecine = survey->frames_read >= RUN &&
                           fabs((double)survey->repeats_asked / survey->frames_read - 0.5) < 0.08;
    if (votes[COMBING_REPEATED] >= 2 && 4 * votes[COMBING_REPEATED] >= clear &&
        3 * votes[COMBING_PLAIN] <= clear)
        fields.scan = SCAN_TELECINED;
    else if (combed >= 2 && 3 * combed >= clear && 2 * combed >= votes[COMBING_UNCLEAR])
        fields.scan = SCAN_INTERLACED;
    else if (votes[COMBING_NONE] >= 2 && 10 * combed <= clear)
        fields.scan = SCAN_PROGRESSIVE;
    if (survey->top_first > 3 * survey->bottom_first + 1)
        fields.order = FIELDS_TOP_FIRST;
    if (survey->bottom_first > 3 * survey->top_first + 1)
        fields.order = FIELDS_BOTTOM_FIRST;
    return fields;
}

/* It is for closing even if this fails. */
static VmafxStatus open_survey(FieldSurvey *survey, Media *media, VmafxError *error)
{
    *survey = (FieldSurvey){.media = media, .stored = vx_stored_format(&media->video)};
    survey->step = VX_CEIL_DIV(survey->stored.width[0], MOST_COLUMNS);
    survey->columns = VX_CEIL_DIV(survey->stored.width[0], survey->step);
    const size_t rows = (size_t)survey->stored.height[0];
    const size_t bytes = rows * (size_t)survey->columns;
    survey->memory =
        vx_alloc(2 * bytes + (media->in_place ? rows * vx_row_bytes(&survey->stored, 0) : 0));
    if (!survey->memory)
        return vx_out_of_memory(error);
    survey->frames[0] = survey->memory;
    survey->frames[1] = survey->memory + bytes;
    survey->luma = survey->memory + 2 * bytes;
    return vx_reader_open(&survey->reader, media, &(ReaderSetup){.threads = 1}, error);
}

/* A cut or broken frame is reported if it is to be scored. */
static VmafxStatus close_survey(FieldSurvey *survey, VmafxStatus status)
{
    vx_reader_close(survey->reader);
    vx_free(survey->memory);
    return status == VMAFX_ERROR_FRAME ? VMAFX_OK : status;
}

VmafxStatus vx_survey_fields(Media *media, bool glance, Fields *fields, VmafxError *error)
{
    FieldSurvey survey;
    VmafxStatus status = open_survey(&survey, media, error);
    if (status == VMAFX_OK)
        status = look_all_over(&survey, glance, error);
    *fields = conclude(&survey);
    return close_survey(&survey, status);
}

/* ---- An encode against the fields of its reference ---- */

/* Of least squares: the encode's way from the top field, by the bottom field's. */
typedef struct Fit {
    double places;
    double fields;
    double both;
    double encode;
} Fit;

/* Sixteen times a field's value at a row, by filters of the same width for either field. */
static int own_field(const uint8_t *at, ptrdiff_t stride)
{
    return 2 * at[-2 * stride] + 12 * at[0] + 2 * at[2 * stride];
}

static int other_field(const uint8_t *at, ptrdiff_t stride)
{
    return 8 * (at[-stride] + at[stride]);
}

static void fit_frame(Fit *fit, const FieldSurvey *reference, const FieldSurvey *encode)
{
    const ptrdiff_t stride = reference->columns;
    for (int y = 2; y + 2 < reference->stored.height[0]; y += 2) {
        for (ptrdiff_t at = y * stride; at < (y + 1) * stride; at++) {
            const uint8_t *theirs = reference->frames[1] + at;
            const uint8_t *ours = encode->frames[1] + at;
            const int top = own_field(theirs, stride);
            const double gap = other_field(theirs, stride) - top;
            if (fabs(gap) < 16 * MOVED / 2.0)
                continue;
            const double way = (own_field(ours, stride) + other_field(ours, stride)) / 2.0 - top;
            fit->places++;
            fit->fields += gap * gap;
            fit->both += gap * way;
            fit->encode += way * way;
        }
    }
}

static VmafxStatus fit_run(Fit *fit, FieldSurvey sides[2], uint64_t first, VmafxError *error)
{
    for (int side = 0; side < 2; side++)
        VX_TRY(vx_reader_seek(sides[side].reader, first, first + RUN, error));
    for (int i = 0; i < RUN; i++) {
        bool sound[2];
        for (int side = 0; side < 2; side++)
            VX_TRY(read_on(&sides[side], &sound[side], error));
        if (sound[0] && sound[1])
            fit_frame(fit, &sides[0], &sides[1]);
    }
    return VMAFX_OK;
}

static VmafxStatus fit_runs(Fit *fit, FieldSurvey sides[2], VmafxError *error)
{
    enum { RUNS = 3, MOST_SKIPPED = 30 };
    Media *encode = sides[1].media;
    for (uint64_t i = 0, next = 0; i < RUNS; i++) {
        uint64_t first = vx_media_entry_until(encode, encode->frame_count * i / RUNS);
        if (first < next || first - vx_media_entry_until(sides[0].media, first) > MOST_SKIPPED)
            first = next;
        VX_TRY(fit_run(fit, sides, first, error));
        next = first + RUN;
    }
    return VMAFX_OK;
}

static FieldsShown fields_shown_by(const Fit *fit)
{
    enum { FEWEST_PLACES = 200 };
    if (fit->places < FEWEST_PLACES)
        return SHOWN_UNKNOWN;
    const double share = fit->both / fit->fields;
    const double unexplained = (fit->encode - share * fit->both) / fit->fields;
    if (unexplained > 0.7)
        return SHOWN_UNKNOWN;
    return fabs(share) < 0.25        ? SHOWN_TOP
           : fabs(share - 1) < 0.25  ? SHOWN_BOTTOM
           : fabs(share - 0.5) < 0.1 ? SHOWN_BOTH
                                     : SHOWN_UNKNOWN;
}

VmafxStatus vx_find_fields_shown(Media *reference, Media *encode, FieldsShown *fields_shown,
                                 VmafxError *error)
{
    const VmafxVideo *theirs = &reference->video;
    const VmafxVideo *ours = &encode->video;
    *fields_shown = SHOWN_UNKNOWN;
    if (theirs->format.width != ours->format.width ||
        theirs->format.height != ours->format.height || theirs->orientation != ours->orientation)
        return VMAFX_OK;
    FieldSurvey sides[2] = {0};
    Fit fit = {0};
    VmafxStatus status = open_survey(&sides[0], reference, error);
    if (status == VMAFX_OK)
        status = open_survey(&sides[1], encode, error);
    if (status == VMAFX_OK)
        status = fit_runs(&fit, sides, error);
    *fields_shown = fields_shown_by(&fit);
    return close_survey(&sides[0], close_survey(&sides[1], status));
}
