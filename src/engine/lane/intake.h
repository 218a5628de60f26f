/* From a caller's frame in host memory to a picture that kernels can read. */
#pragma once

#include "base/error.h"
#include "base/memory.h"
#include "base/picture.h"

/* Checks a frame's fields against the planes that will be read. */
VmafxStatus vx_frame_check(const VmafxFrame *frame, const Format *format, unsigned planes,
                           VmafxError *error);

/* The bytes of a buffer for these planes; and the picture in one, with aligned rows. */
size_t vx_buffer_size(const Format *format, unsigned planes);
Picture vx_buffer_picture(const Format *format, unsigned planes, uint8_t *buffer);

/* Both steps, in an arena. False if out of memory. */
bool vx_picture_in_arena(Picture *picture, const Format *format, unsigned planes, Arena *arena);

/* The frame's own memory, if it is planar. */
Picture vx_frame_picture(const VmafxFrame *frame, unsigned planes);

/* Reads, copies or unweaves the frame into a picture from vx_buffer_picture. */
VmafxStatus vx_frame_load(const VmafxFrame *frame, const Format *format, const Picture *target,
                          bool for_device, VmafxError *error);

/* Refuses a sample that exceeds the depth, with its place and value. */
VmafxStatus vx_picture_check_range(const Picture *picture, const Format *format, VmafxError *error);
