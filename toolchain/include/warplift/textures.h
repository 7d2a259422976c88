// Reading textures, through references and through objects.
#pragma once

// What a reference to texels of type T gives.
template <class T, cudaTextureReadMode> struct __wl_fetched { typedef T Type; };
template <class T> struct __wl_fetched<T, cudaReadModeNormalizedFloat> {
    typedef typename __wl_texel<T>::Normalized Type;
};

template <class T, class Lane> __WL_DEVICE T __wl_pack(Lane r, Lane g, Lane b, Lane a) {
    typedef typename __wl_texel<T>::Channel Channel;
    Channel channels[4] = {Channel(r), Channel(g), Channel(b), Channel(a)};
    T texel;
    __builtin_memcpy(&texel, channels, sizeof texel);
    return texel;
}

#define __WL_LIST(...) __VA_ARGS__
#define __WL_TEX(opcode, lane, reg, operands, inputs) \
    asm(opcode ".v4." lane operands : reg(r), reg(g), reg(b), reg(a) : "l"(handle), __WL_LIST inputs)
#define __WL_TEX_OF_LANE(opcode, coordinate, place, inputs)                                                   \
    if (__is_same(Lane, float)) {                                                                             \
        float r, g, b, a;                                                                                     \
        __WL_TEX(opcode, "f32.", "=f", coordinate " {%0, %1, %2, %3}, [%4, " place ";", inputs);              \
        return __wl_pack<T>(r, g, b, a);                                                                      \
    } else {                                                                                                  \
        unsigned r, g, b, a;                                                                                  \
        if (__is_same(Lane, int)) __WL_TEX(opcode, "s32.", "=r", coordinate " {%0, %1, %2, %3}, [%4, " place ";", inputs); \
        else __WL_TEX(opcode, "u32.", "=r", coordinate " {%0, %1, %2, %3}, [%4, " place ";", inputs);         \
        return __wl_pack<T>(r, g, b, a);                                                                      \
    }

// The instruction for any kind of handle, as __wl_NAME.
#define __WL_FETCH_CORE(name, parameters, opcode, coordinate, place, inputs)                                  \
    template <class T, class Handle> __WL_DEVICE T __wl_##name(Handle handle, __WL_LIST parameters) {         \
        typedef typename __wl_texel<T>::Lane Lane;                                                            \
        __WL_TEX_OF_LANE(opcode, coordinate, place, inputs)                                                   \
    }
#define __WL_FETCH_OBJECT(name, parameters, arguments)                                                        \
    template <class T> __WL_DEVICE T name(cudaTextureObject_t object, __WL_LIST parameters) {                 \
        return __wl_##name<T>(object, __WL_LIST arguments);                                                   \
    }                                                                                                         \
    template <class T> __WL_DEVICE void name(T *texel, cudaTextureObject_t object, __WL_LIST parameters) {    \
        *texel = __wl_##name<T>(object, __WL_LIST arguments);                                                 \
    }
#define __WL_FETCH(name, type, parameters, arguments, opcode, coordinate, place, inputs)                      \
    __WL_FETCH_CORE(name, parameters, opcode, coordinate, place, inputs)                                      \
    __WL_FETCH_OBJECT(name, parameters, arguments)                                                            \
    template <class T, cudaTextureReadMode mode>                                                              \
    __WL_DEVICE typename __wl_fetched<T, mode>::Type name(texture<T, cudaTextureType##type, mode> reference,  \
                                                          __WL_LIST parameters) {                             \
        return __wl_##name<typename __wl_fetched<T, mode>::Type>(reference, __WL_LIST arguments);             \
    }

// A geometry's plain form, and its forms with a level of detail and with gradients. In the instruction, %5 is the level
// or the gradients' first number, and coordinates are named.
#define __WL_GEOMETRY(type, geometry, parameters, arguments, place, inputs, Gradient, gradients, gradient_inputs) \
    __WL_FETCH(tex##type, type, parameters, arguments, "tex." geometry, "f32", place "]", inputs)             \
    __WL_FETCH(tex##type##Lod, type, (__WL_LIST parameters, float level), (__WL_LIST arguments, level),       \
               "tex.level." geometry, "f32", place "], %5", ("f"(level), __WL_LIST inputs))                   \
    __WL_FETCH(tex##type##Grad, type, (__WL_LIST parameters, Gradient dx, Gradient dy),                       \
               (__WL_LIST arguments, dx, dy), "tex.grad." geometry, "f32", place "], " gradients,             \
               (__WL_LIST gradient_inputs, __WL_LIST inputs))
#define __WL_X [x] "f"(x)
#define __WL_XY [x] "f"(x), [y] "f"(y)
#define __WL_XYZ [x] "f"(x), [y] "f"(y), [z] "f"(z)
#define __WL_LAYER [layer] "r"(layer)
#define __WL_GRADIENTS_1 float, "{%5}, {%6}", ("f"(dx), "f"(dy))
#define __WL_GRADIENTS_2 float2, "{%5, %6}, {%7, %8}", ("f"(dx.x), "f"(dx.y), "f"(dy.x), "f"(dy.y))
#define __WL_GRADIENTS_3 \
    float4, "{%5, %6, %7, %7}, {%8, %9, %10, %10}", ("f"(dx.x), "f"(dx.y), "f"(dx.z), "f"(dy.x), "f"(dy.y), "f"(dy.z))
#define __WL_SAMPLED(...) __WL_GEOMETRY(__VA_ARGS__)

__WL_FETCH(tex1Dfetch, 1D, (int index), (index), "tex.1d", "s32", "{%5}]", ("r"(index)))
__WL_SAMPLED(1D, "1d", (float x), (x), "{%[x]}", (__WL_X), __WL_GRADIENTS_1)
__WL_SAMPLED(2D, "2d", (float x, float y), (x, y), "{%[x], %[y]}", (__WL_XY), __WL_GRADIENTS_2)
__WL_SAMPLED(3D, "3d", (float x, float y, float z), (x, y, z), "{%[x], %[y], %[z], %[z]}", (__WL_XYZ), __WL_GRADIENTS_3)
__WL_SAMPLED(1DLayered, "a1d", (float x, int layer), (x, layer), "{%[layer], %[x]}", (__WL_X, __WL_LAYER),
             __WL_GRADIENTS_1)
__WL_SAMPLED(2DLayered, "a2d", (float x, float y, int layer), (x, y, layer), "{%[layer], %[x], %[y], %[y]}",
             (__WL_XY, __WL_LAYER), __WL_GRADIENTS_2)
__WL_SAMPLED(Cubemap, "cube", (float x, float y, float z), (x, y, z), "{%[x], %[y], %[z], %[z]}", (__WL_XYZ),
             __WL_GRADIENTS_3)
__WL_SAMPLED(CubemapLayered, "acube", (float x, float y, float z, int layer), (x, y, z, layer),
             "{%[layer], %[x], %[y], %[z]}", (__WL_XYZ, __WL_LAYER), __WL_GRADIENTS_3)

// Gathering one channel of four texels

#define __WL_GATHER(channel) \
    __WL_FETCH_CORE(gather_##channel, (float x, float y), "tld4." #channel ".2d", "f32", "{%[x], %[y]}]", (__WL_XY))
__WL_GATHER(r) __WL_GATHER(g) __WL_GATHER(b) __WL_GATHER(a)
template <class T, class Handle> __WL_DEVICE T __wl_tex2Dgather(Handle handle, float x, float y, int channel) {
    switch (channel) {
        case 1: return __wl_gather_g<T>(handle, x, y);
        case 2: return __wl_gather_b<T>(handle, x, y);
        case 3: return __wl_gather_a<T>(handle, x, y);
        default: return __wl_gather_r<T>(handle, x, y);
    }
}
__WL_FETCH_OBJECT(tex2Dgather, (float x, float y, int channel = 0), (x, y, channel))

template <class T, cudaTextureReadMode mode> struct __wl_gathered {
    typedef typename __wl_texel<typename __wl_fetched<T, mode>::Type>::Four Type;
};
template <class T, cudaTextureReadMode mode>
__WL_DEVICE typename __wl_gathered<T, mode>::Type tex2Dgather(texture<T, cudaTextureType2D, mode> reference, float x,
                                                              float y, int channel = 0) {
    return __wl_tex2Dgather<typename __wl_gathered<T, mode>::Type>(reference, x, y, channel);
}
