// Images, which kernels sample with ordinary instructions. A sampler is its CLK_ flags.
#pragma once
#include "texels.h"

#define __IMAGE(image) ((__image)(size_t)__builtin_astype(image, __global void *))
#define __FLAGS(sampler) ((uint)(size_t)__builtin_astype(sampler, __constant void *))
enum { __ADDRESSING = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_ADDRESS_CLAMP | CLK_ADDRESS_REPEAT | CLK_ADDRESS_MIRRORED_REPEAT };

// The two texels that a coordinate lies between, and the second's weight.
typedef struct { int first, second; float weight; } __between;

__CL int __clamped(int index, int size) { index = index < 0 ? 0 : index; return index > size - 1 ? size - 1 : index; }

__CL int __addressed(int index, int size, uint flags) {
    int wrapped = index < 0 ? index + size : index >= size ? index - size : index;
    uint mode = flags & __ADDRESSING;
    return mode == CLK_ADDRESS_CLAMP ? index : __clamped(mode == CLK_ADDRESS_REPEAT ? wrapped : index, size);
}

__CL __between __locate(int index, int size, uint flags) {
    index = (flags & __ADDRESSING) == CLK_ADDRESS_CLAMP ? index : __clamped(index, size);
    return (__between){index, index, 0};
}

__CL __between __locate(float u, int size, uint flags) {
    uint mode = flags & __ADDRESSING;
    if (flags & CLK_NORMALIZED_COORDS_TRUE) {
        float repeated = u - __whole_rtn(u), mirrored = __builtin_fabsf(u - 2 * __whole_rte(u * 0.5f));
        u = (mode == CLK_ADDRESS_REPEAT ? repeated : mode == CLK_ADDRESS_MIRRORED_REPEAT ? mirrored : u) * size;
    }
    u -= flags & CLK_FILTER_LINEAR ? 0.5f : 0;
    int index = __nvvm_f2i_rm(u);
    // As on the card, a weight has eight bits.
    float weight = __whole_rte((u - __whole_rtn(u)) * 256) * (1 / 256.0f);
    return (__between){__addressed(index, size, flags), __addressed(index + 1u, size, flags), weight};
}

__CL __between __layer(int index, int count) { return __locate(index, count, CLK_ADDRESS_CLAMP_TO_EDGE); }
__CL __between __layer(float u, int count) { return __layer(__nvvm_f2i_rn(u), count); }
#define __ONLY ((__between){0, 0, 0})

__CL float4 __blend(float4 first, float4 second, float weight) { return (1 - weight) * first + weight * second; }
__CL float4 __along_row(__image image, uint layout, __between x, int y, int z) {
    return __blend(as_float4(__read_texel(image, (int3)(x.first, y, z), layout, __UNORM)),
                   as_float4(__read_texel(image, (int3)(x.second, y, z), layout, __UNORM)), x.weight);
}
__CL float4 __across_rows(__image image, uint layout, __between x, __between y, int z) {
    return __blend(__along_row(image, layout, x, y.first, z), __along_row(image, layout, x, y.second, z), y.weight);
}

// Blends along so many axes, which may be none.
__CL uint4 __filter_as(uint layout, __image image, int axes, uint encoding, __between x, __between y, __between z) {
    if (axes == 0) return __read_texel(image, (int3)(x.first, y.first, z.first), layout, encoding);
    if (axes == 1) return as_uint4(__along_row(image, layout, x, y.first, z.first));
    float4 plane = __across_rows(image, layout, x, y, z.first);
    return as_uint4(axes == 2 ? plane : __blend(plane, __across_rows(image, layout, x, y, z.second), z.weight));
}

__CL uint4 __filter(__image image, int axes, uint encoding, __between x, __between y, __between z) {
    if (image->layout == __ONE_WORD) return __filter_as(__ONE_WORD, image, axes, encoding, x, y, z);
    if (image->layout == __FOUR_WORDS) return __filter_as(__FOUR_WORDS, image, axes, encoding, x, y, z);
    if (image->layout == __FOUR_BYTES) return __filter_as(__FOUR_BYTES, image, axes, encoding, x, y, z);
    return __filter_as(__ANY_LAYOUT, image, axes, encoding, x, y, z);
}

#define __X(u) __locate(u, image->width, flags)
#define __Y(u) __locate(u, image->height, flags)
#define __Z(u) __locate(u, image->depth, flags)
// Each kind: its type, its coordinates' width, how many of them can be blended, where they lead, and their texel.
#define __KINDS(M, ...)                                                                                                 \
    M(image1d_t, , 1, (__X(at), __ONLY, __ONLY), (at, 0, 0), __VA_ARGS__)                                               \
    M(image1d_buffer_t, , 1, (__X(at), __ONLY, __ONLY), (at, 0, 0), __VA_ARGS__)                                        \
    M(image1d_array_t, 2, 1, (__X(at.x), __layer(at.y, image->height), __ONLY), (at, 0), __VA_ARGS__)                   \
    M(image2d_t, 2, 2, (__X(at.x), __Y(at.y), __ONLY), (at, 0), __VA_ARGS__)                                            \
    M(image2d_array_t, 4, 2, (__X(at.x), __Y(at.y), __layer(at.z, image->depth)), (at.xyz), __VA_ARGS__)                \
    M(image3d_t, 4, 3, (__X(at.x), __Y(at.y), __Z(at.z)), (at.xyz), __VA_ARGS__)
#define __UNWRAP(...) __VA_ARGS__

#define __SAMPLE(Image, Coordinates, axes, places, name, T, encoding)                                   \
    __CL T name(read_only Image argument, sampler_t sampler, Coordinates at) {                          \
        __image image = __IMAGE(argument);                                                              \
        uint flags = __FLAGS(sampler) & (axes ? ~0u : ~CLK_FILTER_LINEAR);                              \
        if (flags & CLK_FILTER_LINEAR) return as_##T(__filter(image, axes, encoding, __UNWRAP places)); \
        return as_##T(__filter(image, 0, encoding, __UNWRAP places));                                   \
    }
#define __READ(Image, n, axes, places, texel, name, T, encoding)                                        \
    __SAMPLE(Image, int##n, 0, places, name, T, encoding)                                               \
    __SAMPLE(Image, float##n, (encoding == __UNORM ? axes : 0), places, name, T, encoding)              \
    __CL T name(read_only Image argument, int##n at) {                                                  \
        __image image = __IMAGE(argument);                                                              \
        uint flags = CLK_ADDRESS_CLAMP;                                                                 \
        return as_##T(__filter(image, 0, encoding, __UNWRAP places));                                   \
    }
#define __WRITE(Image, n, axes, places, texel, name, T, encoding)               \
    __CL void name(write_only Image image, int##n at, T colour) {               \
        __write_texel(__IMAGE(image), (int3)texel, as_uint4(colour), encoding); \
    }
#define __DEFINE_read_imagef __KINDS(__READ, read_imagef, float4, __UNORM)
#define __DEFINE_read_imagei __KINDS(__READ, read_imagei, int4, __SIGNED_INT)
#define __DEFINE_read_imageui __KINDS(__READ, read_imageui, uint4, __UNSIGNED_INT)
#define __DEFINE_write_imagef __KINDS(__WRITE, write_imagef, float4, __UNORM)
#define __DEFINE_write_imagei __KINDS(__WRITE, write_imagei, int4, __SIGNED_INT)
#define __DEFINE_write_imageui __KINDS(__WRITE, write_imageui, uint4, __UNSIGNED_INT)

#define __QUERY_AS(Access, Image, name, T, ...) \
    __CL T name(Access Image argument) { __image image = __IMAGE(argument); return __VA_ARGS__; }
#define __QUERY(...) __QUERY_AS(read_only, __VA_ARGS__) __QUERY_AS(write_only, __VA_ARGS__)
#define __FIELD_OF(Image, n, axes, places, texel, name, field) __QUERY(Image, name, int, image->field)
#define __DEFINE_get_image_width __KINDS(__FIELD_OF, get_image_width, width)
#define __DEFINE_get_image_height __KINDS(__FIELD_OF, get_image_height, height)
#define __DEFINE_get_image_depth __QUERY(image3d_t, get_image_depth, int, image->depth)
#define __DEFINE_get_image_channel_order __KINDS(__FIELD_OF, get_image_channel_order, order)
#define __DEFINE_get_image_channel_data_type __KINDS(__FIELD_OF, get_image_channel_data_type, data_type)
#define __DEFINE_get_image_array_size                                       \
    __QUERY(image1d_array_t, get_image_array_size, size_t, image->height)   \
    __QUERY(image2d_array_t, get_image_array_size, size_t, image->depth)
#define __DEFINE_get_image_dim                                                                  \
    __QUERY(image2d_t, get_image_dim, int2, (int2)(image->width, image->height))                \
    __QUERY(image2d_array_t, get_image_dim, int2, (int2)(image->width, image->height))          \
    __QUERY(image3d_t, get_image_dim, int4, (int4)(image->width, image->height, image->depth, 0))
