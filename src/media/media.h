/* One input: what it is, where decoding can start, and its frames. */
#pragma once

#include "media/stream.h"
#include "picture/video.h"

#define VX_NO_ENTRY UINT64_MAX
#define VX_NANOSECONDS 1000000000 /* in a second */
#define VX_LATEST_TIME (INT64_MAX / 8)

/* When the first frames are shown, in nanoseconds after frame 0, rounded down. */
typedef struct Times {
    int64_t *list;
    uint64_t count; /* 0: the stated rate says all that is known */
    bool whole;     /* the file has no more frames */
    int64_t until;  /* as it was asked for */
} Times;

/* What the user says of an input. Its strings outlive the media. */
typedef struct MediaSetup {
    VmafxFormat raw;          /* a width of 0: none was given */
    unsigned threads;         /* that opening it may use */
    unsigned stream;          /* among the video streams, plus 1; 0: the default */
    VmafxRatio rate;          /* if it states none */
    const char *filter;       /* the user's libavfilter graph; or NULL */
    const char *deinterlacer; /* a graph that follows it; or NULL */
    bool plain_files;         /* its name is a file's, and that file opens no other */
} MediaSetup;

typedef enum FieldOrder { FIELDS_UNSTATED, FIELDS_TOP_FIRST, FIELDS_BOTTOM_FIRST } FieldOrder;

/* Shared by all its readers. The public fields are constant once it is open. */
typedef struct Media {
    Stream *stream;
    Stream *segments; /* `stream`, if that is a playlist's rendition, which the media owns */
    const char *name;
    MediaSetup setup;
    VmafxVideo video; /* of the frames as readers give them: not cropped, turned or made Y'CbCr */
    char container[32];
    char codec[32];       /* empty for Y4M and raw video */
    bool image;           /* one image file or a sequence of them, not video */
    bool range_assumed;   /* the file states none, and `video` has the usual one */
    bool floating;        /* the decoder gives floating-point RGB */
    char decoded_as[32];  /* the decoder's pixel format, if it is RGB or has to be rearranged */
    char library[32];     /* FFmpeg's version, if it reads the input */
    bool predicted;       /* the codec predicts frames from one another */
    bool in_place;        /* frames lie in a file as they are, so `next` costs next to nothing */
    uint64_t frame_count; /* an estimate; 0: unknown */
    double bit_rate;      /* the container's word; 0: unknown */
    double frame_seconds; /* a rough cost of decoding a frame on one core */
    const char *hardware_obstacle; /* why a GPU may not decode it, as a clause; or NULL */
    unsigned stream_count;         /* of video; 0 for a format that has no streams */
    unsigned stream_number;
    char streams[256];      /* their numbers, codecs and sizes */
    Times times;            /* only after vx_media_read_times */
    VmafxRatio time_base;   /* of its frames' time stamps; 0: they have none */
    FieldOrder field_order; /* as its first frame states it */
    struct Media *source;   /* of a filtered input: the file as it is; otherwise NULL */

    const struct MediaKind *kind;
    void *state; /* the kind's */
} Media;

/* Recognises the stream by its content. Close it even if this fails. Several inputs may be opened
 * at the same time. */
VmafxStatus vx_media_open(Media *media, Stream *stream, const MediaSetup *setup, VmafxError *error);
void vx_media_close(Media *media); /* after its readers */

/* The frames at which decoding can start: the last one up to `frame`, and the first one from
 * `frame` on (VX_NO_ENTRY if there is none). A pipe, and a file that cannot be trusted, has only
 * frame 0. They index as much of the file as they need, for any thread. */
uint64_t vx_media_entry_until(Media *media, uint64_t frame);
uint64_t vx_media_entry_from(Media *media, uint64_t frame);

/* Reads the time stamps of a file whose rate may vary, at least as far as the time `until`. No
 * reader may be open. */
VmafxStatus vx_media_read_times(Media *media, int64_t until, VmafxError *error);

/* Once a reader has met the end: the number of frames, and the rate of the video's packets (0 if
 * unknown). They are the same wherever that reader began. */
void vx_media_totals(Media *media, uint64_t *frames, double *bit_rate);

/* Waits until the first frames from the GPU's decoder have been compared with software's. If they
 * differ it says so, as a clause, and no frame that was `on_device` may count. Otherwise NULL. */
const char *vx_media_hardware_fault(Media *media);

typedef struct ReaderSetup {
    unsigned threads;   /* the decoder's; at most 1: it works inside vx_reader_next */
    bool ahead;         /* a thread of the reader's own calls the decoder, two frames ahead */
    bool map;           /* frames that lie in a file are mapped, not left to `read` */
    bool packs_floats;  /* by picture/packed_float.h; otherwise 0 to 1 becomes the full range */
    bool as_decoded;    /* a decoder's frames are left in their own size and format */
    unsigned held;      /* the most frames that the caller keeps at once */
    void *cuda_context; /* decodes with NVDEC, in this CUcontext; or NULL */
    void *cuda_stream;  /* a non-blocking CUstream for this reader alone: its frames' `stream` */
} ReaderSetup;

/* An upper bound of the memory that a reader and its held frames take on the host, or with
 * `cuda_context` on the device. */
size_t vx_reader_bytes(const Media *media, const ReaderSetup *setup);

typedef struct Reader Reader; /* for one thread at a time */

/* How a frame was coded; all zero if it was not, or if filters made it. */
typedef struct Coding {
    uint32_t bytes;
    char type; /* 'K' for a key frame, else 'I', 'P' or 'B' */
} Coding;

typedef struct Frame {
    /* Ready for the engine: `data`, or `read`, which fills planes at the stored size. Its `release`
     * is vx_frame_drop with the frame as `user`. */
    VmafxFrame surface;
    uint64_t number;
    int64_t time_stamp; /* the file's own, to tell frames apart; INT64_MIN if it has none */
    bool damaged;       /* the decoder met errors on the way to it */
    bool reshaped;      /* it was brought to the first frame's size and format */
    bool repeats_field; /* a player is told to show its first field again */
    bool retagged;      /* its range, matrix or transfer is not the first frame's */
    bool as_decoded;    /* `owner` is the decoder's AVFrame, and `surface` is not to be read */
    Coding coding;

    Reader *reader;
    atomic_uint holders;
    void *owner;               /* of the samples; the kind's business */
    uint64_t offset;           /* of a frame that lies in a file */
    const char *fallback;      /* for vx_reader_fallback */
    const struct Frame *inner; /* a sequence's, if read `as_decoded`: it has the samples */
} Frame;

/* A file may have any number of readers, and a pipe one. It stands at frame 0. */
VmafxStatus vx_reader_open(Reader **reader, Media *media, const ReaderSetup *setup,
                           VmafxError *error);
void vx_reader_close(Reader *reader); /* after its frames; accepts NULL */

/* The next frames will be `first` and those after it, as one thread would decode them from the
 * start. It goes on from where it stands if that is cheaper, and a pipe only goes forwards. No
 * frame from `end` on will be asked for before the next seek (UINT64_MAX: unknown). */
VmafxStatus vx_reader_seek(Reader *reader, uint64_t first, uint64_t end, VmafxError *error);

/* For vx_frame_drop; NULL at the end. */
VmafxStatus vx_reader_next(Reader *reader, Frame **frame, VmafxError *error);

/* After the end: the number that the next frame would have had, and whether the decoder met errors
 * after the last one. */
uint64_t vx_reader_position(const Reader *reader);
bool vx_reader_ended_damaged(const Reader *reader);

/* Why a reader with `cuda_context` has gone over to software, as a clause; or NULL. */
const char *vx_reader_fallback(const Reader *reader);

Frame *vx_frame_hold(Frame *frame);
void vx_frame_drop(void *frame); /* from any thread; accepts NULL */

/* A hash of all its samples; 0 unless a decoder made the frame and it is on the host. */
uint64_t vx_frame_hash(const Frame *frame);
