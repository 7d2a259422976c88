// Comes after the built-ins, and before the program's source.
#pragma once

// A plain `inline` function has no body to call, so it is always inlined. So is the function in which a recent clang
// puts a kernel's body.
#define __inline__ __inline__ __attribute__((always_inline))
#define __inline __inline__
#define inline __inline__
#define __kernel __kernel __attribute__((always_inline))
#define kernel __kernel

// NVIDIA's compiler takes inline PTX under this name, and a program's sampler that isn't declared constant.
#define asm __asm__
#define sampler_t const sampler_t
#pragma clang diagnostic ignored "-Wduplicate-decl-specifier"
