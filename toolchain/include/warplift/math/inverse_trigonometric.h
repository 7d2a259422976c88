// Inverse sines, cosines and tangents.

// So many quarter turns, and a small angle.
__M_SMALL __m_real __m_quarters_plus(__m_real quarters, __m_pair angle) {
    __m_pair sum = __m_ordered_sum(quarters * (__M_PI / 2), angle.high);
    return sum.high + (sum.low + __m_fma(quarters, __M_PI_LOW / 2, angle.low));
}

// asin(|x|) up to a half, and acos(|x|) from there, as 2 asin(sqrt((1 - |x|) / 2)).
__M_SMALL __m_pair __m_reduced_asin(__m_real x) {
    __m_real size = __m_abs(x), z = size > 0.5f ? __m_fma(size, -0.5f, 0.5f) : size * size;
    __m_pair root = __m_pair_sqrt(__m_pair_of(z, (__m_real)-0.0f));
    __m_pair s = size > 0.5f ? __m_pair_of(2 * root.high, 2 * root.low) : __m_pair_of(size, (__m_real)0);
    return __m_pair_of(s.high, __m_fma(s.high * z, __m_asin_fit(z), s.low));
}

__M_LARGE __m_real __m_asin(__m_real x) {
    __m_pair angle = __m_reduced_asin(x);
    __m_real result = __m_abs(x) > 0.5f ? __m_quarters_plus((__m_real)1, __m_negated(angle)) : __m_value(angle);
    return __m_abs(x) > 1 ? __M_NAN : __m_with_sign(result, x);
}

__M_LARGE __m_real __m_acos(__m_real x) {
    __m_pair angle = __m_reduced_asin(x);
    __m_real quarters = x > 0.5f ? 0 : x < -0.5f ? 2 : 1;
    __m_real result = __m_quarters_plus(quarters, (x < 0) == (__m_abs(x) > 0.5f) ? __m_negated(angle) : angle);
    return __m_abs(x) > 1 ? __M_NAN : result;
}

// For t from -1 to 1.
__M_SMALL __m_pair __m_reduced_atan(__m_real t) {
    __m_real z = t * t;
    return __m_pair_of(t, __m_times(t * z, __m_atan_fit(z)));
}

__M_LARGE __m_real __m_atan(__m_real x) {
    __m_real size = __m_abs(x), t = size > 1 ? -__m_reciprocal(__m_fmin(size, (__m_real)0x1p100f)) : size;
    return __m_with_sign(__m_quarters_plus((__m_real)(size > 1 ? 1.0f : 0.0f), __m_reduced_atan(t)), x);
}

__M_LARGE __m_real __m_atan2(__m_real y, __m_real x) {
    __m_real across = __m_abs(x), up = __m_abs(y);
    int is_steep = up > across, is_behind = __m_top(x) < 0;
    __m_real t = (is_steep ? across : up) / (is_steep ? up : across);
    // Two zeros or two infinities have no quotient.
    t = up == across ? (up == 0 ? 0.0f : 1.0f) : t;
    __m_real quarters = is_steep ? 1.0f : is_behind ? 2.0f : 0.0f;
    return __m_with_sign(__m_quarters_plus(quarters, __m_reduced_atan(is_steep != is_behind ? -t : t)), y);
}

// Radians in half turns.
__M_SMALL __m_real __m_over_pi(__m_real x) {
    return __m_with_sign(__m_fma(x, __M_INVERSE_PI, x * __M_INVERSE_PI_LOW), x);
}
__M_SMALL __m_real __m_asinpi(__m_real x) { return __m_over_pi(__m_asin(x)); }
__M_SMALL __m_real __m_acospi(__m_real x) { return __m_over_pi(__m_acos(x)); }
__M_SMALL __m_real __m_atanpi(__m_real x) { return __m_over_pi(__m_atan(x)); }
__M_SMALL __m_real __m_atan2pi(__m_real y, __m_real x) { return __m_over_pi(__m_atan2(y, x)); }
