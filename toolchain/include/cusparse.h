// Warplift doesn't provide cuSPARSE. These types let helper headers compile, and a call is an error that says so.
#ifndef CUSPARSE_H_
#define CUSPARSE_H_

#include "cuComplex.h"
#include "cuda_runtime.h"

typedef enum cusparseStatus_t_enum {
    CUSPARSE_STATUS_SUCCESS, CUSPARSE_STATUS_NOT_INITIALIZED, CUSPARSE_STATUS_ALLOC_FAILED,
    CUSPARSE_STATUS_INVALID_VALUE, CUSPARSE_STATUS_ARCH_MISMATCH, CUSPARSE_STATUS_MAPPING_ERROR,
    CUSPARSE_STATUS_EXECUTION_FAILED, CUSPARSE_STATUS_INTERNAL_ERROR, CUSPARSE_STATUS_MATRIX_TYPE_NOT_SUPPORTED,
    CUSPARSE_STATUS_ZERO_PIVOT, CUSPARSE_STATUS_NOT_SUPPORTED
} cusparseStatus_t;
typedef struct cusparseContext *cusparseHandle_t;
typedef struct cusparseMatDescr *cusparseMatDescr_t;

#define __WL_CUSPARSE(name) cusparseStatus_t name(__WL_ANY_ARGUMENTS) __WL_REFUSED("Warplift doesn't provide cuSPARSE");
__WL_CUSPARSE(cusparseCreate) __WL_CUSPARSE(cusparseDestroy) __WL_CUSPARSE(cusparseCreateMatDescr)

#endif
