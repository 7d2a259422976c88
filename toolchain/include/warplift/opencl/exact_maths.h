// The maths functions that are exact, or that the card approximates in an instruction or two.
#pragma once
#include "../math/basics.h"

#define __EXACT_1(name) __REALS(__UNARY, name, __SAME, __m_##name(x))
#define __EXACT_2(name) __REALS(__BINARY, name, __SAME, __m_##name(x, y))
#define __LONG_2(T, name, B, ...) \
    __CL T name(T x, B y) { return __VA_ARGS__; } __WIDTHS(__VECTOR_2, __ROLLED, name, T, T, B)
#define __LONG_REAL_2(T, name) __LONG_2(T, name, T, __m_##name(x, y))
#define __INT(T) int

#define __DEFINE_fabs __EXACT_1(fabs)
#define __DEFINE_floor __EXACT_1(floor)
#define __DEFINE_ceil __EXACT_1(ceil)
#define __DEFINE_trunc __EXACT_1(trunc)
#define __DEFINE_rint __EXACT_1(rint)
#define __DEFINE_round __EXACT_1(round)
#define __DEFINE_logb __EXACT_1(logb)
#define __DEFINE_sqrt __EXACT_1(sqrt)
#define __DEFINE_copysign __EXACT_2(copysign)
#define __DEFINE_fdim __EXACT_2(fdim)
#define __DEFINE_nextafter __REALS(__LONG_REAL_2, nextafter)
#define __DEFINE_fmod __REALS(__LONG_REAL_2, fmod)
#define __DEFINE_remainder __REALS(__LONG_REAL_2, remainder)
#define __DEFINE_fmin __REALS(__BINARY_OR_SCALAR, fmin, __m_fmin(x, y))
#define __DEFINE_fmax __REALS(__BINARY_OR_SCALAR, fmax, __m_fmax(x, y))
#define __DEFINE_minmag \
    __REALS(__BINARY, minmag, __SAME, __m_fabs(x) < __m_fabs(y) ? x : __m_fabs(y) < __m_fabs(x) ? y : __m_fmin(x, y))
#define __DEFINE_maxmag \
    __REALS(__BINARY, maxmag, __SAME, __m_fabs(x) > __m_fabs(y) ? x : __m_fabs(y) > __m_fabs(x) ? y : __m_fmax(x, y))
#define __DEFINE_fma __TERNARY(float, fma, __builtin_fmaf(x, y, z)) __TERNARY(double, fma, __builtin_fma(x, y, z))
#define __DEFINE_mad __TERNARY(float, mad, __builtin_fmaf(x, y, z)) __TERNARY(double, mad, __builtin_fma(x, y, z))
#define __DEFINE_ilogb __REALS(__UNARY, ilogb, __INT, x != x ? FP_ILOGBNAN : x == 0 ? FP_ILOGB0 : __m_ilogb(x))
#define __LDEXP(T, ...) __LONG_2(T, ldexp, int, __m_ldexp(x, y)) __WIDTHS(__SCALAR_SECOND, ldexp, T, int)
#define __DEFINE_ldexp __REALS(__LDEXP, )
#define __NAN(T, U, quiet) __CL T nan(U x) { return as_##T(x | quiet); } __WIDTHS(__VECTOR_1, __UNROLLED, nan, T, U)
#define __DEFINE_nan __NAN(float, uint, 0x7fc00000u) __NAN(double, ulong, 0x7ff8000000000000ul)

// The functions with a second result, which their expression leaves in `second`.
#define __OUT_VECTOR(n, Space, name, T, Out)                                            \
    __CL T##n name(T##n x, Space __JOIN(Out, n) *out) {                                 \
        __JOIN(Out, n) seconds;                                                         \
        __ROLLED(n) { Out second; x[i] = name(x[i], &second); seconds[i] = second; }    \
        return *out = seconds, x;                                                       \
    }
#define __OUT_SCALAR(Space, name, T, Out, ...) \
    __CL T name(T x, Space Out *out) { Out second; T result = (__VA_ARGS__); return *out = second, result; }
#define __OUT_VECTORS(Space, ...) __WIDTHS(__OUT_VECTOR, Space, __VA_ARGS__)
#define __WITH_OUT(T, name, Out, ...) \
    __WRITABLE_SPACES(__OUT_SCALAR, name, T, Out(T), __VA_ARGS__) __WRITABLE_SPACES(__OUT_VECTORS, name, T, Out(T))

__CL float __under_one(float x) { return __m_fmin(x, 0x1.fffffep-1f); }
__CL double __under_one(double x) { return __m_fmin(x, (double)0x1.fffffffffffffp-1L); }
#define __DEFINE_fract                                                                  \
    __REALS(__WITH_OUT, fract, __SAME, second = __m_floor(x),                           \
            x != 0 && __m_is_finite(x) ? __under_one(x - second) : __m_fraction(x))
#define __DEFINE_modf __REALS(__WITH_OUT, modf, __SAME, second = __m_trunc(x), __m_fraction(x))
#define __DEFINE_frexp __REALS(__WITH_OUT, frexp, __INT, second = __m_exponent(x), __m_significand(x))

#define __REMQUO_VECTOR(n, Space, T)                                                            \
    __CL T##n remquo(T##n x, T##n y, Space int##n *out) {                                       \
        int##n seconds;                                                                         \
        __ROLLED(n) { int second; x[i] = __m_remquo(x[i], y[i], &second); seconds[i] = second; } \
        return *out = seconds, x;                                                               \
    }
#define __REMQUO_IN(Space, T)                                                                   \
    __CL T remquo(T x, T y, Space int *out) { int second; x = __m_remquo(x, y, &second); return *out = second, x; } \
    __WIDTHS(__REMQUO_VECTOR, Space, T)
#define __REMQUO(T, ...) __WRITABLE_SPACES(__REMQUO_IN, T)
#define __DEFINE_remquo __REALS(__REMQUO, )

#define __NATIVE(name, ...) __UNARY(float, name, __SAME, __VA_ARGS__)
#define __LOG2 __nvvm_lg2_approx_f
#define __EXP2 __nvvm_ex2_approx_f
#define __DEFINE_native_sin __NATIVE(native_sin, __nvvm_sin_approx_f(x))
#define __DEFINE_native_cos __NATIVE(native_cos, __nvvm_cos_approx_f(x))
#define __DEFINE_native_tan __NATIVE(native_tan, __nvvm_div_approx_f(__nvvm_sin_approx_f(x), __nvvm_cos_approx_f(x)))
#define __DEFINE_native_exp __NATIVE(native_exp, __EXP2(x * M_LOG2E_F))
#define __DEFINE_native_exp2 __NATIVE(native_exp2, __EXP2(x))
#define __DEFINE_native_exp10 __NATIVE(native_exp10, __EXP2(x * 3.321928095f))
#define __DEFINE_native_log __NATIVE(native_log, __LOG2(x) * M_LN2_F)
#define __DEFINE_native_log2 __NATIVE(native_log2, __LOG2(x))
#define __DEFINE_native_log10 __NATIVE(native_log10, __LOG2(x) * 0.301029996f)
#define __DEFINE_native_sqrt __NATIVE(native_sqrt, __nvvm_sqrt_approx_f(x))
#define __DEFINE_native_rsqrt __NATIVE(native_rsqrt, __nvvm_rsqrt_approx_f(x))
#define __DEFINE_native_recip __NATIVE(native_recip, __nvvm_div_approx_f(1, x))
#define __DEFINE_native_divide __BINARY(float, native_divide, __SAME, __nvvm_div_approx_f(x, y))
#define __DEFINE_native_powr __BINARY(float, native_powr, __SAME, __EXP2(y * __LOG2(x)))
#define __DEFINE_half_sqrt __NATIVE(half_sqrt, __nvvm_sqrt_approx_f(x))
#define __DEFINE_half_rsqrt __NATIVE(half_rsqrt, __nvvm_rsqrt_approx_f(x))
#define __DEFINE_half_recip __NATIVE(half_recip, 1 / x)
#define __DEFINE_half_divide __BINARY(float, half_divide, __SAME, x / y)
#define __DEFINE_rsqrt __NATIVE(rsqrt, __nvvm_rsqrt_approx_f(x)) __UNARY(double, rsqrt, __SAME, __m_rsqrt(x))
