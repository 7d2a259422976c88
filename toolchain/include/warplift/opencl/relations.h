// Comparisons, selections and shuffles.
#pragma once

// True is 1 in a scalar, and all ones in a vector.
#define __TEST_1(n, name, T) __CL __JOIN(__SIGNED(T), n) name(T##n x) __EACH(__UNROLLED, n, __SIGNED(T), -name(x[i]))
#define __TEST_2(n, name, T) \
    __CL __JOIN(__SIGNED(T), n) name(T##n x, T##n y) __EACH(__UNROLLED, n, __SIGNED(T), -name(x[i], y[i]))
#define __CLASSIFY(T, name) __CL int name(T x) { return __builtin_##name(x) != 0; } __WIDTHS(__TEST_1, name, T)
#define __COMPARE(T, name, ...) __CL int name(T x, T y) { return __VA_ARGS__; } __WIDTHS(__TEST_2, name, T)

#define __DEFINE_isequal __REALS(__COMPARE, isequal, x == y)
#define __DEFINE_isnotequal __REALS(__COMPARE, isnotequal, x != y)
#define __DEFINE_isgreater __REALS(__COMPARE, isgreater, x > y)
#define __DEFINE_isgreaterequal __REALS(__COMPARE, isgreaterequal, x >= y)
#define __DEFINE_isless __REALS(__COMPARE, isless, x < y)
#define __DEFINE_islessequal __REALS(__COMPARE, islessequal, x <= y)
#define __DEFINE_islessgreater __REALS(__COMPARE, islessgreater, __builtin_islessgreater(x, y))
#define __DEFINE_isordered __REALS(__COMPARE, isordered, !__builtin_isunordered(x, y))
#define __DEFINE_isunordered __REALS(__COMPARE, isunordered, __builtin_isunordered(x, y))
#define __DEFINE_isfinite __REALS(__CLASSIFY, isfinite)
#define __DEFINE_isinf __REALS(__CLASSIFY, isinf)
#define __DEFINE_isnan __REALS(__CLASSIFY, isnan)
#define __DEFINE_isnormal __REALS(__CLASSIFY, isnormal)
#define __DEFINE_signbit __REALS(__CLASSIFY, signbit)

#define __SIGNS(n, name, T, join) __CL int name(T##n x) { T all = x[0]; __UNROLLED(n) all join x[i]; return all < 0; }
#define __ANY_OR_ALL(T, name, join) __CL int name(T x) { return x < 0; } __WIDTHS(__SIGNS, name, T, join)
#define __DEFINE_any __SIGNED_TYPES(__ANY_OR_ALL, any, |=)
#define __DEFINE_all __SIGNED_TYPES(__ANY_OR_ALL, all, &=)

#define __BITS_OF(x) __builtin_astype(x, Unsigned)
#define __SELECTED_BITS (Unsigned)(__BITS_OF(x) & ~__BITS_OF(z) | __BITS_OF(y) & __BITS_OF(z))
#define __DEFINE_bitselect __NUMBERS(__TERNARY, bitselect, __builtin_astype(__SELECTED_BITS, Self))

// A scalar's condition is any bit, and a vector's is its highest.
#define __SELECT_VECTOR(n, T, C) \
    __CL T##n select(T##n x, T##n y, __JOIN(C, n) z) __EACH(__UNROLLED, n, T, (__SIGNED(T))z[i] < 0 ? y[i] : x[i])
#define __SELECT_BY(T, C) __CL T select(T x, T y, C z) { return z ? y : x; } __WIDTHS(__SELECT_VECTOR, T, C)
#define __SELECT(T, ...) __SELECT_BY(T, __SIGNED(T)) __SELECT_BY(T, __UNSIGNED(T))
#define __DEFINE_select __NUMBERS(__SELECT, )

#define __SHUFFLE(m, n, T) \
    __CL T##n shuffle(T##m x, __JOIN(__UNSIGNED(T), n) mask) __EACH(__UNROLLED, n, T, x[(int)mask[i] & (m - 1)])
#define __SHUFFLE2(m, n, T)                                                 \
    __CL T##n shuffle2(T##m x, T##m y, __JOIN(__UNSIGNED(T), n) mask)       \
        __EACH(__UNROLLED, n, T, mask[i] & m ? y[(int)mask[i] & (m - 1)] : x[(int)mask[i] & (m - 1)])
#define __FROM_EACH_WIDTH(n, T, M) M(2, n, T) M(4, n, T) M(8, n, T) M(16, n, T)
#define __SHUFFLES(T, M) \
    __FROM_EACH_WIDTH(2, T, M) __FROM_EACH_WIDTH(4, T, M) __FROM_EACH_WIDTH(8, T, M) __FROM_EACH_WIDTH(16, T, M)
#define __DEFINE_shuffle __NUMBERS(__SHUFFLES, __SHUFFLE)
#define __DEFINE_shuffle2 __NUMBERS(__SHUFFLES, __SHUFFLE2)
