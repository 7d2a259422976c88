// The arithmetic, comparisons, functions and atomics of cuda_fp16.h.
#pragma once

__WL_BOTH __half __wl_saturate(__half h) { return float(h) > 1 ? 1.f : float(h) > 0 ? float(h) : 0.f; }

#define __WL_HALF_UNARY(name, pair_name, value)                                         \
    __WL_BOTH __half name(__half h) { float x = h; return value; }                      \
    __WL_BOTH __half2 pair_name(__half2 v) { return __half2(name(v.x), name(v.y)); }
#define __WL_HALF_BINARY(name, pair_name, value)                                        \
    __WL_BOTH __half name(__half first, __half second) { float a = first, b = second; return value; } \
    __WL_BOTH __half2 pair_name(__half2 a, __half2 b) { return __half2(name(a.x, b.x), name(a.y, b.y)); }
#define __WL_HALF_ASSIGNMENT(T, name, op)                                               \
    __WL_BOTH T operator op(const T &a, const T &b) { return name(a, b); }              \
    __WL_BOTH T &operator op##=(T &a, const T &b) { return a = name(a, b); }
#define __WL_HALF_OPERATOR(name, pair_name, op)                                         \
    __WL_HALF_BINARY(name, pair_name, a op b)                                           \
    __WL_HALF_BINARY(name##_rn, pair_name##_rn, a op b)                                 \
    __WL_HALF_BINARY(name##_sat, pair_name##_sat, __wl_saturate(a op b))                \
    __WL_HALF_ASSIGNMENT(__half, name, op) __WL_HALF_ASSIGNMENT(__half2, pair_name, op)
__WL_HALF_OPERATOR(__hadd, __hadd2, +)
__WL_HALF_OPERATOR(__hsub, __hsub2, -)
__WL_HALF_OPERATOR(__hmul, __hmul2, *)
__WL_HALF_OPERATOR(__hdiv, __h2div, /)
__WL_HALF_BINARY(__hmin, __hmin2, __builtin_fminf(a, b))
__WL_HALF_BINARY(__hmax, __hmax2, __builtin_fmaxf(a, b))
__WL_HALF_UNARY(__hneg, __hneg2, -x)
__WL_HALF_UNARY(__habs, __habs2, __builtin_fabsf(x))
__WL_BOTH __half operator+(const __half &h) { return h; }
__WL_BOTH __half operator-(const __half &h) { return __hneg(h); }
__WL_BOTH __half2 operator-(const __half2 &v) { return __hneg2(v); }
__WL_BOTH __half &operator++(__half &h) { return h += __half(1); }
__WL_BOTH __half &operator--(__half &h) { return h -= __half(1); }
__WL_BOTH __half operator++(__half &h, int) { __half old = h; ++h; return old; }
__WL_BOTH __half operator--(__half &h, int) { __half old = h; --h; return old; }

#define __WL_HALF_FMA(suffix, value)                                                    \
    __WL_BOTH __half __hfma##suffix(__half a, __half b, __half c) {                     \
        __half sum = double(float(a) * float(b)) + float(c);                            \
        return value;                                                                   \
    }                                                                                   \
    __WL_BOTH __half2 __hfma2##suffix(__half2 a, __half2 b, __half2 c) {                \
        return __half2(__hfma##suffix(a.x, b.x, c.x), __hfma##suffix(a.y, b.y, c.y));   \
    }
__WL_HALF_FMA(, sum)
__WL_HALF_FMA(_sat, __wl_saturate(sum))
__WL_HALF_FMA(_relu, float(sum) < 0 ? __half(0) : sum)

// A comparison, that of each lane of a pair as 0 or 1, and that of both lanes. The `u` forms hold for NaN.
#define __WL_HALF_TEST(name, test)                                                      \
    __WL_BOTH bool __h##name(__half first, __half second) { float a = first, b = second; return test; } \
    __WL_BOTH __half2 __h##name##2(__half2 a, __half2 b) {                              \
        return __floats2half2_rn(__h##name(a.x, b.x), __h##name(a.y, b.y));             \
    }                                                                                   \
    __WL_BOTH bool __hb##name##2(__half2 a, __half2 b) { return __h##name(a.x, b.x) && __h##name(a.y, b.y); }
#define __WL_HALF_ORDER(name, op, meaning)                                              \
    __WL_HALF_TEST(name, a op b && a == a && b == b)                                    \
    __WL_HALF_TEST(name##u, a op b || a != a || b != b)                                 \
    __WL_BOTH bool operator op(const __half &a, const __half &b) { return __h##meaning(a, b); } \
    __WL_BOTH bool operator op(const __half2 &a, const __half2 &b) { return __hb##meaning##2(a, b); }
__WL_HALF_ORDER(eq, ==, eq)
__WL_HALF_ORDER(ne, !=, neu)
__WL_HALF_ORDER(lt, <, lt)
__WL_HALF_ORDER(le, <=, le)
__WL_HALF_ORDER(gt, >, gt)
__WL_HALF_ORDER(ge, >=, ge)
__WL_BOTH bool __hisnan(__half h) { return (h.__x & 0x7fff) > 0x7c00; }
__WL_BOTH __half2 __hisnan2(__half2 v) { return __floats2half2_rn(__hisnan(v.x), __hisnan(v.y)); }
__WL_BOTH int __hisinf(__half h) { return h.__x == 0x7c00 ? 1 : h.__x == 0xfc00 ? -1 : 0; }

#ifdef __CUDACC__

#define __WL_HALF_FUNCTION(name, value)                                                 \
    __WL_DEVICE __half h##name(__half h) { float x = h; return value; }                 \
    __WL_DEVICE __half2 h2##name(__half2 v) { return __half2(h##name(v.x), h##name(v.y)); }
#define __WL_HALF_LIBRARY(name) __WL_HALF_FUNCTION(name, name##f(x))
__WL_HALF_LIBRARY(ceil) __WL_HALF_LIBRARY(floor) __WL_HALF_LIBRARY(rint) __WL_HALF_LIBRARY(trunc)
__WL_HALF_LIBRARY(exp) __WL_HALF_LIBRARY(exp2) __WL_HALF_LIBRARY(exp10)
__WL_HALF_LIBRARY(log) __WL_HALF_LIBRARY(log2) __WL_HALF_LIBRARY(log10)
__WL_HALF_LIBRARY(sin) __WL_HALF_LIBRARY(cos) __WL_HALF_LIBRARY(tanh) __WL_HALF_LIBRARY(sqrt) __WL_HALF_LIBRARY(rsqrt)
__WL_HALF_FUNCTION(rcp, 1 / x)

__WL_ATOMIC_LOOP(atomicAdd, __half, unsigned short, old + value)
__WL_ATOMIC_LOOP(atomicAdd, __half2, unsigned, old + value)

#endif
