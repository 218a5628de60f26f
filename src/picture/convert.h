/* The steps from a stored picture to the one that metrics read: crop, turn, colour, scale, depth.
 */
#pragma once

#include "base/error.h"
#include "picture/conversion.h"

typedef struct GpuProgram GpuProgram;

/* Its tables live in the arena. */
VmafxStatus vx_conversion_make(Conversion *conversion, const VmafxVideo *video,
                               const Target *target, unsigned planes, Isa isa, Arena *arena,
                               VmafxError *error);

/* For a conversion `in_place`: the stored picture, less its crop. */
Picture vx_converted_in_place(const Conversion *conversion, const Picture *stored);

/* Also for a conversion `in_place`. `stored` is planar,
 * with no promise of alignment or padding. `to` has rows that start at multiples of 16 bytes and
 * may be written up to the next such multiple. `scratch` is aligned, and holds stale bytes.
 * Returns true if the conversion `watches`, and a stored sample exceeds its depth. */
bool vx_convert(const Conversion *conversion, const Picture *stored, const Picture *to,
                void *scratch);

/* Appends the steps that do the same on a device; also for a conversion `in_place`. Both pictures'
 * planes have the alignment and margins of gpu/kernel.h. It uses neither the program's layout nor
 * its sums, and makes the same calls each time (gpu/program.h). */
void vx_convert_on_gpu(const Conversion *conversion, const Picture *stored, const Picture *to,
                       GpuProgram *program);
