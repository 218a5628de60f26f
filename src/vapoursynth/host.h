/*
 * The part of VapourSynth's API 4 that the plugin uses, so that a build needs none of its files.
 * The tests call each of these in the real VapourSynth.
 */
#pragma once

#include "base/common.h"

enum { VS_API_VERSION = 4 << 16 };

typedef struct VSCore VSCore;
typedef struct VSFrame VSFrame;
typedef struct VSFrameContext VSFrameContext;
typedef struct VSMap VSMap;
typedef struct VSNode VSNode;
typedef struct VSPlugin VSPlugin;
typedef union VSAPI VSAPI;

enum { VS_FAMILY_VARIES, VS_FAMILY_GREY, VS_FAMILY_RGB };
enum { VS_FRAMES_FAILED = -1, VS_FIRST_CALL };
enum { VS_LOG_NOTE = 1, VS_LOG_WARNING };
enum { VS_PARALLEL = 0, VS_ANY_FRAMES = 0, VS_REPLACE = 0 };

typedef struct VSFormat {
    int family, floating, bits, bytes, shift_across, shift_down, planes;
} VSFormat;

typedef struct VSVideo {
    VSFormat format;
    int64_t rate_numerator, rate_denominator;
    int width, height, frames;
} VSVideo;

typedef struct VSCoreFacts {
    const char *description;
    int release, api, threads;
    int64_t cache_limit, cache_use;
} VSCoreFacts;

typedef struct VSSource {
    VSNode *node;
    int pattern;
} VSSource;

typedef const VSFrame *VSGetFrame(int, int, void *, void **, VSFrameContext *, VSCore *,
                                  const VSAPI *);
typedef void VSFreeFilter(void *, VSCore *, const VSAPI *);
typedef void VSCreateFilter(const VSMap *, VSMap *, void *, VSCore *, const VSAPI *);

/* A table of functions that only grows. */
#define VS_AT(position, result, name, ...)                                                         \
    struct {                                                                                       \
        void *before_##name[position];                                                             \
        result (*name)(__VA_ARGS__);                                                               \
    }

union VSAPI {
    void (*createVideoFilter)(VSMap *, const char *, const VSVideo *, VSGetFrame *, VSFreeFilter *,
                              int, const VSSource *, int, void *, VSCore *);
    VS_AT(7, void, freeNode, VSNode *);
    VS_AT(10, const VSVideo *, getVideoInfo, VSNode *);
    VS_AT(16, void, freeFrame, const VSFrame *);
    VS_AT(17, const VSFrame *, addFrameRef, const VSFrame *);
    VS_AT(18, VSFrame *, copyFrame, const VSFrame *, VSCore *);
    VS_AT(19, const VSMap *, getFramePropertiesRO, const VSFrame *);
    VS_AT(20, VSMap *, getFramePropertiesRW, VSFrame *);
    VS_AT(21, ptrdiff_t, getStride, const VSFrame *, int);
    VS_AT(22, const uint8_t *, getReadPtr, const VSFrame *, int);
    VS_AT(27, int, getFrameWidth, const VSFrame *, int);
    VS_AT(28, int, getFrameHeight, const VSFrame *, int);
    VS_AT(30, int, getVideoFormatName, const VSFormat *, char *);
    VS_AT(36, const VSFrame *, getFrame, int, VSNode *, char *, int);
    VS_AT(38, const VSFrame *, getFrameFilter, int, VSNode *, VSFrameContext *);
    VS_AT(39, void, requestFrameFilter, int, VSNode *, VSFrameContext *);
    VS_AT(42, void, setFilterError, const char *, VSFrameContext *);
    VS_AT(47, VSMap *, createMap, void);
    VS_AT(48, void, freeMap, VSMap *);
    VS_AT(50, void, copyMap, const VSMap *, VSMap *);
    VS_AT(51, void, mapSetError, VSMap *, const char *);
    VS_AT(60, int, mapGetIntSaturated, const VSMap *, const char *, int, int *);
    VS_AT(67, int, mapSetFloat, VSMap *, const char *, double, int);
    VS_AT(69, const char *, mapGetData, const VSMap *, const char *, int, int *);
    VS_AT(73, VSNode *, mapGetNode, const VSMap *, const char *, int, int *);
    VS_AT(101, void, getCoreInfo, VSCore *, VSCoreFacts *);
    VS_AT(103, void, logMessage, int, const char *, VSCore *);
};

typedef union VSRegistry {
    VS_AT(1, int, configPlugin, const char *, const char *, const char *, int, int, int,
          VSPlugin *);
    VS_AT(2, int, registerFunction, const char *, const char *, const char *, VSCreateFilter *,
          void *, VSPlugin *);
} VSRegistry;

VMAFX_API void VapourSynthPluginInit2(VSPlugin *plugin, const VSRegistry *registry);
