// An image's texels, in each format.
#pragma once
#include "rounding.h"

// What an image argument points to. See `ImageDescriptor`.
typedef struct {
    uint address, address_high, width, height, depth, row_pitch, slice_pitch, order, data_type;
    uint texel_bytes, channel_bits, encoding, layout;
    // A digit for each of red, green, blue and alpha, which says where it is stored, or is __MISSING.
    uint sources;
    // A digit for each stored channel, which says whether it holds red, green, blue or alpha.
    uint colours;
} __image_fields;
typedef __constant __image_fields *__image;

enum { __UNORM, __SNORM, __UNSIGNED_INT, __SIGNED_INT, __HALF_FLOAT, __FLOAT };
// The common layouts have short code of their own.
enum { __ANY_LAYOUT, __ONE_WORD, __FOUR_WORDS, __FOUR_BYTES };
enum { __MISSING = 4 };

__CL int __is_inside(__image image, int3 at) {
    return ((uint)at.x < image->width) & ((uint)at.y < image->height) & ((uint)at.z < image->depth);
}

__CL __global void *__texel_address(__image image, int3 at, uint bytes) {
    size_t start = (size_t)((ulong)image->address_high << 32 | image->address);
    uint offset = (uint)at.z * image->slice_pitch + (uint)at.y * image->row_pitch + (uint)at.x * bytes;
    return (__global void *)(start + offset);
}

__CL uint __element(uint4 words, uint index) {
    return index & 2 ? (index & 1 ? words.w : words.z) : index & 1 ? words.y : words.x;
}

// A channel, as the bits of the float or integer that a kernel sees. `raw` has the stored bits at its top.
__CL uint __decode(uint raw, uint bits, uint encoding) {
    uint plain = raw >> (32 - bits);
    int extended = (int)raw >> (32 - bits);
    switch (encoding) {
    case __UNORM: return as_uint(plain * (bits == 8 ? 1 / 255.0f : 1 / 65535.0f));
    case __SNORM: return as_uint(__greater(extended * (bits == 8 ? 1 / 127.0f : 1 / 32767.0f), -1.0f));
    case __SIGNED_INT: return extended;
    case __HALF_FLOAT: return as_uint(__from_half(plain));
    default: return plain;
    }
}

__CL uint __encode(uint value, uint bits, uint encoding) {
    uint most = ~0u >> (32 - bits);
    int most_signed = most >> 1, whole = value;
    float real = as_float(value);
    switch (encoding) {
    case __UNORM: return (uint)__whole_rte(__nvvm_saturate_f(real) * most);
    case __SNORM:
        whole = __whole_rte(__lesser(__greater(real * most_signed, (float)~most_signed), (float)most_signed));
        return real != real ? 0 : whole & most;
    case __UNSIGNED_INT: return value < most ? value : most;
    case __SIGNED_INT: return (whole > most_signed ? most_signed : whole < ~most_signed ? ~most_signed : whole) & most;
    case __HALF_FLOAT: return __half_rte(real);
    default: return value;
    }
}

__CL uint __opaque(uint encoding) { return encoding == __UNSIGNED_INT || encoding == __SIGNED_INT ? 1 : as_uint(1.0f); }

// The border's colour is that of a texel of zeros.
__CL_RARE __attribute__((pure)) uint4 __read_any_texel(__image image, int3 at) {
    uint bytes = image->texel_bytes, bits = image->channel_bits;
    __global void *place = __texel_address(image, at, bytes);
    uint4 words = 0, result;
    if (__is_inside(image, at)) {
        if (bytes == 16) words = *(__global uint4 *)place;
        else if (bytes == 8) words.xy = *(__global uint2 *)place;
        else if (bytes == 4) words.x = *(__global uint *)place;
        else words.x = bytes == 2 ? *(__global ushort *)place : *(__global uchar *)place;
    }
    __UNROLLED(4) {
        uint source = image->sources >> 4 * i & 15, first = source * bits;
        uint value = __decode(__element(words, first >> 5) << (32 - bits - (first & 31)), bits, image->encoding);
        result[i] = source != __MISSING ? value : i == 3 ? __opaque(image->encoding) : 0;
    }
    return result;
}

__CL_RARE void __write_any_texel(__image image, int3 at, uint4 colour) {
    uint bytes = image->texel_bytes, bits = image->channel_bits;
    __global void *place = __texel_address(image, at, bytes);
    uint4 words;
    __UNROLLED(4) words[i] = __encode(__element(colour, image->colours >> 4 * i), bits, image->encoding);
    if (bits == 8) words.x |= words.y << 8 | words.z << 16 | words.w << 24;
    if (bits == 16) words.xy = words.xz | words.yw << 16;
    if (bytes == 16) *(__global uint4 *)place = words;
    else if (bytes == 8) *(__global uint2 *)place = words.xy;
    else if (bytes == 4) *(__global uint *)place = words.x;
    else if (bytes == 2) *(__global ushort *)place = words.x;
    else *(__global uchar *)place = words.x;
}

// `layout` is the image's, and `encoding` is what the kernel asks for. Both are constants.
__CL uint4 __read_texel(__image image, int3 at, uint layout, uint encoding) {
    if (layout == __ANY_LAYOUT) return __read_any_texel(image, at);
    int is_inside = __is_inside(image, at);
    __global void *place = __texel_address(image, is_inside ? at : (int3)0, layout == __FOUR_WORDS ? 16 : 4);
    uint mask = -is_inside;
    if (layout == __FOUR_WORDS) return *(__global uint4 *)place & mask;
    uint word = *(__global uint *)place & mask;
    uint4 result = {word, 0, 0, __opaque(encoding)};
    if (layout == __FOUR_BYTES) __UNROLLED(4) result[i] = __decode(word << (24 - 8 * i), 8, encoding);
    return result;
}

__CL void __write_texel(__image image, int3 at, uint4 colour, uint encoding) {
    if (!__is_inside(image, at)) return;
    if (image->layout == __FOUR_WORDS) {
        *(__global uint4 *)__texel_address(image, at, 16) = colour;
    } else if (image->layout == __ANY_LAYOUT) {
        __write_any_texel(image, at, colour);
    } else {
        uint packed = 0;
        __UNROLLED(4) packed |= __encode(colour[i], 8, encoding) << 8 * i;
        *(__global uint *)__texel_address(image, at, 4) = image->layout == __ONE_WORD ? colour.x : packed;
    }
}
