// Complex numbers.
#ifndef CU_COMPLEX_H_
#define CU_COMPLEX_H_

#include <math.h>

#include "vector_types.h"

typedef float2 cuFloatComplex, cuComplex;
typedef double2 cuDoubleComplex;

#define __WL_COMPLEX(C, T, f)                                                                            \
    __WL_BOTH C make_##C(T real, T imaginary) { return make_##T##2(real, imaginary); }                   \
    __WL_BOTH T cuCreal##f(C z) { return z.x; }                                                          \
    __WL_BOTH T cuCimag##f(C z) { return z.y; }                                                          \
    __WL_BOTH C cuConj##f(C z) { return make_##C(z.x, -z.y); }                                           \
    __WL_BOTH C cuCadd##f(C a, C b) { return make_##C(a.x + b.x, a.y + b.y); }                           \
    __WL_BOTH C cuCsub##f(C a, C b) { return make_##C(a.x - b.x, a.y - b.y); }                           \
    __WL_BOTH C cuCmul##f(C a, C b) { return make_##C(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); }   \
    __WL_BOTH C cuCfma##f(C a, C b, C c) {                                                               \
        return make_##C(a.x * b.x + c.x - a.y * b.y, a.x * b.y + c.y + a.y * b.x);                       \
    }                                                                                                    \
    __WL_BOTH T cuCabs##f(C z) { return hypot##f(z.x, z.y); }                                            \
    /* Scaled first, so that the square of the divisor stays in range. */                                \
    __WL_BOTH C cuCdiv##f(C a, C b) {                                                                    \
        T scale = 1 / (fabs##f(b.x) + fabs##f(b.y));                                                     \
        C top = make_##C(a.x * scale, a.y * scale), bottom = make_##C(b.x * scale, b.y * scale);         \
        C product = cuCmul##f(top, cuConj##f(bottom));                                                   \
        T inverse = 1 / (bottom.x * bottom.x + bottom.y * bottom.y);                                     \
        return make_##C(product.x * inverse, product.y * inverse);                                       \
    }
__WL_COMPLEX(cuFloatComplex, float, f)
__WL_COMPLEX(cuDoubleComplex, double, )

__WL_BOTH cuComplex make_cuComplex(float real, float imaginary) { return make_float2(real, imaginary); }
__WL_BOTH cuDoubleComplex cuComplexFloatToDouble(cuFloatComplex z) { return make_double2(z.x, z.y); }
__WL_BOTH cuFloatComplex cuComplexDoubleToFloat(cuDoubleComplex z) { return make_float2((float)z.x, (float)z.y); }

#endif
