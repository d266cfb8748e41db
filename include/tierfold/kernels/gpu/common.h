/* The parts of the device kernels that depend on no operator. */
#ifndef TIERFOLD_KERNELS_GPU_COMMON_H
#define TIERFOLD_KERNELS_GPU_COMMON_H

#include "move.h"
#include "strip.h"
#include "walk.h"

#endif
