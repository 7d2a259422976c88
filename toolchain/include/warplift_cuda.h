// Included before CUDA source, in place of NVIDIA's headers: the built-ins of compute capability 2.0.
#pragma once

#define __CUDACC__ 1
#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __host__ __attribute__((host))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __forceinline__ inline __attribute__((always_inline))
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __launch_bounds__(...) __attribute__((launch_bounds(__VA_ARGS__)))
#if __clang_major__ < 15
#define __noinline__ __attribute__((noinline))
#endif

// With no debug information of its own, a built-in gets its caller's source line.
#define __BUILTIN static __device__ inline __attribute__((always_inline, nodebug))
#define __BUILTIN_BOTH __host__ __BUILTIN
#define __MEMBER __host__ __device__ inline __attribute__((always_inline, nodebug))

typedef __SIZE_TYPE__ size_t;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;
typedef unsigned long long __ull;
#ifndef NULL
#define NULL __null
#endif

// Vectors

#define __VECTORS(name, T)                                                              \
    struct name##1 { T x; };                                                            \
    struct __align__(2 * sizeof(T)) name##2 { T x, y; };                                \
    struct name##3 { T x, y, z; };                                                      \
    struct __align__(sizeof(T) < 4 ? 4 * sizeof(T) : 16) name##4 { T x, y, z, w; };     \
    __BUILTIN_BOTH name##1 make_##name##1(T x) { return {x}; }                          \
    __BUILTIN_BOTH name##2 make_##name##2(T x, T y) { return {x, y}; }                  \
    __BUILTIN_BOTH name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; }          \
    __BUILTIN_BOTH name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }
__VECTORS(char, signed char) __VECTORS(uchar, unsigned char) __VECTORS(short, short) __VECTORS(ushort, ushort)
__VECTORS(int, int) __VECTORS(uint, uint) __VECTORS(long, long) __VECTORS(ulong, ulong)
__VECTORS(longlong, long long) __VECTORS(ulonglong, __ull) __VECTORS(float, float) __VECTORS(double, double)

struct dim3 {
    uint x, y, z;
    __MEMBER constexpr dim3(uint x = 1, uint y = 1, uint z = 1) : x(x), y(y), z(z) {}
    __MEMBER constexpr dim3(uint3 v) : x(v.x), y(v.y), z(v.z) {}
    __MEMBER constexpr operator uint3() const { return {x, y, z}; }
};

// The thread's place

#define __SIDE(reg, side)                       \
    __declspec(property(get = __##side)) uint side; \
    __BUILTIN uint __##side() { return __nvvm_read_ptx_sreg_##reg##_##side(); }
#define __PLACE(name, reg)                                                      \
    struct __##name##_t {                                                       \
        __SIDE(reg, x) __SIDE(reg, y) __SIDE(reg, z)                            \
        __MEMBER operator uint3() const { return {__x(), __y(), __z()}; }       \
        __MEMBER operator dim3() const { return {__x(), __y(), __z()}; }        \
    };                                                                          \
    static constexpr __##name##_t name{};
__PLACE(threadIdx, tid) __PLACE(blockIdx, ctaid) __PLACE(blockDim, ntid) __PLACE(gridDim, nctaid)
static constexpr int warpSize = 32;

// Barriers, fences and votes. They are assembly because LLVM 14 moves loads of shared scalars across its own.

__BUILTIN void __barrier() { asm volatile("bar.sync 0;" ::: "memory"); }
#define __syncthreads __barrier
// A warp runs in lock step, so this need only stop the compiler.
__BUILTIN void __syncwarp(uint = ~0u) { asm volatile("" ::: "memory"); }
__BUILTIN void __threadfence_block() { asm volatile("membar.cta;" ::: "memory"); }
__BUILTIN void __threadfence() { asm volatile("membar.gl;" ::: "memory"); }
__BUILTIN void __threadfence_system() { asm volatile("membar.sys;" ::: "memory"); }

#define __VOTE(T, name, code)                                                                               \
    __BUILTIN T name(int predicate) {                                                                       \
        T result;                                                                                           \
        asm volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; " code " }" : "=r"(result) : "r"(predicate) : "memory"); \
        return result;                                                                                      \
    }
__VOTE(uint, __ballot, "vote.ballot.b32 %0, p;")
__VOTE(int, __any, "vote.any.pred p, p; selp.u32 %0, 1, 0, p;")
__VOTE(int, __all, "vote.all.pred p, p; selp.u32 %0, 1, 0, p;")
__VOTE(int, __syncthreads_count, "bar.red.popc.u32 %0, 0, p;")
__VOTE(int, __syncthreads_and, "bar.red.and.pred p, 0, p; selp.u32 %0, 1, 0, p;")
__VOTE(int, __syncthreads_or, "bar.red.or.pred p, 0, p; selp.u32 %0, 1, 0, p;")
__BUILTIN uint __activemask() { return __ballot(1); }
__BUILTIN uint __ballot_sync(uint mask, int predicate) { return __ballot(predicate) & mask; }
__BUILTIN int __any_sync(uint mask, int predicate) { return __ballot_sync(mask, predicate) != 0; }
__BUILTIN int __all_sync(uint mask, int predicate) { return __ballot_sync(mask, !predicate) == 0; }

#define __KEPLER(name) \
    template <class... T> __device__ int name(T...) __attribute__((unavailable("shuffles need Kepler; use shared memory")));
__KEPLER(__shfl) __KEPLER(__shfl_up) __KEPLER(__shfl_down) __KEPLER(__shfl_xor)
__KEPLER(__shfl_sync) __KEPLER(__shfl_up_sync) __KEPLER(__shfl_down_sync) __KEPLER(__shfl_xor_sync)

// Atomics

#define __ATOMIC(name, T, builtin, As) __BUILTIN T name(T *p, T value) { return __nvvm_atom_##builtin((As *)p, value); }
#define __ATOMIC_WORDS(name, builtin) __ATOMIC(name, int, builtin, int) __ATOMIC(name, uint, builtin, int)
__ATOMIC_WORDS(atomicAdd, add_gen_i) __ATOMIC_WORDS(atomicExch, xchg_gen_i)
__ATOMIC_WORDS(atomicAnd, and_gen_i) __ATOMIC_WORDS(atomicOr, or_gen_i) __ATOMIC_WORDS(atomicXor, xor_gen_i)
__ATOMIC(atomicMin, int, min_gen_i, int) __ATOMIC(atomicMin, uint, min_gen_ui, uint)
__ATOMIC(atomicMax, int, max_gen_i, int) __ATOMIC(atomicMax, uint, max_gen_ui, uint)
__ATOMIC(atomicInc, uint, inc_gen_ui, uint) __ATOMIC(atomicDec, uint, dec_gen_ui, uint)
__ATOMIC(atomicAdd, float, add_gen_f, float)
__ATOMIC(atomicAdd, __ull, add_gen_ll, long long) __ATOMIC(atomicExch, __ull, xchg_gen_ll, long long)
__BUILTIN int atomicSub(int *p, int value) { return atomicAdd(p, int(-uint(value))); }
__BUILTIN uint atomicSub(uint *p, uint value) { return atomicAdd(p, -value); }
__BUILTIN float atomicExch(float *p, float value) {
    return __builtin_bit_cast(float, atomicExch((int *)p, __builtin_bit_cast(int, value)));
}
__BUILTIN int atomicCAS(int *p, int old, int value) { return __nvvm_atom_cas_gen_i(p, old, value); }
__BUILTIN uint atomicCAS(uint *p, uint old, uint value) { return __nvvm_atom_cas_gen_i((int *)p, old, value); }
__BUILTIN __ull atomicCAS(__ull *p, __ull old, __ull value) { return __nvvm_atom_cas_gen_ll((long long *)p, old, value); }

// Integers

__BUILTIN int __popc(uint x) { return __builtin_popcount(x); }
__BUILTIN int __popcll(__ull x) { return __builtin_popcountll(x); }
__BUILTIN int __clz(int x) { return x ? __builtin_clz(x) : 32; }
__BUILTIN int __clzll(long long x) { return x ? __builtin_clzll(x) : 64; }
__BUILTIN int __ffs(int x) { return __builtin_ffs(x); }
__BUILTIN int __ffsll(long long x) { return __builtin_ffsll(x); }
__BUILTIN uint __brev(uint x) { return __builtin_bitreverse32(x); }
__BUILTIN __ull __brevll(__ull x) { return __builtin_bitreverse64(x); }
__BUILTIN uint __byte_perm(uint low, uint high, uint selector) { return __nvvm_prmt(low, high, selector & 0x7777); }
__BUILTIN int __mul24(int a, int b) { return __nvvm_mul24_i(a, b); }
__BUILTIN uint __umul24(uint a, uint b) { return __nvvm_mul24_ui(a, b); }
__BUILTIN int __mulhi(int a, int b) { return (long long)a * b >> 32; }
__BUILTIN uint __umulhi(uint a, uint b) { return __ull(a) * b >> 32; }
__BUILTIN long long __mul64hi(long long a, long long b) {
    asm("mul.hi.s64 %0, %0, %1;" : "+l"(a) : "l"(b));
    return a;
}
__BUILTIN __ull __umul64hi(__ull a, __ull b) {
    asm("mul.hi.u64 %0, %0, %1;" : "+l"(a) : "l"(b));
    return a;
}
__BUILTIN uint __sad(int a, int b, uint sum) { return __nvvm_sad_i(a, b, sum); }
__BUILTIN uint __usad(uint a, uint b, uint sum) { return __nvvm_sad_ui(a, b, sum); }
__BUILTIN int abs(int x) { return x < 0 ? -uint(x) : x; }
__BUILTIN long abs(long x) { return x < 0 ? -ulong(x) : x; }
__BUILTIN long long abs(long long x) { return x < 0 ? -__ull(x) : x; }
__BUILTIN long labs(long x) { return abs(x); }
__BUILTIN long long llabs(long long x) { return abs(x); }

#define __MIN_MAX(Result, A, B)                                                         \
    __BUILTIN_BOTH Result min(A a, B b) { return (Result)b < (Result)a ? b : a; }       \
    __BUILTIN_BOTH Result max(A a, B b) { return (Result)a < (Result)b ? b : a; }
#define __MIN_MAX_SIGNS(S, U) __MIN_MAX(S, S, S) __MIN_MAX(U, U, U) __MIN_MAX(U, S, U) __MIN_MAX(U, U, S)
__MIN_MAX_SIGNS(int, uint) __MIN_MAX_SIGNS(long, ulong) __MIN_MAX_SIGNS(long long, __ull)
__BUILTIN uint umin(uint a, uint b) { return min(a, b); }
__BUILTIN uint umax(uint a, uint b) { return max(a, b); }

// The C library

extern "C" {
__device__ int printf(const char *, ...);
__device__ void *malloc(size_t);
__device__ void free(void *);
__device__ void __assertfail(const char *, const char *, uint, const char *, size_t);
// The name that the GNU C library's assert calls.
__BUILTIN void __assert_fail(const char *condition, const char *file, uint line, const char *function) {
    __assertfail(condition, file, line, function, sizeof(char));
}
}
#ifdef NDEBUG
#define assert(condition) ((void)0)
#else
#define assert(condition) ((condition) ? (void)0 : __assert_fail(#condition, __FILE__, __LINE__, __PRETTY_FUNCTION__))
#endif
__BUILTIN void *memcpy(void *to, const void *from, size_t bytes) { return __builtin_memcpy(to, from, bytes); }
__BUILTIN void *memset(void *to, int byte, size_t bytes) { return __builtin_memset(to, byte, bytes); }
__BUILTIN long clock() { return uint(__nvvm_read_ptx_sreg_clock()); }
__BUILTIN long long clock64() { return __nvvm_read_ptx_sreg_clock64(); }
__BUILTIN void __trap() { asm volatile("trap;"); }
template <class T> __BUILTIN T __ldg(const T *p) { return *p; }

#include <warplift_host.h>
#include <warplift_math.h>
#include <warplift_texture.h>
