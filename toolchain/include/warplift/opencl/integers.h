// The integer functions, and those that integers share with real numbers.
#pragma once

#define __HIGH_PRODUCT(T, Wider) __CL T __high_product(T x, T y) { return (T)((Wider)x * y >> 8 * sizeof(T)); }
__HIGH_PRODUCT(char, int) __HIGH_PRODUCT(uchar, uint) __HIGH_PRODUCT(short, int) __HIGH_PRODUCT(ushort, uint)
#define __HIGH_INSTRUCTION(T, type, place)                                              \
    __CL T __high_product(T x, T y) {                                                   \
        __asm__("mul.hi." type " %0, %1, %2;" : "=" place(x) : place(x), place(y));     \
        return x;                                                                       \
    }
__HIGH_INSTRUCTION(int, "s32", "r") __HIGH_INSTRUCTION(uint, "u32", "r")
__HIGH_INSTRUCTION(long, "s64", "l") __HIGH_INSTRUCTION(ulong, "u64", "l")

#define __BITS (8 * (int)sizeof(Self))
#define __SATURATED(operation, is_down) ({                              \
    Self exact, limit = (is_down) ? __LEAST(Self) : __MOST(Self);       \
    __builtin_##operation##_overflow(x, y, &exact) ? limit : exact; })
// The sum fits if its high half only extends its low half.
#define __MAD_SAT ({                                                                \
    Unsigned low = (Unsigned)((ulong)x * (ulong)y + (ulong)z);                      \
    Self high = (Self)(__high_product(x, y) + (low < (Unsigned)z) - (z < 0));       \
    high == (Self)-((Self)low < 0) ? (Self)low : high < 0 ? __LEAST(Self) : __MOST(Self); })
#define __ROTATE ({ int n = y & (__BITS - 1); (Unsigned)x << n | (Unsigned)x >> (-n & (__BITS - 1)); })
#define __CLZ x == 0 ? __BITS : __BITS == 64 ? __builtin_clzl(x) : __builtin_clz((Unsigned)x) - (32 - __BITS)

#define __DEFINE_abs __INTEGERS(__UNARY, abs, __UNSIGNED, x < 0 ? -(Unsigned)x : (Unsigned)x)
#define __DEFINE_abs_diff __INTEGERS(__BINARY, abs_diff, __UNSIGNED, x > y ? (Unsigned)x - y : (Unsigned)y - x)
#define __DEFINE_add_sat __INTEGERS(__BINARY, add_sat, __SAME, __SATURATED(add, y < 0))
#define __DEFINE_sub_sat __INTEGERS(__BINARY, sub_sat, __SAME, __SATURATED(sub, y > 0))
#define __DEFINE_hadd __INTEGERS(__BINARY, hadd, __SAME, (x & y) + ((x ^ y) >> 1))
#define __DEFINE_rhadd __INTEGERS(__BINARY, rhadd, __SAME, (x | y) - ((x ^ y) >> 1))
#define __DEFINE_clz __INTEGERS(__UNARY, clz, __SAME, __CLZ)
#define __DEFINE_popcount \
    __INTEGERS(__UNARY, popcount, __SAME, __BITS == 64 ? __builtin_popcountl(x) : __builtin_popcount((Unsigned)x))
#define __DEFINE_mul_hi __INTEGERS(__BINARY, mul_hi, __SAME, __high_product(x, y))
#define __DEFINE_mad_hi __INTEGERS(__TERNARY, mad_hi, (Unsigned)__high_product(x, y) + z)
#define __DEFINE_mad_sat __INTEGERS(__TERNARY, mad_sat, __MAD_SAT)
#define __DEFINE_rotate __INTEGERS(__BINARY, rotate, __SAME, __ROTATE)

#define __UPSAMPLE(T, Wider)                                                                        \
    __CL Wider upsample(T x, __UNSIGNED(T) y) { return (Wider)((ulong)x << 8 * sizeof(T) | y); }    \
    __WIDTHS(__VECTOR_2, __UNROLLED, upsample, Wider, T, __UNSIGNED(T))
#define __DEFINE_upsample \
    __UPSAMPLE(char, short) __UPSAMPLE(uchar, ushort) __UPSAMPLE(short, int) __UPSAMPLE(ushort, uint) \
    __UPSAMPLE(int, long) __UPSAMPLE(uint, ulong)

// NVIDIA's devices had a 32-bit size_t, and old kernels pass one, often beside an int.
__CL int __product24(int x, int y) { return (as_int(as_uint(x) << 8) >> 8) * as_uint(as_int(as_uint(y) << 8) >> 8); }
__CL uint __product24(uint x, uint y) { return (x & 0xffffff) * (y & 0xffffff); }
#define __MIXED_MUL24(A, B) __CL uint mul24(A x, B y) { return __product24((uint)x, (uint)y); }
#define __DEFINE_mul24                                                                                              \
    __BINARY(int, mul24, __SAME, __product24(x, y)) __BINARY(uint, mul24, __SAME, __product24(x, y))                \
    __MIXED_MUL24(int, uint) __MIXED_MUL24(uint, int) __MIXED_MUL24(ulong, ulong) __MIXED_MUL24(ulong, int)         \
    __MIXED_MUL24(int, ulong) __MIXED_MUL24(ulong, uint) __MIXED_MUL24(uint, ulong)
// Where size_t has 64 bits, `mad24(get_global_id(0), 2, 3)` means the function of ints. With 32 it needs one of its own.
// Of functions that fit equally well, clang takes the one that has `__PREFERRED` most often.
#define __PREFERRED __attribute__((enable_if(1, "")))
#define __MAD24(rank, R, A, B, C) __CL R mad24(A x, B y, C z) rank { return (uint)__product24((R)x, (R)y) + z; }
#define __MAD24_OF(rank, T, Odd) \
    __MAD24(rank, T, T, T, T) __WIDTHS(__VECTOR_3, __UNROLLED, mad24, T) \
    __MAD24(, T, Odd, T, T) __MAD24(, T, T, Odd, T) __MAD24(, T, T, T, Odd)
#define __DEFINE_mad24 __MAD24_OF(__PREFERRED, int, uint) __MAD24_OF(__PREFERRED __PREFERRED, uint, int)

#define __CLAMP(T, ...) __TERNARY(T, clamp, __VA_ARGS__) __WIDTHS(__SCALAR_LAST_TWO, clamp, T)
#define __DEFINE_min __INTEGERS(__BINARY_OR_SCALAR, min, y < x ? y : x) __REALS(__BINARY_OR_SCALAR, min, __lesser(x, y))
#define __DEFINE_max __INTEGERS(__BINARY_OR_SCALAR, max, x < y ? y : x) __REALS(__BINARY_OR_SCALAR, max, __greater(x, y))
#define __DEFINE_clamp \
    __INTEGERS(__CLAMP, ({ Self raised = x < y ? y : x; z < raised ? z : raised; })) \
    __REALS(__CLAMP, __lesser(__greater(x, y), z))
