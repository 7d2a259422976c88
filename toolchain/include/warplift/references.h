// Texture and surface references as the host sees them, and the formats of their texels.
#pragma once

// A texel's channels. `Lane` is the register that one is fetched into, `Normalized` is the texel as floats, and `Four` is
// a vector of four such channels.
template <class T> struct __wl_texel {
    enum { channels = 0, bits = 0, kind = cudaChannelFormatKindNone };
};
#define __WL_TEXEL(T, count, C, L, N, F, K)                                           \
    template <> struct __wl_texel<T> {                                                \
        typedef C Channel;                                                            \
        typedef L Lane;                                                               \
        typedef N Normalized;                                                         \
        typedef F Four;                                                               \
        enum { channels = count, bits = 8 * sizeof(C), kind = cudaChannelFormatKind##K }; \
    };
#define __WL_TEXELS(name, C, L, K)                                                    \
    __WL_TEXEL(C, 1, C, L, float, name##4, K)                                         \
    __WL_TEXEL(name##1, 1, C, L, float1, name##4, K)                                  \
    __WL_TEXEL(name##2, 2, C, L, float2, name##4, K)                                  \
    __WL_TEXEL(name##4, 4, C, L, float4, name##4, K)
__WL_TEXELS(char, signed char, int, Signed)
__WL_TEXELS(uchar, unsigned char, unsigned, Unsigned)
__WL_TEXELS(short, short, int, Signed)
__WL_TEXELS(ushort, unsigned short, unsigned, Unsigned)
__WL_TEXELS(int, int, int, Signed)
__WL_TEXELS(uint, unsigned, unsigned, Unsigned)
__WL_TEXELS(float, float, float, Float)
#ifdef __CHAR_UNSIGNED__
__WL_TEXEL(char, 1, char, unsigned, float, uchar4, Unsigned)
#else
__WL_TEXEL(char, 1, char, int, float, char4, Signed)
#endif

inline cudaChannelFormatDesc __wl_format(int channels, int bits, int kind) {
    cudaChannelFormatDesc format = {
        bits, channels > 1 ? bits : 0, channels > 2 ? bits : 0, channels > 3 ? bits : 0, cudaChannelFormatKind(kind)};
    return format;
}
template <class T> inline cudaChannelFormatDesc cudaCreateChannelDesc() {
    return __wl_format(__wl_texel<T>::channels, __wl_texel<T>::bits, __wl_texel<T>::kind);
}
inline cudaChannelFormatDesc cudaCreateChannelDescHalf() { return __wl_format(1, 16, cudaChannelFormatKindFloat); }
inline cudaChannelFormatDesc cudaCreateChannelDescHalf1() { return cudaCreateChannelDescHalf(); }
inline cudaChannelFormatDesc cudaCreateChannelDescHalf2() { return __wl_format(2, 16, cudaChannelFormatKindFloat); }
inline cudaChannelFormatDesc cudaCreateChannelDescHalf4() { return __wl_format(4, 16, cudaChannelFormatKindFloat); }

#ifdef __CUDA__
#define __WL_REFERENCE(kind) __attribute__((device_builtin_##kind##_type))
#else
#define __WL_REFERENCE(kind)
#endif

template <class T, int type = cudaTextureType1D, cudaTextureReadMode mode = cudaReadModeElementType>
struct __WL_REFERENCE(texture) texture : textureReference {
    texture(int is_normalized = 0, cudaTextureFilterMode filter = cudaFilterModePoint,
            cudaTextureAddressMode address = cudaAddressModeClamp,
            cudaChannelFormatDesc format = cudaCreateChannelDesc<T>())
        : textureReference() {
        normalized = is_normalized, filterMode = filter, channelDesc = format;
        addressMode[0] = addressMode[1] = addressMode[2] = address;
    }
};

template <class T, int type = cudaSurfaceType1D> struct __WL_REFERENCE(surface) surface : surfaceReference {
    surface(cudaChannelFormatDesc format = cudaCreateChannelDesc<T>()) { channelDesc = format; }
};

inline cudaError_t cudaBindTexture(size_t *offset, const textureReference &texture, const void *pointer,
                                   const cudaChannelFormatDesc &format, size_t bytes = UINT_MAX) {
    return cudaBindTexture(offset, &texture, pointer, &format, bytes);
}
inline cudaError_t cudaBindTexture(size_t *offset, const textureReference &texture, const void *pointer,
                                   size_t bytes = UINT_MAX) {
    return cudaBindTexture(offset, &texture, pointer, &texture.channelDesc, bytes);
}
inline cudaError_t cudaBindTexture2D(size_t *offset, const textureReference &texture, const void *pointer,
                                     const cudaChannelFormatDesc &format, size_t width, size_t height, size_t pitch) {
    return cudaBindTexture2D(offset, &texture, pointer, &format, width, height, pitch);
}
inline cudaError_t cudaBindTexture2D(size_t *offset, const textureReference &texture, const void *pointer,
                                     size_t width, size_t height, size_t pitch) {
    return cudaBindTexture2D(offset, &texture, pointer, &texture.channelDesc, width, height, pitch);
}
inline cudaError_t cudaUnbindTexture(const textureReference &texture) { return cudaUnbindTexture(&texture); }
inline cudaError_t cudaGetTextureAlignmentOffset(size_t *offset, const textureReference &texture) {
    return cudaGetTextureAlignmentOffset(offset, &texture);
}

// Binding an array, in a given format or in its own.
#define __WL_BIND_ARRAY(bind, Reference, Array)                                                               \
    inline cudaError_t bind(const Reference &reference, Array array, const cudaChannelFormatDesc &format) {   \
        return bind(&reference, array, &format);                                                              \
    }                                                                                                         \
    inline cudaError_t bind(const Reference &reference, Array array) {                                        \
        cudaChannelFormatDesc format;                                                                         \
        cudaError_t error = __wl_format_of(&format, array);                                                   \
        return error ? error : bind(&reference, array, &format);                                              \
    }
inline cudaError_t __wl_format_of(cudaChannelFormatDesc *format, cudaArray_const_t array) {
    return cudaGetChannelDesc(format, array);
}
inline cudaError_t __wl_format_of(cudaChannelFormatDesc *format, cudaMipmappedArray_const_t mipmaps) {
    cudaArray_t level;
    cudaError_t error = cudaGetMipmappedArrayLevel(&level, mipmaps, 0);
    return error ? error : cudaGetChannelDesc(format, level);
}
__WL_BIND_ARRAY(cudaBindTextureToArray, textureReference, cudaArray_const_t)
__WL_BIND_ARRAY(cudaBindTextureToMipmappedArray, textureReference, cudaMipmappedArray_const_t)
__WL_BIND_ARRAY(cudaBindSurfaceToArray, surfaceReference, cudaArray_const_t)
