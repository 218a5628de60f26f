/* Motion's blur: (FAR, NEAR, CENTRE, NEAR, FAR) / 65536. */
#pragma once

enum { MOTION_FAR = 3571, MOTION_NEAR = 16004, MOTION_CENTRE = 26386 };
enum { MOTION_RADIUS = 2, MOTION_TAPS = 2 * MOTION_RADIUS + 1 };

/* The blur of five values below 2^16, rounded by `shift` bits. With the taps halved, the sum fits
 * 32 bits. `p` is an array of signed integers or vectors; `Unsigned` is their twin, which wraps. */
#define MOTION_BLUR_32(Signed, Unsigned, p, shift)                                                 \
    ((Signed)((Unsigned)(p)[2] * (MOTION_CENTRE / 2) +                                             \
              (Unsigned)((p)[1] + (p)[3]) * (MOTION_NEAR / 2) +                                    \
              (Unsigned)((p)[0] + (p)[4]) * (MOTION_FAR / 2) +                                     \
              (Unsigned)(((p)[0] + (p)[4]) >> 1) + (1U << ((shift)-2))) >>                         \
     ((shift)-1))
