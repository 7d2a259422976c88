// printf, on the card's vprintf. A format of `\177OpenCL` tells the runtime that OpenCL's format is the first argument,
// and that each scalar, or element of a vector, takes eight bytes.
#pragma once

int vprintf(__constant char *format, void *arguments);

typedef struct {} __nothing;
__CL __nothing __printed(__nothing x) { return x; }
__CL ulong __printed(int x) { return x; }
__CL ulong __printed(uint x) { return x; }
__CL ulong __printed(long x) { return x; }
__CL ulong __printed(ulong x) { return x; }
__CL ulong __printed(double x) { return as_ulong(x); }
#define __PRINTED_POINTER(Space, ...) __CL ulong __printed(const volatile Space void *x) { return (size_t)x; }
#define __PRINTED_VECTOR(n, T) __CL ulong##n __printed(T##n x) __EACH(__UNROLLED, n, ulong, __printed(x[i]))
#define __PRINTED_VECTORS(T, ...) __WIDTHS(__PRINTED_VECTOR, T)
#define __DEFINE_printf __SPACES(__PRINTED_POINTER, ) __NUMBERS(__PRINTED_VECTORS, )

// A structure of the arguments, in which those that are not given take no room.
#define __EIGHT(M, prefix, a, b, c, d, e, f, g, h)                      \
    M(prefix##0, a) M(prefix##1, b) M(prefix##2, c) M(prefix##3, d)     \
    M(prefix##4, e) M(prefix##5, f) M(prefix##6, g) M(prefix##7, h)
#define __ALL(M, \
    a0, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, a13, a14, a15, a16, a17, a18, a19, a20, a21, a22, \
    a23, a24, a25, a26, a27, a28, a29, a30, a31, ...) \
    __EIGHT(M, __a, a0, a1, a2, a3, a4, a5, a6, a7) \
    __EIGHT(M, __b, a8, a9, a10, a11, a12, a13, a14, a15) \
    __EIGHT(M, __c, a16, a17, a18, a19, a20, a21, a22, a23) \
    __EIGHT(M, __d, a24, a25, a26, a27, a28, a29, a30, a31)
#define __EVALUATE(name, value) __auto_type name = __printed(value);
#define __FIELD(name, value) __typeof__(__printed(name)) name##_field;
#define __INITIALIZE(name, value) name,
#define __PRINTF(format, ...) ({                                                                    \
    __ALL(__EVALUATE, __VA_ARGS__)                                                                  \
    _Static_assert(sizeof(__AFTER_ALL(__VA_ARGS__)) == 0, "printf takes at most 32 values");        \
    struct __attribute__((packed, aligned(8))) { ulong __format; __ALL(__FIELD, __VA_ARGS__) }      \
        __list = {__printed(format), __ALL(__INITIALIZE, __VA_ARGS__)};                             \
    __print(&__list); })
#define __AFTER_EIGHT(a, b, c, d, e, f, g, h, ...) __VA_ARGS__
#define __DROP(...) __AFTER_EIGHT(__VA_ARGS__)
#define __HEAD(first, ...) first
#define __FIRST(...) __HEAD(__VA_ARGS__)
#define __AFTER_ALL(...) __FIRST(__DROP(__DROP(__DROP(__DROP(__VA_ARGS__)))))
__CL int __print(void *list) { return vprintf("\177OpenCL", list) < 0 ? -1 : 0; }

#define __NONE (__nothing){}
#define __EIGHT_NONE __NONE, __NONE, __NONE, __NONE, __NONE, __NONE, __NONE, __NONE
#define __PADDED_PRINTF(...) __PRINTF(__VA_ARGS__)
#define printf(...) __PADDED_PRINTF(__VA_ARGS__, __EIGHT_NONE, __EIGHT_NONE, __EIGHT_NONE, __EIGHT_NONE, __NONE, __NONE)
