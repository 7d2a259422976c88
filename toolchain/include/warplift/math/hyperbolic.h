// Hyperbolic functions, and their inverses.

// (e^x + sign e^-x) / 2, for an x that is not negative.
__M_SMALL __m_real __m_half_exps(__m_real x, __m_real sign) {
    int twos;
    __m_pair power = __m_unscaled_exp(__m_pair_of(x, (__m_real)-0.0f), &twos);
    __m_real inverse = __m_reciprocal(power.high), weight = sign * __m_power_of_two(x < 40 ? -2u * twos : -120u);
    __m_pair sum = __m_ordered_sum(power.high, __m_times(inverse, weight));
    __m_real low = __m_fma(power.low, __m_fma(inverse * inverse, -weight, 1), sum.low);
    return __m_scaled_exp(sum.high + low, (int)(twos - 1u), x, (__m_real)__M_EXP_REACH);
}

__M_LARGE __m_real __m_cosh(__m_real x) { return __m_half_exps(__m_abs(x), (__m_real)1); }

__M_LARGE __m_real __m_sinh(__m_real x) {
    __m_real size = __m_abs(x), z = x * x;
    return __m_with_sign(size < 1 ? __m_fma(size * z, __m_sinh_fit(z), size) : __m_half_exps(size, (__m_real)-1), x);
}

__M_LARGE __m_real __m_tanh(__m_real x) {
    int twos;
    __m_real size = __m_abs(x), z = x * x;
    __m_real power = __m_unscaled_exp(__m_pair_of(2 * size, (__m_real)-0.0f), &twos).high;
    __m_real far = __m_fma(__m_reciprocal(__m_fma(power, __m_power_of_two(twos), 1)), -2, 1);
    return __m_with_sign(size < 0.75f ? __m_fma(size * z, __m_tanh_fit(z), size) : size > 20 ? 1 : far, x);
}

// ln(x + sqrt(x^2 + one)), for a finite x that is not negative.
__M_SMALL __m_real __m_area(__m_real x, __m_real one) {
    __m_pair square = __m_pair_plus(__m_product(x, x), one);
    __m_pair sum = __m_pair_plus(__m_pair_sqrt(__m_ordered_sum(square.high, square.low)), x);
    int is_large = x > 0x1p30f;
    return __m_log_of_pair(is_large ? __m_pair_of(x, (__m_real)0) : sum, is_large ? __M_LN2 : 0);
}

// Below this, x^3 is lost beside x.
#define __M_TINY __M_PICK(0x1p-13f, 0x1p-27f)

__M_LARGE __m_real __m_asinh(__m_real x) {
    __m_real size = __m_abs(x);
    return size > __M_TINY && size < __M_INFINITY ? __m_with_sign(__m_area(size, (__m_real)1), x) : x;
}

__M_LARGE __m_real __m_acosh(__m_real x) { return x < 1 ? __M_NAN : x < __M_INFINITY ? __m_area(x, (__m_real)-1) : x; }

__M_LARGE __m_real __m_atanh(__m_real x) {
    __m_real size = __m_abs(x);
    __m_pair ratio = __m_pair_quotient(__m_ordered_sum((__m_real)1, size), __m_ordered_sum((__m_real)1, -size));
    __m_real result = size < 1 ? 0.5f * __m_log_of_pair(ratio, (__m_real)-0.0f) : size == 1 ? __M_INFINITY : __M_NAN;
    return size < __M_TINY ? x : __m_with_sign(result, x);
}
