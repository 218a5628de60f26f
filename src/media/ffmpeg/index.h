/* A file's entries: the keys whose frames' numbers are known. It grows as far as it is asked, and
 * serves any thread. When it fails, for whatever reason, the file only has fewer entries. */
#pragma once

#include "media/ffmpeg/feed.h"

typedef struct Index Index;

Index *vx_index_create(const Coded *coded);
void vx_index_destroy(Index *index);

/* These give frame numbers. `key`, if given, becomes the entry's. */
uint64_t vx_index_until(Index *index, uint64_t frame, Key *key);
uint64_t vx_index_from(Index *index, uint64_t frame);

/* What decoders find out. The first is about one key, the second about it and all that follow. */
void vx_index_reject(Index *index, const Key *key);
void vx_index_doubt(Index *index, const Key *key);
bool vx_index_doubts(const Index *index, uint64_t serial);
