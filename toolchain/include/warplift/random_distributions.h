// The distributions of curand_kernel.h. Uniform values lie in (0, 1], and normal ones are made in pairs, by Box and Muller.
#pragma once

template <class State> __WL_DEVICE float curand_uniform(State *state) { return curand(state) * 0x1p-32f + 0x1p-33f; }

template <class State> __WL_DEVICE double __wl_uniform_53_bits(State *state) {
    __wl_u64 low = curand(state), high = curand(state);
    return (low ^ high << 21) * 0x1p-53 + 0x1p-54;
}
__WL_DEVICE double curand_uniform_double(curandState *state) { return __wl_uniform_53_bits(state); }
__WL_DEVICE double curand_uniform_double(curandStatePhilox4_32_10 *state) { return curand(state) * 0x1p-32 + 0x1p-32; }

template <class State> __WL_DEVICE float2 curand_normal2(State *state) {
    const float turn = 0x1p-32f * 6.2831855f;
    float radius = sqrtf(-2 * logf(curand_uniform(state))), angle = curand(state) * turn + turn / 2;
    return make_float2(__sinf(angle) * radius, __cosf(angle) * radius);
}
template <class State> __WL_DEVICE double2 curand_normal2_double(State *state) {
    double radius = sqrt(-2 * log(__wl_uniform_53_bits(state))), half_turns = 2 * __wl_uniform_53_bits(state);
    return make_double2(sinpi(half_turns) * radius, cospi(half_turns) * radius);
}

#define __WL_NORMALS(T, suffix, exponential)                                                             \
    template <class State> __WL_DEVICE T curand_normal##suffix(State *state) {                           \
        state->boxmuller_flag##suffix ^= 1;                                                              \
        if (!state->boxmuller_flag##suffix) return state->boxmuller_extra##suffix;                       \
        T##2 pair = curand_normal2##suffix(state);                                                       \
        state->boxmuller_extra##suffix = pair.y;                                                         \
        return pair.x;                                                                                   \
    }                                                                                                    \
    template <class State> __WL_DEVICE T curand_log_normal##suffix(State *state, T mean, T deviation) {  \
        return exponential(mean + deviation * curand_normal##suffix(state));                             \
    }                                                                                                    \
    template <class State> __WL_DEVICE T##2 curand_log_normal2##suffix(State *state, T mean, T deviation) { \
        T##2 pair = curand_normal2##suffix(state);                                                       \
        return make_##T##2(exponential(mean + deviation * pair.x), exponential(mean + deviation * pair.y)); \
    }
__WL_NORMALS(float, , expf)
__WL_NORMALS(double, _double, exp)

__WL_DEVICE float4 curand_uniform4(curandStatePhilox4_32_10 *state) {
    float x = curand_uniform(state), y = curand_uniform(state), z = curand_uniform(state);
    return make_float4(x, y, z, curand_uniform(state));
}
__WL_DEVICE double2 curand_uniform2_double(curandStatePhilox4_32_10 *state) {
    double x = __wl_uniform_53_bits(state);
    return make_double2(x, __wl_uniform_53_bits(state));
}
__WL_DEVICE float4 curand_normal4(curandStatePhilox4_32_10 *state) {
    float2 first = curand_normal2(state), second = curand_normal2(state);
    return make_float4(first.x, first.y, second.x, second.y);
}

template <class State> __device__ unsigned curand_poisson(State *, double)
    __WL_REFUSED("Warplift doesn't provide cuRAND's Poisson distribution");
