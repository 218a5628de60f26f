#include "zimg_peer.h"

#include <stdio.h>
#include <stdlib.h>
#include <zimg.h>

static void require(bool success)
{
    char message[256];
    if (success)
        return;
    zimg_get_last_error(message, sizeof message);
    fprintf(stderr, "zimg: %s\n", message);
    exit(1);
}

/* Both number colours as H.273 does. */
static zimg_image_format format_of(const PictureKind *kind)
{
    const Format *own = &kind->format;
    zimg_image_format format;
    zimg_image_format_default(&format, ZIMG_API_VERSION);
    format.width = (unsigned)own->width[0];
    format.height = (unsigned)own->height[0];
    format.pixel_type = own->depth > 8 ? ZIMG_PIXEL_WORD : ZIMG_PIXEL_BYTE;
    format.depth = (unsigned)own->depth;
    format.subsample_w = own->chroma != VMAFX_CHROMA_444;
    format.subsample_h = own->chroma == VMAFX_CHROMA_420;
    format.color_family = ZIMG_COLOR_YUV;
    format.matrix_coefficients = (int)kind->colours.matrix;
    format.transfer_characteristics = (int)kind->colours.transfer;
    format.color_primaries = (int)kind->colours.primaries;
    format.pixel_range =
        kind->colours.range == VMAFX_RANGE_FULL ? ZIMG_RANGE_FULL : ZIMG_RANGE_LIMITED;
    return format;
}

Zimg zimg_open(const PictureKind *from, const PictureKind *to, ScaleMethod method, Arena *arena)
{
    const zimg_image_format formats[] = {format_of(from), format_of(to)};
    zimg_graph_builder_params choices;
    zimg_graph_builder_params_default(&choices, ZIMG_API_VERSION);
    choices.resample_filter = method == SCALE_LANCZOS    ? ZIMG_RESIZE_LANCZOS
                              : method == SCALE_BILINEAR ? ZIMG_RESIZE_BILINEAR
                                                         : ZIMG_RESIZE_BICUBIC;
    choices.allow_approximate_gamma = 1;
    Zimg zimg = {.graph = zimg_filter_graph_build(&formats[0], &formats[1], &choices)};
    size_t bytes = 0;
    require(zimg.graph && !zimg_filter_graph_get_tmp_size(zimg.graph, &bytes));
    zimg.scratch = vx_arena_alloc(arena, bytes);
    require(zimg.scratch != NULL);
    return zimg;
}

void zimg_convert(const Zimg *zimg, const Picture *from, const Picture *to)
{
    zimg_image_buffer_const source = {.version = ZIMG_API_VERSION};
    zimg_image_buffer result = {.version = ZIMG_API_VERSION};
    for (int p = 0; p < 3; p++) {
        source.plane[p].data = from->plane[p].data;
        source.plane[p].stride = from->plane[p].stride;
        result.plane[p].data = (void *)to->plane[p].data;
        result.plane[p].stride = to->plane[p].stride;
        source.plane[p].mask = result.plane[p].mask = ZIMG_BUFFER_MAX;
    }
    require(!zimg_filter_graph_process(zimg->graph, &source, &result, zimg->scratch, NULL, NULL,
                                       NULL, NULL));
}

void zimg_close(Zimg *zimg)
{
    zimg_filter_graph_free(zimg->graph);
}
