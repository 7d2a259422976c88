// The geometric functions, and the common ones that are only for real numbers.
#pragma once

#define __SCALAR_FIRST(n, T) __CL T##n step(T x, T##n y) { return step((T##n)x, y); }
#define __SCALAR_LAST(n, T) __CL T##n mix(T##n x, T##n y, T z) { return mix(x, y, (T##n)z); }
#define __SCALAR_FIRST_TWO(n, T) __CL T##n smoothstep(T x, T y, T##n z) { return smoothstep((T##n)x, (T##n)y, z); }
#define __STEP(T, ...) __BINARY(T, step, __SAME, y < x ? 0 : 1) __WIDTHS(__SCALAR_FIRST, T)
#define __MIX(T, ...) __TERNARY(T, mix, x + (y - x) * z) __WIDTHS(__SCALAR_LAST, T)
#define __SMOOTHSTEP(T, ...)                                                                                            \
    __TERNARY(T, smoothstep, ({ T t = __lesser(__greater((z - x) / (y - x), (T)0), (T)1); t * t * (3 - 2 * t); }))      \
    __WIDTHS(__SCALAR_FIRST_TWO, T)
#define __DEFINE_step __REALS(__STEP, )
#define __DEFINE_mix __REALS(__MIX, )
#define __DEFINE_smoothstep __REALS(__SMOOTHSTEP, )
#define __DEFINE_degrees __REALS(__UNARY, degrees, __SAME, x * (Self)57.295779513082320877L)
#define __DEFINE_radians __REALS(__UNARY, radians, __SAME, x * (Self)0.017453292519943295769L)
#define __DEFINE_sign __REALS(__UNARY, sign, __SAME, x > 0 ? 1 : x < 0 ? -1 : x == 0 ? x : 0)

__CL float __root(float x) { return __nvvm_sqrt_rn_f(x); }
__CL double __root(double x) { return __nvvm_sqrt_rn_d(x); }
__CL float __inverse_root(float x) { return __nvvm_rsqrt_approx_f(x); }
__CL double __inverse_root(double x) { return 1 / __root(x); }

#define __DOTS(T, ...)                                                                  \
    __CL T __dot(T x, T y) { return x * y; }                                            \
    __CL T __dot(T##2 x, T##2 y) { return x.x * y.x + x.y * y.y; }                      \
    __CL T __dot(T##3 x, T##3 y) { return __dot(x.xy, y.xy) + x.z * y.z; }              \
    __CL T __dot(T##4 x, T##4 y) { return __dot(x.xyz, y.xyz) + x.w * y.w; }
__REALS(__DOTS, )

// What to multiply a vector by, so that its squares neither overflow nor underflow, given their sum.
__CL float __safe_scale(float squares) { return squares < 0x1p-100f ? 0x1p100f : squares > 0x1p120f ? 0x1p-70f : 1; }
__CL double __safe_scale(double squares) {
    return squares < (double)0x1p-900L ? (double)0x1p600L : squares > (double)0x1p1000L ? (double)0x1p-520L : 1;
}

#define __LENGTH(V, T, name)                                                    \
    __CL T name(V x) {                                                          \
        T squares = __dot(x, x), scale = __safe_scale(squares);                 \
        if (__builtin_expect(scale == 1, 1)) return __root(squares);            \
        return __root(__dot(x * scale, x * scale)) / scale;                     \
    }
#define __DISTANCE(V, T, ...) __LENGTH(V, T, __length) __CL T distance(V x, V y) { return __length(x - y); }
// Beside an infinite element, the finite ones are nothing. Scaling down comes last, so that no small element is lost.
#define __NORMALIZE(V, T, ...)                                                                      \
    __CL V normalize(V x) {                                                                         \
        T squares = __dot(x, x), scale = __safe_scale(squares);                                     \
        if (__builtin_expect(scale == 1, 1)) return x * __inverse_root(squares);                    \
        squares = __dot(x * scale, x * scale);                                                      \
        if (squares == INFINITY) {                                                                  \
            x = x == INFINITY ? (V)1 : x == -INFINITY ? (V)-1 : x * 0;                              \
            squares = __dot(x, x), scale = 1;                                                       \
        }                                                                                           \
        T inverse = squares == 0 ? 1 : __inverse_root(squares);                                     \
        return scale < 1 ? x * inverse * scale : x * scale * inverse;                               \
    }
#define __DOT(V, T, ...) __CL T dot(V x, V y) { return __dot(x, y); }
#define __CROSS(T, ...)                                                     \
    __CL T##3 cross(T##3 x, T##3 y) { return x.yzx * y.zxy - x.zxy * y.yzx; } \
    __CL T##4 cross(T##4 x, T##4 y) { return (T##4)(cross(x.xyz, y.xyz), 0); }
#define __FAST_LENGTH(V, ...) __CL float fast_length(V x) { return __nvvm_sqrt_approx_f(__dot(x, x)); }
#define __FAST_DISTANCE(V, ...) __CL float fast_distance(V x, V y) { return __nvvm_sqrt_approx_f(__dot(x - y, x - y)); }
#define __FAST_NORMALIZE(V, ...) \
    __CL V fast_normalize(V x) { float squares = __dot(x, x); return x * (squares == 0 ? 1 : __inverse_root(squares)); }

#define __UP_TO_FOUR(T, M, name) M(T, T, name) M(T##2, T, name) M(T##3, T, name) M(T##4, T, name)
#define __DEFINE_dot __REALS(__UP_TO_FOUR, __DOT, )
#define __DEFINE_cross __REALS(__CROSS, )
#define __DEFINE_length __REALS(__UP_TO_FOUR, __LENGTH, length)
#define __DEFINE_distance __REALS(__UP_TO_FOUR, __DISTANCE, )
#define __DEFINE_normalize __REALS(__UP_TO_FOUR, __NORMALIZE, )
#define __DEFINE_fast_length __UP_TO_FOUR(float, __FAST_LENGTH, )
#define __DEFINE_fast_distance __UP_TO_FOUR(float, __FAST_DISTANCE, )
#define __DEFINE_fast_normalize __UP_TO_FOUR(float, __FAST_NORMALIZE, )
