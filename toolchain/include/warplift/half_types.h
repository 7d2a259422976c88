// The types of cuda_fp16.h, and conversions. All of them work on the host too.
#pragma once

enum __wl_rounding { __wl_rn, __wl_rz, __wl_ru, __wl_rd };

static __host__ __device__ inline unsigned short __wl_half_of_double(double x, __wl_rounding mode) {
    unsigned long long bits;
    __builtin_memcpy(&bits, &x, sizeof x);
    unsigned sign = bits >> 48 & 0x8000;
    int exponent = int(bits >> 52 & 0x7ff) - 1023;
    if (x != x) return 0x7fff;
    if (x == 0 || exponent == 1024) return sign | (x == 0 ? 0 : 0x7c00);
    bool outwards = mode == (sign ? __wl_rd : __wl_ru);
    if (exponent > 15) return sign | (mode == __wl_rn || outwards ? 0x7c00 : 0x7bff);
    // A denormal keeps fewer bits. The leading one, and a carry out of the fraction, add to the exponent's field.
    int dropped = exponent >= -14 ? 42 : exponent > -34 ? 28 - exponent : 62;
    unsigned long long whole = (bits & ((1ull << 52) - 1)) | 1ull << 52, unit = 1ull << dropped, rest = whole & (unit - 1);
    unsigned kept = (whole >> dropped) + (exponent >= -14 ? (exponent + 14) << 10 : 0);
    return sign | (kept + (mode == __wl_rn ? rest + (kept & 1) > unit / 2 : outwards && rest));
}

__WL_BOTH unsigned short __wl_half_of_float(float x) {
#ifdef __CUDA_ARCH__
    return __wl_half_bits(x);
#else
    return __wl_half_of_double(x, __wl_rn);
#endif
}

__WL_BOTH float __wl_float_of_half(unsigned short bits) {
#ifdef __CUDA_ARCH__
    return __half2float(bits);
#else
    int exponent = bits >> 10 & 31, fraction = bits & 1023;
    float size = exponent == 31 ? (fraction ? NAN : INFINITY)
                                : ldexpf(exponent ? 1024 + fraction : 2 * fraction, exponent - 25);
    return bits >> 15 ? -size : size;
#endif
}

#if __cplusplus >= 201103L
#define __WL_TRIVIAL = default;
#else
#define __WL_TRIVIAL {}
#endif

struct __align__(2) __half {
    unsigned short __x;

    __half() __WL_TRIVIAL
    __WL_MEMBER __half(__half_raw raw) : __x(raw.x) {}
    __WL_MEMBER __half(double x) : __x(__wl_half_of_double(x, __wl_rn)) {}
#define __WL_FROM(T) __WL_MEMBER __half(T x) : __x(__wl_half_of_float(float(x))) {}
    __WL_FROM(float) __WL_FROM(int) __WL_FROM(unsigned) __WL_FROM(long) __WL_FROM(unsigned long)
    __WL_FROM(long long) __WL_FROM(unsigned long long)
    __WL_MEMBER operator float() const { return __wl_float_of_half(__x); }
    __WL_MEMBER operator __half_raw() const { __half_raw raw = {__x}; return raw; }
};

struct __align__(4) __half2 {
    __half x, y;

    __half2() __WL_TRIVIAL
    __WL_MEMBER __half2(__half low, __half high) : x(low), y(high) {}
    __WL_MEMBER __half2(__half2_raw raw) { x.__x = raw.x, y.__x = raw.y; }
    __WL_MEMBER operator __half2_raw() const { __half2_raw raw = {x.__x, y.__x}; return raw; }
};

#ifndef CUDA_NO_HALF
typedef __half half;
typedef __half2 half2;
#endif

__WL_BOTH __half __ushort_as_half(unsigned short bits) { __half_raw raw = {bits}; return raw; }
__WL_BOTH __half __short_as_half(short bits) { return __ushort_as_half(bits); }
__WL_BOTH unsigned short __half_as_ushort(__half h) { return h.__x; }
__WL_BOTH short __half_as_short(__half h) { return h.__x; }
__WL_BOTH float __half2float(__half h) { return h; }
__WL_BOTH __half __float2half(float x) { return x; }
__WL_BOTH __half __float2half_rn(float x) { return x; }
__WL_BOTH __half __double2half(double x) { return x; }
__WL_BOTH __half __float2half_rz(float x) { return __ushort_as_half(__wl_half_of_double(x, __wl_rz)); }
__WL_BOTH __half __float2half_ru(float x) { return __ushort_as_half(__wl_half_of_double(x, __wl_ru)); }
__WL_BOTH __half __float2half_rd(float x) { return __ushort_as_half(__wl_half_of_double(x, __wl_rd)); }

// A whole number becomes the nearest that T has, and NaN becomes 0.
template <class T> __WL_BOTH T __wl_integer_of(float whole) {
    const T least = T(-1) < 0 ? T(1ull << (8 * sizeof(T) - 1)) : 0, most = ~least;
    return whole != whole ? 0 : whole <= float(least) ? least : whole >= float(most) ? most : T(whole);
}
#define __WL_HALF_INTEGER(name, T, r, round)                                                        \
    __WL_BOTH T __half2##name##_##r(__half h) { return __wl_integer_of<T>(__builtin_##round(h)); }  \
    __WL_BOTH __half __##name##2half_##r(T x) { return __float2half_##r(float(x)); }
#define __WL_HALF_INTEGERS(name, T)                                                 \
    __WL_HALF_INTEGER(name, T, rn, rintf) __WL_HALF_INTEGER(name, T, rz, truncf)    \
    __WL_HALF_INTEGER(name, T, ru, ceilf) __WL_HALF_INTEGER(name, T, rd, floorf)
__WL_HALF_INTEGERS(short, short)
__WL_HALF_INTEGERS(ushort, unsigned short)
__WL_HALF_INTEGERS(int, int)
__WL_HALF_INTEGERS(uint, unsigned)
__WL_HALF_INTEGERS(ll, long long)
__WL_HALF_INTEGERS(ull, unsigned long long)

__WL_BOTH __half2 make_half2(__half low, __half high) { return __half2(low, high); }
__WL_BOTH __half2 __halves2half2(__half low, __half high) { return __half2(low, high); }
__WL_BOTH __half2 __half2half2(__half h) { return __half2(h, h); }
__WL_BOTH __half2 __floats2half2_rn(float low, float high) { return __half2(low, high); }
__WL_BOTH __half2 __float2half2_rn(float x) { return __half2half2(x); }
__WL_BOTH __half2 __float22half2_rn(float2 v) { return __half2(v.x, v.y); }
__WL_BOTH float2 __half22float2(__half2 v) { return make_float2(v.x, v.y); }
__WL_BOTH __half __low2half(__half2 v) { return v.x; }
__WL_BOTH __half __high2half(__half2 v) { return v.y; }
__WL_BOTH float __low2float(__half2 v) { return v.x; }
__WL_BOTH float __high2float(__half2 v) { return v.y; }
__WL_BOTH __half2 __low2half2(__half2 v) { return __half2(v.x, v.x); }
__WL_BOTH __half2 __high2half2(__half2 v) { return __half2(v.y, v.y); }
__WL_BOTH __half2 __lowhigh2highlow(__half2 v) { return __half2(v.y, v.x); }
__WL_BOTH __half2 __lows2half2(__half2 a, __half2 b) { return __half2(a.x, b.x); }
__WL_BOTH __half2 __highs2half2(__half2 a, __half2 b) { return __half2(a.y, b.y); }
