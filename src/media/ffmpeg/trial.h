/* Compares the first frames that a GPU decodes of an input with software's, on a thread of its own.
 * They come from whichever decoder has one first; the others do not wait. */
#pragma once

#include "media/ffmpeg/coded.h"

typedef struct Trial Trial;

typedef struct PacketList {
    AVPacket **packets;
    size_t count;
    size_t capacity;
} PacketList;

bool vx_packet_list_add(PacketList *list, const AVPacket *packet);
void vx_packet_list_free(PacketList *list);

Trial *vx_trial_create(const Coded *coded);
void vx_trial_destroy(Trial *trial);

/* A frame on the device, and the packets that were sent since the last offer, or since the key.
 * False if the trial wants no more from this decoder. */
bool vx_trial_offer(Trial *trial, const void *decoder, const PacketList *sent,
                    const AVFrame *frame);

/* The decoder offers no more. If it is `closing`, the trial's use of its device ends too. */
void vx_trial_leave(Trial *trial, const void *decoder, bool closing);

/* Why the device's frames may not count, as a clause; or NULL. Only the second waits. */
const char *vx_trial_fault_so_far(Trial *trial);
const char *vx_trial_fault(Trial *trial);
