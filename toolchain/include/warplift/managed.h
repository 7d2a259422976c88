// `__managed__` variables, which clang lacks.
//
// One is a device variable whose stand-in on the host lies in a section of its own. The runtime is told of that section,
// and keeps each such variable in its stand-in.
#pragma once

#ifdef __CUDA_ARCH__
#define __managed__ __device__
#else
#define __managed__ __device__ __attribute__((section("warplift_managed")))

extern "C" {
extern char __start_warplift_managed[] __attribute__((weak, visibility("hidden")));
extern char __stop_warplift_managed[] __attribute__((weak, visibility("hidden")));
void __warpliftManagedVariables(void *begin, void *end) __attribute__((weak));
}

// This runs before the constructors that register variables.
static __attribute__((constructor(101), nodebug)) void __wl_announce_managed() {
    if (__start_warplift_managed) __warpliftManagedVariables(__start_warplift_managed, __stop_warplift_managed);
}
#endif
