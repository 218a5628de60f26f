/* Elementary functions built from IEEE additions, multiplications and divisions only, so that their
 * results have the same bits on every platform, which those of the C library do not. */
#pragma once

/* e^x. A normal result is within 0.55 units in the last place. */
double vx_exp(double x);

/* libvmaf's numbers depend on how these round, so they give the bits of glibc 2.36 on an x86-64 CPU
 * with FMA. Only a result of vx_pow below 10^-222 may differ. */
double vx_log(double x);
double vx_log2(double x);
double vx_log10(double x);
double vx_pow(double x, double y);
float vx_powf(float x, float y);

/* Within one unit in the last place; the sine and the cosine for |x| below 2^30. */
double vx_cbrt(double x);
double vx_sin(double x);
double vx_cos(double x);
