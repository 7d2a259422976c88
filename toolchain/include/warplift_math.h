// Floating-point built-ins: the card's instructions, and the C library's functions.
#pragma once

// Single instructions

#define __CAST(name, To, From) __BUILTIN To name(From x) { return __builtin_bit_cast(To, x); }
__CAST(__float_as_int, int, float) __CAST(__int_as_float, float, int)
__CAST(__float_as_uint, uint, float) __CAST(__uint_as_float, float, uint)
__CAST(__double_as_longlong, long long, double) __CAST(__longlong_as_double, double, long long)
__BUILTIN int __double2hiint(double x) { return __double_as_longlong(x) >> 32; }
__BUILTIN int __double2loint(double x) { return __double_as_longlong(x); }
__BUILTIN double __hiloint2double(int high, int low) { return __longlong_as_double(__ull(high) << 32 | uint(low)); }

#define __ROUNDED(r, ptx)                                                                           \
    __BUILTIN float __fadd_##r(float a, float b) { return __nvvm_add_##ptx##_f(a, b); }             \
    __BUILTIN float __fsub_##r(float a, float b) { return __nvvm_add_##ptx##_f(a, -b); }            \
    __BUILTIN float __fmul_##r(float a, float b) { return __nvvm_mul_##ptx##_f(a, b); }             \
    __BUILTIN float __fdiv_##r(float a, float b) { return __nvvm_div_##ptx##_f(a, b); }             \
    __BUILTIN float __fmaf_##r(float a, float b, float c) { return __nvvm_fma_##ptx##_f(a, b, c); } \
    __BUILTIN float __frcp_##r(float x) { return __nvvm_rcp_##ptx##_f(x); }                         \
    __BUILTIN float __fsqrt_##r(float x) { return __nvvm_sqrt_##ptx##_f(x); }                       \
    __BUILTIN double __dadd_##r(double a, double b) { return __nvvm_add_##ptx##_d(a, b); }          \
    __BUILTIN double __dmul_##r(double a, double b) { return __nvvm_mul_##ptx##_d(a, b); }          \
    __BUILTIN double __ddiv_##r(double a, double b) { return __nvvm_div_##ptx##_d(a, b); }          \
    __BUILTIN double __fma_##r(double a, double b, double c) { return __nvvm_fma_##ptx##_d(a, b, c); } \
    __BUILTIN double __dsqrt_##r(double x) { return __nvvm_sqrt_##ptx##_d(x); }                     \
    __BUILTIN int __float2int_##r(float x) { return __nvvm_f2i_##ptx(x); }                          \
    __BUILTIN uint __float2uint_##r(float x) { return __nvvm_f2ui_##ptx(x); }                       \
    __BUILTIN long long __float2ll_##r(float x) { return __nvvm_f2ll_##ptx(x); }                    \
    __BUILTIN float __int2float_##r(int x) { return __nvvm_i2f_##ptx(x); }                          \
    __BUILTIN float __uint2float_##r(uint x) { return __nvvm_ui2f_##ptx(x); }                       \
    __BUILTIN int __double2int_##r(double x) { return __nvvm_d2i_##ptx(x); }                        \
    __BUILTIN long long __double2ll_##r(double x) { return __nvvm_d2ll_##ptx(x); }                  \
    __BUILTIN float __double2float_##r(double x) { return __nvvm_d2f_##ptx(x); }
__ROUNDED(rn, rn) __ROUNDED(rz, rz) __ROUNDED(ru, rp) __ROUNDED(rd, rm)

__BUILTIN float __saturatef(float x) { return __nvvm_saturate_f(x); }
__BUILTIN float __fdividef(float a, float b) { return __nvvm_div_approx_f(a, b); }
__BUILTIN float fdividef(float a, float b) { return a / b; }
__BUILTIN float __sinf(float x) { return __nvvm_sin_approx_f(x); }
__BUILTIN float __cosf(float x) { return __nvvm_cos_approx_f(x); }
__BUILTIN float __tanf(float x) { return __fdividef(__sinf(x), __cosf(x)); }
__BUILTIN void __sincosf(float x, float *sine, float *cosine) { *sine = __sinf(x), *cosine = __cosf(x); }
__BUILTIN float __log2f(float x) { return __nvvm_lg2_approx_f(x); }
__BUILTIN float __logf(float x) { return __log2f(x) * 0.693147181f; }
__BUILTIN float __log10f(float x) { return __log2f(x) * 0.301029996f; }
__BUILTIN float __expf(float x) { return __nvvm_ex2_approx_f(x * 1.442695041f); }
__BUILTIN float __exp10f(float x) { return __nvvm_ex2_approx_f(x * 3.321928095f); }
__BUILTIN float __powf(float x, float y) { return __nvvm_ex2_approx_f(y * __log2f(x)); }

// Each function has a double form, a float form that ends in f, and C++'s overloads, in which an integer is a double.

#define __UNARY(name, of_double, of_float)                          \
    __BUILTIN double name(double x) { return of_double(x); }        \
    __BUILTIN float name##f(float x) { return of_float(x); }        \
    __BUILTIN float name(float x) { return name##f(x); }            \
    __BUILTIN double name(int x) { return name(double(x)); }        \
    __BUILTIN double name(uint x) { return name(double(x)); }
#define __BINARY(name, of_double, of_float)                                 \
    __BUILTIN double name(double x, double y) { return of_double(x, y); }   \
    __BUILTIN float name##f(float x, float y) { return of_float(x, y); }    \
    __BUILTIN float name(float x, float y) { return name##f(x, y); }        \
    __BUILTIN double name(float x, double y) { return name(double(x), y); } \
    __BUILTIN double name(double x, float y) { return name(x, double(y)); }
#define __EXACT(name) __UNARY(name, __builtin_##name, __builtin_##name##f)
__EXACT(fabs) __EXACT(floor) __EXACT(ceil) __EXACT(trunc) __EXACT(rint) __EXACT(nearbyint) __EXACT(round)
__UNARY(sqrt, __dsqrt_rn, __fsqrt_rn) __UNARY(rsqrt, 1 / __dsqrt_rn, __nvvm_rsqrt_approx_f)
__BINARY(fmin, __builtin_fmin, __builtin_fminf) __BINARY(fmax, __builtin_fmax, __builtin_fmaxf)
__BINARY(copysign, __builtin_copysign, __builtin_copysignf)
__BUILTIN double fma(double a, double b, double c) { return __builtin_fma(a, b, c); }
__BUILTIN float fmaf(float a, float b, float c) { return __builtin_fmaf(a, b, c); }
__BUILTIN float fma(float a, float b, float c) { return fmaf(a, b, c); }

#define __FOR_REALS(T, suffix)                                                          \
    __BUILTIN T abs(T x) { return fabs(x); }                                            \
    __BUILTIN bool isnan(T x) { return __builtin_isnan(x); }                            \
    __BUILTIN bool isinf(T x) { return __builtin_isinf(x); }                            \
    __BUILTIN bool isfinite(T x) { return __builtin_isfinite(x); }                      \
    __BUILTIN bool signbit(T x) { return __builtin_signbit(x); }                        \
    __BUILTIN long lrint##suffix(T x) { return rint(x); }                               \
    __BUILTIN long lround##suffix(T x) { return round(x); }                             \
    __BUILTIN T modf##suffix(T x, T *whole) { return *whole = trunc(x), copysign(isinf(x) ? 0 : x - *whole, x); }
__FOR_REALS(float, f) __FOR_REALS(double, )
#define __MIN_MAX_REALS(Result, A, B, suffix)                                   \
    __BUILTIN_BOTH Result min(A a, B b) { return __builtin_fmin##suffix(a, b); } \
    __BUILTIN_BOTH Result max(A a, B b) { return __builtin_fmax##suffix(a, b); }
__MIN_MAX_REALS(float, float, float, f) __MIN_MAX_REALS(double, double, double, )
__MIN_MAX_REALS(double, float, double, ) __MIN_MAX_REALS(double, double, float, )

// NVIDIA's libdevice has the rest. Without it, the common ones are our series, computed in double precision.

#define __DEVICE_UNARY(name)                                                                    \
    extern "C" __device__ double __nv_##name(double); extern "C" __device__ float __nv_##name##f(float); \
    __UNARY(name, __nv_##name, __nv_##name##f)
#define __DEVICE_BINARY(name)                                       \
    extern "C" __device__ double __nv_##name(double, double);       \
    extern "C" __device__ float __nv_##name##f(float, float);       \
    __BINARY(name, __nv_##name, __nv_##name##f)
#ifdef __WARPLIFT_LIBDEVICE__
#define __COMMON_UNARY __DEVICE_UNARY
#define __COMMON_BINARY __DEVICE_BINARY
#else
#include <warplift_series.h>
#define __COMMON_UNARY(name) __UNARY(name, __series::name, __series::name)
#define __COMMON_BINARY(name) __BINARY(name, __series::name, __series::name)
#endif
__COMMON_UNARY(exp) __COMMON_UNARY(exp2) __COMMON_UNARY(exp10) __COMMON_UNARY(expm1) __COMMON_UNARY(cbrt)
__COMMON_UNARY(log) __COMMON_UNARY(log2) __COMMON_UNARY(log10) __COMMON_UNARY(log1p)
__COMMON_UNARY(sin) __COMMON_UNARY(cos) __COMMON_UNARY(tan) __COMMON_UNARY(asin) __COMMON_UNARY(acos)
__COMMON_UNARY(atan) __COMMON_UNARY(sinh) __COMMON_UNARY(cosh) __COMMON_UNARY(tanh) __COMMON_UNARY(erf)
__COMMON_BINARY(pow) __COMMON_BINARY(atan2) __COMMON_BINARY(hypot) __COMMON_BINARY(fmod)
__DEVICE_UNARY(erfc) __DEVICE_UNARY(erfinv) __DEVICE_UNARY(normcdf) __DEVICE_UNARY(lgamma) __DEVICE_UNARY(tgamma)
__DEVICE_UNARY(asinh) __DEVICE_UNARY(acosh) __DEVICE_UNARY(atanh) __DEVICE_UNARY(sinpi) __DEVICE_UNARY(cospi)
__DEVICE_BINARY(remainder) __DEVICE_BINARY(nextafter) __DEVICE_BINARY(fdim)

__BUILTIN float pow(float x, int y) { return powf(x, y); }
__BUILTIN double pow(double x, int y) { return pow(x, double(y)); }
__BUILTIN double pow(int x, int y) { return pow(double(x), double(y)); }
__BUILTIN void sincos(double x, double *sine, double *cosine) { *sine = sin(x), *cosine = cos(x); }
__BUILTIN void sincosf(float x, float *sine, float *cosine) { *sine = sinf(x), *cosine = cosf(x); }

// In three steps, since 2^n itself may be out of range.
__BUILTIN double ldexp(double x, int n) {
    n = max(-2200, min(n, 2200));
    double third = __hiloint2double((1023 + n / 3) << 20, 0);
    return x * third * third * __hiloint2double((1023 + n - n / 3 * 2) << 20, 0);
}
__BUILTIN float ldexpf(float x, int n) { return ldexp(double(x), n); }

#ifndef M_PI
#define M_PI 3.14159265358979323846
#define M_E 2.7182818284590452354
#define INFINITY (__builtin_inff())
#define NAN (__builtin_nanf(""))
#endif
