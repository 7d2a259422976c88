// Half precision. These cards only convert it, so each operation is done in a wider type and rounded once.
#ifndef __CUDA_FP16_H__
#define __CUDA_FP16_H__

#include <math.h>
#include <string.h>

#include "vector_types.h"

typedef struct __align__(2) { unsigned short x; } __half_raw;
typedef struct __align__(4) { unsigned short x, y; } __half2_raw;

#ifdef __cplusplus
#include "warplift/half_types.h"
#include "warplift/half_arithmetic.h"
#endif

#endif
