// Exponentials: 2^n e^r, for a whole n and an r of at most ln(2)/2 in size.

// Past this, e^x is zero or infinite.
#define __M_EXP_REACH __M_PICK(105, 750)

// e^r, where r's low part is small but not negligible.
__M_SMALL __m_pair __m_reduced_exp(__m_real high, __m_real low) {
    __m_real r = high + low;
    return __m_ordered_sum((__m_real)1, high + __m_fma(r * r, __m_exp_fit(r), low));
}

// e^x without its factor 2^`twos`.
__M_SMALL __m_pair __m_unscaled_exp(__m_pair x, int *twos) {
    __m_real sum = __m_fma(x.high, __M_LOG2E, __M_ROUNDER), n = sum - __M_ROUNDER;
    *twos = __m_rounded(sum);
    return __m_reduced_exp(__m_fma(n, -__M_LN2, x.high), __m_fma(n, -__M_LN2_LOW, x.low));
}

// `power` 2^`twos`, unless the exponent x is out of reach.
__M_SMALL __m_real __m_scaled_exp(__m_real power, int twos, __m_real x, __m_real reach) {
    return __m_abs(x) > reach ? __m_fmax(x * __M_INFINITY, (__m_real)0) : __m_scale(power, twos);
}

__M_SMALL __m_real __m_pair_exp(__m_pair x) {
    int twos;
    __m_real power = __m_unscaled_exp(x, &twos).high;
    return __m_scaled_exp(power, twos, x.high, (__m_real)__M_EXP_REACH);
}

__M_SMALL __m_real __m_exp(__m_real x) { return __m_pair_exp(__m_pair_of(x, (__m_real)-0.0f)); }

__M_SMALL __m_real __m_exp2(__m_real x) {
    __m_real sum = x + __M_ROUNDER, r = x - (sum - __M_ROUNDER);
    __m_pair natural = __m_pair_times(__m_pair_of(__M_LN2, __M_LN2_LOW), r);
    __m_real power = __m_reduced_exp(natural.high, natural.low).high;
    return __m_scaled_exp(power, __m_rounded(sum), x, (__m_real)__M_PICK(152, 1080));
}

__M_SMALL __m_real __m_exp10(__m_real x) { return __m_pair_exp(__m_pair_times(__m_pair_of(__M_LN10, __M_LN10_LOW), x)); }

__M_LARGE __m_real __m_expm1(__m_real x) {
    __m_real sum = __m_abs(x) < 0.41f ? __M_ROUNDER : __m_fma(x, __M_LOG2E, __M_ROUNDER), n = sum - __M_ROUNDER;
    __m_real high = __m_fma(n, -__M_LN2, x), low = __m_times(n, -__M_LN2_LOW), r = high + low;
    __m_real grown = high + __m_fma(r * r, __m_expm1_fit(r), low);
    // Halved, since 2^n may overflow where the result doesn't.
    __m_real scale = __m_power_of_two(__m_rounded(sum) - 1);
    __m_real result = n == 0 ? grown : 2 * __m_fma(grown, scale, scale - 0.5f);
    return x == 0 ? x : x < -40 ? -1 : x > __M_PICK(89, 710) ? __M_INFINITY : result;
}
