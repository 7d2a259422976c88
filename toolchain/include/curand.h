// Warplift doesn't provide cuRAND's host library. These types let helper headers compile, and a call is an error.
#ifndef CURAND_H_
#define CURAND_H_

#include "cuda_runtime.h"

typedef enum curandStatus {
    CURAND_STATUS_SUCCESS, CURAND_STATUS_VERSION_MISMATCH = 100, CURAND_STATUS_NOT_INITIALIZED,
    CURAND_STATUS_ALLOCATION_FAILED, CURAND_STATUS_TYPE_ERROR, CURAND_STATUS_OUT_OF_RANGE,
    CURAND_STATUS_LENGTH_NOT_MULTIPLE, CURAND_STATUS_DOUBLE_PRECISION_REQUIRED, CURAND_STATUS_LAUNCH_FAILURE = 201,
    CURAND_STATUS_PREEXISTING_FAILURE, CURAND_STATUS_INITIALIZATION_FAILED, CURAND_STATUS_ARCH_MISMATCH,
    CURAND_STATUS_INTERNAL_ERROR = 999
} curandStatus_t;
typedef enum curandRngType {
    CURAND_RNG_PSEUDO_DEFAULT = 100, CURAND_RNG_PSEUDO_XORWOW, CURAND_RNG_PSEUDO_MRG32K3A = 121,
    CURAND_RNG_PSEUDO_MTGP32 = 141, CURAND_RNG_PSEUDO_MT19937, CURAND_RNG_PSEUDO_PHILOX4_32_10 = 161,
    CURAND_RNG_QUASI_DEFAULT = 200, CURAND_RNG_QUASI_SOBOL32, CURAND_RNG_QUASI_SCRAMBLED_SOBOL32,
    CURAND_RNG_QUASI_SOBOL64, CURAND_RNG_QUASI_SCRAMBLED_SOBOL64
} curandRngType_t;
typedef struct curandGenerator_st *curandGenerator_t;

#define __WL_CURAND(name) curandStatus_t name(__WL_ANY_ARGUMENTS) \
    __WL_REFUSED("Warplift doesn't provide cuRAND's host library, only curand_kernel.h");
__WL_CURAND(curandCreateGenerator) __WL_CURAND(curandCreateGeneratorHost) __WL_CURAND(curandDestroyGenerator)
__WL_CURAND(curandSetStream) __WL_CURAND(curandSetPseudoRandomGeneratorSeed) __WL_CURAND(curandSetGeneratorOffset)
__WL_CURAND(curandGenerate) __WL_CURAND(curandGenerateUniform) __WL_CURAND(curandGenerateUniformDouble)
__WL_CURAND(curandGenerateNormal) __WL_CURAND(curandGenerateNormalDouble)

#endif
