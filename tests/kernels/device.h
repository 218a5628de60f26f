/* A metric's GPU kernels. `backend` is "emulator" or the name of a real one. */
#pragma once

#include "trial.h"

/* Fills trial->sums. `number` varies the emulator's lane width. */
VmafxStatus device_measure(Trial *trial, const char *backend, unsigned number, VmafxError *error);

/* The same, after printing the time of each step on a real device. */
VmafxStatus device_time(Trial *trial, const char *backend, VmafxError *error);
