// The C library on the device, and the host's headers for it.
#pragma once

// With 32-bit pointers the host's C library may be missing, and then clang's own limits are all there is.
#pragma push_macro("__STDC_HOSTED__")
#if defined(__linux__) && __has_include(<gnu-versions.h>) && !__has_include(<bits/wordsize.h>)
#undef __STDC_HOSTED__
#endif
#include <limits.h>
#pragma pop_macro("__STDC_HOSTED__")
#include <stddef.h>

typedef unsigned long long __wl_u64;

// These come first so that the C++ library's `using` declarations bring them into std.
extern "C" {
__device__ int printf(const char *, ...);
__device__ void *malloc(size_t);
__device__ void free(void *);
__device__ void __assertfail(const char *, const char *, unsigned, const char *, size_t);
// The name that the C library's assert calls.
__WL_DEVICE void __assert_fail(const char *condition, const char *file, unsigned line, const char *function) {
    __assertfail(condition, file, line, function, sizeof(char));
}
}
__WL_DEVICE void *memcpy(void *to, const void *from, size_t bytes) { return __builtin_memcpy(to, from, bytes); }
__WL_DEVICE void *memset(void *to, int byte, size_t bytes) { return __builtin_memset(to, byte, bytes); }
__WL_DEVICE int abs(int x) { return x < 0 ? -unsigned(x) : x; }
__WL_DEVICE long labs(long x) { return x < 0 ? -(unsigned long)x : x; }
__WL_DEVICE long long llabs(long long x) { return x < 0 ? -__wl_u64(x) : x; }
__WL_DEVICE long abs(long x) { return labs(x); }
__WL_DEVICE long long abs(long long x) { return llabs(x); }

// Assembly, since the compiler must not move or merge readings of the clock.
__WL_DEVICE long long clock64() {
    long long ticks;
    asm volatile("mov.u64 %0, %%clock64;" : "=l"(ticks)::"memory");
    return ticks;
}
__WL_DEVICE long clock() {
    unsigned ticks;
    asm volatile("mov.u32 %0, %%clock;" : "=r"(ticks)::"memory");
    return ticks;
}

#include <warplift_math.h>

// Kernels alone also compile where there is no C++ library for the host, as with 32-bit pointers.
#if __has_include(<bits/c++config.h>) || __has_include(<__config>)
#include <assert.h>
#include <cmath>
#include <cstdlib>
#include <math.h>
#include <new>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#else
typedef unsigned short ushort;
typedef unsigned uint;
typedef unsigned long ulong;
#define M_PI 3.14159265358979323846
#define M_E 2.7182818284590452354
#define INFINITY (__builtin_inff())
#define NAN (__builtin_nanf(""))
#ifdef NDEBUG
#define assert(condition) ((void)0)
#else
#define assert(condition) ((condition) ? (void)0 : __assert_fail(#condition, __FILE__, __LINE__, __PRETTY_FUNCTION__))
#endif
#endif

// What a table of virtual functions holds for a pure one.
extern "C" __device__ __attribute__((weak)) inline void __cxa_pure_virtual() { __builtin_trap(); }
