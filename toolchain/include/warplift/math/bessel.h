// Bessel's functions. A float's are a double's, rounded.

// For an x below 8.
__M_LARGE double __m_bessel_piece(const double *row, double x) {
    while (x >= row[0]) row += 3 + __M_BESSEL_TERMS;
    double t = (x - row[1]) - row[2], sum = 0;
    for (int term = 0; term < __M_BESSEL_TERMS; term++) sum = __m_fma(sum, t, row[3 + term]);
    return sum;
}

// Hankel's form, for an x of 8 or more: J, or with `is_second` Y.
__M_RARE double __m_bessel_wave(double x, int order, int is_second) {
    if (x == __M_INFINITY) return 0;
    double inverse = 1 / x, z = inverse * inverse;
    double p = order ? __m_hankel_p1_fit(z) : __m_hankel_p0_fit(z);
    double q = inverse * (order ? __m_hankel_q1_fit(z) : __m_hankel_q0_fit(z));
    __m_angle angle = __m_radians(x);
    double sine = __m_turned_sin(angle, -order - is_second), cosine = __m_turned_sin(angle, 1 - order - is_second);
    return __m_fma(p, cosine + sine, q * (cosine - sine)) * (__M_INVERSE_SQRT_PI * __m_rsqrt(x));
}

__M_LARGE double __m_j0(double x) {
    return __m_abs(x) < 8 ? __m_bessel_piece(__m_j0_pieces, __m_abs(x)) : __m_bessel_wave(__m_abs(x), 0, 0);
}
__M_LARGE double __m_j1(double x) {
    double result = __m_abs(x) < 8 ? __m_bessel_piece(__m_j1_pieces, __m_abs(x)) : __m_bessel_wave(__m_abs(x), 1, 0);
    return __m_top(x) < 0 ? -result : result;
}

__M_LARGE double __m_y0(double x) {
    if (x < 0.625f) return __m_fma(2 * __M_INVERSE_PI * __m_log(x), __m_j0(x), __m_y0_fit(x * x));
    return x < 8 ? __m_bessel_piece(__m_y0_pieces, x) : __m_bessel_wave(x, 0, 1);
}
__M_LARGE double __m_y1(double x) {
    if (x == 0) return -__M_INFINITY;
    if (x < 0.625f) return __m_fma(2 * __M_INVERSE_PI * __m_log(x), __m_j1(x), __m_y1_fit(x * x) / x);
    return x < 8 ? __m_bessel_piece(__m_y1_pieces, x) : __m_bessel_wave(x, 1, 1);
}

// Order n from orders 0 and 1.
__M_LARGE double __m_bessel_upward(int n, double x, double before, double current) {
    for (int order = 1; order < n && __m_is_finite(current); order++) {
        double next = __m_fma((double)order * 2 / x, current, -before);
        before = current, current = next;
    }
    return n == 0 ? before : current;
}

// As in CUDA, a negative order gives NaN.
__M_RARE double __m_yn(int n, double x) { return n < 0 ? __M_NAN : __m_bessel_upward(n, x, __m_y0(x), __m_y1(x)); }

__M_RARE double __m_jn(int n, double x) {
    if (n < 0) return __M_NAN;
    double zeroth = __m_j0(x), first = __m_j1(x);
    if (n < 2 || !(__m_abs(x) < n)) return __m_bessel_upward(n, x, zeroth, first);
    // Going up is unstable here, so the ratios of successive orders are found going down, from far enough above.
    double ratio = 0, product = 1;
    for (double order = n + 10 + __m_floor(8 * __m_sqrt((double)n)); order > 1; order--) {
        ratio = x / __m_fma(-x, ratio, 2 * order);
        if (order <= n) product *= ratio;
    }
    // Of the two known orders, the one that is further from a zero fixes the scale.
    return product * (__m_abs(first) > __m_abs(zeroth) ? first : zeroth * x / __m_fma(-x, ratio, 2));
}

// `factor` e^x / sqrt(x).
__M_SMALL double __m_bessel_growth(double x, double factor) {
    __m_pair root = __m_pair_sqrt(__m_pair_of(x, (double)0));
    return __m_exp_times(__m_pair_of(x, (double)0), __m_pair_quotient(__m_pair_of(factor, (double)0), root));
}
__M_LARGE double __m_cyl_bessel_i0(double x) {
    return __m_abs(x) < 8 ? __m_i0_fit(x * x) : __m_bessel_growth(__m_abs(x), __m_i0_tail_fit(1 / __m_abs(x)));
}
__M_LARGE double __m_cyl_bessel_i1(double x) {
    if (__m_abs(x) < 8) return x * __m_i1_fit(x * x);
    return __m_with_sign(__m_bessel_growth(__m_abs(x), __m_i1_tail_fit(1 / __m_abs(x))), x);
}

#define __M_THROUGH_DOUBLE(name) __M_SMALL float name(float x) { return (float)name((double)x); }
__M_THROUGH_DOUBLE(__m_j0) __M_THROUGH_DOUBLE(__m_j1) __M_THROUGH_DOUBLE(__m_y0) __M_THROUGH_DOUBLE(__m_y1)
__M_THROUGH_DOUBLE(__m_cyl_bessel_i0) __M_THROUGH_DOUBLE(__m_cyl_bessel_i1)
__M_SMALL float __m_jn(int n, float x) { return (float)__m_jn(n, (double)x); }
__M_SMALL float __m_yn(int n, float x) { return (float)__m_yn(n, (double)x); }
