/* What the master is, found by scoring it against itself. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "os/file.h"
#include "search.h"

static void on_warning(void *user, int input, const char *code, const char *message)
{
    (void)user;
    if (input < 0 && !strcmp(code, "damaged")) /* the probes draw the others that matter */
        print_warning(code, message);
}

static void add_option(Arguments *arguments, const char *name, const char *value)
{
    if (value)
        set_option(arguments, name, value);
}

/* One frame, or for a survey all of them. */
static VmafxStatus read_title(Title *title, const Order *order, bool survey, VmafxError *error)
{
    const Arguments *given = &order->scoring;
    const VmafxInput *master = &given->reference;
    Arguments reading = {.files =
                             VMAFX_INIT(VmafxFiles, .raw_format = given->files.raw_format,
                                        .frame_limit = !survey, .align = "off",
                                        .decoder = given->files.decoder, .map_files = true,
                                        .on_progress = on_progress, .reference_input = master,
                                        .distorted_inputs = &master, .options = reading.options)};
    add_option(&reading, "rate", option_of(given, "rate"));
    add_option(&reading, "ref_stream", option_of(given, "ref_stream"));
    add_option(&reading, "dist_stream", option_of(given, "ref_stream"));
    add_option(&reading, "segments", survey && order->per_shot ? "shots" : NULL);
    VmafxConfig config = given->config;
    config.on_warning = survey ? on_warning : NULL;
    config.feature_impl = "c";

    vmafx_destroy(title->survey);
    title->survey = NULL;
    VX_TRY(vmafx_create(&title->survey, &config, error));
    static const char *const features[] = {"float_moment", "motion", "float_ansnr"};
    for (size_t i = 0; i < (survey ? VX_COUNT(features) : 1); i++)
        VX_TRY(vmafx_add_feature(title->survey, features[i], NULL, 0, error));
    return vmafx_score_files(title->survey, &reading.files, error);
}

static VmafxRatio ratio_near(double rate)
{
    const bool ntsc = fabs(rate * 1.001 - round(rate * 1.001)) < 1e-6;
    const unsigned denominator = rate == round(rate) ? 1 : ntsc ? 1001 : 1000;
    return (VmafxRatio){(unsigned)lround(rate * denominator), denominator};
}

VmafxStatus open_title(Title *title, const Order *order, VmafxError *error)
{
    *title = (Title){0};
    const char *path = order->scoring.reference.path;
    FileFacts file;
    if (!strcmp(path, "-") || (!vx_path_facts(path, &file) && file.kind == KIND_PIPE))
        return usage_error(error,
                           "a search reads the master more than once, so it cannot be a pipe");
    VX_TRY(read_title(title, order, false, error));
    json_t *receipt;
    VX_TRY(read_receipt(title->survey, &receipt, error));
    json_t *facts = title->facts =
        json_incref(json_object_get(json_object_get(receipt, "provenance"), "reference"));
    json_decref(receipt);

    title->rate = ratio_near(number_in(facts, "frame_rate"));
    if (!title->rate.numerator)
        return usage_error(
            error, "\"%s\" states no frame rate, on which a CRF depends: give --rate", path);
    title->frames = (uint32_t)number_in(facts, "frames");
    const char *chroma = text_in(facts, "chroma");
    const double planes = !strcmp(chroma, "4:2:0") ? 1.5 : !strcmp(chroma, "4:2:2") ? 2 : 3;
    title->frame_bytes = (uint64_t)(number_in(facts, "width") * number_in(facts, "height") *
                                    planes * ceil(number_in(facts, "depth") / 8));
    const char *matrix = text_in(facts, "color_matrix");
    title->matrix = matrix && strcmp(matrix, "gbr") != 0 ? matrix : NULL;
    return VMAFX_OK;
}

VmafxStatus survey_title(Title *title, const Order *order, VmafxError *error)
{
    if (title->surveyed)
        return VMAFX_OK;
    begin_step("reading the master");
    VX_TRY(read_title(title, order, true, error));
    VmafxSeries series = {.size = sizeof series};
    vmafx_series(title->survey, 0, 0, &series);
    title->frames = (uint32_t)series.end_frame;
    title->surveyed = true;
    return VMAFX_OK;
}

VmafxStatus describe_piece(const Title *title, Piece *piece, uint32_t frames, VmafxError *error)
{
    /* The "noise" between a frame and itself is what a wider blur takes away: its detail. */
    static const char *const series[TRAIT_COUNT] = {[TRAIT_MOTION] = "integer_motion2",
                                                    [TRAIT_DETAIL] = "float_anpsnr",
                                                    [TRAIT_BRIGHTNESS] = "float_moment_ref1st"};
    for (int trait = 0; trait < TRAIT_COUNT; trait++)
        VX_TRY(vmafx_pool(title->survey, 0, series[trait], "mean", piece->first_frame,
                          piece->first_frame + frames - 1, &piece->traits[trait], error));
    piece->traits[TRAIT_MOTION] = sqrt(piece->traits[TRAIT_MOTION]);
    return VMAFX_OK;
}

void close_title(Title *title)
{
    vmafx_destroy(title->survey);
    json_decref(title->facts);
}
