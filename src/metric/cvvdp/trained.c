/* The files have passed their checksums, so only a lack of memory can make reading them fail. */
#include "metric/cvvdp/trained.h"

#include <jansson.h>
#include <math.h>
#include <string.h>

#include "base/exact_math.h"
#include "base/text.h"

#define METRES_PER_INCH 0.0254

bool vx_cvvdp_has_data(void)
{
    return vx_cvvdp_color_spaces && vx_cvvdp_csf_lut_weber_fixed_size &&
           vx_cvvdp_cvvdp_parameters && vx_cvvdp_display_models;
}

static VmafxStatus parse(json_t **json, const char *text, VmafxError *error)
{
    if (!vx_cvvdp_has_data())
        return vx_fail(error, VMAFX_ERROR_MODEL,
                       "cvvdp's data files are missing from this build: unzip the PyPI package "
                       "cvvdp 0.5.7 (pip download --no-deps cvvdp==0.5.7) into a folder, set "
                       "VMAF_MODEL_DIR to it and build again");
    Locale *previous = vx_enter_c_locale();
    *json = json_loads(text, 0, NULL);
    vx_leave_c_locale(previous);
    return *json ? VMAFX_OK : vx_out_of_memory(error);
}

/* 0 if it is absent. */
static double number_at(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

static void read_numbers(double *to, size_t bytes, const json_t *list)
{
    for (size_t i = 0; i < bytes / sizeof *to; i++)
        to[i] = json_is_array(list) ? json_number_value(json_array_get(list, i))
                                    : json_number_value(list);
}

static VmafxStatus read_parameters(CvvdpParameters *parameters, VmafxError *error)
{
#define FIELD(name)                                                                                \
    {                                                                                              \
#name, offsetof(CvvdpParameters, name), sizeof parameters->name                            \
    }
    static const struct {
        const char *name;
        size_t offset, bytes;
    } fields[] = {FIELD(sigma_tf),    FIELD(beta_tf), FIELD(sensitivity_correction),
                  FIELD(mask_c),      FIELD(mask_p),  FIELD(mask_q),
                  FIELD(xcm_weights), FIELD(d_max),   FIELD(ch_chrom_w),
                  FIELD(ch_trans_w),  FIELD(jod_a),   FIELD(baseband_weight),
                  FIELD(image_int),   FIELD(jod_exp)};
    json_t *file;
    VX_TRY(parse(&file, vx_cvvdp_cvvdp_parameters, error));
    for (size_t i = 0; i < VX_COUNT(fields); i++)
        read_numbers((double *)((char *)parameters + fields[i].offset), fields[i].bytes,
                     json_object_get(file, fields[i].name));
    json_decref(file);
    return VMAFX_OK;
}

VmafxStatus vx_cvvdp_read_model(CvvdpParameters *parameters, CvvdpSensitivities *sensitivities,
                                VmafxError *error)
{
    static const char *const tables[CHANNELS] = {"o0_c1", "o0_c2", "o0_c3", "o5_c1"};
    const size_t row_bytes = sizeof sensitivities->luminance;
    VX_TRY(read_parameters(parameters, error));
    json_t *file;
    VX_TRY(parse(&file, vx_cvvdp_csf_lut_weber_fixed_size, error));
    read_numbers(sensitivities->luminance, row_bytes, json_object_get(file, "L_bkg"));
    read_numbers(sensitivities->frequency, row_bytes, json_object_get(file, "rho"));
    for (int c = 0; c < CHANNELS; c++) {
        for (size_t row = 0; row < CVVDP_LINES; row++)
            read_numbers(sensitivities->table[c][row], row_bytes,
                         json_array_get(json_object_get(file, tables[c]), row));
    }
    json_decref(file);
    return VMAFX_OK;
}

/* ---- Displays ---- */

static double pixels_per_degree(const json_t *display)
{
    double size[2];
    read_numbers(size, sizeof size, json_object_get(display, "resolution"));
    const double half_view = number_at(display, "fov_diagonal") * M_PI / 360;
    double distance = number_at(display, "viewing_distance_meters");
    if (distance == 0)
        distance = METRES_PER_INCH * number_at(display, "viewing_distance_inches");
    const double diagonal =
        half_view > 0 ? 2 * vx_sin(half_view) / vx_cos(half_view)
                      : METRES_PER_INCH * number_at(display, "diagonal_size_inches") / distance;
    /* Half a pixel's tangent is below 1/1000, where three terms give its angle in full. */
    const double t = diagonal / sqrt(size[0] * size[0] + size[1] * size[1]) / 2;
    return M_PI / (360 * t * (1 - t * t * (1.0 / 3 - t * t / 5)));
}

static const char *space_of(const json_t *display)
{
    const char *name = json_string_value(json_object_get(display, "colorspace"));
    return name ? name : "sRGB";
}

/* -1 for the linear displays, which show floating-point images. */
static int curve_of(const json_t *display, const json_t *spaces)
{
    static const char *const names[] = {
        [CVVDP_SRGB] = "sRGB", [CVVDP_PQ] = "PQ", [CVVDP_HLG] = "HLG"};
    const json_t *space = json_object_get(spaces, space_of(display));
    const char *name = json_string_value(json_object_get(space, "EOTF"));
    for (int curve = 0; name && curve < (int)VX_COUNT(names); curve++) {
        if (strcmp(name, names[curve]) == 0)
            return curve;
    }
    return -1;
}

static VmafxStatus refuse_display(const char *name, json_t *displays, const json_t *spaces,
                                  VmafxError *error)
{
    char list[sizeof error->message] = "";
    size_t length = 0;
    const char *known;
    const json_t *display;
    json_object_foreach (displays, known, display) {
        if (curve_of(display, spaces) >= 0)
            length += vx_format(list + length, sizeof list - length, length ? ", %s" : "%s", known);
    }
    return vx_fail(error, VMAFX_ERROR_OPTION, "the display '%.40s' %s; choose %s", name,
                   json_object_get(displays, name) ? "is for floating-point images" : "is unknown",
                   list);
}

static VmafxStatus find_display(CvvdpViewing *viewing, const char *name, json_t *displays,
                                const json_t *spaces, VmafxError *error)
{
    static const char *const rows[] = {"RGB2X", "RGB2Y", "RGB2Z"};
    const json_t *display = json_object_get(displays, name);
    if (!display || curve_of(display, spaces) < 0)
        return refuse_display(name, displays, spaces, error);
    const double peak = number_at(display, "max_luminance");
    *viewing = (CvvdpViewing){.pixels_per_degree = pixels_per_degree(display),
                              .peak = peak,
                              .black = json_object_get(display, "min_luminance")
                                           ? number_at(display, "min_luminance")
                                           : peak / number_at(display, "contrast"),
                              .ambient = number_at(display, "E_ambient"),
                              .curve = (CvvdpCurve)curve_of(display, spaces),
                              .is_wide = strstr(space_of(display), "BT.2020") != NULL};
    for (int i = 0; i < 3; i++)
        read_numbers(viewing->to_xyz[i], sizeof viewing->to_xyz[i],
                     json_object_get(json_object_get(spaces, space_of(display)), rows[i]));
    return VMAFX_OK;
}

VmafxStatus vx_cvvdp_read_display(CvvdpViewing *viewing, const char *name, VmafxError *error)
{
    json_t *displays;
    json_t *spaces = NULL;
    VX_TRY(parse(&displays, vx_cvvdp_display_models, error));
    VmafxStatus status = parse(&spaces, vx_cvvdp_color_spaces, error);
    if (status == VMAFX_OK)
        status = find_display(viewing, name, displays, spaces, error);
    json_decref(spaces);
    json_decref(displays);
    return status;
}
