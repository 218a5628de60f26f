/* Functions built from IEEE additions and multiplications only, so that their results have the
 * same bits on every platform, which those of the C library do not. */
#pragma once

/* e^x. A normal result is within 0.55 units in the last place. */
double vx_exp(double x);
