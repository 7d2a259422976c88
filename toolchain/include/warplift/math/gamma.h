// The gamma function, and its logarithm. A float's are a double's, rounded.

// From gamma(1 + t), for t within a half of zero, by the recurrence. Every factor is exact.
__M_LARGE double __m_tgamma(double x) {
    double whole = __m_rint(x), t = x - whole;
    if (__m_abs(x) < 0x1p-60f) return 1 / x;
    if (x != x || (x < 0 && x == whole)) return __M_NAN;
    if (x > 172) return __M_INFINITY;
    if (x < -190) return __m_with_sign(0, __m_sinpi(x));
    __m_pair inverse = __m_ordered_sum((double)1, __m_times(t, __m_rgamma_fit(t)));
    // The product starts small, so that it stays finite.
    double small = __M_DOUBLE(0x1p-300);
    __m_pair product = {small, 0};
    for (double step = whole > 0 ? 1 : whole; step < (whole > 0 ? whole : 1); step++) {
        product = __m_pair_times(product, t + step);
    }
    if (whole > 0) return __m_value(__m_pair_quotient(product, inverse)) * (1 / small);
    return __m_value(__m_pair_quotient(__m_pair_of((double)1, (double)0), __m_pair_product(product, inverse))) * small;
}

// For a positive, finite x.
__M_LARGE double __m_positive_lgamma(double x) {
    if (x >= 8) {
        double inverse = 1 / x, rest = __m_fma(inverse, __m_stirling_fit(inverse * inverse), __M_LN_SQRT_2PI - 0.5f);
        __m_pair factor = __m_pair_plus(__m_pair_log(x, 0), (double)-1);
        return __m_fma(x - 0.5f, factor.high, __m_fma(x - 0.5f, factor.low, rest));
    }
    double factors = x < 0.7f ? x : 1;
    if (x < 1.5f) {
        double t = x < 0.7f ? x : x - 1;
        return __m_fma(t, __m_lgamma1_fit(t), 0 - __m_log(factors));
    }
    while (x > 3) factors *= x -= 1;
    return __m_fma(x - 2, __m_lgamma2_fit(x - 2), __m_log(factors));
}

__M_RARE double __m_lgamma(double x) {
    if (x != x) return x;
    if (x == __M_INFINITY || (x <= 0 && x == __m_trunc(x))) return __M_INFINITY;
    if (__m_abs(x) < 0x1p-60f) return -__m_log(__m_abs(x));
    // The reflection's two terms would cancel here.
    if (x < 0 && x > -16) return __m_log(__m_abs(__m_tgamma(x)));
    double result = __m_positive_lgamma(__m_abs(x));
    return x > 0 ? result : -__m_log(__m_abs(x * __m_sinpi(x)) * __M_INVERSE_PI) - result;
}

// The sign of gamma(x), or 0 where it has none.
__M_SMALL int __m_gamma_sign(double x) {
    return x > 0 ? 1 : x != __m_floor(x) && x == x ? (__m_sinpi(x) < 0 ? -1 : 1) : 0;
}

__M_SMALL float __m_tgamma(float x) { return (float)__m_tgamma((double)x); }
__M_SMALL float __m_lgamma(float x) { return (float)__m_lgamma((double)x); }
