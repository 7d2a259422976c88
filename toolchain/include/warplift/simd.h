// Arithmetic on the two halves or the four bytes of a word. The functions are templates, which cost nothing unless used.
#pragma once

template <class Part> __WL_DEVICE int __wl_saturated(int x) {
    const int bits = 8 * sizeof(Part), least = Part(-1) < 0 ? -(1 << (bits - 1)) : 0, most = least + (1 << bits) - 1;
    return x < least ? least : x > most ? most : x;
}

// `term` gives what the lanes `a` and `b`, which start at bit `at`, add to the result.
#define __WL_LANES(name, Lane, parameters, second, term)                         \
    template <class Part = Lane> __WL_DEVICE unsigned name parameters {          \
        unsigned sum = 0;                                                        \
        _Pragma("unroll") for (int at = 0; at < 32; at += 8 * sizeof(Part)) {    \
            int a = Part(x >> at), b = Part(second >> at);                       \
            sum += term;                                                         \
        }                                                                        \
        return sum;                                                              \
    }
#define __WL_PLACED(value) (unsigned(value) & ((1 << 8 * sizeof(Part)) - 1)) << at
#define __WL_SIMD(name, sign, parameters, second, term)                          \
    __WL_LANES(__v##name##2, sign short, parameters, second, term)               \
    __WL_LANES(__v##name##4, sign char, parameters, second, term)
#define __WL_SIMD_UNARY(name, value) __WL_SIMD(name, signed, (unsigned x), 0, __WL_PLACED(value))
#define __WL_SIMD_BINARY(name, sign, value) __WL_SIMD(name, sign, (unsigned x, unsigned y), y, __WL_PLACED(value))
#define __WL_SIMD_SIGNS(name, value) __WL_SIMD_BINARY(name##s, signed, value) __WL_SIMD_BINARY(name##u, unsigned, value)
#define __WL_SIMD_ORDER(name, test) __WL_SIMD_SIGNS(cmp##name, -(test)) __WL_SIMD_SIGNS(set##name, test)

__WL_SIMD_UNARY(abs, abs(a))
__WL_SIMD_UNARY(absss, __wl_saturated<Part>(abs(a)))
__WL_SIMD_UNARY(neg, -a)
__WL_SIMD_UNARY(negss, __wl_saturated<Part>(-a))
__WL_SIMD_BINARY(add, unsigned, a + b)
__WL_SIMD_BINARY(addss, signed, __wl_saturated<Part>(a + b))
__WL_SIMD_BINARY(addus, unsigned, __wl_saturated<Part>(a + b))
__WL_SIMD_BINARY(sub, unsigned, a - b)
__WL_SIMD_BINARY(subss, signed, __wl_saturated<Part>(a - b))
__WL_SIMD_BINARY(subus, unsigned, __wl_saturated<Part>(a - b))
__WL_SIMD_BINARY(haddu, unsigned, (a + b) >> 1)
__WL_SIMD_SIGNS(avg, (a + b + (a + b >= 0)) >> 1)
__WL_SIMD_SIGNS(absdiff, abs(a - b))
__WL_SIMD_SIGNS(min, a < b ? a : b)
__WL_SIMD_SIGNS(max, a > b ? a : b)
__WL_SIMD(sads, signed, (unsigned x, unsigned y), y, abs(a - b))
__WL_SIMD(sadu, unsigned, (unsigned x, unsigned y), y, abs(a - b))
__WL_SIMD_BINARY(cmpeq, unsigned, -(a == b))
__WL_SIMD_BINARY(cmpne, unsigned, -(a != b))
__WL_SIMD_BINARY(seteq, unsigned, a == b)
__WL_SIMD_BINARY(setne, unsigned, a != b)
__WL_SIMD_ORDER(lt, a < b)
__WL_SIMD_ORDER(le, a <= b)
__WL_SIMD_ORDER(gt, a > b)
__WL_SIMD_ORDER(ge, a >= b)
