// The vector types, their `make_` functions, and dim3.
#ifndef __VECTOR_TYPES_H__
#define __VECTOR_TYPES_H__
#define __VECTOR_FUNCTIONS_H__

#include "host_defines.h"

#define __WL_VECTORS(name, T)                                                                         \
    typedef struct name##1 { T x; } name##1;                                                          \
    typedef struct __align__(2 * sizeof(T)) name##2 { T x, y; } name##2;                              \
    typedef struct name##3 { T x, y, z; } name##3;                                                    \
    typedef struct __align__(sizeof(T) < 4 ? 4 * sizeof(T) : 16) name##4 { T x, y, z, w; } name##4;   \
    __WL_BOTH name##1 make_##name##1(T x) { name##1 v = {x}; return v; }                              \
    __WL_BOTH name##2 make_##name##2(T x, T y) { name##2 v = {x, y}; return v; }                      \
    __WL_BOTH name##3 make_##name##3(T x, T y, T z) { name##3 v = {x, y, z}; return v; }              \
    __WL_BOTH name##4 make_##name##4(T x, T y, T z, T w) { name##4 v = {x, y, z, w}; return v; }
__WL_VECTORS(char, signed char)
__WL_VECTORS(uchar, unsigned char)
__WL_VECTORS(short, short)
__WL_VECTORS(ushort, unsigned short)
__WL_VECTORS(int, int)
__WL_VECTORS(uint, unsigned)
__WL_VECTORS(long, long)
__WL_VECTORS(ulong, unsigned long)
__WL_VECTORS(longlong, long long)
__WL_VECTORS(ulonglong, unsigned long long)
__WL_VECTORS(float, float)
__WL_VECTORS(double, double)

typedef struct dim3 {
    unsigned x, y, z;
#ifdef __cplusplus
    __WL_MEMBER __WL_CONSTEXPR dim3(unsigned vx = 1, unsigned vy = 1, unsigned vz = 1) : x(vx), y(vy), z(vz) {}
    __WL_MEMBER __WL_CONSTEXPR dim3(uint3 v) : x(v.x), y(v.y), z(v.z) {}
    __WL_MEMBER operator uint3() const { return make_uint3(x, y, z); }
#endif
} dim3;

#endif
