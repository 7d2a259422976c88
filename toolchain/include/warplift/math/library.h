// The device maths library, in the common subset of CUDA C++ and OpenCL C.
//
// Each function is `__m_NAME`, overloaded for float and double. Most are written once, for `__m_real`, in files that
// are included for each type. A warp runs both sides of a branch, so special values are selected, not branched to.
// Every multiply-add is explicit, so that no compiler option changes a result.
#pragma once

#include "basics.h"
#include "generated/constants.h"

#define __M_PICK(of_float, of_double) of_double
#include "generated/fits_double.h"
#include "generated/fits_special.h"
#include "huge_angle.h"
#include "elementary.h"
#include "gamma.h"
#ifndef __OPENCL_C_VERSION__
#include "generated/bessel_pieces.h"
#include "bessel.h"
#endif
#undef __M_PICK

#define __M_PICK(of_float, of_double) of_float
#include "generated/fits_float.h"
#include "elementary.h"
#undef __M_PICK
