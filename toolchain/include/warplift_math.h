// CUDA's maths functions. This comes before any of the host's headers: a constexpr function of <cmath> would
// otherwise also be a device function, which calls a C library that the card doesn't have.
#pragma once
#pragma clang system_header

#include "warplift/math/library.h"

#define __M_CUDA static __inline__ __attribute__((device, always_inline, nodebug, unused))

// Each function also has the name that it has in NVIDIA's libdevice, which serves instead if the user chooses it.
#ifdef __WARPLIFT_LIBDEVICE__
#define __M_NV(Result, name, parameters, result) extern "C" __attribute__((device)) Result __nv_##name parameters;
#else
#define __M_NV(Result, name, parameters, result) \
    extern "C" __inline__ __attribute__((device, always_inline, nodebug)) Result __nv_##name parameters { \
        return result; \
    }
#endif

// The card's approximations.

#define __M_FAST(Result, name, parameters, result)     \
    __M_NV(Result, fast_##name, parameters, result)    \
    __M_CUDA Result __##name parameters { return result; }
__M_FAST(float, fdividef, (float x, float y), __nvvm_div_approx_f(x, y))
__M_FAST(float, sinf, (float x), __nvvm_sin_approx_f(x))
__M_FAST(float, cosf, (float x), __nvvm_cos_approx_f(x))
__M_FAST(float, tanf, (float x), __fdividef(__sinf(x), __cosf(x)))
__M_FAST(void, sincosf, (float x, float *s, float *c), (void)(*s = __sinf(x), *c = __cosf(x)))
__M_FAST(float, log2f, (float x), __nvvm_lg2_approx_f(x))
__M_FAST(float, logf, (float x), __log2f(x) * 0.693147181f)
__M_FAST(float, log10f, (float x), __log2f(x) * 0.301029996f)
__M_FAST(float, expf, (float x), __nvvm_ex2_approx_f(x * 1.442695041f))
__M_FAST(float, exp10f, (float x), __nvvm_ex2_approx_f(x * 3.321928095f))
__M_FAST(float, powf, (float x, float y), __nvvm_ex2_approx_f(y * __log2f(x)))
__M_NV(float, saturatef, (float x), __nvvm_saturate_f(x))
__M_CUDA float __saturatef(float x) { return __nvvm_saturate_f(x); }
__M_CUDA float saturate(float x) { return __saturatef(x); }
__M_CUDA double fdivide(double x, double y) { return x / y; }

#ifdef __USE_FAST_MATH__
#define __M_FAST_OR_EXACT(name) __##name
__M_CUDA float fdividef(float x, float y) { return __fdividef(x, y); }
#else
#define __M_FAST_OR_EXACT(name) __nv_##name
__M_CUDA float fdividef(float x, float y) { return x / y; }
#endif
#define __M_EXACT(name) __nv_##name

// A function has a double form, a float form that ends in f, and C++'s overloads, in which an integer is a double.

template <class __T> struct __m_is_number {};
#define __M_NUMBER(T) template <> struct __m_is_number<T> { typedef double type; };
__M_NUMBER(bool) __M_NUMBER(char) __M_NUMBER(signed char) __M_NUMBER(unsigned char) __M_NUMBER(short)
__M_NUMBER(unsigned short) __M_NUMBER(int) __M_NUMBER(unsigned) __M_NUMBER(long) __M_NUMBER(unsigned long)
__M_NUMBER(long long) __M_NUMBER(unsigned long long) __M_NUMBER(float) __M_NUMBER(double)
template <class __A, class __B> struct __m_first { typedef __A type; };
#define __M_IF_NUMBER(Result, T) typename __m_first<Result, typename __m_is_number<T>::type>::type

// `parameters` and `Result` are macros of the real type.
#define __M_FORMS(Result, name, parameters, arguments, result, choose)                  \
    __M_NV(Result(double), name, parameters(double), result)                            \
    __M_NV(Result(float), name##f, parameters(float), result)                           \
    __M_CUDA Result(double) name parameters(double) { return __nv_##name arguments; }   \
    __M_CUDA Result(float) name##f parameters(float) { return choose(name##f) arguments; } \
    __M_CUDA Result(float) name parameters(float) { return name##f arguments; }
#define __M_SAME(T) T
#define __M_VOID(T) void
#define __M_INT(T) int
#define __M_LONG(T) long
#define __M_LONG_LONG(T) long long
#define __M_X(T) (T x)
#define __M_X_Y(T) (T x, T y)
#define __M_X_Y_Z(T) (T x, T y, T z)
#define __M_X_Y_Z_W(T) (T x, T y, T z, T w)
#define __M_X_N(T) (T x, int n)
#define __M_N_X(T) (int n, T x)
#define __M_X_OUT(T) (T x, T *out)
#define __M_X_OUT_OUT(T) (T x, T *s, T *c)
#define __M_X_INT_OUT(T) (T x, int *out)
#define __M_X_Y_INT_OUT(T) (T x, T y, int *out)
#define __M_N_ARRAY(T) (int n, const T *p)

#define __M_UNARY_AS(Result, name, result, choose)     \
    __M_FORMS(Result, name, __M_X, (x), result, choose) \
    template <class __T> __M_CUDA __M_IF_NUMBER(Result(double), __T) name(__T x) { return name((double)x); }
#define __M_BINARY_AS(name, choose)                                                             \
    __M_FORMS(__M_SAME, name, __M_X_Y, (x, y), __m_##name(x, y), choose)                        \
    template <class __A, class __B> __M_CUDA __M_IF_NUMBER(__M_IF_NUMBER(double, __A), __B) name(__A x, __B y) { \
        return name((double)x, (double)y);                                                      \
    }
// What standard C++ has is also in std.
#define __M_STD(name) namespace std { using ::name; using ::name##f; }
#define __M_UNARY(name) __M_UNARY_AS(__M_SAME, name, __m_##name(x), __M_EXACT) __M_STD(name)
#define __M_UNARY_OR_FAST(name) __M_UNARY_AS(__M_SAME, name, __m_##name(x), __M_FAST_OR_EXACT)
#define __M_BINARY(name) __M_BINARY_AS(name, __M_EXACT) __M_STD(name)
// The rest have no template, as in CUDA, so that they don't hide a program's own functions of those names.
#define __M_OTHER(name, parameters, arguments) \
    __M_FORMS(__M_SAME, name, parameters, arguments, __m_##name arguments, __M_EXACT)
#define __M_EXTRA(name) __M_OTHER(name, __M_X, (x))

__M_UNARY(fabs) __M_UNARY(floor) __M_UNARY(ceil) __M_UNARY(trunc) __M_UNARY(round) __M_UNARY(rint) __M_UNARY(nearbyint)
__M_UNARY(sqrt) __M_UNARY(cbrt) __M_UNARY(exp2) __M_UNARY(expm1) __M_UNARY(log1p) __M_UNARY(logb)
__M_UNARY(asin) __M_UNARY(acos) __M_UNARY(atan) __M_UNARY(sinh) __M_UNARY(cosh) __M_UNARY(tanh)
__M_UNARY(asinh) __M_UNARY(acosh) __M_UNARY(atanh) __M_UNARY(erf) __M_UNARY(erfc) __M_UNARY(lgamma) __M_UNARY(tgamma)
__M_UNARY_OR_FAST(sin) __M_UNARY_OR_FAST(cos) __M_UNARY_OR_FAST(tan) __M_UNARY_OR_FAST(exp) __M_UNARY_OR_FAST(exp10)
__M_UNARY_OR_FAST(log) __M_UNARY_OR_FAST(log2) __M_UNARY_OR_FAST(log10)
__M_STD(sin) __M_STD(cos) __M_STD(tan) __M_STD(exp) __M_STD(log) __M_STD(log2) __M_STD(log10)
__M_BINARY(fmin) __M_BINARY(fmax) __M_BINARY(fdim) __M_BINARY(copysign) __M_BINARY(nextafter) __M_BINARY(fmod)
__M_BINARY(remainder) __M_BINARY(atan2) __M_BINARY(hypot) __M_BINARY_AS(pow, __M_FAST_OR_EXACT)
__M_EXTRA(rsqrt) __M_EXTRA(rcbrt) __M_EXTRA(sinpi) __M_EXTRA(cospi) __M_EXTRA(erfinv) __M_EXTRA(erfcinv) __M_EXTRA(erfcx)
__M_EXTRA(normcdf) __M_EXTRA(normcdfinv) __M_EXTRA(j0) __M_EXTRA(j1) __M_EXTRA(y0) __M_EXTRA(y1)
__M_EXTRA(cyl_bessel_i0) __M_EXTRA(cyl_bessel_i1)
__M_OTHER(jn, __M_N_X, (n, x)) __M_OTHER(yn, __M_N_X, (n, x)) __M_OTHER(rhypot, __M_X_Y, (x, y))
__M_OTHER(norm3d, __M_X_Y_Z, (x, y, z)) __M_OTHER(rnorm3d, __M_X_Y_Z, (x, y, z))
__M_OTHER(norm4d, __M_X_Y_Z_W, (x, y, z, w)) __M_OTHER(rnorm4d, __M_X_Y_Z_W, (x, y, z, w))
__M_OTHER(norm, __M_N_ARRAY, (n, p)) __M_OTHER(rnorm, __M_N_ARRAY, (n, p))
__M_OTHER(ldexp, __M_X_N, (x, n)) __M_OTHER(remquo, __M_X_Y_INT_OUT, (x, y, out))
__M_FORMS(__M_VOID, sincos, __M_X_OUT_OUT, (x, s, c), __m_sincos(x, s, c), __M_FAST_OR_EXACT)
__M_FORMS(__M_VOID, sincospi, __M_X_OUT_OUT, (x, s, c), __m_sincospi(x, s, c), __M_EXACT)
__M_FORMS(__M_SAME, scalbn, __M_X_N, (x, n), __m_ldexp(x, n), __M_EXACT)
__M_FORMS(__M_SAME, powi, __M_X_N, (x, n), __m_pown(x, n), __M_EXACT)
__M_FORMS(__M_SAME, frexp, __M_X_INT_OUT, (x, out), (*out = __m_exponent(x), __m_significand(x)), __M_EXACT)
__M_FORMS(__M_SAME, modf, __M_X_OUT, (x, out), (*out = __m_trunc(x), __m_fraction(x)), __M_EXACT)
__M_FORMS(__M_SAME, fma, __M_X_Y_Z, (x, y, z), sizeof x == 4 ? __builtin_fmaf(x, y, z) : __builtin_fma(x, y, z),
    __M_EXACT)
__M_UNARY_AS(__M_INT, ilogb, __m_ilogb(x), __M_EXACT)
__M_UNARY_AS(__M_LONG_LONG, llrint, __nvvm_d2ll_rn(x), __M_EXACT)
__M_UNARY_AS(__M_LONG_LONG, llround, __nvvm_d2ll_rn(__m_round(x)), __M_EXACT)

// These need no form in libdevice.
#define __M_PLAIN(Result, name, parameters, result)             \
    __M_CUDA Result(double) name parameters(double) { return result; } \
    __M_CUDA Result(float) name parameters(float) { return result; }   \
    __M_CUDA Result(float) name##f parameters(float) { return result; }
#define __M_X_LONG(T) (T x, long n)
__M_PLAIN(__M_LONG, lrint, __M_X, sizeof(long) == 8 ? (long)llrint(x) : __nvvm_d2i_rn(x))
__M_PLAIN(__M_LONG, lround, __M_X, lrint(round(x)))
__M_PLAIN(__M_SAME, scalbln, __M_X_LONG, ldexp(x, (int)(n < -4096 ? -4096 : n > 4096 ? 4096 : n)))
__M_CUDA double nan(const char *) { return __builtin_nan(""); }
__M_CUDA float nanf(const char *) { return __builtin_nanf(""); }
__M_CUDA float pow(float x, int n) { return powif(x, n); }
__M_CUDA double pow(double x, int n) { return powi(x, n); }
template <class __T> __M_CUDA __M_IF_NUMBER(double, __T) ldexp(__T x, int n) { return ldexp((double)x, n); }
template <class __T> __M_CUDA __M_IF_NUMBER(double, __T) frexp(__T x, int *n) { return frexp((double)x, n); }
template <class __A, class __B, class __C>
__M_CUDA __M_IF_NUMBER(__M_IF_NUMBER(__M_IF_NUMBER(double, __A), __B), __C) fma(__A x, __B y, __C z) {
    return fma((double)x, (double)y, (double)z);
}
__M_STD(pow) __M_STD(ldexp) __M_STD(remquo) __M_STD(scalbn) __M_STD(scalbln) __M_STD(frexp) __M_STD(modf) __M_STD(fma)
__M_STD(ilogb) __M_STD(llrint) __M_STD(llround) __M_STD(lrint) __M_STD(lround) __M_STD(nan)

#define __M_TEST(name, of_double, of_float)                                  \
    __M_NV(int, of_double, (double x), __builtin_##name(x) != 0)             \
    __M_NV(int, of_float, (float x), __builtin_##name(x) != 0)               \
    __M_CUDA bool name(double x) { return __builtin_##name(x); }             \
    __M_CUDA bool name(float x) { return __builtin_##name(x); }              \
    __M_CUDA int __##name##f(float x) { return __builtin_##name(x); }        \
    namespace std { using ::name; }
__M_TEST(isnan, isnand, isnanf) __M_TEST(isinf, isinfd, isinff) __M_TEST(isfinite, isfinited, finitef)
__M_TEST(signbit, signbitd, signbitf)
__M_CUDA double abs(double x) { return __builtin_fabs(x); }
__M_CUDA float abs(float x) { return __builtin_fabsf(x); }
namespace std { using ::abs; }

// CUDA gives host code the functions that the C library lacks. The GNU one gained three in 2.41 and 2.42.
#if __has_include(<features.h>) && __has_include(<bits/wordsize.h>)
#include <features.h>
#endif
#define __M_HOST_FORMS(Result, name, parameters, arguments)                         \
    static __inline__ Result(double) name parameters(double) { return __m_##name arguments; } \
    static __inline__ Result(float) name##f parameters(float) { return __m_##name arguments; }
#define __M_HOST(name) __M_HOST_FORMS(__M_SAME, name, __M_X, (x))
__M_HOST(rcbrt) __M_HOST(erfinv) __M_HOST(erfcinv) __M_HOST(erfcx) __M_HOST(normcdf) __M_HOST(normcdfinv)
__M_HOST_FORMS(__M_VOID, sincospi, __M_X_OUT_OUT, (x, s, c))
#if __GLIBC_MINOR__ < 41
__M_HOST(sinpi) __M_HOST(cospi)
#endif
#if __GLIBC_MINOR__ < 42
__M_HOST(rsqrt)
#endif
