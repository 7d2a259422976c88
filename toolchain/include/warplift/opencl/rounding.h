// Changes of a scalar's type, in each of the four roundings.
#pragma once

#define __TO_REAL(R, r, T, instruction, to_place, from_place)                          \
    __CL R __##R##_##r(T x) {                                                          \
        R result;                                                                      \
        __asm__(instruction " %0, %1;" : "=" to_place(result) : from_place(x));        \
        return result;                                                                 \
    }

// A double goes to a half through a float whose last bit says whether it is exact, so that it is rounded only once.
#define __ROUNDING(r, mode, whole)                                                                  \
    __CL float __whole_##r(float x) { return __builtin_##whole##f(x); }                             \
    __CL double __whole_##r(double x) { return __builtin_##whole(x); }                              \
    __CL float __float_##r(float x) { return x; }                                                   \
    __TO_REAL(float, r, int, "cvt." mode ".f32.s32", "f", "r")                                      \
    __TO_REAL(float, r, uint, "cvt." mode ".f32.u32", "f", "r")                                     \
    __TO_REAL(float, r, long, "cvt." mode ".f32.s64", "f", "l")                                     \
    __TO_REAL(float, r, ulong, "cvt." mode ".f32.u64", "f", "l")                                    \
    __TO_REAL(float, r, double, "cvt." mode ".f32.f64", "f", "d")                                   \
    __CL double __double_##r(double x) { return x; }                                                \
    __CL double __double_##r(int x) { return x; }                                                   \
    __CL double __double_##r(uint x) { return x; }                                                  \
    __TO_REAL(double, r, long, "cvt." mode ".f64.s64", "d", "l")                                    \
    __TO_REAL(double, r, ulong, "cvt." mode ".f64.u64", "d", "l")                                   \
    __CL ushort __half_##r(float x) {                                                               \
        ushort bits;                                                                                \
        __asm__("cvt." mode ".f16.f32 %0, %1;" : "=h"(bits) : "f"(x));                              \
        return bits;                                                                                \
    }                                                                                               \
    __CL ushort __half_##r(double x) {                                                              \
        float cut = __float_rtz(x);                                                                 \
        return __half_##r(as_float(as_uint(cut) | (cut != x)));                                     \
    }
__ROUNDING(rtz, "rz", trunc) __ROUNDING(rte, "rn", rint) __ROUNDING(rtp, "rp", ceil) __ROUNDING(rtn, "rm", floor)
#define __whole_default(x) (x)
#define __float_default(x) ((float)(x))
#define __double_default(x) ((double)(x))
#define __half_default __half_rte

__CL float __from_half(ushort bits) {
    float x;
    __asm__("cvt.f32.f16 %0, %1;" : "=f"(x) : "h"(bits));
    return x;
}
