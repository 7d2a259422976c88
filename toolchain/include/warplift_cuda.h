// Included before CUDA source: the runtime, the device's built-ins, and the headers that nvcc includes unasked.
//
// These headers keep to C++98 and clang's extensions of it, since old source may need that dialect.
#pragma once

#ifndef __CUDACC__
#define __CUDACC__ 1
#endif

// Thrust has no tuning for Fermi, and this is its oldest.
#define THRUST_TUNING_ARCH sm30

#include "host_defines.h"
#include "warplift/libc.h"

#include "cuda_runtime.h"

#include "warplift/atomics.h"
#include "warplift/integers.h"
#include "warplift/managed.h"
#include "warplift/reals.h"
#include "warplift/simd.h"
#include "warplift/surfaces.h"
#include "warplift/textures.h"
#include "warplift/threads.h"
#include "warplift/warps.h"
