// Texture references, read with tex1Dfetch, tex1D, tex2D and tex3D.
#pragma once

enum cudaTextureReadMode { cudaReadModeElementType, cudaReadModeNormalizedFloat };
enum { cudaTextureType1D = 1, cudaTextureType2D, cudaTextureType3D };

template <class T, int dimensions = 1, cudaTextureReadMode mode = cudaReadModeElementType>
struct __attribute__((device_builtin_texture_type)) texture {
    int normalized, filterMode, addressMode[3];
};

// What reading a texel of type T gives: a Lane in each of four registers, of which `pack` keeps T's channels.
template <class T, cudaTextureReadMode> struct __texel;
#define __TEXEL(T, mode, L, R, ...)                                           \
    template <> struct __texel<T, mode> {                                     \
        typedef L Lane;                                                       \
        typedef R Result;                                                     \
        __BUILTIN R pack(L x, L y, L z, L w) { return __VA_ARGS__; }          \
    };
#define __TEXELS(mode, Lane, name, T, result, R)                              \
    __TEXEL(T, mode, Lane, R, x)                                              \
    __TEXEL(name##1, mode, Lane, result##1, make_##result##1(x))              \
    __TEXEL(name##2, mode, Lane, result##2, make_##result##2(x, y))           \
    __TEXEL(name##4, mode, Lane, result##4, make_##result##4(x, y, z, w))
#define __PLAIN_TEXELS(Lane, name, T) __TEXELS(cudaReadModeElementType, Lane, name, T, name, T)
#define __NARROW_TEXELS(name, T) \
    __PLAIN_TEXELS(int, name, T) __TEXELS(cudaReadModeNormalizedFloat, float, name, T, float, float)
__PLAIN_TEXELS(float, float, float) __PLAIN_TEXELS(int, int, int) __PLAIN_TEXELS(int, uint, uint)
__NARROW_TEXELS(char, signed char) __NARROW_TEXELS(uchar, unsigned char)
__NARROW_TEXELS(short, short) __NARROW_TEXELS(ushort, ushort)
__TEXEL(char, cudaReadModeElementType, int, char, x) __TEXEL(char, cudaReadModeNormalizedFloat, float, float, x)

#define __TEX(geometry, lane, reg, coordinate, operands, ...)                                       \
    asm("tex." geometry ".v4." lane "." coordinate " {%0, %1, %2, %3}, [%4, {" operands "}];"       \
        : reg(r), reg(g), reg(b), reg(a) : "l"(reference), __VA_ARGS__)
#define __FETCH(name, dimensions, parameters, geometry, coordinate, operands, ...)                  \
    template <class T, cudaTextureReadMode mode>                                                    \
    __BUILTIN typename __texel<T, mode>::Result name(texture<T, dimensions, mode> reference, __UNWRAP parameters) { \
        typename __texel<T, mode>::Lane r, g, b, a;                                                 \
        if constexpr (__is_same(decltype(r), float)) __TEX(geometry, "f32", "=f", coordinate, operands, __VA_ARGS__); \
        else __TEX(geometry, "s32", "=r", coordinate, operands, __VA_ARGS__);                       \
        return __texel<T, mode>::pack(r, g, b, a);                                                  \
    }
#define __UNWRAP(...) __VA_ARGS__
__FETCH(tex1Dfetch, 1, (int index), "1d", "s32", "%5", "r"(index))
__FETCH(tex1D, 1, (float x), "1d", "f32", "%5", "f"(x))
__FETCH(tex2D, 2, (float x, float y), "2d", "f32", "%5, %6", "f"(x), "f"(y))
__FETCH(tex3D, 3, (float x, float y, float z), "3d", "f32", "%5, %6, %7, %7", "f"(x), "f"(y), "f"(z))
