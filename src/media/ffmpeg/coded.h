/* What all the decoders of one input share. It is constant once the input is open, but for the
 * parts that have locks of their own. */
#pragma once

#include <libavformat/avformat.h>
#include <libavutil/avstring.h>

#include "media/ffmpeg.h"

/* The first frame as the decoder gave it, and the pixel format that readers give. */
typedef struct FirstFrame {
    int width;
    int height;
    enum AVPixelFormat decoded;
    enum AVPixelFormat given;
} FirstFrame;

/* What a frame says of its colours. */
typedef struct Tags {
    enum AVColorRange range;
    enum AVColorSpace matrix;
    enum AVColorTransferCharacteristic transfer;
} Tags;

/* What a container's header says of them. ProRes's decoder, for one, passes over that. */
typedef struct HeaderTags {
    enum AVColorSpace matrix;
    enum AVColorTransferCharacteristic transfer;
    enum AVColorPrimaries primaries;
} HeaderTags;

typedef struct Coded {
    Media *media;
    const StreamCalls *calls;
    const AVInputFormat *format;
    int stream_index;
    AVCodecParameters *parameters;
    AVRational time_base;
    bool image;         /* the file is nothing but images */
    bool still;         /* the main picture of an AVIF or HEIC file */
    AVFrame *assembled; /* that picture, if it is stored in tiles */
    FirstFrame shape;
    HeaderTags header_tags;
    Tags tags;         /* of the first frame */
    uint32_t signal;   /* of its packet's traits */
    int pictures_kept; /* by a decoder, for reference and for reordering */
    double start_time;

    /* Those that come before frame 0 and cannot be decoded; negative if nobody can tell. */
    int64_t unshown_fields;

    struct Index *index;
    struct Trial *trial;
    struct Decoder *_Atomic spare; /* it described the video */
    _Atomic uint64_t total_frames;
    _Atomic double total_bit_rate;
} Coded;

/* Whether it is one of these, which have commas between them. */
static inline bool vx_is_format(const Coded *coded, const char *names)
{
    return av_match_list(coded->format->name, names, ',') > 0;
}

/* No container gives its frames times. FFmpeg 5 does not flag most such formats. */
static inline bool vx_is_bare(const Coded *coded)
{
    return coded->format->flags & AVFMT_NOTIMESTAMPS || coded->image ||
           vx_is_format(coded, "h264,hevc,obu,av1,m4v,mpegvideo,mjpeg,mjpeg_2000,h261,h263,vc1,"
                               "dirac,dnxhd,cavsvideo,avs2,avs3");
}

/* Such a file may stop anywhere, and nothing tells that it was meant to go on. */
static inline bool vx_states_no_length(const Coded *coded)
{
    return vx_is_bare(coded) || vx_is_format(coded, "mpegts,mpeg");
}

/* In other formats FFmpeg makes the times up as it goes. */
static inline bool vx_has_own_times(const Coded *coded)
{
    return !vx_is_bare(coded) && !vx_is_format(coded, "avi,mpeg");
}

/* In other formats they depend on what the demuxer has seen before. */
static inline bool vx_has_own_durations(const Coded *coded)
{
    return vx_is_format(coded, "mov");
}
