/* The colour difference of one pixel, from the PQ signals of the three cone responses. */
#pragma once

#include "picture/light.h"

/* Of a distance in ITP, which stays below 16. */
#define ITP_UNIT 0x1p27f

VX_INLINE Whole itp_distance(Triple reference, Triple distorted)
{
    const float to_itp[3][3] = {{0.5f, 0.5f, 0},
                                {6610.0f / 8192, -13613.0f / 8192, 7003.0f / 8192},
                                {17933.0f / 4096, -17390.0f / 4096, -543.0f / 4096}};
    const Triple change = {{reference.c[0] - distorted.c[0], reference.c[1] - distorted.c[1],
                            reference.c[2] - distorted.c[2]}};
    const Triple itp = transformed(to_itp, change);
    const Real square =
        real_fma(itp.c[2], itp.c[2], real_fma(itp.c[1], itp.c[1], itp.c[0] * itp.c[0]));
    return real_round(real_sqrt(square) * ITP_UNIT);
}
