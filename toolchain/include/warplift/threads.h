// A thread's place, barriers, fences, and loads and stores with a hint for the cache.
#pragma once

#define __WL_SIDE(reg, side)                              \
    __declspec(property(get = __##side)) unsigned side;   \
    __WL_DEVICE unsigned __##side() { return __nvvm_read_ptx_sreg_##reg##_##side(); }
#define __WL_PLACE(name, reg)                                                                     \
    struct __wl_##name {                                                                          \
        __WL_SIDE(reg, x) __WL_SIDE(reg, y) __WL_SIDE(reg, z)                                     \
        __device__ __WL_INLINE operator uint3() const { return make_uint3(__x(), __y(), __z()); } \
        __device__ __WL_INLINE operator dim3() const { return dim3(__x(), __y(), __z()); }        \
    };                                                                                            \
    static const __device__ __wl_##name name = {};
__WL_PLACE(threadIdx, tid)
__WL_PLACE(blockIdx, ctaid)
__WL_PLACE(blockDim, ntid)
__WL_PLACE(gridDim, nctaid)
static const int warpSize = 32;

// Barriers are assembly because LLVM 14 moves loads of shared scalars across its own.
__WL_DEVICE void __wl_barrier() { asm volatile("bar.sync 0;" ::: "memory"); }
#define __syncthreads __wl_barrier
// Its name until CUDA 8.
template <class = void> __WL_DEVICE void syncthreads() { __syncthreads(); }
__WL_DEVICE void __threadfence_block() { asm volatile("membar.cta;" ::: "memory"); }
__WL_DEVICE void __threadfence() { asm volatile("membar.gl;" ::: "memory"); }
__WL_DEVICE void __threadfence_system() { asm volatile("membar.sys;" ::: "memory"); }

#define __WL_VOTE(T, name, code)                                              \
    __WL_DEVICE T name(int predicate) {                                       \
        T result;                                                             \
        asm volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; " code " }"       \
                     : "=r"(result) : "r"(predicate) : "memory");             \
        return result;                                                        \
    }
__WL_VOTE(int, __syncthreads_count, "bar.red.popc.u32 %0, 0, p;")
__WL_VOTE(int, __syncthreads_and, "bar.red.and.pred p, 0, p; selp.u32 %0, 1, 0, p;")
__WL_VOTE(int, __syncthreads_or, "bar.red.or.pred p, 0, p; selp.u32 %0, 1, 0, p;")

__WL_DEVICE void __trap() { asm volatile("trap;"); }
__WL_DEVICE void __brkpt() { asm volatile("brkpt;"); }
#define __prof_trigger(counter) asm volatile("pmevent %0;" ::"n"(counter))

#define __WL_IS_IN(name, space)                                                                       \
    __WL_DEVICE unsigned name(const void *pointer) {                                                  \
        unsigned result;                                                                              \
        __WL_WITH_POINTER("{ .reg .pred p; isspacep." space " p, %1; selp.u32 %0, 1, 0, p; }");       \
        return result;                                                                                \
    }
#if __SIZEOF_POINTER__ == 8
#define __WL_WITH_POINTER(code) asm(code : "=r"(result) : "l"(pointer))
#else
#define __WL_WITH_POINTER(code) asm(code : "=r"(result) : "r"(pointer))
#endif
__WL_IS_IN(__isGlobal, "global")
__WL_IS_IN(__isShared, "shared")
__WL_IS_IN(__isLocal, "local")

// No cache is emulated, so a hint says only whether the compiler may reuse a value.
template <class T> __WL_DEVICE T __ldg(const T *from) { return *from; }
template <class T> __WL_DEVICE T __ldca(const T *from) { return *from; }
template <class T> __WL_DEVICE T __ldcs(const T *from) { return *from; }
template <class T> __WL_DEVICE T __ldlu(const T *from) { return *from; }
template <class T> __WL_DEVICE T __ldcv(const T *from) {
    asm volatile("" ::: "memory");
    return *from;
}
template <class T> __WL_DEVICE T __ldcg(const T *from) { return __ldcv(from); }
template <class T, class Value> __WL_DEVICE void __stwb(T *to, Value value) { *to = value; }
template <class T, class Value> __WL_DEVICE void __stcg(T *to, Value value) { *to = value; }
template <class T, class Value> __WL_DEVICE void __stcs(T *to, Value value) { *to = value; }
template <class T, class Value> __WL_DEVICE void __stwt(T *to, Value value) { *to = value; }

// Thrust names these, and calls them only on cards that can launch from the device.
extern "C" __device__ void *cudaGetParameterBuffer(size_t alignment, size_t bytes);
extern "C" __device__ cudaError_t cudaLaunchDevice(void *, void *, dim3, dim3, unsigned, cudaStream_t);

// What needs a newer card than any that is emulated.
#define __WL_NEWER(name, card)                       \
    template <class... T> __device__ int name(T...)  \
        __WL_REFUSED("it needs " card ", and Warplift's newest card is sm_30");
__WL_NEWER(__dp2a_lo, "sm_61") __WL_NEWER(__dp2a_hi, "sm_61") __WL_NEWER(__dp4a, "sm_61")
__WL_NEWER(__match_any_sync, "sm_70") __WL_NEWER(__match_all_sync, "sm_70") __WL_NEWER(__nanosleep, "sm_70")
__WL_NEWER(__reduce_add_sync, "sm_80") __WL_NEWER(__reduce_min_sync, "sm_80") __WL_NEWER(__reduce_max_sync, "sm_80")
__WL_NEWER(__reduce_and_sync, "sm_80") __WL_NEWER(__reduce_or_sync, "sm_80") __WL_NEWER(__reduce_xor_sync, "sm_80")
