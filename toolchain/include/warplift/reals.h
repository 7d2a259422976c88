// Floating-point intrinsics that are one instruction: casts, conversions, and arithmetic with a rounding mode.
#pragma once

#define __WL_CAST(name, To, From) __WL_DEVICE To name(From x) { return __builtin_bit_cast(To, x); }
__WL_CAST(__float_as_int, int, float)
__WL_CAST(__int_as_float, float, int)
__WL_CAST(__float_as_uint, unsigned, float)
__WL_CAST(__uint_as_float, float, unsigned)
__WL_CAST(__double_as_longlong, long long, double)
__WL_CAST(__longlong_as_double, double, long long)
__WL_DEVICE int __double2hiint(double x) { return __double_as_longlong(x) >> 32; }
__WL_DEVICE int __double2loint(double x) { return __double_as_longlong(x); }
__WL_DEVICE double __hiloint2double(int high, int low) {
    return __longlong_as_double(__wl_u64(unsigned(high)) << 32 | unsigned(low));
}

// Assembly, since LLVM takes its own round-to-nearest intrinsics for plain arithmetic, and fuses them.
#define __WL_UNARY(name, To, to, From, from, code) \
    __WL_DEVICE To name(From x) { To r; asm(code " %0, %1;" : "=" to(r) : from(x)); return r; }
#define __WL_BINARY(name, T, reg, code) \
    __WL_DEVICE T name(T a, T b) { T r; asm(code " %0, %1, %2;" : "=" reg(r) : reg(a), reg(b)); return r; }
#define __WL_TERNARY(name, T, reg, code) \
    __WL_DEVICE T name(T a, T b, T c) { T r; asm(code " %0, %1, %2, %3;" : "=" reg(r) : reg(a), reg(b), reg(c)); return r; }

#ifdef __CUDA_FTZ
#define __WL_FTZ ".ftz"
#else
#define __WL_FTZ ""
#endif

#define __WL_ARITHMETIC(p, fma, r, T, reg, suffix)                                                \
    __WL_BINARY(p##add_##r, T, reg, "add" suffix) __WL_BINARY(p##sub_##r, T, reg, "sub" suffix)   \
    __WL_BINARY(p##mul_##r, T, reg, "mul" suffix) __WL_BINARY(p##div_##r, T, reg, "div" suffix)   \
    __WL_UNARY(p##rcp_##r, T, reg, T, reg, "rcp" suffix)                                          \
    __WL_UNARY(p##sqrt_##r, T, reg, T, reg, "sqrt" suffix) __WL_TERNARY(fma##_##r, T, reg, "fma" suffix)
#define __WL_CONVERSIONS(name, I, reg, type, r, mode)                                             \
    __WL_UNARY(__float2##name##_##r, I, reg, float, "f", "cvt" mode "i" __WL_FTZ type ".f32")     \
    __WL_UNARY(__double2##name##_##r, I, reg, double, "d", "cvt" mode "i" type ".f64")            \
    __WL_UNARY(__##name##2float_##r, float, "f", I, reg, "cvt" mode ".f32" type)                  \
    __WL_UNARY(__##name##2double_##r, double, "d", I, reg, "cvt" mode ".f64" type)
#define __WL_ROUNDED(r, mode)                                                                     \
    __WL_ARITHMETIC(__f, __fmaf, r, float, "f", mode __WL_FTZ ".f32")                             \
    __WL_ARITHMETIC(__d, __fma, r, double, "d", mode ".f64")                                      \
    __WL_CONVERSIONS(int, int, "r", ".s32", r, mode)                                              \
    __WL_CONVERSIONS(uint, unsigned, "r", ".u32", r, mode)                                        \
    __WL_CONVERSIONS(ll, long long, "l", ".s64", r, mode)                                         \
    __WL_CONVERSIONS(ull, __wl_u64, "l", ".u64", r, mode)                                         \
    __WL_UNARY(__double2float_##r, float, "f", double, "d", "cvt" mode __WL_FTZ ".f32.f64")
__WL_ROUNDED(rn, ".rn")
__WL_ROUNDED(rz, ".rz")
__WL_ROUNDED(ru, ".rp")
__WL_ROUNDED(rd, ".rm")
__WL_DEVICE float __frsqrt_rn(float x) { return 1 / __dsqrt_rn(x); }

// Before cuda_fp16.h, a half was its bits. That header replaces the first of these.
__WL_UNARY(__wl_half_bits, unsigned short, "h", float, "f", "cvt.rn.f16.f32")
template <class = void> __WL_DEVICE unsigned short __float2half_rn(float x) { return __wl_half_bits(x); }
__WL_UNARY(__half2float, float, "f", unsigned short, "h", "cvt.f32.f16")

// The names of CUDA 1 to 4. They are templates, so that a program's own functions of these names win.
template <class = void> __WL_DEVICE int float_as_int(float x) { return __float_as_int(x); }
template <class = void> __WL_DEVICE float int_as_float(int x) { return __int_as_float(x); }

#define __WL_MIN_MAX_REALS(R, A, B, suffix)                                                 \
    template <int = 0> __WL_BOTH R min(A a, B b) { return __builtin_fmin##suffix(a, b); }   \
    template <int = 0> __WL_BOTH R max(A a, B b) { return __builtin_fmax##suffix(a, b); }
__WL_MIN_MAX_REALS(float, float, float, f)
__WL_MIN_MAX_REALS(double, double, double, )
__WL_MIN_MAX_REALS(double, float, double, )
__WL_MIN_MAX_REALS(double, double, float, )
