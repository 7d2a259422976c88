// The error function, its complements and inverses, and the normal distribution.

__M_LARGE __m_real __m_erf(__m_real x) {
    int twos;
    __m_real size = __m_abs(x), near = __m_fma(size, __m_erf_fit(x * x), size);
    __m_real exponent = size * (__m_erf_tail_fit(size) - size);
    __m_real power = __m_unscaled_exp(__m_pair_of(exponent, (__m_real)-0.0f), &twos).high;
    __m_real far = __m_fma(-power, __m_power_of_two(twos), 1);
    return __m_with_sign(size < 1 ? near : size > __M_PICK(4, 6) ? 1 : far, x);
}

// e^(x^2) erfc(x), for x from 0 to 2^60, in Shepherd and Laframboise's variable.
__M_SMALL __m_pair __m_reduced_erfcx(__m_real x) {
    __m_real t = __m_value(__m_pair_quotient(__m_sum(x, (__m_real)-3), __m_sum(x, (__m_real)3)));
    return __m_pair_quotient(__m_ordered_sum((__m_real)1, __m_erfcx_fit(t)), __m_sum((__m_real)1, 2 * x));
}

// `factor` e^x, for a factor that is near 1 or a little less.
__M_SMALL __m_real __m_exp_times(__m_pair x, __m_pair factor) {
    int twos;
    __m_real product = __m_rounded_product(__m_unscaled_exp(x, &twos), factor.high, factor.low);
    return __m_scaled_exp(product, twos, x.high, (__m_real)__M_EXP_REACH);
}

__M_LARGE __m_real __m_erfc(__m_real x) {
    __m_real tail = __m_exp_times(__m_product(x, -x), __m_reduced_erfcx(__m_abs(x)));
    return x < 0 ? 2 - tail : tail;
}

__M_LARGE __m_real __m_erfcx(__m_real x) {
    if (x > 0x1p60f) return __M_INVERSE_SQRT_PI / x;
    __m_real tail = __m_value(__m_reduced_erfcx(__m_abs(x)));
    return x < -30 ? __M_INFINITY : x < 0 ? __m_fma(2, __m_pair_exp(__m_product(x, x)), -tail) : tail;
}

__M_LARGE __m_real __m_normcdf(__m_real x) {
    __m_real scaled = __m_fma(__m_abs(x), __M_SQRT_HALF, __m_abs(x) * __M_SQRT_HALF_LOW);
    __m_real tail = 0.5f * __m_exp_times(__m_product(x, x * -0.5f), __m_reduced_erfcx(scaled));
    return x > 0 ? 1 - tail : tail;
}

// erfinv(x), given 1 - |x| and 1 - x^2 too, in Giles's variable.
__M_LARGE __m_real __m_reduced_erfinv(__m_pair x, __m_real tail, __m_real rest) {
    __m_real w = -__m_log(rest);
    if (__builtin_expect(w > 6.25f, 0)) {
        w = -__m_log(tail);
        __m_real root = __m_sqrt(w), excess = __m_erfcinv_fit(__m_reciprocal(__m_log(w)));
        return __m_with_sign(w == __M_INFINITY ? w : __m_fma(root, excess, root), x.high);
    }
    __m_real excess = __m_erfinv_fit(w);
    return __m_with_sign(x.high + __m_fma(x.high, excess, __m_fma(x.low, excess, x.low)), x.high);
}

__M_SMALL __m_real __m_erfinv(__m_real x) {
    return __m_reduced_erfinv(__m_pair_of(x, (__m_real)0), 1 - __m_abs(x), __m_fma(x, -x, 1));
}
__M_SMALL __m_real __m_erfcinv(__m_real y) {
    return __m_reduced_erfinv(__m_sum((__m_real)1, -y), __m_fmin(y, 2 - y), __m_fma(y, -y, 2 * y));
}
__M_SMALL __m_real __m_normcdfinv(__m_real p) {
    __m_real x = -2 * __m_erfcinv(2 * p);
    return __m_is_finite(x) ? __m_fma(x, __M_SQRT_HALF, __m_times(x, __M_SQRT_HALF_LOW)) : x;
}
