#include "media/ffmpeg/tiles.h"

#include <libavutil/imgutils.h>
#include <libavutil/pixdesc.h>

#include "media/ffmpeg/codec.h"

#if VX_ASSEMBLES_TILES
static const AVStreamGroup *main_grid(const AVFormatContext *container)
{
    const AVStreamGroup *found = NULL;
    for (unsigned i = 0; i < container->nb_stream_groups; i++) {
        const AVStreamGroup *group = container->stream_groups[i];
        if (group->type == AV_STREAM_GROUP_PARAMS_TILE_GRID &&
            (!found || group->disposition & AV_DISPOSITION_DEFAULT))
            found = group;
    }
    return found;
}

static int decode_tile(const Demuxer *demuxer, const AVPacket *packet, AVFrame *tile)
{
    Coded own = {.parameters = demuxer->container->streams[packet->stream_index]->codecpar,
                 .time_base = demuxer->coded->time_base,
                 .image = true};
    Codec codec = {0};
    int code = vx_codec_open(&codec, &own, &(Mode){.threads = 1});
    if (!code)
        code = vx_codec_send(&codec, packet);
    if (!code)
        code = vx_codec_send(&codec, NULL);
    if (!code)
        code = vx_codec_receive(&codec, tile);
    vx_codec_close(&codec);
    const bool damaged = tile->decode_error_flags || packet->flags & AV_PKT_FLAG_CORRUPT;
    return !code && damaged ? AVERROR_INVALIDDATA : code;
}

static int make_canvas(const AVStreamGroupTileGrid *grid, const AVFrame *tile, AVFrame *canvas)
{
    if (grid->width > VMAFX_MAX_SIDE || grid->height > VMAFX_MAX_SIDE)
        return AVERROR(EFBIG);
    canvas->format = tile->format;
    canvas->width = grid->width;
    canvas->height = grid->height;
    const int code = av_frame_get_buffer(canvas, 0);
    return code < 0 ? code : VX_MIN(av_frame_copy_props(canvas, tile), 0);
}

/* Tiles may hang over the right and the lower edge. Adds the pixels that it covers. */
static int paste(AVFrame *canvas, const AVFrame *tile, int left, int top, int64_t *covered)
{
    const AVPixFmtDescriptor *pixels = av_pix_fmt_desc_get(canvas->format);
    if (tile->format != canvas->format || left < 0 || top < 0)
        return AVERROR_INVALIDDATA;
    const int width = VX_MIN(tile->width, canvas->width - left);
    const int height = VX_MIN(tile->height, canvas->height - top);
    if (width < 1 || height < 1)
        return 0;
    for (int plane = 0; plane < av_pix_fmt_count_planes(canvas->format); plane++) {
        const int shift = plane == 1 || plane == 2 ? pixels->log2_chroma_h : 0;
        const int skipped = left ? av_image_get_linesize(canvas->format, left, plane) : 0;
        av_image_copy_plane(
            canvas->data[plane] + (ptrdiff_t)(top >> shift) * canvas->linesize[plane] + skipped,
            canvas->linesize[plane], tile->data[plane], tile->linesize[plane],
            av_image_get_linesize(canvas->format, width, plane), AV_CEIL_RSHIFT(height, shift));
    }
    *covered += (int64_t)width * height;
    return 0;
}

/* One image may serve as several tiles. */
static int place_tiles(const Demuxer *demuxer, const AVStreamGroup *group, const AVPacket *packet,
                       AVFrame *canvas, int64_t *covered)
{
    const AVStreamGroupTileGrid *grid = group->params.tile_grid;
    AVFrame *tile = av_frame_alloc();
    int code = tile ? 0 : AVERROR(ENOMEM);
    for (unsigned i = 0; !code && i < grid->nb_tiles; i++) {
        const unsigned member = grid->offsets[i].idx;
        if (member >= group->nb_streams || group->streams[member]->index != packet->stream_index)
            continue;
        if (!tile->data[0])
            code = decode_tile(demuxer, packet, tile);
        if (!code && !canvas->data[0])
            code = make_canvas(grid, tile, canvas);
        if (!code)
            code = paste(canvas, tile, grid->offsets[i].horizontal - grid->horizontal_offset,
                         grid->offsets[i].vertical - grid->vertical_offset, covered);
    }
    av_frame_free(&tile);
    return code;
}

int vx_assemble_tiles(Demuxer *demuxer, AVFrame **picture)
{
    const AVStreamGroup *group = main_grid(demuxer->container);
    AVPacket *packet = demuxer->found;
    AVFrame *canvas = *picture = av_frame_alloc();
    int code = !canvas ? AVERROR(ENOMEM) : group ? 0 : AVERROR_INVALIDDATA;
    for (unsigned i = 0; !code && i < group->nb_streams; i++)
        group->streams[i]->discard = AVDISCARD_DEFAULT;
    int64_t covered = 0;
    while (!code && !(code = av_read_frame(demuxer->container, packet))) {
        code = place_tiles(demuxer, group, packet, canvas, &covered);
        av_packet_unref(packet);
    }
    if (code != AVERROR_EOF)
        return code;
    return covered && covered == (int64_t)canvas->width * canvas->height ? 0 : AVERROR_INVALIDDATA;
}
#else
int vx_assemble_tiles(Demuxer *demuxer, AVFrame **picture)
{
    (void)demuxer, (void)picture;
    return AVERROR(ENOSYS);
}
#endif
