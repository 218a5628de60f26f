/* NVIDIA's decoder, through FFmpeg's hardware acceleration. Its frames stay on the device. */
#pragma once

#include <libavcodec/avcodec.h>

#include "media/ffmpeg/coded.h"
#include "media/ffmpeg/traits.h"

/* Why it may not decode a stream whose headers have said this much, as a clause; or NULL. */
const char *vx_nvdec_obstacle(const Coded *coded, const Syntax *syntax);
const char *vx_nvdec_obstacle_in_headers(const Syntax *syntax);

/* Whether part of a packet was overwritten with zeros, as in an unfinished copy. The card would
 * conceal that in silence. */
bool vx_nvdec_has_hole(enum AVCodecID id, const AVPacket *packet);

/* NULL if this FFmpeg has none for the codec. */
const AVCodec *vx_nvdec_decoder(enum AVCodecID id);

/* NULL if it cannot be used. */
AVBufferRef *vx_nvdec_device(const ReaderSetup *setup);

/* Before the codec is opened. Gives 0 or FFmpeg's error. */
int vx_nvdec_attach(AVCodecContext *context, AVBufferRef *device, unsigned held);

/* Whether a frame has the size and format of the video's first. */
bool vx_nvdec_fits(const Coded *coded, const AVCodecContext *context, const AVFrame *frame);

/* Says how the planes of a frame on the device are laid out, and what they wait for. */
void vx_nvdec_describe(const Coded *coded, const AVFrame *frame, VmafxFrame *surface);
