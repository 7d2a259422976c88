// The approximations that are written once for both types.
#include "roots.h"
#include "exponential.h"
#include "logarithm.h"
#include "trigonometric.h"
#include "inverse_trigonometric.h"
#include "hyperbolic.h"
#include "error_functions.h"
