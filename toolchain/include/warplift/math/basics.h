// What the whole maths library rests on, and the functions whose results are exact.
#pragma once

// With no debug information of its own, a function gets its caller's source line.
#ifdef __OPENCL_C_VERSION__
#define __M_FUNCTION static __attribute__((overloadable, nodebug))
#define __M_TABLE static __constant
// -cl-single-precision-constant rounds any literal that has no suffix.
#define __M_DOUBLE(literal) ((double)literal##L)
typedef unsigned long __m_u64;
#else
#define __M_FUNCTION static __attribute__((host, device, nodebug, unused))
#define __M_TABLE static const
#define __M_DOUBLE(literal) (literal)
typedef unsigned long long __m_u64;
#endif
#define __M_SMALL __M_FUNCTION __inline__ __attribute__((always_inline))
#define __M_LARGE __M_FUNCTION __inline__
#define __M_RARE __M_FUNCTION __attribute__((noinline))

#define __m_real __M_PICK(float, double)
#define __m_pair __M_PICK(__m_float_pair, __m_double_pair)
#define __m_angle __M_PICK(__m_float_angle, __m_double_angle)
#define __m_fma __M_PICK(__builtin_fmaf, __builtin_fma)
#define __m_abs __M_PICK(__builtin_fabsf, __builtin_fabs)
#define __m_with_sign __M_PICK(__builtin_copysignf, __builtin_copysign)
#define __M_IS_DOUBLE __M_PICK(0, 1)
#define __M_INFINITY __M_PICK(__builtin_inff(), __builtin_inf())
#define __M_NAN __M_PICK(__builtin_nanf(""), __builtin_nan(""))
#define __M_LEAST_NORMAL __M_PICK(0x1p-126f, __M_DOUBLE(0x1p-1022))
#define __M_PRECISION __M_PICK(24, 53)
#define __M_BIAS __M_PICK(127, 1023)
// Where the exponent starts in the highest 32 bits.
#define __M_SHIFT __M_PICK(23, 20)

#define __M_PICK(of_float, of_double) of_double
#include "arithmetic.h"
#include "exact.h"
#undef __M_PICK

#define __M_PICK(of_float, of_double) of_float
#include "arithmetic.h"
#include "exact.h"
#undef __M_PICK
