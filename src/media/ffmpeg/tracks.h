/* Which of a container's video streams is read. They are counted as ffmpeg's `v:N` counts them. */
#pragma once

#include "media/ffmpeg/coded.h"

enum { MOST_SURVEYED = 64 }; /* streams */

/* What the first packets have shown of streams whose length the header does not state. */
typedef struct Survey {
    uint8_t packets[MOST_SURVEYED]; /* up to two */
} Survey;

/* The one that the user named; else the first of those that move and are marked as the default,
 * that move, or that are marked. Without a survey, one of unknown length moves. NULL: none. */
AVStream *vx_choose_track(const AVFormatContext *container, const Coded *coded,
                          const Survey *survey);

/* Whether the packets could still change the choice. */
bool vx_needs_survey(const AVFormatContext *container, const Coded *coded, const Survey *survey);

/* Fills in the media's `stream_count` and `streams`. `chosen` may be NULL. */
void vx_list_tracks(const AVFormatContext *container, const AVStream *chosen, Media *media);
