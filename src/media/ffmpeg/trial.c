#include "media/ffmpeg/trial.h"

#include <libavutil/hwcontext.h>
#include <libavutil/pixdesc.h>

#include "base/memory.h"
#include "media/ffmpeg/codec.h"

/* A key frame, and two that are predicted. */
enum { TRIED_FRAMES = 3 };

typedef enum Phase { PHASE_IDLE, PHASE_COLLECTING, PHASE_COMPARING, PHASE_DECIDED } Phase;

struct Trial {
    const Coded *coded;
    const char *_Atomic fault;

    Mutex lock;
    Condition decided;
    Phase phase;
    const void *decoder;
    bool has_thread;
    Thread thread;

    /* The comparing thread's, while there is one. */
    PacketList sent;
    AVFrame *frames[TRIED_FRAMES];
    size_t count;
};

static const char *const differs = "the card's first frames differ from software's";
static const char *const unchecked =
    "the card's first frames could not be compared with software's";

bool vx_packet_list_add(PacketList *list, const AVPacket *packet)
{
    return vx_reserve(&list->packets, &list->capacity, list->count, sizeof *list->packets) &&
           (list->packets[list->count] = av_packet_clone(packet)) && ++list->count;
}

void vx_packet_list_free(PacketList *list)
{
    for (size_t i = 0; i < list->count; i++)
        av_packet_free(&list->packets[i]);
    vx_free(list->packets);
    *list = (PacketList){0};
}

Trial *vx_trial_create(const Coded *coded)
{
    Trial *trial = vx_alloc(sizeof *trial);
    if (trial)
        *trial = (Trial){.coded = coded, .lock = VX_MUTEX, .decided = VX_CONDITION};
    return trial;
}

/* The card's deep samples lie in the high bits. */
static bool same_plane(const AVFrame *card, const AVFrame *software, const Format *stored,
                       int plane)
{
    const AVComponentDescriptor *place = &av_pix_fmt_desc_get(card->format)->comp[plane];
    const bool deep = stored->depth > 8;
    const int shift = deep ? 16 - stored->depth : 0;
    const int step = place->step >> deep;
    const Plane theirs = {card->data[place->plane] + place->offset, card->linesize[place->plane]};
    const Plane ours = {software->data[plane], software->linesize[plane]};
    int difference = 0;
    for (int y = 0; y < stored->height[plane]; y++) {
        for (int x = 0; x < stored->width[plane]; x++)
            difference |= vx_sample(vx_row(theirs, y), x * step, deep) >> shift ^
                          vx_sample(vx_row(ours, y), x, deep);
    }
    return !difference;
}

static const char *compare_frame(const Coded *coded, const AVFrame *card, const AVFrame *software)
{
    if (software->pts != card->pts || software->format != coded->shape.decoded ||
        software->width != card->width || software->height != card->height)
        return differs;
    const Format stored = vx_stored_format(&coded->media->video);
    AVFrame *copy = av_frame_alloc();
    const char *fault = !copy || av_hwframe_transfer_data(copy, card, 0) < 0 ? unchecked : NULL;
    for (int plane = 0; plane < 3 && !fault; plane++)
        fault = same_plane(copy, software, &stored, plane) ? NULL : differs;
    av_frame_free(&copy);
    return fault;
}

static const char *compare_frames(Trial *trial, Codec *codec, AVFrame *frame)
{
    size_t sent = 0;
    for (size_t compared = 0; compared < trial->count;) {
        int code = vx_codec_receive(codec, frame);
        if (code == AVERROR(EAGAIN))
            code =
                vx_codec_send(codec, sent < trial->sent.count ? trial->sent.packets[sent++] : NULL);
        else if (!code && (compared || frame->pts == trial->frames[0]->pts)) {
            const char *fault = compare_frame(trial->coded, trial->frames[compared++], frame);
            if (fault)
                return fault;
        }
        if (code)
            return unchecked;
    }
    return NULL;
}

static void *compare(void *argument)
{
    Trial *trial = argument;
    Codec codec = {0};
    AVFrame *frame = av_frame_alloc();
    if (!frame || vx_codec_open(&codec, trial->coded, &(Mode){.threads = 1, .lenient = true}))
        trial->fault = unchecked;
    else if (!trial->fault)
        trial->fault = compare_frames(trial, &codec, frame);
    av_frame_free(&frame);
    vx_codec_close(&codec);
    vx_packet_list_free(&trial->sent);
    while (trial->count)
        av_frame_free(&trial->frames[--trial->count]);
    vx_lock(&trial->lock);
    trial->phase = PHASE_DECIDED;
    vx_wake_all(&trial->decided);
    vx_unlock(&trial->lock);
    return NULL;
}

/* These two with the lock. */
static void stop_collecting(Trial *trial)
{
    if (trial->phase != PHASE_COLLECTING)
        return;
    trial->phase = PHASE_COMPARING;
    trial->has_thread = !vx_thread_start(&trial->thread, compare, trial);
    if (trial->has_thread)
        return;
    vx_unlock(&trial->lock);
    compare(trial);
    vx_lock(&trial->lock);
}

static void await_verdict(Trial *trial)
{
    stop_collecting(trial);
    while (trial->phase == PHASE_COMPARING)
        vx_wait(&trial->decided, &trial->lock);
}

bool vx_trial_offer(Trial *trial, const void *decoder, const PacketList *sent, const AVFrame *frame)
{
    vx_lock(&trial->lock);
    if (trial->phase == PHASE_IDLE) {
        trial->phase = PHASE_COLLECTING;
        trial->decoder = decoder;
    }
    bool wanted = trial->phase == PHASE_COLLECTING && trial->decoder == decoder;
    if (wanted) {
        bool kept = (trial->frames[trial->count++] = av_frame_clone(frame));
        for (size_t i = 0; i < sent->count; i++)
            kept &= vx_packet_list_add(&trial->sent, sent->packets[i]);
        if (!kept)
            trial->fault = unchecked;
        wanted = trial->count < TRIED_FRAMES;
        if (!wanted)
            stop_collecting(trial);
    }
    vx_unlock(&trial->lock);
    return wanted;
}

void vx_trial_leave(Trial *trial, const void *decoder, bool closing)
{
    vx_lock(&trial->lock);
    if (trial->decoder == decoder)
        (closing ? await_verdict : stop_collecting)(trial);
    vx_unlock(&trial->lock);
}

const char *vx_trial_fault_so_far(Trial *trial)
{
    return trial->fault;
}

const char *vx_trial_fault(Trial *trial)
{
    vx_lock(&trial->lock);
    await_verdict(trial);
    vx_unlock(&trial->lock);
    return trial->fault;
}

void vx_trial_destroy(Trial *trial)
{
    if (!trial)
        return;
    if (trial->has_thread)
        vx_thread_join(trial->thread);
    vx_condition_free(&trial->decided);
    vx_mutex_free(&trial->lock);
    vx_free(trial);
}
