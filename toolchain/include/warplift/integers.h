// Integer intrinsics, and min and max.
#pragma once

__WL_DEVICE int __popc(unsigned x) { return __builtin_popcount(x); }
__WL_DEVICE int __popcll(__wl_u64 x) { return __builtin_popcountll(x); }
__WL_DEVICE int __clz(int x) { return x ? __builtin_clz(x) : 32; }
__WL_DEVICE int __clzll(long long x) { return x ? __builtin_clzll(x) : 64; }
__WL_DEVICE int __ffs(int x) { return __builtin_ffs(x); }
__WL_DEVICE int __ffsll(long long x) { return __builtin_ffsll(x); }
__WL_DEVICE unsigned __brev(unsigned x) { return __builtin_bitreverse32(x); }
__WL_DEVICE __wl_u64 __brevll(__wl_u64 x) { return __builtin_bitreverse64(x); }
__WL_DEVICE unsigned __byte_perm(unsigned low, unsigned high, unsigned selector) {
    return __nvvm_prmt(low, high, selector & 0x7777);
}

// The position of the `offset`th set bit, counting from `base`: upwards, or downwards if `offset` is negative.
__WL_DEVICE unsigned __fns(unsigned mask, unsigned base, int offset) {
    if (offset == 0) return mask >> base & 1 ? base : ~0u;
    for (int step = offset > 0 ? 1 : -1; base < 32; base += step)
        if (mask >> base & 1 && (offset -= step) == 0) return base;
    return ~0u;
}

__WL_DEVICE __wl_u64 __wl_pair(unsigned low, unsigned high) { return __wl_u64(high) << 32 | low; }
__WL_DEVICE unsigned __funnelshift_lc(unsigned low, unsigned high, unsigned count) {
    return __wl_pair(low, high) << (count < 32 ? count : 32) >> 32;
}
__WL_DEVICE unsigned __funnelshift_rc(unsigned low, unsigned high, unsigned count) {
    return __wl_pair(low, high) >> (count < 32 ? count : 32);
}
__WL_DEVICE unsigned __funnelshift_l(unsigned low, unsigned high, unsigned count) {
    return __funnelshift_lc(low, high, count & 31);
}
__WL_DEVICE unsigned __funnelshift_r(unsigned low, unsigned high, unsigned count) {
    return __funnelshift_rc(low, high, count & 31);
}

__WL_DEVICE int __mul24(int a, int b) { return __nvvm_mul24_i(a, b); }
__WL_DEVICE unsigned __umul24(unsigned a, unsigned b) { return __nvvm_mul24_ui(a, b); }
__WL_DEVICE int __mulhi(int a, int b) { return (long long)a * b >> 32; }
__WL_DEVICE unsigned __umulhi(unsigned a, unsigned b) { return __wl_u64(a) * b >> 32; }
__WL_DEVICE long long __mul64hi(long long a, long long b) {
    asm("mul.hi.s64 %0, %0, %1;" : "+l"(a) : "l"(b));
    return a;
}
__WL_DEVICE __wl_u64 __umul64hi(__wl_u64 a, __wl_u64 b) {
    asm("mul.hi.u64 %0, %0, %1;" : "+l"(a) : "l"(b));
    return a;
}
__WL_DEVICE unsigned __sad(int a, int b, unsigned sum) { return __nvvm_sad_i(a, b, sum); }
__WL_DEVICE unsigned __usad(unsigned a, unsigned b, unsigned sum) { return __nvvm_sad_ui(a, b, sum); }
__WL_DEVICE int __hadd(int a, int b) { return (a & b) + ((a ^ b) >> 1); }
__WL_DEVICE int __rhadd(int a, int b) { return (a | b) - ((a ^ b) >> 1); }
__WL_DEVICE unsigned __uhadd(unsigned a, unsigned b) { return (a & b) + ((a ^ b) >> 1); }
__WL_DEVICE unsigned __urhadd(unsigned a, unsigned b) { return (a | b) - ((a ^ b) >> 1); }

// The names of CUDA 1 to 4. They are templates, so that a program's own functions of these names win.
template <class = void> __WL_DEVICE int mul24(int a, int b) { return __mul24(a, b); }
template <class = void> __WL_DEVICE unsigned umul24(unsigned a, unsigned b) { return __umul24(a, b); }
template <class = void> __WL_DEVICE int mulhi(int a, int b) { return __mulhi(a, b); }
template <class = void> __WL_DEVICE unsigned mulhi(unsigned a, unsigned b) { return __umulhi(a, b); }

// nvcc gives these to the host as well. They too are templates, but of no type, so that `min<long>` is never ours.
#define __WL_MIN_MAX(prefix, R, A, B)                                                      \
    template <int = 0> __WL_BOTH R prefix##min(A a, B b) { return (R)b < (R)a ? b : a; }   \
    template <int = 0> __WL_BOTH R prefix##max(A a, B b) { return (R)a < (R)b ? b : a; }
#define __WL_MIN_MAX_SIGNS(S, U) \
    __WL_MIN_MAX(, S, S, S) __WL_MIN_MAX(, U, U, U) __WL_MIN_MAX(, U, S, U) __WL_MIN_MAX(, U, U, S)
__WL_MIN_MAX_SIGNS(int, unsigned)
__WL_MIN_MAX_SIGNS(long, unsigned long)
__WL_MIN_MAX_SIGNS(long long, __wl_u64)
__WL_MIN_MAX(u, unsigned, unsigned, unsigned)
__WL_MIN_MAX(ll, long long, long long, long long)
__WL_MIN_MAX(ull, __wl_u64, __wl_u64, __wl_u64)
