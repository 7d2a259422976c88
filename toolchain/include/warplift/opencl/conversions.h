// The convert_ functions, and loads and stores of vectors and halves.
#pragma once
#include "rounding.h"

// A family's width is 1 for a scalar.
#define __TYPE_1(T) T
#define __TYPE_2(T) T##2
#define __TYPE_3(T) T##3
#define __TYPE_4(T) T##4
#define __TYPE_8(T) T##8
#define __TYPE_16(T) T##16
#define __TYPE(T, n) __TYPE_##n(T)
#define __ELEMENTS(T, n) union { __TYPE(T, n) all; T each[n]; }

#define __CONVERT(From, To, name, n, ...)                           \
    __CL __TYPE(To, n) name(__TYPE(From, n) vector) {               \
        __ELEMENTS(From, n) from = {vector};                        \
        __ELEMENTS(To, n) to;                                       \
        __UNROLLED(n) { From x = from.each[i]; to.each[i] = __VA_ARGS__; } \
        return to.all;                                              \
    }
#define __CLAMPED_INTEGER(To) \
    x < 0 ? ((long)x < (long)__LEAST(To) ? __LEAST(To) : (To)x) : (ulong)x > (ulong)__MOST(To) ? __MOST(To) : (To)x
#define __CLAMPED_REAL(To) x != x ? 0 : x <= __LEAST(To) ? __LEAST(To) : x >= __MOST(To) ? __MOST(To) : (To)x
#define __TO_INTEGER(To, name, n, saturates, r)                                         \
    __INTEGERS(__CONVERT, To, name, n, saturates ? (__CLAMPED_INTEGER(To)) : (To)x)     \
    __REALS(__CONVERT, To, name, n, (x = __whole_##r(x), saturates ? (__CLAMPED_REAL(To)) : (To)x))

#define __FAMILY_convert_char(...) __TO_INTEGER(char, __VA_ARGS__)
#define __FAMILY_convert_uchar(...) __TO_INTEGER(uchar, __VA_ARGS__)
#define __FAMILY_convert_short(...) __TO_INTEGER(short, __VA_ARGS__)
#define __FAMILY_convert_ushort(...) __TO_INTEGER(ushort, __VA_ARGS__)
#define __FAMILY_convert_int(...) __TO_INTEGER(int, __VA_ARGS__)
#define __FAMILY_convert_uint(...) __TO_INTEGER(uint, __VA_ARGS__)
#define __FAMILY_convert_long(...) __TO_INTEGER(long, __VA_ARGS__)
#define __FAMILY_convert_ulong(...) __TO_INTEGER(ulong, __VA_ARGS__)
#define __FAMILY_convert_float(name, n, saturates, r) __NUMBERS(__CONVERT, float, name, n, __float_##r(x))
#define __FAMILY_convert_double(name, n, saturates, r) __NUMBERS(__CONVERT, double, name, n, __double_##r(x))

#define __LOAD_FROM(Space, T, n) \
    __CL T##n vload##n(size_t index, const Space T *from) __EACH(__UNROLLED, n, T, from[index * n + i])
#define __STORE_TO(Space, T, n) \
    __CL void vstore##n(T##n x, size_t index, Space T *to) { __UNROLLED(n) to[index * n + i] = x[i]; }
#define __LOADS(T, n) __SPACES(__LOAD_FROM, T, n)
#define __STORES(T, n) __WRITABLE_SPACES(__STORE_TO, T, n)
#define __DEFINE_vload2 __NUMBERS(__LOADS, 2)
#define __DEFINE_vload3 __NUMBERS(__LOADS, 3)
#define __DEFINE_vload4 __NUMBERS(__LOADS, 4)
#define __DEFINE_vload8 __NUMBERS(__LOADS, 8)
#define __DEFINE_vload16 __NUMBERS(__LOADS, 16)
#define __DEFINE_vstore2 __NUMBERS(__STORES, 2)
#define __DEFINE_vstore3 __NUMBERS(__STORES, 3)
#define __DEFINE_vstore4 __NUMBERS(__STORES, 4)
#define __DEFINE_vstore8 __NUMBERS(__STORES, 8)
#define __DEFINE_vstore16 __NUMBERS(__STORES, 16)

#define __LOAD_HALVES(Space, name, n, stride)                                                       \
    __CL __TYPE(float, n) name(size_t index, const Space half *from) {                              \
        __ELEMENTS(float, n) x;                                                                     \
        __UNROLLED(n) x.each[i] = __from_half(((const Space ushort *)from)[index * (stride) + i]);  \
        return x.all;                                                                               \
    }
#define __STORE_HALVES_TO(Space, T, name, n, stride, r)                                             \
    __CL void name(__TYPE(T, n) vector, size_t index, Space half *to) {                             \
        __ELEMENTS(T, n) x = {vector};                                                              \
        __UNROLLED(n) ((Space ushort *)to)[index * (stride) + i] = __half_##r(x.each[i]);           \
    }
#define __STORE_HALVES(T, ...) __WRITABLE_SPACES(__STORE_HALVES_TO, T, __VA_ARGS__)
#define __FAMILY_vload_half(name, n, saturates, r) __SPACES(__LOAD_HALVES, name, n, n)
#define __FAMILY_vloada_half(name, n, saturates, r) __SPACES(__LOAD_HALVES, name, n, n == 3 ? 4 : n)
#define __FAMILY_vstore_half(name, n, saturates, r) __REALS(__STORE_HALVES, name, n, n, r)
#define __FAMILY_vstorea_half(name, n, saturates, r) __REALS(__STORE_HALVES, name, n, n == 3 ? 4 : n, r)
