// Warplift doesn't provide cuBLAS. These types let helper headers compile, and a call is an error that says so.
#ifndef CUBLAS_API_H_
#define CUBLAS_API_H_

#include "cuComplex.h"
#include "cuda_runtime.h"

typedef enum cublasStatus_t_enum {
    CUBLAS_STATUS_SUCCESS, CUBLAS_STATUS_NOT_INITIALIZED, CUBLAS_STATUS_ALLOC_FAILED = 3,
    CUBLAS_STATUS_INVALID_VALUE = 7, CUBLAS_STATUS_ARCH_MISMATCH, CUBLAS_STATUS_MAPPING_ERROR = 11,
    CUBLAS_STATUS_EXECUTION_FAILED = 13, CUBLAS_STATUS_INTERNAL_ERROR, CUBLAS_STATUS_NOT_SUPPORTED,
    CUBLAS_STATUS_LICENSE_ERROR
} cublasStatus_t, cublasStatus;
typedef enum cublasOperation_t_enum { CUBLAS_OP_N, CUBLAS_OP_T, CUBLAS_OP_C } cublasOperation_t;
typedef enum cublasFillMode_t_enum { CUBLAS_FILL_MODE_LOWER, CUBLAS_FILL_MODE_UPPER } cublasFillMode_t;
typedef enum cublasSideMode_t_enum { CUBLAS_SIDE_LEFT, CUBLAS_SIDE_RIGHT } cublasSideMode_t;
typedef enum cublasDiagType_t_enum { CUBLAS_DIAG_NON_UNIT, CUBLAS_DIAG_UNIT } cublasDiagType_t;
typedef struct cublasContext *cublasHandle_t;

#define __WL_CUBLAS(name) cublasStatus_t name(__WL_ANY_ARGUMENTS) __WL_REFUSED("Warplift doesn't provide cuBLAS");
__WL_CUBLAS(cublasCreate) __WL_CUBLAS(cublasDestroy) __WL_CUBLAS(cublasInit) __WL_CUBLAS(cublasShutdown)
__WL_CUBLAS(cublasGetError) __WL_CUBLAS(cublasAlloc) __WL_CUBLAS(cublasFree) __WL_CUBLAS(cublasSetStream)
__WL_CUBLAS(cublasSetVector) __WL_CUBLAS(cublasGetVector) __WL_CUBLAS(cublasSetMatrix) __WL_CUBLAS(cublasGetMatrix)
__WL_CUBLAS(cublasSaxpy) __WL_CUBLAS(cublasDaxpy) __WL_CUBLAS(cublasScopy) __WL_CUBLAS(cublasDcopy)
__WL_CUBLAS(cublasSdot) __WL_CUBLAS(cublasDdot) __WL_CUBLAS(cublasSnrm2) __WL_CUBLAS(cublasDnrm2)
__WL_CUBLAS(cublasSscal) __WL_CUBLAS(cublasDscal) __WL_CUBLAS(cublasSgemv) __WL_CUBLAS(cublasDgemv)
__WL_CUBLAS(cublasSgemm) __WL_CUBLAS(cublasDgemm)

#endif
