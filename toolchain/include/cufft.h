// Warplift doesn't provide cuFFT. These types let helper headers compile, and a call is an error that says so.
#ifndef _CUFFT_H_
#define _CUFFT_H_

#include "cuComplex.h"
#include "driver_types.h"

typedef enum cufftResult_t {
    CUFFT_SUCCESS, CUFFT_INVALID_PLAN, CUFFT_ALLOC_FAILED, CUFFT_INVALID_TYPE, CUFFT_INVALID_VALUE,
    CUFFT_INTERNAL_ERROR, CUFFT_EXEC_FAILED, CUFFT_SETUP_FAILED, CUFFT_INVALID_SIZE, CUFFT_UNALIGNED_DATA,
    CUFFT_INCOMPLETE_PARAMETER_LIST, CUFFT_INVALID_DEVICE, CUFFT_PARSE_ERROR, CUFFT_NO_WORKSPACE, CUFFT_NOT_IMPLEMENTED,
    CUFFT_LICENSE_ERROR, CUFFT_NOT_SUPPORTED
} cufftResult;
typedef enum cufftType_t {
    CUFFT_C2C = 0x29, CUFFT_R2C, CUFFT_C2R = 0x2c, CUFFT_Z2Z = 0x69, CUFFT_D2Z, CUFFT_Z2D = 0x6c
} cufftType;
typedef int cufftHandle;
typedef float cufftReal;
typedef double cufftDoubleReal;
typedef cuComplex cufftComplex;
typedef cuDoubleComplex cufftDoubleComplex;
#define CUFFT_FORWARD (-1)
#define CUFFT_INVERSE 1

#define __WL_CUFFT(name) cufftResult name(__WL_ANY_ARGUMENTS) __WL_REFUSED("Warplift doesn't provide cuFFT");
__WL_CUFFT(cufftCreate) __WL_CUFFT(cufftDestroy) __WL_CUFFT(cufftPlan1d) __WL_CUFFT(cufftPlan2d) __WL_CUFFT(cufftPlan3d)
__WL_CUFFT(cufftPlanMany) __WL_CUFFT(cufftSetStream) __WL_CUFFT(cufftExecC2C) __WL_CUFFT(cufftExecR2C)
__WL_CUFFT(cufftExecC2R) __WL_CUFFT(cufftExecZ2Z) __WL_CUFFT(cufftExecD2Z) __WL_CUFFT(cufftExecZ2D)

#endif
