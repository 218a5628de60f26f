/* zimg, called as libvmaf calls it. Any failure ends the program. */
#pragma once

#include "picture/reformat/reformat.h"

typedef struct Zimg {
    struct zimg_filter_graph *graph;
    void *scratch;
} Zimg;

Zimg zimg_open(const PictureKind *from, const PictureKind *to, ScaleMethod method, Arena *arena);

/* Rows start at multiples of 64 bytes. */
void zimg_convert(const Zimg *zimg, const Picture *from, const Picture *to);
void zimg_close(Zimg *zimg);
