// Starting, stepping and skipping the generators of curand_kernel.h.
#pragma once

template <class State> __WL_DEVICE void __wl_forget_normals(State *state) {
    state->boxmuller_flag = state->boxmuller_flag_double = 0;
    state->boxmuller_extra = state->boxmuller_extra_double = 0;
}

// XORWOW

static const unsigned __wl_xorwow_stride = 362437;
static __device__ const unsigned __wl_xorwow_jumps[131][5] = {
#include "xorwow_jumps.h"
};

__WL_DEVICE void __wl_xorwow_shift(unsigned *v) {
    unsigned t = v[0] ^ v[0] >> 2;
    v[0] = v[1], v[1] = v[2], v[2] = v[3], v[3] = v[4];
    v[4] ^= v[4] << 4 ^ t ^ t << 1;
}

// Moves the register on by count * 2^scale steps. It is linear, so a far state is a sum of the next 160.
static __device__ inline void __wl_xorwow_jump(curandState *state, __wl_u64 count, int scale) {
    unsigned v[5];
    __builtin_memcpy(v, state->v, sizeof v);
    for (; count; count &= count - 1) {
        const unsigned *polynomial = __wl_xorwow_jumps[scale + __ffsll(count) - 1];
        unsigned sum[5] = {0};
#pragma nounroll
        for (int word = 0; word < 5; word++) {
            unsigned terms = polynomial[word];
#pragma unroll
            for (int bit = 0; bit < 32; bit++) {
                unsigned taken = -(terms >> bit & 1);
                for (int i = 0; i < 5; i++) sum[i] ^= v[i] & taken;
                __wl_xorwow_shift(v);
            }
        }
        __builtin_memcpy(v, sum, sizeof v);
    }
    __builtin_memcpy(state->v, v, sizeof v);
}

__WL_DEVICE void skipahead(__wl_u64 count, curandState *state) {
    __wl_xorwow_jump(state, count, 0);
    state->d += __wl_xorwow_stride * unsigned(count);
}
__WL_DEVICE void skipahead_sequence(__wl_u64 count, curandState *state) { __wl_xorwow_jump(state, count, 67); }

__WL_DEVICE void curand_init(__wl_u64 seed, __wl_u64 sequence, __wl_u64 offset, curandState *state) {
    unsigned low = 1099087573u * (unsigned(seed) ^ 0xaad26b49), high = 2591861531u * (unsigned(seed >> 32) ^ 0xf7dcefdd);
    state->d = 6615241 + high + low;
    state->v[0] = 123456789 + low, state->v[1] = 362436069 ^ low, state->v[2] = 521288629 + high;
    state->v[3] = 88675123 ^ high, state->v[4] = 5783321 + low;
    skipahead_sequence(sequence, state);
    skipahead(offset, state);
    __wl_forget_normals(state);
}

__WL_DEVICE unsigned curand(curandState *state) {
    __wl_xorwow_shift(state->v);
    return state->v[4] + (state->d += __wl_xorwow_stride);
}

// Philox

// Adds to the two halves of the counter, and works out its four words.
static __device__ inline void __wl_philox_move(curandStatePhilox4_32_10 *state, __wl_u64 blocks, __wl_u64 sequences) {
    __wl_u64 low = __wl_pair(state->ctr.x, state->ctr.y) + blocks;
    __wl_u64 high = __wl_pair(state->ctr.z, state->ctr.w) + sequences + (low < blocks);
    uint4 c = state->ctr = make_uint4(low, low >> 32, high, high >> 32);
    uint2 key = state->key;
    for (int round = 0; round < 10; round++, key.x += 0x9e3779b9, key.y += 0xbb67ae85) {
        __wl_u64 first = 0xd2511f53ull * c.x, second = 0xcd9e8d57ull * c.z;
        c = make_uint4(second >> 32 ^ c.y ^ key.x, second, first >> 32 ^ c.w ^ key.y, first);
    }
    state->output = c;
}

__WL_DEVICE void skipahead(__wl_u64 count, curandStatePhilox4_32_10 *state) {
    unsigned word = state->STATE + count % 4;
    state->STATE = word % 4;
    __wl_philox_move(state, count / 4 + word / 4, 0);
}
__WL_DEVICE void skipahead_sequence(__wl_u64 count, curandStatePhilox4_32_10 *state) {
    __wl_philox_move(state, 0, count);
}

__WL_DEVICE void curand_init(__wl_u64 seed, __wl_u64 sequence, __wl_u64 offset, curandStatePhilox4_32_10 *state) {
    state->ctr = make_uint4(0, 0, sequence, sequence >> 32);
    state->key = make_uint2(seed, seed >> 32);
    state->STATE = 0;
    skipahead(offset, state);
    __wl_forget_normals(state);
}

__WL_DEVICE unsigned curand(curandStatePhilox4_32_10 *state) {
    uint4 words = state->output;
    unsigned at = state->STATE;
    state->STATE = (at + 1) % 4;
    if (at == 3) __wl_philox_move(state, 1, 0);
    return at == 0 ? words.x : at == 1 ? words.y : at == 2 ? words.z : words.w;
}

__WL_DEVICE uint4 curand4(curandStatePhilox4_32_10 *state) {
    unsigned x = curand(state), y = curand(state), z = curand(state);
    return make_uint4(x, y, z, curand(state));
}
