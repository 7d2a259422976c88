// The rest of libdevice's names, for PTX that calls them. The maths functions' are in warplift_math.h.
#pragma once

#define __M_ALIAS_1(R, name, A) __M_NV(R, name, (A x), __##name(x))
#define __M_ALIAS_2(R, name, A) __M_NV(R, name, (A x, A y), __##name(x, y))
#define __M_ALIAS_3(R, name, A) __M_NV(R, name, (A x, A y, A z), __##name(x, y, z))
#define __M_ARITHMETIC(p, fma, T, r)                                                        \
    __M_ALIAS_2(T, p##add_##r, T) __M_ALIAS_2(T, p##sub_##r, T) __M_ALIAS_2(T, p##mul_##r, T) \
    __M_ALIAS_2(T, p##div_##r, T) __M_ALIAS_1(T, p##rcp_##r, T) __M_ALIAS_1(T, p##sqrt_##r, T) \
    __M_ALIAS_3(T, fma##_##r, T)
#define __M_CONVERSIONS(name, I, r)                                                 \
    __M_ALIAS_1(I, float2##name##_##r, float) __M_ALIAS_1(I, double2##name##_##r, double) \
    __M_ALIAS_1(float, name##2float_##r, I) \
    __M_NV(double, name##2double_##r, (I x), sizeof x == 4 ? x : __##name##2double_##r(x))
#define __M_ROUNDED(r)                                                              \
    __M_ARITHMETIC(f, fmaf, float, r) __M_ARITHMETIC(d, fma, double, r) __M_ALIAS_1(float, double2float_##r, double) \
    __M_CONVERSIONS(int, int, r) __M_CONVERSIONS(uint, unsigned, r) __M_CONVERSIONS(ll, long long, r) \
    __M_CONVERSIONS(ull, __m_u64, r)
__M_ROUNDED(rn) __M_ROUNDED(rz) __M_ROUNDED(ru) __M_ROUNDED(rd)

__M_ALIAS_1(float, frsqrt_rn, float) __M_ALIAS_1(unsigned short, float2half_rn, float)
__M_ALIAS_1(float, half2float, unsigned short)
__M_ALIAS_1(int, float_as_int, float) __M_ALIAS_1(float, int_as_float, int)
__M_ALIAS_1(unsigned, float_as_uint, float) __M_ALIAS_1(float, uint_as_float, unsigned)
__M_ALIAS_1(long long, double_as_longlong, double) __M_ALIAS_1(double, longlong_as_double, long long)
__M_ALIAS_1(int, double2hiint, double) __M_ALIAS_1(int, double2loint, double) __M_ALIAS_2(double, hiloint2double, int)
__M_ALIAS_1(int, popc, int) __M_ALIAS_1(int, popcll, long long) __M_ALIAS_1(int, clz, int)
__M_ALIAS_1(int, clzll, long long)
__M_ALIAS_1(int, ffs, int) __M_ALIAS_1(int, ffsll, long long) __M_ALIAS_1(int, brev, int)
__M_ALIAS_1(long long, brevll, long long) __M_ALIAS_3(int, byte_perm, int) __M_ALIAS_3(int, sad, int)
__M_ALIAS_3(int, usad, int) __M_ALIAS_2(int, mul24, int) __M_ALIAS_2(int, umul24, int) __M_ALIAS_2(int, mulhi, int)
__M_ALIAS_2(int, umulhi, int) __M_ALIAS_2(long long, mul64hi, long long) __M_ALIAS_2(long long, umul64hi, long long)
__M_ALIAS_2(int, hadd, int) __M_ALIAS_2(int, rhadd, int) __M_ALIAS_2(int, uhadd, int) __M_ALIAS_2(int, urhadd, int)

#define __M_EXTREMES(prefix, T) \
    __M_NV(T, prefix##min, (T x, T y), min(x, y)) __M_NV(T, prefix##max, (T x, T y), max(x, y))
__M_EXTREMES(, int) __M_EXTREMES(u, unsigned) __M_EXTREMES(ll, long long) __M_EXTREMES(ull, __m_u64)
__M_NV(int, abs, (int x), x < 0 ? -(unsigned)x : x) __M_NV(long long, llabs, (long long x), x < 0 ? -(__m_u64)x : x)
__M_NV(float, nanf, (const char *tag), nanf(tag)) __M_NV(double, nan, (const char *tag), nan(tag))
