/* CAMBI's heat maps: one file of 16-bit pictures for each scale. */
#include <string.h>

#include "base/text.h"
#include "metric/cambi/heatmap.h"
#include "os/file.h"
#include "os/path.h"

static VmafxStatus refuse_path(const char *path, int cause, VmafxError *error)
{
    return vx_fail(error, VMAFX_ERROR_OUTPUT, "cannot create '%s' for cambi's heat maps: %s", path,
                   vx_errno_text(cause).text);
}

/* Creates or empties the file, with the folders that lead to it. */
static VmafxStatus create_file(char *path, int *file, VmafxError *error)
{
    for (char *slash = path; (slash = strpbrk(slash + 1, VX_SEPARATORS));) {
        *slash = '\0';
        const int cause = vx_folder_create(path);
        if (cause && !vx_is_network_path(path)) /* a server's name is no folder */
            return refuse_path(path, cause, error);
        *slash = '/';
    }
    const int cause = vx_file_open(path, OPEN_TO_REPLACE, file);
    return cause ? refuse_path(path, cause, error) : VMAFX_OK;
}

static VmafxStatus open_scale(const Pass *pass, const char *folder, int input, int scale, int *file,
                              VmafxError *error)
{
    const CambiGeometry *geometry = &((const CambiPlan *)pass->plan)->distorted;
    char subfolder[32] = "";
    if (pass->input_numbers)
        vx_format(subfolder, sizeof subfolder, "input_%d/", pass->input_numbers[input]);
    /* As in libvmaf, the name does not show the halving of the speed-up. */
    char path[VX_PATH_BYTES];
    const size_t length = vx_format(path, sizeof path, "%s/%scambi_heatmap_scale_%d_%dx%d_16b.gray",
                                    *folder ? folder : ".", subfolder, scale,
                                    VX_CEIL_DIV(geometry->width, 1 << scale),
                                    VX_CEIL_DIV(geometry->height, 1 << scale));
    if (length + 1 >= sizeof path)
        return vx_fail(error, VMAFX_ERROR_OUTPUT, "cambi's heatmaps_path is too long");
    return create_file(path, file, error);
}

VmafxStatus vx_cambi_open_heatmaps(Pass *pass, const char *folder, VmafxError *error)
{
    CambiPlan *plan = pass->plan;
    CambiHeatmaps *maps = &plan->heatmaps;
    maps->bytes = vx_cambi_map_bytes(&plan->distorted);
    const int brightest = vx_cambi_largest_value(&plan->steps, plan->distorted.window);
    maps->gain = brightest ? (double)UINT16_MAX / brightest : 0;

    const int count = pass->inputs * CAMBI_SCALES;
    maps->files = vx_arena_alloc(&pass->arena, count * sizeof *maps->files);
    if (!maps->files)
        return vx_out_of_memory(error);
    for (; maps->opened < count; maps->opened++) {
        const int i = maps->opened;
        VX_TRY(
            open_scale(pass, folder, i / CAMBI_SCALES, i % CAMBI_SCALES, &maps->files[i], error));
    }
    return VMAFX_OK;
}

/* In place; returns the new size in bytes. */
static size_t convert_to_words(uint8_t *map, size_t samples, double gain)
{
    for (size_t i = 0; i < samples; i++) {
        float banding;
        memcpy(&banding, map + i * sizeof banding, sizeof banding);
        const uint16_t word = (uint16_t)VX_MIN(gain * banding, UINT16_MAX);
        memcpy(map + i * sizeof word, &word, sizeof word);
    }
    return samples * sizeof(uint16_t);
}

VmafxStatus vx_cambi_write_heatmaps(const Pass *pass, uint32_t frame, void *sums, void *scratch,
                                    VmafxError *error)
{
    (void)scratch;
    const CambiPlan *plan = pass->plan;
    for (int i = 0; i < plan->heatmaps.opened; i++) {
        const CambiScale *scale = &plan->distorted.scale[i % CAMBI_SCALES];
        uint8_t *map = (uint8_t *)sums + vx_cambi_heat_offset(pass, i / CAMBI_SCALES) +
                       scale->start * sizeof(float);
        const size_t size =
            convert_to_words(map, (size_t)scale->width * scale->height, plan->heatmaps.gain);
        const int cause =
            vx_file_write_at(plan->heatmaps.files[i], map, size, (uint64_t)size * frame);
        if (cause)
            return vx_fail(error, VMAFX_ERROR_OUTPUT, "cannot write cambi's heat maps in '%s': %s",
                           ((const CambiOptions *)pass->options[0])->heatmaps_path,
                           vx_errno_text(cause).text);
    }
    return VMAFX_OK;
}

void vx_cambi_close_heatmaps(Pass *pass)
{
    const CambiHeatmaps *maps = &((const CambiPlan *)pass->plan)->heatmaps;
    for (int i = 0; i < maps->opened; i++)
        vx_file_close(maps->files[i]);
}
