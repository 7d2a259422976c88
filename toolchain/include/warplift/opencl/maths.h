// The maths functions that the device library approximates.
#pragma once
#include "../math/library.h"
#include "exact_maths.h"

// libclc's serve instead if the user chooses it.
#ifdef __WARPLIFT_LIBCLC__
#define __SCALAR(T, name, parameters, ...) __attribute__((overloadable, const)) T name parameters;
#else
#define __SCALAR(T, name, parameters, ...) __CL T name parameters { return __VA_ARGS__; }
#endif
#define __APPROXIMATE_1(T, name, ...) __SCALAR(T, name, (T x), __VA_ARGS__) __WIDTHS(__VECTOR_1, __ROLLED, name, T, T)
#define __APPROXIMATE_2(T, name, B) \
    __SCALAR(T, name, (T x, B y), __m_##name(x, y)) __WIDTHS(__VECTOR_2, __ROLLED, name, T, T, B)
#define __OF_ONE(name) __REALS(__APPROXIMATE_1, name, __m_##name(x))
#define __OF_TWO(name) __APPROXIMATE_2(float, name, float) __APPROXIMATE_2(double, name, double)
#define __OF_REAL_AND_INT(name) __REALS(__APPROXIMATE_2, name, int)
#define __HALF(name) __APPROXIMATE_1(float, half_##name, __m_##name(x))
#ifdef __FAST_RELAXED_MATH__
#define __OR_RELAXED(name, ...) __NATIVE(name, __VA_ARGS__) __APPROXIMATE_1(double, name, __m_##name(x))
#else
#define __OR_RELAXED(name, ...) __OF_ONE(name)
#endif

#define __DEFINE_cbrt __OF_ONE(cbrt)
#define __DEFINE_exp __OR_RELAXED(exp, __EXP2(x * M_LOG2E_F))
#define __DEFINE_exp2 __OR_RELAXED(exp2, __EXP2(x))
#define __DEFINE_exp10 __OR_RELAXED(exp10, __EXP2(x * 3.321928095f))
#define __DEFINE_expm1 __OF_ONE(expm1)
#define __DEFINE_log __OR_RELAXED(log, __LOG2(x) * M_LN2_F)
#define __DEFINE_log2 __OR_RELAXED(log2, __LOG2(x))
#define __DEFINE_log10 __OR_RELAXED(log10, __LOG2(x) * 0.301029996f)
#define __DEFINE_log1p __OF_ONE(log1p)
#define __DEFINE_sin __OR_RELAXED(sin, __nvvm_sin_approx_f(x))
#define __DEFINE_cos __OR_RELAXED(cos, __nvvm_cos_approx_f(x))
#define __DEFINE_tan __OF_ONE(tan)
#define __DEFINE_sinpi __OF_ONE(sinpi)
#define __DEFINE_cospi __OF_ONE(cospi)
#define __DEFINE_tanpi __OF_ONE(tanpi)
#define __DEFINE_asin __OF_ONE(asin)
#define __DEFINE_acos __OF_ONE(acos)
#define __DEFINE_atan __OF_ONE(atan)
#define __DEFINE_asinpi __OF_ONE(asinpi)
#define __DEFINE_acospi __OF_ONE(acospi)
#define __DEFINE_atanpi __OF_ONE(atanpi)
#define __DEFINE_sinh __OF_ONE(sinh)
#define __DEFINE_cosh __OF_ONE(cosh)
#define __DEFINE_tanh __OF_ONE(tanh)
#define __DEFINE_asinh __OF_ONE(asinh)
#define __DEFINE_acosh __OF_ONE(acosh)
#define __DEFINE_atanh __OF_ONE(atanh)
#define __DEFINE_erf __OF_ONE(erf)
#define __DEFINE_erfc __OF_ONE(erfc)
#define __DEFINE_tgamma __OF_ONE(tgamma)
#define __DEFINE_lgamma __OF_ONE(lgamma)
#define __DEFINE_atan2 __OF_TWO(atan2)
#define __DEFINE_atan2pi __OF_TWO(atan2pi)
#define __DEFINE_hypot __OF_TWO(hypot)
#define __DEFINE_pow __OF_TWO(pow)
#define __DEFINE_powr __OF_TWO(powr)
#define __DEFINE_pown __OF_REAL_AND_INT(pown)
#define __DEFINE_rootn __OF_REAL_AND_INT(rootn)
#define __DEFINE_sincos __REALS(__WITH_OUT, sincos, __SAME, __m_sincos(x, &x, &second), x)
#define __DEFINE_lgamma_r __REALS(__WITH_OUT, lgamma_r, __INT, second = __m_gamma_sign(x), __m_lgamma(x))

// The card's approximations are not good enough for these everywhere.
#define __DEFINE_half_sin __HALF(sin)
#define __DEFINE_half_cos __HALF(cos)
#define __DEFINE_half_tan __HALF(tan)
#define __DEFINE_half_exp __HALF(exp)
#define __DEFINE_half_exp2 __HALF(exp2)
#define __DEFINE_half_exp10 __HALF(exp10)
#define __DEFINE_half_log __HALF(log)
#define __DEFINE_half_log2 __HALF(log2)
#define __DEFINE_half_log10 __HALF(log10)
#define __DEFINE_half_powr __LONG_2(float, half_powr, float, __m_powr(x, y))
