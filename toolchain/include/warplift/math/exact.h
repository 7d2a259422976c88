// The functions whose results are exact.

__M_SMALL __m_real __m_fabs(__m_real x) { return __m_abs(x); }
__M_SMALL __m_real __m_copysign(__m_real x, __m_real sign) { return __m_with_sign(x, sign); }
__M_SMALL __m_real __m_floor(__m_real x) { return __M_PICK(__builtin_floorf, __builtin_floor)(x); }
__M_SMALL __m_real __m_ceil(__m_real x) { return __M_PICK(__builtin_ceilf, __builtin_ceil)(x); }
__M_SMALL __m_real __m_trunc(__m_real x) { return __M_PICK(__builtin_truncf, __builtin_trunc)(x); }
__M_SMALL __m_real __m_rint(__m_real x) { return __M_PICK(__builtin_rintf, __builtin_rint)(x); }
__M_SMALL __m_real __m_nearbyint(__m_real x) { return __m_rint(x); }
__M_SMALL __m_real __m_fmin(__m_real a, __m_real b) { return __M_PICK(__builtin_fminf, __builtin_fmin)(a, b); }
__M_SMALL __m_real __m_fmax(__m_real a, __m_real b) { return __M_PICK(__builtin_fmaxf, __builtin_fmax)(a, b); }
__M_SMALL __m_real __m_fdim(__m_real a, __m_real b) { return a <= b ? 0 : a - b; }
__M_SMALL int __m_is_finite(__m_real x) { return __m_abs(x) < __M_INFINITY; }

__M_SMALL __m_real __m_round(__m_real x) {
    __m_real under_half = __M_PICK(0x1.fffffep-2f, __M_DOUBLE(0x1.fffffffffffffp-2));
    return __m_trunc(x + __m_with_sign(under_half, x));
}

// What is left of x without its whole part.
__M_SMALL __m_real __m_fraction(__m_real x) {
    return __m_with_sign(__m_abs(x) == __M_INFINITY ? 0 : x - __m_trunc(x), x);
}

// The two results of frexp.
__M_SMALL int __m_exponent(__m_real x) {
    int lift = __m_abs(x) < __M_LEAST_NORMAL ? 64 : 0;
    int biased = (__m_top(x * __m_power_of_two(lift)) & 0x7fffffff) >> __M_SHIFT;
    return x != 0 && __m_is_finite(x) ? biased - (__M_BIAS - 1) - lift : 0;
}
__M_SMALL __m_real __m_significand(__m_real x) {
    __m_real normal = __m_abs(x) < __M_LEAST_NORMAL ? x * 0x1p64f : x;
    unsigned top = (unsigned)__m_top(normal) & ~((2u * __M_BIAS + 1) << __M_SHIFT);
    return x != 0 && __m_is_finite(x) ? __m_with_top(normal, top | (__M_BIAS - 1) << __M_SHIFT) : x;
}

__M_SMALL int __m_ilogb(__m_real x) {
    return x == 0 || x != x ? -0x7fffffff - 1 : __m_is_finite(x) ? __m_exponent(x) - 1 : 0x7fffffff;
}
__M_SMALL __m_real __m_logb(__m_real x) {
    return x == 0 ? -__M_INFINITY : __m_is_finite(x) ? (__m_real)(__m_exponent(x) - 1) : __m_abs(x);
}

__M_LARGE __m_real __m_ldexp(__m_real x, int n) {
    if (n > -__M_BIAS && n <= __M_BIAS) return x * __m_power_of_two(n);
    int reach = __M_BIAS + 64, total = (n < -4096 ? -4096 : n > 4096 ? 4096 : n) + __m_exponent(x);
    return __m_scale(__m_significand(x), total < -reach ? -reach : total > reach ? reach : total);
}

__M_LARGE __m_real __m_nextafter(__m_real x, __m_real y) {
    if (x != x || y != y) return x + y;
    if (x == y) return y;
    if (x == 0) return __m_with_sign(__m_from_bits(__m_bits((__m_real)0) + 1), y);
    return __m_from_bits((x < y) == (x > 0) ? __m_bits(x) + 1 : __m_bits(x) - 1);
}

// Long division of finite positive numbers, with digits as large as an exact step allows. Gives what is left, and the
// lowest bits of the quotient.
__M_LARGE __m_real __m_divide(__m_real a, __m_real b, unsigned *quotient) {
    *quotient = 0;
    while (a >= b) {
        int shift = 0;
        __m_real step = b;
        if (a >= b * __M_PICK(0x1p22f, 0x1p30f)) {
            shift = __m_exponent(a) - __m_exponent(b) - __M_PICK(21, 29);
            step = __m_ldexp(b, shift);
        }
        __m_real digit = __m_trunc(a / step);
        // The rounded quotient may be one too many.
        if (__m_fma(-digit, step, a) < 0) digit -= 1;
        digit = __m_fmax(digit, (__m_real)1);
        a = __m_fma(-digit, step, a);
        *quotient += shift < 32 ? (unsigned)digit << shift : 0;
    }
    return a;
}

__M_LARGE __m_real __m_fmod(__m_real x, __m_real y) {
    unsigned quotient;
    if (!(__m_is_finite(x) && __m_abs(y) > 0)) return __M_NAN;
    return __m_with_sign(__m_divide(__m_abs(x), __m_abs(y), &quotient), x);
}

__M_LARGE __m_real __m_remquo(__m_real x, __m_real y, int *low_bits) {
    unsigned quotient;
    *low_bits = 0;
    if (!(__m_is_finite(x) && __m_abs(y) > 0)) return __M_NAN;
    __m_real rest = __m_divide(__m_abs(x), __m_abs(y), &quotient), missing = __m_abs(y) - rest;
    if (missing < rest || (missing == rest && (quotient & 1))) rest = -missing, quotient++;
    *low_bits = (__m_top(x) ^ __m_top(y)) < 0 ? -(int)(quotient & 0x7f) : (int)(quotient & 0x7f);
    return __m_top(x) < 0 ? -rest : rest;
}

__M_SMALL __m_real __m_remainder(__m_real x, __m_real y) {
    int low_bits;
    return __m_remquo(x, y, &low_bits);
}
