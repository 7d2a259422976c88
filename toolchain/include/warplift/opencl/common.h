// Comes before all OpenCL source.
//
// Defining every built-in would take longer than compiling a kernel, so each is a macro, `__DEFINE_name`, which is
// expanded only for a source that uses the name. A `__FAMILY_stem(name, width, saturates, rounding)` defines any name
// such as `stem4_sat_rte`. A file of this folder is included only if one of its macros is needed.
#pragma once
#pragma clang system_header

#include <opencl-c-base.h>

#undef __OPENCL_VERSION__
#define __OPENCL_VERSION__ 120
#define __IMAGE_SUPPORT__ 1
#define FP_FAST_FMA 1
#define FP_FAST_FMAF 1
#undef __CUDA_ARCH__
#ifndef __kernel_exec
#define __kernel_exec(n, T) __kernel __attribute__((work_group_size_hint(n, 1, 1))) __attribute__((vec_type_hint(T)))
#define kernel_exec __kernel_exec
#endif

// With no debug information of its own, a built-in gets its caller's source line.
#define __CL static __attribute__((overloadable, always_inline, nodebug, unused))
#define __CL_RARE static __attribute__((noinline, nodebug, unused))
#define __PASTE(a, b) a##b
#define __JOIN(a, b) __PASTE(a, b)

#define __SIGNED_TYPES(M, ...) M(char, __VA_ARGS__) M(short, __VA_ARGS__) M(int, __VA_ARGS__) M(long, __VA_ARGS__)
#define __INTEGERS(M, ...) \
    __SIGNED_TYPES(M, __VA_ARGS__) M(uchar, __VA_ARGS__) M(ushort, __VA_ARGS__) M(uint, __VA_ARGS__) \
    M(ulong, __VA_ARGS__)
#define __REALS(M, ...) M(float, __VA_ARGS__) M(double, __VA_ARGS__)
#define __NUMBERS(M, ...) __INTEGERS(M, __VA_ARGS__) __REALS(M, __VA_ARGS__)
#define __WIDTHS(M, ...) M(2, __VA_ARGS__) M(3, __VA_ARGS__) M(4, __VA_ARGS__) M(8, __VA_ARGS__) M(16, __VA_ARGS__)
#define __WRITABLE_SPACES(M, ...) M(__global, __VA_ARGS__) M(__local, __VA_ARGS__) M(__private, __VA_ARGS__)
#define __SPACES(M, ...) __WRITABLE_SPACES(M, __VA_ARGS__) M(__constant, __VA_ARGS__)

// The integer types of the same size as T.
#define __SIGNED(T) __SIGNED_##T
#define __UNSIGNED(T) __JOIN(u, __SIGNED(T))
#define __SAME(T) T
#define __SIGNED_char char
#define __SIGNED_uchar char
#define __SIGNED_short short
#define __SIGNED_ushort short
#define __SIGNED_int int
#define __SIGNED_uint int
#define __SIGNED_float int
#define __SIGNED_long long
#define __SIGNED_ulong long
#define __SIGNED_double long

#define __IS_SIGNED(T) ((T)-1 < 0)
#define __MOST(T) ((T)(~0ul >> (64 - 8 * sizeof(T) + __IS_SIGNED(T))))
#define __LEAST(T) ((T)~__MOST(T))

// A vector's function is the scalar one, for each element i. `loop` is one of these two.
#define __UNROLLED(n) _Pragma("unroll") for (int i = 0; i < n; i++)
// Many copies of a long function would be slow to compile.
#define __ROLLED(n) _Pragma("unroll 4") for (int i = 0; i < n; i++)
#define __EACH(loop, n, R, element) { __JOIN(R, n) result; loop(n) result[i] = element; return result; }
#define __VECTOR_1(n, loop, name, R, A) __CL __JOIN(R, n) name(__JOIN(A, n) x) __EACH(loop, n, R, name(x[i]))
#define __VECTOR_2(n, loop, name, R, A, B) \
    __CL __JOIN(R, n) name(__JOIN(A, n) x, __JOIN(B, n) y) __EACH(loop, n, R, name(x[i], y[i]))
#define __VECTOR_3(n, loop, name, T) __CL T##n name(T##n x, T##n y, T##n z) __EACH(loop, n, T, name(x[i], y[i], z[i]))
// The forms that take scalars beside a vector.
#define __SCALAR_SECOND(n, name, T, B) __CL T##n name(T##n x, B y) { return name(x, (B##n)y); }
#define __SCALAR_LAST_TWO(n, name, T) __CL T##n name(T##n x, T y, T z) { return name(x, (T##n)y, (T##n)z); }

// A function at every width, from an expression of x, y and z. That may name their type, `Self`, and `Unsigned`.
#define __BODY(T, ...) { typedef T Self; typedef __UNSIGNED(T) Unsigned; return __VA_ARGS__; }
#define __UNARY(T, name, Result, ...) \
    __CL Result(T) name(T x) __BODY(T, __VA_ARGS__) __WIDTHS(__VECTOR_1, __UNROLLED, name, Result(T), T)
#define __BINARY(T, name, Result, ...) \
    __CL Result(T) name(T x, T y) __BODY(T, __VA_ARGS__) __WIDTHS(__VECTOR_2, __UNROLLED, name, Result(T), T, T)
#define __TERNARY(T, name, ...) \
    __CL T name(T x, T y, T z) __BODY(T, __VA_ARGS__) __WIDTHS(__VECTOR_3, __UNROLLED, name, T)
#define __BINARY_OR_SCALAR(T, name, ...) __BINARY(T, name, __SAME, __VA_ARGS__) __WIDTHS(__SCALAR_SECOND, name, T, T)

__CL float __lesser(float x, float y) { return __builtin_fminf(x, y); }
__CL double __lesser(double x, double y) { return __builtin_fmin(x, y); }
__CL float __greater(float x, float y) { return __builtin_fmaxf(x, y); }
__CL double __greater(double x, double y) { return __builtin_fmax(x, y); }

// What clang calls to make a sampler of a constant. Only the optimiser can inline that call.
#ifdef __OPTIMIZE__
__inline__ __attribute__((always_inline))
#else
__attribute__((weak))
#endif
__attribute__((nodebug)) __constant void *__translate_sampler_initializer(int flags) {
    return (__constant void *)(size_t)flags;
}
