/* The inside of a GPU lane, for its own files. */
#pragma once

#include "gpu/steps.h"

#include "engine/lane/gpu_lane.h"

/* Frames that compute at once. With the two streams for copies, they fill CUDA's eight queues. */
enum { GPU_STREAMS = 6 };

/* Where a picture's planes lie in a slot's memory on the device. */
typedef struct GpuPlace {
    size_t start; /* of its first plane, and what one copy moves */
    size_t bytes;
    size_t offset[3]; /* from `start` */
    int stride[3];
    unsigned planes;
} GpuPlace;

typedef struct GpuArrival {
    GpuPlace place;
    int rendition; /* the one that is the stored picture itself, and has that place; or -1 */
} GpuArrival;

typedef struct GpuView {
    GpuLayout layout;
    size_t start;
} GpuView;

/* Mapped on first use, and pinned once it is filled; or the device's own pinned memory. */
typedef struct Staging {
    uint8_t *pages;
    size_t bytes; /* that are mapped */
    bool pinning_tried;
} Staging;

typedef int32_t Reaches[VMAFX_MAX_INPUTS];

typedef struct GpuSlot {
    uint8_t *pictures; /* on the device: each view, then the sources that have to be converted */
    uint8_t *results;  /* on the device: the plan's sums, then each source's excess */
    uint8_t *read_back;
    Reaches *reach;      /* on the device: that of each view */
    Reaches *sent_reach; /* pinned: the same */
    Staging *uploads;    /* of each source */
    Staging *downloads;  /* of each rendition, for metrics that run on the host */
    GpuProgram *measurements;
    GpuProgram *conversions; /* of each rendition */
    GpuProgram *signatures;  /* of each view */
    void *stream;
    void *ingested, *done; /* events */
    bool ingesting, issued;
    bool used;              /* by some frame; until then its pictures are black */
    bool has_pictures;      /* on the host, in its Slot */
    uint64_t uploaded_bits; /* of the sources */
} GpuSlot;

struct GpuLane {
    Gpu gpu;
    Gpu auditor; /* the same device, for the thread that collects; opened when first needed */
    Trust *trust;
    const Plan *plan;
    bool host_measures;
    bool check_range;
    GpuView *views;
    GpuArrival sources[VX_MAX_SOURCES];
    size_t picture_bytes;
    size_t results_size;
    int slot_count;
    GpuSlot *slots;
    const GpuKernel *ingest;
    Arena arena;

    /* Each of these streams is in order, so that waiting for a frame covers its history. A lane
     * with few slots has one stream for everything. */
    void *ingest_stream, *caller_ready;
    void *upload_stream, *uploaded;
};

/* Points the picture at the staging. */
VmafxStatus vx_gpu_stage(GpuLane *lane, Staging *staging, const GpuPlace *place, Picture *picture,
                         VmafxError *error);

static inline GpuPlace place_in(const GpuLayout *layout, size_t start, int picture)
{
    const int role = picture > 0;
    GpuPlace place = {start + vx_gpu_plane_offset(layout, picture, 0), layout->picture_bytes[role],
                      .planes = layout->planes[role]};
    for (int p = 0; p < 3; p++) {
        place.offset[p] = layout->offset[role][p];
        place.stride[p] = layout->stride[p];
    }
    return place;
}

static inline GpuPlace place_of_rendition(const GpuLane *lane, int rendition)
{
    const View *view = lane->plan->renditions[rendition].view;
    const GpuView *own = &lane->views[view - lane->plan->views];
    return place_in(&own->layout, own->start, rendition - view->first_rendition);
}

/* `first` stands for the place's start, on the device or in staging. */
static inline Picture picture_at(const GpuPlace *place, const uint8_t *first)
{
    Picture picture = {0};
    for (int p = 0; p < 3; p++) {
        if (place->planes >> p & 1)
            picture.plane[p] = (Plane){first + place->offset[p], place->stride[p]};
    }
    return picture;
}
