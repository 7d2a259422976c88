// Random numbers on the device: XORWOW, which is the default, and Philox. Both give cuRAND's sequences.
#ifndef CURAND_KERNEL_H_
#define CURAND_KERNEL_H_

#include <math.h>

#include "curand.h"

// Marsaglia's XORWOW: a shift register of 160 bits, plus a counter. The layout is cuRAND's, as programs count its bytes.
struct curandStateXORWOW {
    unsigned d, v[5];
    int boxmuller_flag, boxmuller_flag_double;
    float boxmuller_extra;
    double boxmuller_extra_double;
};
typedef curandStateXORWOW curandStateXORWOW_t, curandState_t, curandState;

// Philox 4x32 with ten rounds, by Salmon, Moraes, Dror and Shaw. `STATE` is the next word of `output`.
struct curandStatePhilox4_32_10 {
    uint4 ctr, output;
    uint2 key;
    unsigned STATE;
    int boxmuller_flag, boxmuller_flag_double;
    float boxmuller_extra;
    double boxmuller_extra_double;
};
typedef curandStatePhilox4_32_10 curandStatePhilox4_32_10_t;

#define __WL_LACKING_GENERATOR(name) \
    struct __WL_REFUSED("of cuRAND's generators, Warplift has only XORWOW and Philox") name {};

#ifdef __CUDACC__

__WL_LACKING_GENERATOR(curandStateMRG32k3a) __WL_LACKING_GENERATOR(curandStateMRG32k3a_t)
__WL_LACKING_GENERATOR(curandStateMtgp32) __WL_LACKING_GENERATOR(curandStateMtgp32_t)
__WL_LACKING_GENERATOR(curandStateSobol32) __WL_LACKING_GENERATOR(curandStateSobol32_t)
__WL_LACKING_GENERATOR(curandStateSobol64) __WL_LACKING_GENERATOR(curandStateSobol64_t)

#include "warplift/random_generators.h"
#include "warplift/random_distributions.h"

#endif
#endif
