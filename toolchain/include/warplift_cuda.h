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

// Source for CUDA 4 and earlier names variables, textures and kernels by strings.
#ifndef __CUDA_ARCH__
extern "C" void __warpliftAllowNames() __attribute__((weak));
static __attribute__((constructor(101), nodebug)) void __wl_allow_names() {
    if (__warpliftAllowNames) __warpliftAllowNames();
}
#endif

// Warplift's nvcc writes these into source that clang refuses.
#ifdef __CUDA_ARCH__
#define __WL_ONLY_IF_CALLED inline
#else
#define __WL_ONLY_IF_CALLED
#endif
#define __WL_UNCONSTRUCTED(name)                                                                     \
    __shared__ __align__(__alignof__(__wl_type_##name)) char __wl_bytes_##name[sizeof(__wl_type_##name)]; \
    __wl_type_##name &name = *(__wl_type_##name *)__wl_bytes_##name;
