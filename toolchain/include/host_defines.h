// CUDA's qualifiers. They mean nothing to a host compiler.
#ifndef __HOST_DEFINES_H__
#define __HOST_DEFINES_H__

#ifdef __CUDA__
#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __host__ __attribute__((host))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __launch_bounds__(...) __attribute__((launch_bounds(__VA_ARGS__)))
#if __clang_major__ < 15
// Spelt so that libstdc++'s `__attribute__((__noinline__))` is only an unknown attribute.
#define __noinline__ __declspec(noinline)
#endif
#else
#define __global__
#define __device__
#define __host__
#define __shared__
#define __constant__
#define __managed__
#define __launch_bounds__(...)
#endif

#define __forceinline__ __inline__ __attribute__((always_inline))
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __builtin_align__(bytes) __align__(bytes)
#define __grid_constant__
#define __device_builtin__
#define CUDARTAPI
#define CUDART_CB

// With no debug information of its own, a built-in gets its caller's source line.
#ifdef __CUDA__
#define __WL_INLINE __inline__ __attribute__((always_inline, nodebug))
#else
#define __WL_INLINE __inline__
#endif
#define __WL_DEVICE static __device__ __WL_INLINE
#define __WL_BOTH static __host__ __device__ __WL_INLINE
#define __WL_MEMBER __host__ __device__ __WL_INLINE

#ifdef __cplusplus
#define __WL_DEFAULT(value) = value
#define __WL_BEGIN_C extern "C" {
#define __WL_END_C }
#define __WL_ANY_ARGUMENTS ...
#else
#define __WL_DEFAULT(value)
#define __WL_BEGIN_C
#define __WL_END_C
#define __WL_ANY_ARGUMENTS
#endif

#if defined(__cplusplus) && __cplusplus >= 201103L
#define __WL_CONSTEXPR constexpr
#else
#define __WL_CONSTEXPR
#endif

// Marks a function whose use is an error, with this reason.
#if defined(__clang__) || __GNUC__ >= 12
#define __WL_REFUSED(why) __attribute__((unavailable(why)))
#else
#define __WL_REFUSED(why) __attribute__((error(why)))
#endif

#endif
