// Reading and writing surfaces, through references and through objects. `x` counts bytes.
#pragma once

#include "textures.h"

// A value of 1, 2, 4, 8 or 16 bytes, as the instructions' registers.
union __wl_surfel {
    unsigned short narrow;
    unsigned words[4];
};

#define __WL_BOUNDED(head, tail, ...)                                                         \
    if (mode == cudaBoundaryModeZero) asm volatile(head ".zero " tail __VA_ARGS__ : "memory");        \
    else if (mode == cudaBoundaryModeClamp) asm volatile(head ".clamp " tail __VA_ARGS__ : "memory"); \
    else asm volatile(head ".trap " tail __VA_ARGS__ : "memory");
#define __WL_SULD(bytes, head, registers, place, inputs, ...)                                 \
    if (sizeof(T) == bytes) {                                                                 \
        __WL_BOUNDED("suld.b." head, registers ", [%[handle], " place "];",                   \
                     : __VA_ARGS__ : [handle] "l"(handle), __WL_LIST inputs)                  \
    }
#define __WL_SUST(bytes, head, registers, place, inputs, ...)                                 \
    if (sizeof(T) == bytes) {                                                                 \
        __WL_BOUNDED("sust.b." head, "[%[handle], " place "], " registers ";",                \
                     : : __VA_ARGS__, [handle] "l"(handle), __WL_LIST inputs)                 \
    }
#define __WL_EACH_SIZE(access, h, r, geometry, place, inputs)                                 \
    _Static_assert(sizeof(T) <= 16 && (sizeof(T) & (sizeof(T) - 1)) == 0, "a surface holds 1, 2, 4, 8 or 16 bytes"); \
    access(1, geometry ".b8", "{%0}", place, inputs, h(data.narrow))                          \
    access(2, geometry ".b16", "{%0}", place, inputs, h(data.narrow))                         \
    access(4, geometry ".b32", "{%0}", place, inputs, r(data.words[0]))                       \
    access(8, geometry ".v2.b32", "{%0, %1}", place, inputs, r(data.words[0]), r(data.words[1])) \
    access(16, geometry ".v4.b32", "{%0, %1, %2, %3}", place, inputs, r(data.words[0]), r(data.words[1]), \
           r(data.words[2]), r(data.words[3]))

// The instructions for any kind of handle.
#define __WL_SURFACE_CORE(geometry, parameters, place, inputs)                                \
    template <class T, class Handle>                                                          \
    __WL_DEVICE T __wl_read_##geometry(Handle handle, __WL_LIST parameters, cudaSurfaceBoundaryMode mode) { \
        __wl_surfel data;                                                                     \
        __WL_EACH_SIZE(__WL_SULD, "=h", "=r", #geometry, place, inputs)                       \
        T value;                                                                              \
        __builtin_memcpy(&value, &data, sizeof value);                                        \
        return value;                                                                         \
    }                                                                                         \
    template <class T, class Handle>                                                          \
    __WL_DEVICE void __wl_write_##geometry(T value, Handle handle, __WL_LIST parameters,      \
                                           cudaSurfaceBoundaryMode mode) {                    \
        __wl_surfel data = {0};                                                               \
        __builtin_memcpy(&data, &value, sizeof value);                                        \
        __WL_EACH_SIZE(__WL_SUST, "h", "r", #geometry, place, inputs)                         \
    }
__WL_SURFACE_CORE(1d, (int x), "{%[x]}", ([x] "r"(x)))
__WL_SURFACE_CORE(2d, (int x, int y), "{%[x], %[y]}", ([x] "r"(x), [y] "r"(y)))
__WL_SURFACE_CORE(3d, (int x, int y, int z), "{%[x], %[y], %[z], %[z]}", ([x] "r"(x), [y] "r"(y), [z] "r"(z)))
__WL_SURFACE_CORE(a1d, (int x, int layer), "{%[layer], %[x]}", ([x] "r"(x), __WL_LAYER))
__WL_SURFACE_CORE(a2d, (int x, int y, int layer), "{%[layer], %[x], %[y], %[y]}", ([x] "r"(x), [y] "r"(y), __WL_LAYER))

#define __WL_MODE cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap
#define __WL_SURFACE_FORMS(type, Handle, geometry, parameters, arguments)                     \
    template <class T> __WL_DEVICE T surf##type##read(__WL_LIST Handle handle, __WL_LIST parameters, __WL_MODE) { \
        return __wl_read_##geometry<T>(handle, __WL_LIST arguments, mode);                    \
    }                                                                                         \
    template <class T>                                                                        \
    __WL_DEVICE void surf##type##read(T *value, __WL_LIST Handle handle, __WL_LIST parameters, __WL_MODE) { \
        *value = __wl_read_##geometry<T>(handle, __WL_LIST arguments, mode);                  \
    }                                                                                         \
    template <class T>                                                                        \
    __WL_DEVICE void surf##type##write(T value, __WL_LIST Handle handle, __WL_LIST parameters, __WL_MODE) { \
        __wl_write_##geometry(value, handle, __WL_LIST arguments, mode);                      \
    }
#define __WL_SURFACE(type, geometry, parameters, arguments)                                   \
    __WL_SURFACE_FORMS(type, (surface<void, cudaSurfaceType##type>), geometry, parameters, arguments) \
    __WL_SURFACE_FORMS(type, (cudaSurfaceObject_t), geometry, parameters, arguments)
__WL_SURFACE(1D, 1d, (int x), (x))
__WL_SURFACE(2D, 2d, (int x, int y), (x, y))
__WL_SURFACE(3D, 3d, (int x, int y, int z), (x, y, z))
__WL_SURFACE(1DLayered, a1d, (int x, int layer), (x, layer))
__WL_SURFACE(2DLayered, a2d, (int x, int y, int layer), (x, y, layer))
// A cube's faces are layers.
__WL_SURFACE(Cubemap, a2d, (int x, int y, int face), (x, y, face))
__WL_SURFACE(CubemapLayered, a2d, (int x, int y, int face), (x, y, face))
